#include "core/findings/chain.h"

#include "core/findings/judging.h"
#include "core/findings/qos_path.h"

/*
 * The FOR_ flags say which ports need a link of the chain. The ON_ flags say what must be there
 * before that link can be checked.
 */
enum { FOR_DCBX = 1, FOR_ROCE = 2, ON_NIC = 4, ON_PATH = 8, ON_CARRIER = 16, ON_LLDP = 32 };

static const struct link_rule {
	const char *name;
	prover *prove;
	unsigned rests;
} links[CHAIN_LENGTH] = {
	[CHAIN_PORT] = { "port", prove_port },
	[CHAIN_LINK] = { "link", prove_link },
	[CHAIN_NEIGHBOR] = { "neighbor", prove_neighbor, ON_CARRIER | ON_LLDP },
	[CHAIN_SWITCH] = { "switch", prove_switch, FOR_DCBX | ON_CARRIER | ON_LLDP },
	[CHAIN_NIC] = { "nic", prove_nic, FOR_DCBX | ON_NIC },
	[CHAIN_RDMA] = { "rdma", prove_rdma, FOR_ROCE | ON_NIC | ON_PATH | ON_CARRIER },
	[CHAIN_MARKS] = { "marks", prove_marks, FOR_ROCE | ON_NIC },
	[CHAIN_ADDRESS] = { "address", prove_address, FOR_ROCE | ON_NIC | ON_PATH | ON_CARRIER },
	[CHAIN_BOND] = { "bond", prove_bond, FOR_ROCE | ON_NIC | ON_PATH | ON_CARRIER },
	[CHAIN_ROUTE] = { "route", prove_route, FOR_ROCE | ON_NIC | ON_PATH | ON_CARRIER },
};

const char *chain_link_name(enum chain_link link)
{
	return links[link].name;
}

const char *link_state_name(enum link_state state)
{
	static const char *const names[] = { NULL, "proven", "failed", "unknown" };

	return names[state];
}

static const char *why_unseen(const struct port_view *port, unsigned rests)
{
	if (rests & ON_NIC && !link_has_nic(port->self.link))
		return "The port is virtual, and has no NIC.";
	if (rests & ON_PATH && !port->self.nic->path_known)
		return "The recording has no data on the host's RDMA device and addresses.";
	if (rests & ON_LLDP && port->symptoms->lldp_left_out)
		return "The capture has no LLDP on this link, so its packets are judged by the "
		       "policy alone.";
	return rests & ON_CARRIER && !port->self.link->up ? "The link is down." : NULL;
}

static void seek_proof(struct judged_link *link, const struct link_rule *rule,
		       const struct port_view *port, msec_t now)
{
	const char *unseen = why_unseen(port, rule->rests);
	enum proof proof;

	*link = (struct judged_link){ STATE_NOT_NEEDED };
	if ((rule->rests & FOR_DCBX && !port_needs_dcb(port)) ||
	    (rule->rests & FOR_ROCE && !findings_meant_for_roce(port)))
		return;
	proof = unseen ? proof_says(PROOF_OUT_OF_SIGHT, &link->evidence, "%s", unseen)
		       : rule->prove(port, now, &link->evidence);
	link->state = proof == PROOF_SEEN ? STATE_PROVEN : STATE_UNKNOWN;
	link->blocks = proof == PROOF_LACKING;
}

/* The evidence is that of the first finding that blocks, or else of the first. */
static void break_link(struct judged_link *link, const struct finding *finding)
{
	bool blocks = finding->severity == LEVEL_ERROR && !finding->accepted;

	if (link->state != STATE_FAILED || (blocks && !link->blocks))
		*link = (struct judged_link){ STATE_FAILED, blocks, finding->evidence };
}

void chain_judge(struct chain *chain, const struct port_view *port,
		 const struct finding_list *findings, msec_t now)
{
	for (enum chain_link link = 0; link < CHAIN_LENGTH; link++)
		seek_proof(&chain->link[link], &links[link], port, now);
	if (port_seems_management(port))
		chain->link[CHAIN_MARKS] =
			(struct judged_link){ STATE_UNKNOWN, false,
					      text_of("The port has the host's default route and "
						      "no PFC, so it is taken for management. "
						      "If it carries RoCE, give it a role.") };
	for (size_t i = 0; i < findings->count; i++) {
		if (findings->finding[i].breaks)
			break_link(&chain->link[findings->finding[i].link], &findings->finding[i]);
	}
	chain->ready = true;
	for (enum chain_link link = 0; link < CHAIN_LENGTH; link++)
		chain->ready &= !chain->link[link].blocks;
}
