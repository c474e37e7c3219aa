/* Inside core/findings/: when a port may be judged, and the parts of which fixes are made. */
#ifndef CORE_FINDINGS_JUDGING_H
#define CORE_FINDINGS_JUDGING_H

#include "core/findings/findings.h"

/* While values are awaited or being written, the NIC is not yet what is to be judged. */
bool findings_at_rest(const struct port_view *port);
/* The port is at rest, and carries RoCE. */
bool findings_judge_roce(const struct port_view *port);
/* Whether the gate holds the writes that would correct RoCE. */
bool findings_roce_held(const struct port_view *port);
/* Whether nothing on this host tells if the RoCE device runs congestion control. */
bool findings_ecn_unverified(const struct port_view *port);
/* Whether `moment` is still to come. The check is then made again at that moment. */
bool finding_before(struct finding *finding, msec_t now, msec_t moment);
/* Whether any of the globs, which spaces separate, matches the name. */
bool finding_matches(const char *globs, const char *name);

enum proof {
	PROOF_SEEN,	    /* the thing was seen to be there */
	PROOF_OUT_OF_SIGHT, /* this host cannot know; that is said, and the port still passes */
	PROOF_LACKING,	    /* the port does not pass, whether or not a finding says why */
};

/* Looks for one link of the chain, and says in a sentence what it has found. */
typedef enum proof prover(const struct port_view *port, msec_t now, struct text *evidence);
prover prove_port, prove_link, prove_neighbor, prove_switch, prove_nic, prove_rdma, prove_marks,
	prove_address, prove_bond, prove_route;
/* Adds to the evidence and returns `proof`, for the last line of a prover. */
enum proof proof_says(enum proof proof, struct text *evidence, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* An interface's name as one printable word of a command. */
struct text finding_word(const char *name);

/* Each of these returns true. The first three set the fix's line; `keys` go into a section. */
bool finding_policy(struct finding *finding, const struct port_view *port, const char *keys, ...)
	PRINTF_LIKE(3, 4);
bool finding_command(struct finding *finding, const char *format, ...) PRINTF_LIKE(2, 3);
/* "dcbctl COMMAND PORT". */
bool finding_dcbctl(struct finding *finding, const struct port_view *port, enum fix_line kind,
		    const char *command);
/* The section that accepts this finding, beside those that the policy accepts already. */
bool finding_accept(struct finding *finding, const struct port_view *port);
bool finding_fix_by_releasing(struct finding *finding, const struct port_view *port);
/* Lets dcbxd write, with these further keys. Under --observe the policy alone cannot. */
bool finding_fix_by_writing(struct finding *finding, const struct port_view *port,
			    const char *keys);
/*
 * The fix for whatever a profile would set. False if the policy manages RoCE already and nothing
 * is held, so that the check must give a fix of its own.
 */
bool finding_fix_by_profile(struct finding *finding, const struct port_view *port);
/* The same, or else a pointer to why the write is not made. */
bool finding_fix_by_setting(struct finding *finding, const struct port_view *port);
/* The driver must have a `firmware_off`. */
bool finding_turn_firmware_off(struct finding *finding, const struct port_view *port);

#endif
