/*
 * The dcb of iproute2 6.1 numbers its netlink requests with time(). It reads before it writes, and
 * takes the read's acknowledgement for the answer to the write. If the second has changed between
 * the two, the numbers differ, and it reports "Protocol error" for a write that was made.
 */
#include <time.h>

time_t time(time_t *result)
{
	if (result)
		*result = 1;
	return 1;
}
