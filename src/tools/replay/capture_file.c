#include "tools/replay/capture_file.h"

#include <errno.h>
#include <fcntl.h>
#include <pcap/pcap.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "tools/replay/formats.h"
#include "tools/replay/pcapng.h"
#include "util/alloc.h"
#include "util/u64map.h"
#include "wire/ip.h"
#include "wire/lldpdu.h"

#define READ_BUFFER (256 * 1024)
#define COOKED_ADDRESS_LEN 8
#define HEAD_LEN 32
/* Several queues or interfaces put frames out of order by less than this, in microseconds. */
#define REORDERING_MAX 100000

struct capture_file {
	gzFile source; /* zlib passes a plain file through */
	off_t size;
	uint8_t head[HEAD_LEN];
	struct cursor unread_head;
	FILE *stream;
	pcap_t *pcap; /* NULL for pcapng */
	struct pcapng pcapng;
	struct packet packet;
	struct u64map links; /* of struct capture_link, by the file's own number */
	uint64_t count;
	/* The clock is a stamp plus the offset, which grows when the stamps step back. */
	uint64_t usec, offset, former_offset;
	struct clock_steps steps;
	uint8_t rebuilt[LLDP_RX_FRAME_MAX + 1];
};

static ssize_t read_source(void *context, char *buffer, size_t len)
{
	struct capture_file *file = context;
	size_t kept = smaller(len, file->unread_head.left);

	if (kept == 0)
		return gzread(file->source, buffer, (unsigned)smaller(len, READ_BUFFER));
	take_into(&file->unread_head, buffer, kept);
	return (ssize_t)kept;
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

static bool is_readable(int link_type)
{
	return link_type == DLT_EN10MB || link_type == DLT_LINUX_SLL || link_type == DLT_LINUX_SLL2;
}

static void explain_link_type(int link_type, struct text *problem)
{
	text_add(problem, "its link type is %s; capture on Ethernet or with '-i any'",
		 pcap_datalink_val_to_description_or_dlt(link_type));
}

static bool open_format(struct capture_file *file, const char *path, struct text *problem)
{
	int got = gzread(file->source, file->head, sizeof(file->head));
	struct bytes head = { file->head, got > 0 ? (size_t)got : 0 };
	struct text other = describe_other_format(head, path);
	char error[PCAP_ERRBUF_SIZE];

	file->unread_head = cursor_over(head);
	file->stream = fopencookie(file, "r", (cookie_io_functions_t){ .read = read_source });
	if (!file->stream)
		abort();
	if (memcmp(file->head, PCAPNG_MAGIC, strlen(PCAPNG_MAGIC)) == 0)
		return true;
	file->pcap = pcap_fopen_offline_with_tstamp_precision(file->stream,
							      PCAP_TSTAMP_PRECISION_MICRO, error);
	if (!file->pcap)
		text_add(problem, "not a pcap or pcapng capture: %s",
			 source_problem(file) ? source_problem(file)
			 : other.len	      ? other.s
					      : text_escaped(error).s);
	else if (!is_readable(pcap_datalink(file->pcap)))
		explain_link_type(pcap_datalink(file->pcap), problem);
	return problem->len == 0;
}

struct capture_file *capture_open(const char *path, struct text *problem)
{
	struct capture_file *file = allocate(sizeof(*file));

	if (open_source(file, path, problem) && open_format(file, path, problem))
		return file;
	capture_close(file);
	return NULL;
}

/* A cooked header has no destination, so LLDP is taken to be for the nearest bridge. */
static struct bytes uncook(struct capture_file *file, bool second_form)
{
	struct writer frame = writer_into(file->rebuilt, sizeof(file->rebuilt));
	struct cursor whole = cursor_over(file->packet.data);
	struct cursor *c = &whole;
	uint16_t type = take_u16(c);
	struct bytes payload;
	struct mac source;

	take_u16(c);
	if (second_form)
		file->packet.interface = take_u32(c);
	take_bytes(c, second_form ? 4 : 2);
	take_into(c, &source, MAC_LEN);
	take_bytes(c, COOKED_ADDRESS_LEN - MAC_LEN);
	if (!second_form)
		type = take_u16(c);
	if (c->overrun)
		return (struct bytes){ 0 };
	ether_encode(&frame, MAC_NEAREST_BRIDGE, source, type);
	payload = take_bytes(c, c->left);
	put_bytes(&frame, payload.data, smaller(payload.len, frame.room - frame.len));
	return (struct bytes){ frame.start, frame.len };
}

/*
 * After a step back, the gaps between the frames that follow are kept. If only one frame was
 * wrong, the clock goes on as before it.
 */
static void advance_clock(struct capture_file *file, uint64_t stamp)
{
	bool just_stepped = file->former_offset != file->offset;

	if (file->count++ == 0)
		file->offset = -stamp;
	else if (just_stepped && (int64_t)(stamp + file->former_offset - file->usec) >= 0)
		file->offset = file->former_offset;
	file->former_offset = file->offset;
	if ((int64_t)(stamp + file->offset - file->usec) < -REORDERING_MAX) {
		file->offset = file->usec - stamp;
		if (file->steps.count++ == 0)
			file->steps.first_frame = file->count;
	}
	if ((int64_t)(stamp + file->offset - file->usec) > 0)
		file->usec = later(file->usec, stamp + file->offset);
}

static bool next_of_pcap(struct capture_file *file, struct text *problem)
{
	struct pcap_pkthdr *header;
	const u_char *data;
	int status = pcap_next_ex(file->pcap, &header, &data);
	const char *error = pcap_geterr(file->pcap);

	if (status == PCAP_ERROR)
		text_add(problem, "%s%s",
			 strstr(error, "truncated") ? "the file is cut short: " : "",
			 text_escaped(error).s);
	if (status != 1)
		return false;
	/* The seconds are unsigned, but come back negative from 2038 on. */
	file->packet = (struct packet){ 0,
					(uint64_t)(uint32_t)header->ts.tv_sec * 1000000 +
						(uint32_t)header->ts.tv_usec,
					{ data, header->caplen },
					header->len };
	return true;
}

/* Other interfaces of a pcapng file may have another link type, whose packets are passed over. */
static void explain_end(const struct capture_file *file, struct text *problem)
{
	bool readable = file->pcap || file->pcapng.interface_count == 0;

	for (size_t i = 0; i < file->pcapng.interface_count; i++)
		readable |= is_readable(file->pcapng.interfaces[i].link_type);
	if (source_problem(file))
		*problem = text_of("%s", source_problem(file));
	else if (!readable && !problem->len)
		explain_link_type(file->pcapng.interfaces[0].link_type, problem);
}

/* Beyond the limit, links are taken together. */
static const struct capture_link *link_of(struct capture_file *file, uint32_t number,
					  const char *name)
{
	struct capture_link *link = u64map_find(&file->links, number);

	if (link || file->links.count == CAPTURE_LINKS_MAX)
		return link ? link : file->links.slot[0].value;
	link = allocate(sizeof(*link));
	link->number = (uint32_t)file->links.count;
	if (link->number > 0 || file->pcapng.interface_count > 1)
		set_string(link->name, sizeof(link->name),
			   *name && !name[strspn(name, PLAIN_CHARACTERS)]
				   ? name
				   : text_of("%u", number).s);
	u64map_insert(&file->links, number, link);
	return link;
}

bool capture_next(struct capture_file *file, struct captured *captured, struct text *problem)
{
	const struct packet *packet = &file->packet;
	const struct pcapng_interface *interface;
	int link_type;

	if (!(file->pcap ? next_of_pcap(file, problem)
			 : pcapng_next(&file->pcapng, file->stream, &file->packet, problem))) {
		explain_end(file, problem);
		return false;
	}
	interface = file->pcap ? NULL : &file->pcapng.interfaces[packet->interface];
	link_type = interface ? interface->link_type : pcap_datalink(file->pcap);
	advance_clock(file, packet->usec);
	captured->number = file->count;
	captured->time = file->usec / 1000;
	captured->frame = link_type == DLT_EN10MB ? packet->data : (struct bytes){ 0 };
	if (link_type != DLT_EN10MB && is_readable(link_type))
		captured->frame = uncook(file, link_type == DLT_LINUX_SLL2);
	captured->wire_len = captured->frame.len;
	if (is_readable(link_type) && packet->wire_len > packet->data.len)
		captured->wire_len += packet->wire_len - packet->data.len;
	captured->link = link_of(file, packet->interface,
				 interface && link_type != DLT_LINUX_SLL2 ? interface->name : "");
	return true;
}

struct clock_steps capture_clock_steps(const struct capture_file *file)
{
	return file->steps;
}

int capture_progress(const struct capture_file *file)
{
	return file->size > 0 ? (int)(gzoffset(file->source) * 100 / file->size) : -1;
}

void capture_close(struct capture_file *file)
{
	if (file->pcap)
		pcap_close(file->pcap);
	else if (file->stream)
		fclose(file->stream);
	for (size_t i = 0; i < file->links.count; i++)
		free(file->links.slot[i].value);
	u64map_clear(&file->links);
	pcapng_clear(&file->pcapng);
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

bool captured_unwrap(struct captured *captured, struct ether_header *header, struct cursor *payload)
{
	for (;;) {
		struct cursor inner;

		*payload = cursor_over(captured->frame);
		if (!ether_decode(payload, header))
			return false;
		inner = *payload;
		if (!ether_type_is_ip(header->type) || !mirror_decode(&inner))
			return true;
		if (inner.overrun)
			return false;
		captured->wire_len -= smaller(captured->wire_len, captured->frame.len - inner.left);
		captured->frame = take_bytes(&inner, inner.left);
	}
}
