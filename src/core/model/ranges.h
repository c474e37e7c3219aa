/* The values that a write may have. The root process checks each write against this itself. */
#ifndef CORE_MODEL_RANGES_H
#define CORE_MODEL_RANGES_H

#include "core/model/nic_state.h"

/* Whether some policy or offer could lead to this write on a NIC that was last read as `have`. */
bool write_in_range(const struct nic_write *write, const struct nic_state *have);
/* The same for the value alone of a setting that is one number. */
bool number_in_range(enum nic_item item, uint32_t number);

#endif
