#include "kernel/membership.h"

#include <linux/if.h>
#include <linux/if_bonding.h>
#include <linux/rtnetlink.h>

#include "kernel/links.h"

#define PARTNER_READY (LACP_STATE_SYNCHRONIZATION | LACP_STATE_COLLECTING)

struct standing {
	bool known, bond_open, bond_running;
	uint8_t mode, role, mii, actor;
	uint16_t partner, aggregator, active_aggregator;
};

static void on_member(void *context, struct nlmsghdr *reply)
{
	struct nlattr *data = attr_within(link_attr(reply, IFLA_LINKINFO), IFLA_INFO_SLAVE_DATA);
	struct standing *s = context;

	s->known = attr_copy(attr_within(data, IFLA_BOND_SLAVE_STATE), &s->role, 1);
	attr_copy(attr_within(data, IFLA_BOND_SLAVE_MII_STATUS), &s->mii, 1);
	attr_copy(attr_within(data, IFLA_BOND_SLAVE_AD_AGGREGATOR_ID), &s->aggregator, 2);
	attr_copy(attr_within(data, IFLA_BOND_SLAVE_AD_ACTOR_OPER_PORT_STATE), &s->actor, 1);
	attr_copy(attr_within(data, IFLA_BOND_SLAVE_AD_PARTNER_OPER_PORT_STATE), &s->partner, 2);
}

static void on_bond(void *context, struct nlmsghdr *reply)
{
	struct nlattr *data = attr_within(link_attr(reply, IFLA_LINKINFO), IFLA_INFO_DATA);
	unsigned flags = ((const struct ifinfomsg *)nlmsg_data(reply))->ifi_flags;
	struct standing *s = context;

	s->bond_open = flags & IFF_UP;
	s->bond_running = flags & IFF_LOWER_UP;
	attr_copy(attr_within(data, IFLA_BOND_MODE), &s->mode, 1);
	attr_copy(attr_within(attr_within(data, IFLA_BOND_AD_INFO), IFLA_BOND_AD_INFO_AGGREGATOR),
		  &s->active_aggregator, 2);
}

static enum membership under_lacp(const struct standing *s)
{
	if (s->actor & (LACP_STATE_DEFAULTED | LACP_STATE_EXPIRED))
		return MEMBER_NO_PARTNER;
	if (s->aggregator != s->active_aggregator)
		return MEMBER_OUTSIDE;
	if (s->role != BOND_STATE_ACTIVE || (s->partner & PARTNER_READY) != PARTNER_READY)
		return MEMBER_NOT_IN_STEP;
	return s->bond_running ? MEMBER_AGGREGATED : MEMBER_TOO_FEW;
}

static enum membership membership_of(const struct standing *s)
{
	if (!s->known)
		return MEMBER_UNKNOWN;
	if (!s->bond_open)
		return MEMBER_BOND_DOWN;
	if (s->mii != BOND_LINK_UP)
		return MEMBER_FAILED;
	if (s->mode == BOND_MODE_8023AD)
		return under_lacp(s);
	return s->role == BOND_STATE_ACTIVE ? MEMBER_ACTIVE : MEMBER_STANDBY;
}

void membership_read(const struct device *member, struct nic_state *state)
{
	struct standing standing = { 0 };

	if (member->bond && !links_request(member->sock, member->bond, on_bond, &standing))
		links_request(member->sock, member->index, on_member, &standing);
	state->membership = (uint8_t)membership_of(&standing);
	state->standby = standing.known && standing.role == BOND_STATE_BACKUP;
}
