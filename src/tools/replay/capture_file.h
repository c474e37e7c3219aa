/*
 * Reads a capture: pcap or pcapng, gzipped or not, from a file or standard input, Ethernet or Linux
 * cooked. It yields Ethernet frames, on a clock that starts at the first frame and never goes back.
 * Memory does not grow with the file.
 */
#ifndef TOOLS_REPLAY_CAPTURE_FILE_H
#define TOOLS_REPLAY_CAPTURE_FILE_H

#include "util/text.h"
#include "util/time.h"
#include "wire/ether.h"

struct capture_file;

#define CAPTURE_LINKS_MAX 1024

/* One of the interfaces on which a capture was taken. */
struct capture_link {
	uint32_t number; /* from 0, in the order of their first frames */
	char name[16];	 /* empty while the file is known to have no other */
};

/* The times that the file's timestamps went backwards. */
struct clock_steps {
	uint64_t count, first_frame;
};

struct captured {
	const struct capture_link *link; /* valid until the file is closed */
	uint64_t number;		 /* from 1, as tshark counts */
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
/*
 * Decodes the Ethernet header. A switch's copy of a frame in GRE or ERSPAN first becomes that
 * frame. False if a header is cut short.
 */
bool captured_unwrap(struct captured *captured, struct ether_header *header,
		     struct cursor *payload);
struct clock_steps capture_clock_steps(const struct capture_file *file);
/* Percent of the file read so far, or -1 if its size is not known. */
int capture_progress(const struct capture_file *file);
void capture_close(struct capture_file *file);

#endif
