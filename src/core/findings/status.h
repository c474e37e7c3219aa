/* A port summed up: its state in one word, and the values in force whoever set them. */
#ifndef CORE_FINDINGS_STATUS_H
#define CORE_FINDINGS_STATUS_H

#include "core/findings/qos_path.h"
#include "util/time.h"

/*
 * "agreed", "local" and so on; dcbctl(8) lists them. "held" is JSON's name for a port that keeps a
 * lost offer's values, and has nothing to do with the gate.
 */
const char *port_state(const struct port_view *port);
/* When a switch should have spoken, and whether it is still too early to miss it. */
msec_t port_heard_by(const struct port_view *port);
bool port_awaits_neighbor(const struct port_view *port, msec_t now);
/* What keeps the port from being settled, to follow "it waits for"; NULL if nothing does. */
const char *port_waits_for(const struct port_view *port, msec_t now);
/* Where to read a feature's value in force: ours if we manage it, otherwise the NIC's. */
const struct dcb_values *port_operational(const struct port_view *port, enum feature feature);
/* "peer", "local", "nic", "previous", or NULL if there is no value. */
const char *port_source(const struct port_view *port, enum feature feature);
/* The dialect of the peer, or of the values that are kept from it; or NULL. */
const char *port_dialect(const struct port_view *port);

/* Where RoCE will be once the NIC has the values in force. */
struct roce port_roce_wanted(const struct port_view *port);
struct sibling port_as_sibling(const struct port_view *port);
/* All that is wanted of the NIC, held or not. It borrows from the port. */
struct nic_want port_want(const struct port_view *port);
/* The writes that lead there. Call plan_clear() afterwards. */
struct plan port_plan(const struct port_view *port);

/* The link is down by our own write, and for no longer than that may take. */
bool port_bouncing(const struct port_view *port);
item_set port_failed_items(const struct port_view *port);
bool port_write_failed(const struct port_view *port);
/* Why the last write of this item failed. */
struct text port_write_error(const struct port_view *port, enum nic_item item);
/* Whether a write is under way or about to be. */
bool port_applying(const struct port_view *port);
/* As port_applying(), but false while only failed writes are retried, so findings stay. */
bool port_in_transition(const struct port_view *port);

#endif
