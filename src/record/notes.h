/*
 * What a recording holds beside frames: the port as it was at the start, and what happened to it
 * that no frame shows. In a capture file each note is a frame of the local experimental EtherType
 * whose payload is one JSON object. docs/formats.md has the format.
 */
#ifndef RECORD_NOTES_H
#define RECORD_NOTES_H

#include "core/saved_state.h"
#include "record/faults_json.h"
#include "report/json.h"
#include "util/time.h"

#define ETHER_TYPE_NOTE 0x88b5
#define RECORDING_VERSION 1

/* A port as a "start" note describes it. Zero it first, and clear it afterwards. */
struct recorded_port {
	struct link_info link;
	char bond[LINK_NAME_SIZE];
	uint32_t bond_mtu;
	bool named, observe;
	bool surveys; /* the recording has their results */
	struct nic_state nic;
	bool remembered;
	struct saved_state saved;
};

/* What the policy made of a port depends on these, beside the link itself. */
struct recorded_place {
	const char *bond;  /* NULL for none */
	uint32_t bond_mtu; /* the largest that its other members are given, or 0 */
	bool named;
};

json_t *note_new(const char *kind);
/* `saved` may be NULL. */
json_t *note_start(const struct port_view *port, const struct saved_state *saved,
		   struct recorded_place place);
json_t *note_reload(bool changed, bool observe, uint32_t bond_mtu);
/* `own`: a loss of the link at this moment is taken for the doing of our last write. */
json_t *note_link(const struct link_info *link, bool own);
json_t *note_bond(struct bond_view bond, msec_t now);
json_t *note_sibling(const struct sibling *sibling);
json_t *note_parent(const struct parent_port *parent);
json_t *note_use(const struct use *use, msec_t now);
json_t *note_faults(const struct faults *faults, msec_t now);
json_t *note_lost_routes(const char *line);
/* `port` has not been told of this readback yet. */
json_t *note_nic(const struct port_view *port, const struct nic_state *nic, bool announced);

/* NULL if the payload is not a note of a version that we read. */
json_t *note_parse(struct bytes payload);
bool note_read_start(const json_t *note, struct recorded_port *port);
void note_read_link(const json_t *note, struct link_info *link);
struct bond_view note_read_bond(const json_t *note, msec_t now);
struct sibling note_read_sibling(const json_t *note);
struct parent_port note_read_parent(const json_t *note);
/* Call use_clear() afterwards. */
struct use note_read_use(const json_t *note, msec_t now);
/* Of a "start" or a "reload" note. */
uint32_t note_read_bond_mtu(const json_t *note);
bool note_read_nic(const json_t *note, struct nic_state *nic);
void recorded_port_clear(struct recorded_port *port);

#endif
