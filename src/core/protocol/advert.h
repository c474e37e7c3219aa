/* The DCBX TLVs that a port sends. They say what the NIC really runs, not what we would like. */
#ifndef CORE_PROTOCOL_ADVERT_H
#define CORE_PROTOCOL_ADVERT_H

#include "core/protocol/cee.h"

struct advert_inputs {
	struct endpoint self;
	const struct peer *peer;
	const struct negotiation *negotiation;
	const struct cee_machine *cee;
};

/* Adds those of the dialect in use. A NIC that cannot do DCB sends none. */
void advert_add_dcbx(const struct advert_inputs *in, struct lldpdu *pdu);

#endif
