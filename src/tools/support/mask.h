/*
 * Masking a report. Each name and address gets one stand-in throughout, by the order in which it is
 * met, so that nothing can be worked out from it. What cannot be told apart from a secret is left
 * out.
 */
#ifndef TOOLS_SUPPORT_MASK_H
#define TOOLS_SUPPORT_MASK_H

#include "report/json.h"

void report_mask(json_t *report);

/* Inside support/. Both objects map a secret, in lower case, to its stand-in. */
struct mask {
	json_t *names, *addresses;
};

/* stand_ins.c. From now on the name is replaced wherever it stands as a word. */
const char *mask_name(struct mask *mask, const char *name);
/* From now on the word is no secret, wherever it stands. */
void mask_spare(struct mask *mask, const char *word);
/* A switch port's name is kept if it is plainly one. */
const char *mask_port_name(struct mask *mask, const char *name);
/* Replaces an address of 4, 6 or 16 octets in place, and zeroes any other. */
void mask_octets(struct mask *mask, uint8_t *address, size_t len);
/* Replaces the addresses in a text, and with `names` those too. */
json_t *mask_text(struct mask *mask, const char *text, bool names);

/* mask_frame.c. Both are in hexadecimal. */
json_t *mask_frame(struct mask *mask, const char *hex);

#endif
