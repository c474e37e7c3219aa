/*
 * The ports of a replay: the daemon's own core/, on the capture's clock, with a model in place of
 * each NIC. Time only moves through simulator_advance().
 */
#ifndef TOOLS_REPLAY_SIMULATOR_H
#define TOOLS_REPLAY_SIMULATOR_H

#include "config/config.h"
#include "core/port.h"
#include "record/notes.h"
#include "tools/replay/capture_file.h"
#include "tools/replay/timeline.h"
#include "tools/replay/traffic.h"
#include "util/time.h"
#include "util/u64map.h"

#define STATIONS_MAX 1024

struct simulator;

struct sim_port {
	struct simulator *simulator;
	char name[LINK_NAME_SIZE];
	struct port *port;
	msec_t deadline;
	uint32_t link; /* the number of the capture's interface */
	struct traffic_verdict traffic;
};

struct simulator {
	/* Set by the caller. */
	const struct config *config;
	struct timeline *timeline;
	const char *port_name; /* what the policy sees; NULL for the station's address */
	const char *driver;
	int dscp;     /* to be followed in the report, or -1 */
	bool playing; /* one port, with the address `self` */
	struct mac self;

	bool recording;	      /* the capture is the daemon's own, with notes */
	bool policy_observes; /* whatever the recorded daemon did */
	msec_t repeats_for;   /* the next frame went on being repeated for so long */
	struct host_info host;
	struct capture_link link; /* of the frame that is being played */
	struct u64map stations;	  /* of struct sim_port, by link and address */
	struct u64map unjudged;	  /* of struct marked, by link: RoCE's packets not yet judged */
	uint64_t passed_over;	  /* RoCE's packets that no port could judge */
	msec_t now, deadline;
	uint64_t frame;			/* the number of the one being played, or 0 */
	uint64_t unmatched, overflowed; /* frames that found no port */
};

/* The port that hears a sender on the present link, or NULL. */
struct sim_port *simulator_find_station(const struct simulator *simulator, struct mac sender);
/* The same, made on first use. NULL if there is none for it. */
struct sim_port *simulator_station_for(struct simulator *simulator, struct mac sender);
/* A port as described, but under the name and driver that the caller chose, if any. */
struct sim_port *simulator_add_station(struct simulator *simulator, struct mac name,
				       struct recorded_port *as);
/* `own`: the station that we play sent it. */
void simulator_play(struct simulator *simulator, struct sim_port *station, struct bytes frame,
		    bool own);
/* A pause counts for the port whose DCBX peer has sent it. */
void simulator_play_pause(struct simulator *simulator, struct mac sender, uint8_t priorities);
/* The ports of its link judge it before anything changes, or once they have settled. */
void simulator_play_roce(struct simulator *simulator, struct roce_packet packet);
void simulator_take_note(struct simulator *simulator, const json_t *note);
/* Says in the timeline where the replay departs from what the daemon does. */
void simulator_remark(struct simulator *simulator, const struct port *port, enum cause cause,
		      const char *message);
/* Does what the port asks for. Call it after telling the port anything. */
void simulator_poll(struct simulator *simulator, struct sim_port *station);
/* Runs all that falls due up to `time`. */
void simulator_advance(struct simulator *simulator, msec_t time);
void simulator_conclude(struct simulator *simulator);
json_t *simulator_report(const struct simulator *simulator);
void simulator_clear(struct simulator *simulator);

#endif
