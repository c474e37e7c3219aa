/* Reading a NIC's counters, and now and then its PCIe errors and its optics. */
#include "dcbxd/privileged/nic_process.h"
#include "kernel/clock.h"
#include "kernel/survey.h"
#include "kernel/transceiver.h"

/* Less than TROUBLE_MEMORY, so that the finding about a lasting trouble has no gaps. */
#define PCIE_INTERVAL SECONDS(50)
#define OPTICS_INTERVAL SECONDS(600)
#define TROUBLED_OPTICS_INTERVAL SECONDS(60)
/* The next write of a round follows within this time. */
#define WRITE_GAP SECONDS(3)

static bool write_waits(const void *context)
{
	const struct nic_process *np = context;
	uint32_t wanted = *np->wanted_write;

	return (wanted && wanted != np->answered_ticket) || clock_now() < np->wrote_at + WRITE_GAP;
}

static uint32_t carrier_changes(const struct link_info *link)
{
	return 2 * link->carrier_downs + link->up;
}

/* After a change of the carrier the module may be another, and its gauges need a moment to settle.
 */
static void follow_optics(struct nic_process *np, struct attachment *attachment, msec_t now)
{
	struct slow_readings *slow = &attachment->nic->slow;
	bool troubled = false;

	if (slow->carrier_changes != carrier_changes(&attachment->link)) {
		slow->carrier_changes = carrier_changes(&attachment->link);
		slow->optics.state = OPTICS_UNREAD;
		slow->optics_due = now + COUNTER_INTERVAL - SECONDS(1);
	}
	if (now < slow->optics_due || attachment->link.kind != LINK_PHYSICAL)
		return;
	slow->optics = transceiver_read(&np->ethtool, attachment->link.index, write_waits, np);
	for (enum gauge_kind kind = 0; kind < GAUGE_COUNT; kind++)
		troubled |= gauge_passes(&slow->optics.gauge[kind]) != THRESHOLD_COUNT;
	if (slow->optics.state != OPTICS_UNREAD)
		slow->optics_due = now + (troubled ? TROUBLED_OPTICS_INTERVAL : OPTICS_INTERVAL);
}

static void add_pcie_errors(struct slow_readings *slow, const char *interface, msec_t now,
			    struct counter_sample *sample)
{
	if (now >= slow->pcie_due) {
		slow->pcie = pcie_read_errors(interface);
		slow->pcie_due = now + PCIE_INTERVAL;
	}
	if (!slow->pcie.counted)
		return;
	counter_sample_set(sample, COUNTER_PCIE_CORRECTED, WHOLE_PORT, slow->pcie.corrected);
	counter_sample_set(sample, COUNTER_PCIE_UNCORRECTED, WHOLE_PORT, slow->pcie.uncorrected);
}

static void read_nic(struct nic_process *np, struct attachment *attachment, struct device *device,
		     msec_t now, struct counter_reading *reading)
{
	struct attached_nic *nic = attachment->nic;

	statistics_read(device, &np->ethtool, &nic->state, &nic->statistics, &reading->sample);
	add_pcie_errors(&nic->slow, device->name, now, &reading->sample);
	reading->optics = nic->slow.optics;
	if (nic->slow.carrier_changes != carrier_changes(&attachment->link))
		reading->optics.state = OPTICS_UNREAD;
}

void nic_report_counters(struct nic_process *np, struct attachment *attachment, bool glance)
{
	struct message reply =
		message_about(glance ? MESSAGE_GLANCED : MESSAGE_COUNTERS, attachment);
	struct device device = nic_device(np, &attachment->link);
	msec_t now = clock_now();
	struct counter_reading reading = { .at = now - earlier(now, device.driver->counters_lag) };

	if (attachment->nic && glance)
		attachment->nic->slow.pcie_due = now;
	if (attachment->nic)
		read_nic(np, attachment, &device, now, &reading);
	reading.octets = glance ? 0 : survey_octets(&device);
	reply.data = (struct bytes){ (const uint8_t *)&reading, sizeof(reading) };
	nic_tell(np, reply);
	/* The optics come last and go with the next reading, so that they distort no rate. */
	if (attachment->nic && !glance)
		follow_optics(np, attachment, now);
}
