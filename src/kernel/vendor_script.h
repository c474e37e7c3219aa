/* Whether a vendor's package has installed a udev rule that sets DCB up behind our back. */
#ifndef KERNEL_VENDOR_SCRIPT_H
#define KERNEL_VENDOR_SCRIPT_H

#include "core/drivers/driver.h"

/* `script` may be NULL. */
bool vendor_script_runs(const struct vendor_script *script);

#endif
