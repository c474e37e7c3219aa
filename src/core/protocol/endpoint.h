/* Our own end of a link, as the modules that decide read it. None of them can change it. */
#ifndef CORE_PROTOCOL_ENDPOINT_H
#define CORE_PROTOCOL_ENDPOINT_H

#include "core/drivers/driver.h"
#include "core/protocol/policy.h"

/* The physical port under a VF, whose PFC the VF's traffic gets. */
struct parent_port {
	uint64_t lossless_dscps;
	char name[LINK_NAME_SIZE]; /* empty unless dcbxd manages that port */
	bool told;		   /* until then, the VF does not know where RoCE is */
	bool shows_pfc;
	uint8_t priority, dscp, cnp_priority; /* where the port has RoCE */
};

struct endpoint {
	const struct link_info *link;
	const struct driver *driver;
	const struct port_policy *policy;
	const struct nic_state *nic;	  /* as last read; without a NIC, a stand-in */
	const struct parent_port *parent; /* NULL unless the port is a VF */
	uint32_t speed;			  /* the last that was known, in Mbit/s */
	msec_t up_since;		  /* when the link came up, or the port began to listen */
	bool simulated; /* a replay or a dry run: nothing is sent, and the NIC is not read again */
	bool recorded_use; /* it replays a recording that has the results of the surveys */
	bool speaking;	   /* the port neither observes nor leaves DCBX to the firmware */
};

static inline bool endpoint_firmware_owned(const struct endpoint *self)
{
	return self->link->can_dcb && nic_firmware_owned(self->nic, self->driver);
}

/* A NIC without DCB takes the peer's offer only to learn from it where RoCE's marks belong. */
static inline bool endpoint_negotiates(const struct endpoint *self)
{
	return self->policy->dcbx && (!link_lacks_dcb(self->link) ||
				      (policy_manages_roce(self->policy) && !self->parent));
}

/* Whether the NIC's lossless priorities tell where RoCE runs, and whether it is in use. */
static inline bool endpoint_goes_by_pfc(const struct endpoint *self)
{
	return !link_lacks_dcb(self->link) && !policy_is_lossy(self->policy);
}

#endif
