/* Our own end of a link, as the modules that decide read it. None of them can change it. */
#ifndef CORE_POLICY_ENDPOINT_H
#define CORE_POLICY_ENDPOINT_H

#include "core/drivers/driver.h"
#include "core/policy/policy.h"

struct endpoint {
	const struct link_info *link;
	const struct driver *driver;
	const struct port_policy *policy;
	const struct nic_state *nic; /* as last read; without a NIC, a stand-in */
	uint32_t speed;		     /* the last that was known, in Mbit/s */
	msec_t up_since;	     /* when the link came up, or the port began to listen */
	bool simulated; /* a replay or a dry run: nothing is sent, and the NIC is not read again */
	bool speaking;	/* the port neither observes nor leaves DCBX to the firmware */
};

static inline bool endpoint_firmware_owned(const struct endpoint *self)
{
	return self->link->can_dcb && nic_firmware_owned(self->nic, self->driver);
}

#endif
