/* Reads a file and normalises the encoding, line endings and punctuation that editors leave. */
#ifndef CONFIG_SOURCE_H
#define CONFIG_SOURCE_H

#include "config/config.h"

/* Stops reading once past `max`; the caller checks the length. free() the buffer. */
int source_read(int fd, size_t max, struct bytes *content, uint8_t **buffer);
/* Returns the text with plain spaces, quotes and newlines, or NULL on error. free() it. */
char *source_decode(const char *name, struct bytes content, struct config_error *error);
/* Sets the message to "NAME:LINE: CAUSE". The line is left out if it is 0. */
void source_blame(struct config_error *error, const char *name, int line, const char *cause);

/* Accepts decimal, even with leading zeros, or hexadecimal after 0x. */
bool parse_number(const char *text, uint64_t *value);
/* true, yes, on or 1 and their opposites, in any case. */
bool parse_switch(const char *text, bool *value);

#endif
