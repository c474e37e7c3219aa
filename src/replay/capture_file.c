#include "replay/capture_file.h"

#include <errno.h>
#include <fcntl.h>
#include <pcap/pcap.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "util/alloc.h"
#include "wire/lldpdu.h"

#define READ_BUFFER (256 * 1024)
#define COOKED_ADDRESS_LEN 8

struct capture_file {
	gzFile source; /* zlib passes a plain file through */
	off_t size;
	pcap_t *pcap;
	int link_type;
	uint64_t count;
	uint64_t first_usec;
	msec_t time;
	uint8_t rebuilt[LLDP_RX_FRAME_MAX + 1];
};

static ssize_t read_source(void *context, char *buffer, size_t len)
{
	const struct capture_file *file = context;

	return gzread(file->source, buffer, len < READ_BUFFER ? (unsigned)len : READ_BUFFER);
}

/* Returns zlib's error, which libpcap would see only as a short read, or NULL. */
static const char *source_problem(const struct capture_file *file)
{
	int code;

	gzerror(file->source, &code);
	if (code == Z_BUF_ERROR)
		return "the file is cut short: its gzip stream is truncated";
	return code == Z_OK	 ? NULL
	       : code == Z_ERRNO ? "reading it failed"
				 : "its gzip stream is damaged";
}

static bool open_source(struct capture_file *file, const char *path, struct text *problem)
{
	int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0) {
		text_add(problem, "%s", strerror(errno));
		return false;
	}
	file->size = S_ISREG(status.st_mode) ? status.st_size : 0;
	file->source = gzdopen(fd, "rb");
	if (!file->source)
		abort();
	gzbuffer(file->source, READ_BUFFER);
	if (S_ISDIR(status.st_mode))
		text_add(problem, "%s", strerror(EISDIR));
	else if (S_ISREG(status.st_mode) && status.st_size == 0)
		text_add(problem, "the file is empty");
	return problem->len == 0;
}

static bool open_pcap(struct capture_file *file, struct text *problem)
{
	FILE *stream = fopencookie(file, "r", (cookie_io_functions_t){ .read = read_source });
	char error[PCAP_ERRBUF_SIZE];

	if (!stream)
		abort();
	file->pcap = pcap_fopen_offline_with_tstamp_precision(stream, PCAP_TSTAMP_PRECISION_MICRO,
							      error);
	if (!file->pcap) {
		fclose(stream);
		text_add(problem, "not a pcap or pcapng capture: %s",
			 source_problem(file) ? source_problem(file) : text_escaped(error).s);
		return false;
	}
	file->link_type = pcap_datalink(file->pcap);
	if (file->link_type != DLT_EN10MB && file->link_type != DLT_LINUX_SLL &&
	    file->link_type != DLT_LINUX_SLL2)
		text_add(problem, "its link type is %s; capture on Ethernet or with '-i any'",
			 pcap_datalink_val_to_description_or_dlt(file->link_type));
	return problem->len == 0;
}

struct capture_file *capture_open(const char *path, struct text *problem)
{
	struct capture_file *file = allocate(sizeof(*file));

	if (open_source(file, path, problem) && open_pcap(file, problem))
		return file;
	capture_close(file);
	return NULL;
}

/* A cooked header has no destination, so LLDP is taken to be for the nearest bridge. */
static struct bytes uncook(struct capture_file *file, struct cursor *c)
{
	struct writer frame = writer_into(file->rebuilt, sizeof(file->rebuilt));
	bool second_form = file->link_type == DLT_LINUX_SLL2;
	uint16_t type = take_u16(c);
	struct bytes payload;
	struct mac source;

	take_bytes(c, second_form ? 10 : 4);
	take_into(c, &source, MAC_LEN);
	take_bytes(c, COOKED_ADDRESS_LEN - MAC_LEN);
	if (!second_form)
		type = take_u16(c);
	ether_encode(&frame, MAC_NEAREST_BRIDGE, source, c->overrun ? 0 : type);
	payload = take_bytes(c, c->left);
	put_bytes(&frame, payload.data, (size_t)earlier(payload.len, frame.room - frame.len));
	return (struct bytes){ frame.start, frame.len };
}

/* Classic pcap's seconds are unsigned, but come back negative from 2038 on. */
static void advance_clock(struct capture_file *file, struct timeval stamp)
{
	uint64_t usec = (uint64_t)(uint32_t)stamp.tv_sec * 1000000 + (uint32_t)stamp.tv_usec;

	if (file->count++ == 0)
		file->first_usec = usec;
	if (usec > file->first_usec)
		file->time = later(file->time, (usec - file->first_usec) / 1000);
}

static void explain_end(const struct capture_file *file, int status, struct text *problem)
{
	const char *error = pcap_geterr(file->pcap);

	if (source_problem(file))
		text_add(problem, "%s", source_problem(file));
	else if (status == PCAP_ERROR && strstr(error, "truncated"))
		text_add(problem, "the file is cut short: %s", text_escaped(error).s);
	else if (status == PCAP_ERROR)
		text_add(problem, "%s%s", text_escaped(error).s,
			 strstr(error, "different from") ? "; split it, as with 'tshark -r IN -Y "
							   "frame.interface_id==0 -F pcap -w OUT'"
							 : "");
}

bool capture_next(struct capture_file *file, struct captured *captured, struct text *problem)
{
	struct pcap_pkthdr *header;
	const u_char *data;
	int status = pcap_next_ex(file->pcap, &header, &data);
	struct cursor c;

	if (status != 1) {
		explain_end(file, status, problem);
		return false;
	}
	advance_clock(file, header->ts);
	c = cursor_over((struct bytes){ data, header->caplen });
	captured->number = file->count;
	captured->time = file->time;
	captured->frame = file->link_type == DLT_EN10MB ? take_bytes(&c, c.left) : uncook(file, &c);
	captured->wire_len = captured->frame.len +
			     (header->len > header->caplen ? header->len - header->caplen : 0);
	return true;
}

int capture_progress(const struct capture_file *file)
{
	return file->size > 0 ? (int)(gzoffset(file->source) * 100 / file->size) : -1;
}

void capture_close(struct capture_file *file)
{
	if (file->pcap)
		pcap_close(file->pcap);
	if (file->source)
		gzclose(file->source);
	free(file);
}

bool captured_lost_content(const struct captured *captured)
{
	struct lldpdu pdu;

	return captured->wire_len > captured->frame.len &&
	       (lldpdu_decode(captured->frame, &pdu) != LLDP_OK || !pdu.ended);
}
