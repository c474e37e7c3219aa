/* What the counters did around a loss of the link, and who had the port then. */
#include "core/port_private.h"

/* These would only repeat how busy the port was. */
#define UNTOLD \
	(BIT(COUNTER_BYTES_RECEIVED) | BIT(COUNTER_BYTES_SENT) | BIT(COUNTER_PACKETS_SENT) | \
	 BIT(COUNTER_OTHER_PACKETS_SENT) | BIT(COUNTER_RDMA_PACKETS_RECEIVED) | \
	 BIT(COUNTER_RDMA_PACKETS_SENT) | BIT(COUNTER_RESUMES_RECEIVED) | \
	 BIT(COUNTER_RESUMES_SENT))

void port_await_aftermath(struct port *port, msec_t now)
{
	port->aftermath_due = port->counters;
	if (port->counters)
		reconcile_want_survey(&port->reconcile, now);
}

static struct text describe_growth(const struct counters *span)
{
	struct text text = { 0 };

	for (enum counter c = 0; c < COUNTER_COUNT; c++) {
		uint64_t growth = UNTOLD & BIT(c) ? 0 : counters_total_growth(span, c);

		if (growth)
			text_add(&text, "%s%s +%ju", text.len ? ", " : "", counter_name(c),
				 (uintmax_t)growth);
	}
	return text.len ? text : text_of("no counter grew");
}

/* The span begins at the last reading but one, so that it has what led up to the loss. */
void port_tell_aftermath(struct port *port, const struct counter_reading *reading, msec_t now)
{
	const struct counters *counters = port->counters;
	const struct use *use = &port->reconcile.use;
	bool due = port->aftermath_due && counters;

	port->aftermath_due = false;
	if (!due)
		return;
	event_tell(port_events(port, CAUSE_LINK),
		   (struct port_event){ EVENT_LINK, LEVEL_WARNING, .subject = "counters" },
		   "the link went down while %s; in the %ju s around that: %s",
		   use_has_sign(use) ? text_of("the port was in use by %s", describe_use(use).s).s
				     : "nobody used the port",
		   (uintmax_t)(now - (counters->previous_at ? counters->previous_at
							    : counters->latest_at)) /
			   1000,
		   describe_growth(&(struct counters){ reading->sample,
						       counters->previous_at ? counters->previous
									     : counters->latest })
			   .s);
}
