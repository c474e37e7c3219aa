#include "kernel/dcbnl.h"

#include <errno.h>
#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>

/* Both -ENOMEM and -ENOTSUPP have this as their low byte. */
#define STATUS_AMBIGUOUS 244

static struct nlattr *find(struct nlmsghdr *message, int type)
{
	return nlmsg_valid_hdr(message, sizeof(struct dcbmsg))
		       ? nlmsg_find_attr(message, sizeof(struct dcbmsg), type)
		       : NULL;
}

void dcbnl_event_name(struct nlmsghdr *event, char name[LINK_NAME_SIZE])
{
	attr_string(find(event, DCB_ATTR_IFNAME), name, LINK_NAME_SIZE);
}

static struct nl_msg *begin(const struct device *device, int type, uint8_t command)
{
	struct dcbmsg header = { .dcb_family = AF_UNSPEC, .cmd = command };
	struct nl_msg *request = netlink_message(type, 0, &header, sizeof(header));

	nla_put_string(request, DCB_ATTR_IFNAME, device->name);
	return request;
}

/* If the device was renamed meanwhile, the answer may be another's. */
static unsigned finish(struct device *device, struct nl_msg *request, netlink_handler *handle,
		       void *context)
{
	struct device after = *device;
	unsigned error = device_request(device, request, handle, context);

	if (device_look_up(&after) || strcmp(after.name, device->name) != 0)
		return ENODEV;
	return error;
}

static void parse_ets(struct nlattr *attr, struct nic_state *state)
{
	struct ets_tables *tables = &state->values.ets;
	struct ieee_ets ets;

	if (!attr_copy(attr, &ets, sizeof(ets)))
		return;
	state->values.has[FEATURE_ETS] = true;
	state->ets_cap = ets.ets_cap;
	state->cbs = ets.cbs;
	for_each_class(i) {
		tables->prio_tc[i] = ets.prio_tc[i];
		tables->tc_tsa[i] = ets.tc_tsa[i];
		/* Drivers disagree on what a class without a share reads as: 0, or 100. */
		tables->tc_bw[i] = ets.tc_tsa[i] == TSA_ETS ? ets.tc_tx_bw[i] : 0;
	}
}

static void parse_pfc(struct nlattr *attr, struct nic_state *state)
{
	struct ieee_pfc pfc;

	if (!attr_copy(attr, &pfc, sizeof(pfc)))
		return;
	state->values.has[FEATURE_PFC] = true;
	state->values.pfc = pfc.pfc_en;
	state->pfc_cap = pfc.pfc_cap;
	state->mbc = pfc.mbc;
	setting_store_number(&state->settings, ITEM_CABLE, pfc.delay);
}

static void parse_rates(struct nlattr *attr, struct nic_state *state)
{
	struct nic_write rates = { .item = ITEM_RATES };
	struct ieee_maxrate kbit;

	if (!attr_copy(attr, &kbit, sizeof(kbit)))
		return;
	for_each_class(tc)
		rates.rates.mbit[tc] = (uint32_t)((kbit.tc_maxrate[tc] + 999) / 1000);
	setting_store(&state->settings, &rates);
}

static void parse_buffers(struct nlattr *attr, struct nic_state *state)
{
	struct nic_write buffers = { .item = ITEM_BUFFERS };
	struct dcbnl_buffer kernel;

	if (!attr_copy(attr, &kernel, sizeof(kernel)))
		return;
	for_each_class(i) {
		buffers.buffers.of_priority[i] = kernel.prio2buffer[i] % CLASS_COUNT;
		buffers.buffers.size[i] = kernel.buffer_size[i];
	}
	state->buffer_total = kernel.total_size;
	setting_store(&state->settings, &buffers);
}

static void parse_apps(struct nlattr *table, struct nic_state *state)
{
	struct nlattr *attr;
	struct dcb_app app;
	int left;

	if (!table)
		return;
	state->values.has[FEATURE_APP] = true;
	nla_for_each_nested(attr, table, left) {
		if (nla_type(attr) == DCB_ATTR_IEEE_APP && attr_copy(attr, &app, sizeof(app)))
			app_set_add(&state->values.app,
				    (struct app_entry){ app.selector, app.priority, app.protocol });
	}
}

static void on_state(void *context, struct nlmsghdr *reply)
{
	struct nic_state *state = context;
	struct nlattr *ieee = find(reply, DCB_ATTR_IEEE);

	state->has_mode = attr_copy(find(reply, DCB_ATTR_DCBX), &state->mode, 1);
	parse_ets(attr_within(ieee, DCB_ATTR_IEEE_ETS), state);
	parse_pfc(attr_within(ieee, DCB_ATTR_IEEE_PFC), state);
	parse_rates(attr_within(ieee, DCB_ATTR_IEEE_MAXRATE), state);
	parse_buffers(attr_within(ieee, DCB_ATTR_DCB_BUFFER), state);
	parse_apps(attr_within(ieee, DCB_ATTR_IEEE_APP_TABLE), state);
}

unsigned dcbnl_read(struct device *device, struct nic_state *state)
{
	unsigned error = device_look_up(device);

	return error ? error
		     : finish(device, begin(device, RTM_GETDCB, DCB_CMD_IEEE_GET), on_state, state);
}

/* ice counts a write as a change, and bounces, unless all three sets of tables agree. */
static void put_ets(struct nl_msg *request, const struct nic_write *write,
		    const struct nic_state *have)
{
	struct ieee_ets ets = { .ets_cap = have->ets_cap, .cbs = have->cbs };

	for_each_class(i) {
		ets.prio_tc[i] = ets.reco_prio_tc[i] = write->ets.prio_tc[i];
		ets.tc_tsa[i] = ets.tc_reco_tsa[i] = write->ets.tc_tsa[i];
		ets.tc_tx_bw[i] = ets.tc_rx_bw[i] = ets.tc_reco_bw[i] = write->ets.tc_bw[i];
	}
	nla_put(request, DCB_ATTR_IEEE_ETS, sizeof(ets), &ets);
}

/* PFC and the cable length share one struct, and each must survive a write of the other. */
static void put_pfc(struct nl_msg *request, const struct nic_write *write,
		    const struct nic_state *have)
{
	struct ieee_pfc pfc;

	memset(&pfc, 0, sizeof(pfc));
	pfc.pfc_cap = have->pfc_cap;
	pfc.mbc = have->mbc;
	pfc.delay = (uint16_t)(write->item == ITEM_CABLE ? write->number
							 : have->settings.number[ITEM_CABLE]);
	pfc.pfc_en = write->item == ITEM_PFC || write->item == ITEM_QUEUES ? write->pfc
									   : have->values.pfc;
	nla_put(request, DCB_ATTR_IEEE_PFC, sizeof(pfc), &pfc);
}

static void put_rates(struct nl_msg *request, const struct nic_write *write,
		      const struct nic_state *have)
{
	struct ieee_maxrate kbit;

	for_each_class(tc)
		kbit.tc_maxrate[tc] = (uint64_t)write->rates.mbit[tc] * 1000;
	nla_put(request, DCB_ATTR_IEEE_MAXRATE, sizeof(kbit), &kbit);
}

static void put_buffers(struct nl_msg *request, const struct nic_write *write,
			const struct nic_state *have)
{
	struct dcbnl_buffer kernel = { .total_size = have->buffer_total };

	memcpy(kernel.prio2buffer, write->buffers.of_priority, sizeof(kernel.prio2buffer));
	memcpy(kernel.buffer_size, write->buffers.size, sizeof(kernel.buffer_size));
	nla_put(request, DCB_ATTR_DCB_BUFFER, sizeof(kernel), &kernel);
}

static void put_app(struct nl_msg *request, const struct nic_write *write,
		    const struct nic_state *have)
{
	struct dcb_app app = { write->app.selector, write->app.priority, write->app.protocol };
	struct nlattr *table = nla_nest_start(request, DCB_ATTR_IEEE_APP_TABLE);

	nla_put(request, DCB_ATTR_IEEE_APP, sizeof(app), &app);
	nla_nest_end(request, table);
}

static void on_status(void *context, struct nlmsghdr *reply)
{
	attr_copy(find(reply, DCB_ATTR_IEEE), context, 1);
}

/* The status is the low byte of the driver's result. ice has 1 for a failed commit, 2 for success.
 */
static unsigned status_to_error(uint8_t status)
{
	if (status == STATUS_AMBIGUOUS)
		return ERROR_NO_MEMORY_OR_SUPPORT;
	if (status == 1)
		return ERROR_NOT_COMMITTED;
	return status >= 128 ? 256U - status : 0;
}

/* Its status is useless: ice says "refused" for a mode that is already set. */
static unsigned write_mode(struct device *device, uint8_t mode)
{
	struct nl_msg *request = begin(device, RTM_SETDCB, DCB_CMD_SDCBX);

	nla_put_u8(request, DCB_ATTR_DCBX, mode);
	return finish(device, request, NULL, NULL);
}

unsigned dcbnl_write(struct device *device, const struct nic_write *write,
		     const struct nic_state *have)
{
	/* The only number that dcbnl has for us, the cable length, is a field of PFC. */
	static void (*const put[TYPE_COUNT])(struct nl_msg *, const struct nic_write *,
					     const struct nic_state *) = {
		[TYPE_ENTRY] = put_app,	 [TYPE_ETS] = put_ets,	   [TYPE_PFC] = put_pfc,
		[TYPE_NUMBER] = put_pfc, [TYPE_RATES] = put_rates, [TYPE_BUFFERS] = put_buffers,
	};
	struct nl_msg *request;
	unsigned error;
	struct nlattr *ieee;
	uint8_t status = 0;

	if (write->item == ITEM_MODE)
		return write_mode(device, write->mode);
	request = begin(device, RTM_SETDCB, write->remove ? DCB_CMD_IEEE_DEL : DCB_CMD_IEEE_SET);
	ieee = nla_nest_start(request, DCB_ATTR_IEEE);
	put[item_at(write->item)->type](request, write, have);
	nla_nest_end(request, ieee);
	error = finish(device, request, on_status, &status);
	return error ? error : status_to_error(status);
}

struct raw_taker {
	void (*take)(void *context, struct bytes reply);
	void *context;
};

static void on_raw(void *context, struct nlmsghdr *reply)
{
	const struct raw_taker *taker = context;

	taker->take(taker->context,
		    (struct bytes){ nlmsg_data(reply), (size_t)nlmsg_datalen(reply) });
}

void dcbnl_read_raw(struct device *device, void (*take)(void *context, struct bytes reply),
		    void *context)
{
	finish(device, begin(device, RTM_GETDCB, DCB_CMD_IEEE_GET), on_raw,
	       &(struct raw_taker){ take, context });
}
