#include "support/stories.h"

#include "support/unit.h"

static void pfc_4(struct lldpdu *offer)
{
	offer->pfc.enable = BIT(4);
}

static void pfc_off(struct lldpdu *offer)
{
	offer->pfc.enable = 0;
}

static void pfc_3_to_5(struct lldpdu *offer)
{
	offer->pfc.enable = BIT(3) | BIT(4) | BIT(5);
}

static void willing(struct lldpdu *offer)
{
	offer->pfc.willing = true;
}

static void no_dcbx(struct lldpdu *offer)
{
	offer->present = 0;
}

static void only_pfc(struct lldpdu *offer)
{
	offer->present = BIT(TLV_PFC);
}

static void only_cee(struct lldpdu *offer)
{
	offer->present = 0;
	with_cee(offer, BIT(3), 1, 0);
}

static void nothing_for_roce(struct lldpdu *offer)
{
	with_ets(offer, (struct ets_tables){ { [3] = 1 }, { 100, 0 }, { E, E } });
}

static void all_for_roce(struct lldpdu *offer)
{
	with_ets(offer, (struct ets_tables){ { [3] = 1 }, { 0, 100 }, { E, E } });
}

static void small_frames(struct lldpdu *offer)
{
	offer->present |= BIT(TLV_FRAME_SIZE);
	offer->frame_size = 1400;
}

static void read_again(struct bench *b)
{
	port_set_nic(b->port, &b->nic, true, b->now);
	bench_poll(b);
}

/* Each of these changes one fact of the path, and puts it back. */
#define PATH_FAULT(name, field, bad, good) \
	static void name(struct bench *b, bool on) \
	{ \
		b->nic.field = on ? (bad) : (good); \
		read_again(b); \
	}

PATH_FAULT(half_the_lanes, pcie_width, 8, 16)
PATH_FAULT(no_rdma_device, rdma.device[0], '\0', 'r')
PATH_FAULT(rdma_port_down, rdma_active, false, true)
PATH_FAULT(no_gid, has_gid, false, true)
PATH_FAULT(shared_subnet, arp_fault.outcome, LOOKUP_CONTESTED, LOOKUP_NONE)
PATH_FAULT(silent_gateway, gateway_fault.outcome, LOOKUP_SILENT, LOOKUP_NONE)
PATH_FAULT(unrouted, route_fault.outcome, LOOKUP_NO_ROUTE, LOOKUP_NONE)

static void left_out_of_bond(struct bench *b, bool on)
{
	b->link.bonded = on;
	b->link.master = on ? 9 : 0;
	b->nic.membership = on ? MEMBER_OUTSIDE : MEMBER_UNKNOWN;
	port_set_link(b->port, &b->link, b->now);
	read_again(b);
}

static void cable_out(struct bench *b, bool on)
{
	bench_link(b, !on);
}

static void second_peer(struct bench *b, bool on)
{
	bench_hear(b, with_ttl(with_pfc(FROM(OTHER), 1), on ? 1000 : 0));
}

static void second_agent(struct bench *b, bool on)
{
	uint8_t buffer[LLDP_TX_FRAME_MAX];
	struct writer frame = writer_into(buffer, sizeof(buffer));

	lldpdu_encode(with_ttl(FROM(OTHER), on ? 1000 : 0), &frame);
	port_overhear(b->port, (struct bytes){ buffer, frame.len }, b->now);
}

static void firmware(struct bench *b, bool on)
{
	b->nic.mode = on ? MODE_IEEE : MODE_HOST | MODE_IEEE;
	read_again(b);
}

static void become_without_dcb(struct bench *b, bool on, const char *keys)
{
	b->link.can_dcb = b->nic.has_mode = !on;
	for_each_feature(f)
		b->nic.values.has[f] = !on;
	b->nic.values.pfc = 0;
	app_set_clear(&b->nic.values.app);
	bench_restart(b, keys);
}

static void no_dcb(struct bench *b, bool on)
{
	become_without_dcb(b, on, "");
	no_rdma_device(b, on);
}

static void roce_without_dcb(struct bench *b, bool on)
{
	become_without_dcb(b, on, PROFILE);
}

static void two_classes(struct bench *b, bool on)
{
	b->nic.ets_cap = on ? 2 : 8;
	bench_restart(b, PROFILE "ets { willing = false }");
}

static void undone(struct bench *b, bool on)
{
	b->nic.values.pfc = on ? 0 : b->nic.values.pfc;
	read_again(b);
}

static void failing(struct bench *b, bool on)
{
	b->failures = on ? 1000 : 0;
	undone(b, on);
}

static void undone_again_and_again(struct bench *b, bool on)
{
	for (int i = 0; on && i < 7; i++) {
		b->nic.values.ets.tc_bw[0] = 11;
		read_again(b);
		bench_wait(b, 300);
	}
}

static void bounced_again_and_again(struct bench *b, bool on)
{
	for (int i = 0; on && i < 6; i++) {
		undone(b, true);
		bench_wait(b, SECONDS(30));
	}
	if (!on)
		bench_apply(b);
}

static void pause_on(struct bench *b, bool on)
{
	b->nic.settings.number[ITEM_PAUSE] = on;
	read_again(b);
}

static void small_buffer(struct bench *b, bool on)
{
	b->nic.settings.buffers.size[1] = on ? 20000 : 262144;
	read_again(b);
}

PATH_FAULT(empty_buffer, settings.buffers.size[0], 0, 262144)
PATH_FAULT(shared_buffer, settings.buffers.of_priority[0], 1, 0)
PATH_FAULT(mode_v1, settings.number[ITEM_ROCE_MODE], 1, 2)

static void no_ecn_files(struct bench *b, bool on)
{
	b->nic.settings.has ^= ITEM_BIT(ITEM_ECN_NP) | ITEM_BIT(ITEM_ECN_RP);
	bench_restart(b, b->keys.s);
}

static void tos_0(struct bench *b, bool on)
{
	b->nic.settings.number[ITEM_TOS] = on ? 0 : 106;
	read_again(b);
}

static void forced_class(struct bench *b, bool on)
{
	setting_store_number(&b->nic.settings, ITEM_FORCED_CLASS, on ? 160 : UNSET);
	read_again(b);
}

static void iwarp(struct bench *b, bool on)
{
	b->nic.iwarp = on;
	read_again(b);
}

static void other_rail(struct bench *b, bool on)
{
	port_set_sibling(b->port,
			 on ? (struct sibling){ "eth1", BIT(4), 4, 34 } : (struct sibling){ 0 });
}

static void add_named(struct counter_sample *sample, const struct counter_alias *aliases,
		      const char *name, uint64_t value)
{
	unsigned slot;
	const struct counter_alias *alias = counter_alias_for(aliases, name, &slot);

	if (alias)
		counter_sample_set(sample, alias->counter, slot, value);
}

/* Four readings in which one counter grows, under the name that a driver gives it. */
static void count(struct bench *b, const char *driver, const char *name, uint64_t per_second)
{
	for (uint64_t reading = 0; reading < (per_second ? 4 : 16); reading++) {
		struct counter_reading read = { 0 };

		counter_sample_set(&read.sample, COUNTER_CNP_RECEIVED, WHOLE_PORT, 7);
		add_named(&read.sample, driver_for(driver)->rdma_counters, name,
			  reading * 5 * per_second);
		add_named(&read.sample, driver_for(driver)->counters, name,
			  reading * 5 * per_second);
		port_set_counters(b->port, &read, b->now);
		bench_wait(b, COUNTER_INTERVAL);
	}
}

static void many_pauses(struct bench *b, bool on)
{
	count(b, "ice", "tx_priority_3_xoff.nic", on ? 20001 : 100);
}

static void long_pauses(struct bench *b, bool on)
{
	count(b, "bnxt_en", "pfc_pri3_rx_duration_us", on ? 510000 : 100000);
}

static void discards(struct bench *b, bool on)
{
	port_clear_faults(b->port);
	count(b, "mlx5_core", on ? "rx_prio3_discards" : "rx_prio0_discards", 1);
}

static void some_pauses(struct bench *b, bool on)
{
	count(b, "mlx5_core", "rx_prio3_pause", on ? 500 : 0);
}

static void lasting_pauses(struct bench *b, bool on)
{
	count(b, "bnxt_en", "pfc_pri3_rx_duration_us", on ? 300000 : 0);
}

static void pauses_on_0(struct bench *b, bool on)
{
	count(b, "mlx5_core", "rx_prio0_pause", on);
}

static void crc_errors(struct bench *b, bool on)
{
	port_clear_faults(b->port);
	count(b, "mlx5_core", "rx_crc_errors_phy", on);
}

static void timeouts(struct bench *b, bool on)
{
	count(b, "mlx5_core", "local_ack_timeout_err", on ? 2 : 0);
}

static void read_counters(struct bench *b, struct counter_reading *reading, bool on)
{
	for (uint64_t n = 0; n < (on ? 4 : 16); n++) {
		for (enum counter c = 0; c < COUNTER_COUNT; c++) {
			for (unsigned slot = 0; slot < COUNTER_SLOTS; slot++)
				reading->sample.value[c][slot] *= 1 + on;
		}
		port_set_counters(b->port, reading, b->now);
		bench_wait(b, COUNTER_INTERVAL);
	}
}

static void job_on_0(struct bench *b, bool on)
{
	struct counter_reading reading = { 0 };

	counter_sample_set(&reading.sample, COUNTER_RDMA_PACKETS_SENT, WHOLE_PORT, 1000);
	counter_sample_set(&reading.sample, COUNTER_PACKETS_SENT, 0, 1000);
	counter_sample_set(&reading.sample, COUNTER_PACKETS_SENT, 3, 0);
	read_counters(b, &reading, on);
}

static void aer(struct bench *b, bool on)
{
	struct counter_reading reading = { 0 };

	counter_sample_set(&reading.sample, COUNTER_PCIE_UNCORRECTED, WHOLE_PORT, 1);
	read_counters(b, &reading, on);
}

static void hot_module(struct bench *b, bool on)
{
	struct counter_reading reading = {
		.optics = { OPTICS_READ, { { 9000, on ? 20000 : 9000, { 19200, 0 } } } }
	};

	read_counters(b, &reading, true);
}

PATH_FAULT(locked_down, locked, ITEM_BIT(ITEM_CNP_DSCP), 0)

static void lockdown(struct bench *b, bool on)
{
	b->nic.settings.number[ITEM_CNP_DSCP] = on ? 0 : 48;
	locked_down(b, on);
}

static void no_rdma_cm(struct bench *b, bool on)
{
	b->nic.settings.has ^= ITEM_BIT(ITEM_TOS);
	read_again(b);
}

static void on_vlan_100(struct bench *b, bool on)
{
	b->nic.addressed_vlans = (struct addressed_vlans){ on, { { { "v100" }, .id = 100 } } };
	read_again(b);
}

static void lists_vlan_7(struct lldpdu *offer)
{
	offer->present |= BIT(TLV_VLAN_NAME);
	offer->vlan_name[offer->vlan_name_count++] =
		(struct vlan_name){ 7, bytes_of_string("other") };
}

static void in_port_channel(struct lldpdu *offer)
{
	offer->present |= BIT(TLV_AGGREGATION);
	offer->aggregation.status = AGGREGATION_CAPABLE | AGGREGATION_ACTIVE;
}

static void flaps(struct bench *b, bool on)
{
	port_clear_faults(b->port);
	for (int i = 0; on && i < 8; i++)
		bench_link(b, i % 2);
}

static void no_address(struct bench *b, bool on)
{
	b->nic.direct_mtu = on ? 0 : 1500;
	no_gid(b, on);
}

static void jumbo_rails(struct bench *b, bool on)
{
	port_set_sibling(b->port, (struct sibling){ .best_mtu = on ? 9000 : 0 });
}

static void restless(struct bench *b, bool on)
{
	for (unsigned i = 0; on && i < 2 * OFFER_CHANGES_MAX; i++)
		bench_hear_for(b, with_pfc(FROM(SWITCH), BIT(3 + i % 2)), SECONDS(1));
}

static void reload_driver(struct bench *b, const char *driver, const char *keys)
{
	set_string(b->link.driver, sizeof(b->link.driver), driver);
	b->link.index++;
	app_set_clear(&b->nic.values.app);
	card_init(&b->card, driver, &b->nic);
	bench_restart(b, keys);
}

/* The firmware fails the removal of an entry, which mlx5 then counts for ever. */
static void failed_removal(struct bench *b, bool on)
{
	if (!on) {
		reload_driver(b, "mlx5_core", PROFILE);
		return;
	}
	b->card.failures = 1;
	bench_reload(b, PROFILE "roce { trust = pcp }");
}

static void pfc_on_one_class(struct bench *b, bool on)
{
	reload_driver(b, on ? "ice" : "mlx5_core", on ? "observe = true" : PROFILE);
	if (on)
		card_write(&b->card, &(struct nic_write){ .item = ITEM_PFC, .pfc = BIT(3) });
	read_again(b);
}

static void irdma_on_a_vlan(struct bench *b, bool on)
{
	b->nic.addressed_vlans.count = b->nic.vlan_count = on;
	reload_driver(b, on ? "ice" : "mlx5_core", on ? b->keys.s : PROFILE);
}

static void old_irdma(struct bench *b, bool on)
{
	b->nic.driver_version = (struct version){ "5.15.0-91-generic" };
	reload_driver(b, on ? "ice" : "mlx5_core", PROFILE);
}

static void udev_rule(struct bench *b, bool on)
{
	b->nic.vendor_script = on;
	reload_driver(b, on ? "bnxt_en" : "mlx5_core", PROFILE);
}

static void shares_drop_the_link(struct bench *b, bool on)
{
	b->card.fragile = on;
	if (on) {
		bench_reload(b, "profile = roce-training  ets { willing = false }");
		return;
	}
	free(b->saved);
	b->saved = NULL;
	bench_restart(b, b->keys.s);
}

static void entry_fails_under_a_job(struct bench *b, bool on)
{
	b->users.count = on;
	b->card.failures = on;
	if (on)
		bench_reload(b, PROFILE "app { priority 2 { dscp = 10 } }");
}

static void hands_off(struct bench *b, bool on)
{
	port_set_hands(b->port, on ? HANDS_OFF : HANDS_ON, b->now);
}

static void routes_deleted(struct bench *b, bool on)
{
	port_set_lost_routes(b->port, on ? "ip route add default via 192.0.2.1" : "");
}

static void starving_config(struct lldpdu *offer)
{
	offer->present |= BIT(TLV_ETS_CONFIG);
	offer->ets_config.tables =
		(struct ets_tables){ { [3] = 1 }, { 100 }, { TSA_ETS, TSA_ETS } };
}

const struct story stories[] = {
	{ "link-down", PROFILE, NULL, cable_out },
	{ "peer-silent", PROFILE, NULL, cable_out },
	{ "pfc-mismatch", PROFILE "willing = false", pfc_4 },
	{ "offer-refused", PROFILE "pfc { require = 3 }", pfc_4 },
	{ "offer-withdrawn", PROFILE, only_pfc },
	{ "pfc-withdrawn", PROFILE, no_dcbx },
	{ "several-peers", PROFILE, NULL, second_peer },
	{ "second-agent", PROFILE, NULL, second_agent },
	{ "peer-unstable", PROFILE "observe = true", NULL, restless },
	{ "roce-no-bandwidth", PROFILE "willing = false", starving_config },
	{ "both-willing", PROFILE, willing },
	{ "peer-without-dcbx", PROFILE "willing = false", no_dcbx },
	{ "dialect-mismatch", PROFILE "dialect = cee willing = false" },
	{ "cee-unacknowledged", PROFILE "peer-grace = 0", only_cee },
	{ "roce-lossy", "", pfc_off },
	{ "dscp-mismatch", PROFILE "app { priority 5 { dscp = 26 } }" },
	{ "roce-no-bandwidth", "", nothing_for_roce },
	{ "offer-refused", PROFILE, pfc_off },
	{ "offer-refused", PROFILE, nothing_for_roce },
	{ "others-starved", PROFILE, all_for_roce },
	{ "pcp-without-vlan", PROFILE "roce { trust = pcp }" },
	{ "extra-lossless", PROFILE, pfc_3_to_5 },
	{ "global-pause", PROFILE "pfc { global-pause = keep }", NULL, pause_on },
	{ "mtu-mismatch", PROFILE, small_frames },
	{ "ecn-off", PROFILE "roce { ecn = false }" },
	{ "tos-lossy", "", NULL, tos_0 },
	{ "roce-v1", "", NULL, mode_v1 },
	{ "ecn-unverified", PROFILE, NULL, no_ecn_files },
	{ "buffer-empty", PROFILE, NULL, empty_buffer },
	{ "buffer-shared", PROFILE, NULL, shared_buffer },
	{ "headroom-short", PROFILE, NULL, small_buffer },
	{ "ports-disagree", PROFILE, NULL, other_rail },
	{ "tos-overridden", "", NULL, forced_class },
	{ "iwarp-device", PROFILE, NULL, iwarp },
	{ "vlan-map-lossy", "", NULL, irdma_on_a_vlan },
	{ "ecn-unavailable", "", NULL, irdma_on_a_vlan },
	{ "second-agent", PROFILE, NULL, udev_rule },
	{ "no-dcb", "", NULL, no_dcb },
	{ "pfc-unverified", PROFILE, NULL, roce_without_dcb },
	{ "firmware-agent", PROFILE, NULL, firmware },
	{ "policy-unfit", PROFILE, NULL, two_classes },
	{ "write-failed", PROFILE, NULL, failing },
	{ "trust-unknown", PROFILE, NULL, failed_removal },
	{ "pfc-unreliable", PROFILE, NULL, pfc_on_one_class },
	{ "nic-drift", PROFILE, NULL, undone },
	{ "writes-limited", PROFILE, NULL, undone_again_and_again },
	{ "bounces-stopped", PROFILE, NULL, bounced_again_and_again },
	{ "change-pending", PROFILE "disruptive = hold", pfc_4 },
	{ "unforeseen-bounce", PROFILE, NULL, shares_drop_the_link },
	{ "repair-pending", PROFILE, NULL, entry_fails_under_a_job },
	{ "paused", PROFILE, NULL, hands_off },
	{ "routes-lost", PROFILE, NULL, routes_deleted },
	{ "pause-storm", PROFILE, NULL, many_pauses },
	{ "pause-storm", PROFILE, NULL, long_pauses },
	{ "lossless-discards", PROFILE, NULL, discards },
	{ "pauses-without-cnp", PROFILE, NULL, some_pauses },
	{ "back-pressure", PROFILE, NULL, lasting_pauses },
	{ "lossy-pauses", PROFILE, NULL, pauses_on_0 },
	{ "link-errors", PROFILE, NULL, crc_errors },
	{ "retransmissions", PROFILE, NULL, timeouts },
	{ "traffic-lossy", PROFILE, NULL, job_on_0 },
	{ "pcie-errors", PROFILE, NULL, aer },
	{ "optics-failing", PROFILE, NULL, hot_module },
	{ "kernel-lockdown", PROFILE, NULL, lockdown },
	{ "tos-unknown", PROFILE, NULL, no_rdma_cm },
	{ "dscp-ignored", PROFILE, NULL, old_irdma },
	{ "vlan-unlisted", PROFILE, lists_vlan_7, on_vlan_100 },
	{ "peer-aggregated", PROFILE, in_port_channel },
	{ "wrong-peer", PROFILE "expect { peer-port = \"Ethernet*\" }" },
	{ "link-flapping", PROFILE, NULL, flaps },
	{ "link-slow", PROFILE "expect { speed = 400G }" },
	{ "wrong-firmware", PROFILE "expect { firmware = \"28.*\" }" },
	{ "wrong-driver", PROFILE "expect { driver-version = \"24.10-*\" }" },
	{ "pcie-degraded", PROFILE, NULL, half_the_lanes },
	{ "rdma-missing", PROFILE, NULL, no_rdma_device },
	{ "rdma-inactive", PROFILE, NULL, rdma_port_down },
	{ "no-address", PROFILE, NULL, no_address },
	{ "no-gid", PROFILE, NULL, no_gid },
	{ "mtu-small", PROFILE, NULL, jumbo_rails },
	{ "bond-inactive", PROFILE, NULL, left_out_of_bond },
	{ "no-route", PROFILE, NULL, unrouted },
	{ "arp-flux", PROFILE, NULL, shared_subnet },
	{ "gateway-silent", PROFILE, NULL, silent_gateway },
};

const size_t story_count = COUNT_OF(stories);
