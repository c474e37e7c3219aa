/*
 * Reading a capture as people really have it: pcap or pcapng, gzipped or not, from a file or
 * standard input, Ethernet or Linux cooked. It comes out as Ethernet frames on a clock that starts
 * at the first one and never goes back. Memory does not grow with the file.
 */
#ifndef REPLAY_CAPTURE_FILE_H
#define REPLAY_CAPTURE_FILE_H

#include "util/text.h"
#include "util/time.h"

struct capture_file;

struct captured {
	uint64_t number; /* from 1, as tshark counts */
	msec_t time;
	struct bytes frame; /* valid until the next read */
	size_t wire_len;    /* more than the frame's if the snap length cut it */
};

/* NULL on failure, with the cause in `problem`. */
struct capture_file *capture_open(const char *path, struct text *problem);
/* False at the end, which is a clean one if `problem` is still empty. */
bool capture_next(struct capture_file *file, struct captured *captured, struct text *problem);
/* Cut between two TLVs, an LLDP frame would read as a withdrawal; only a cut after End is harmless.
 */
bool captured_lost_content(const struct captured *captured);
/* Percent of the file read so far, or -1 if its size is not known. */
int capture_progress(const struct capture_file *file);
void capture_close(struct capture_file *file);

#endif
