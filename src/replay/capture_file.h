/*
 * Reads a capture: pcap or pcapng, gzipped or not, from a file or standard input, Ethernet or Linux
 * cooked. It yields Ethernet frames, on a clock that starts at the first frame and never goes back.
 * Memory does not grow with the file.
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
/* False at the end of the file or on an error. Only an error sets `problem`. */
bool capture_next(struct capture_file *file, struct captured *captured, struct text *problem);
/*
 * True if the snap length cut the frame before its End TLV. Such a frame must not be used, because
 * its missing TLVs would look withdrawn.
 */
bool captured_lost_content(const struct captured *captured);
/* Percent of the file read so far, or -1 if its size is not known. */
int capture_progress(const struct capture_file *file);
void capture_close(struct capture_file *file);

#endif
