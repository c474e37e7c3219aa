/* The frames that a port sends. They say what the NIC really runs, not what we would like. */
#ifndef CORE_DCBX_ADVERT_H
#define CORE_DCBX_ADVERT_H

#include "util/cursor.h"

struct port;

/* False if some TLV had to be left out. */
bool advert_build(const struct port *port, struct writer *frame);
void advert_build_shutdown(const struct port *port, struct writer *frame);

#endif
