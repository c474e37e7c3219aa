/* `dcbctl capture`: saves a port's recorded frames as a pcap file. */
#include <errno.h>
#include <pcap/pcap.h>
#include <stdlib.h>
#include <unistd.h>

#include "dcbctl/client.h"
#include "util/alloc.h"

#define SNAP_LENGTH 262144

static void dump_frame(pcap_dumper_t *dumper, const json_t *frame)
{
	const char *hex = string_of(frame, "data");
	long long time = number_of(frame, "time_ms");
	struct pcap_pkthdr header = { .ts = { (time_t)(time / 1000),
					      (suseconds_t)(time % 1000 * 1000) } };
	struct writer data = writer_into(allocate(strlen(hex) / 2), strlen(hex) / 2);

	read_hex(hex, &data);
	header.caplen = header.len = (bpf_u_int32)data.len;
	pcap_dump((u_char *)dumper, &header, data.start);
	free(data.start);
}

static enum status write_file(const char *path, const json_t *frames)
{
	pcap_t *pcap = pcap_open_dead(DLT_EN10MB, SNAP_LENGTH);
	FILE *out = strcmp(path, "-") == 0 ? fdopen(dup(STDOUT_FILENO), "wb") : fopen(path, "wb");
	pcap_dumper_t *dumper = out ? pcap_dump_fopen(pcap, out) : NULL;
	int error = dumper ? 0 : errno;

	for (size_t i = 0; dumper && i < json_array_size(frames); i++)
		dump_frame(dumper, json_array_get(frames, i));
	if (dumper && (pcap_dump_flush(dumper) < 0 || ferror(out)))
		error = errno;
	if (dumper)
		pcap_dump_close(dumper);
	pcap_close(pcap);
	return error ? cli_fail(STATUS_FAILED, "cannot write %s: %s", text_escaped(path).s,
				strerror(error))
		     : STATUS_DONE;
}

static int count_kind(const json_t *frames, const char *kind)
{
	int count = 0;

	for (size_t i = 0; i < json_array_size(frames); i++)
		count += strcmp(string_of(json_array_get(frames, i), "kind"), kind) == 0;
	return count;
}

static void print_summary(const struct cli *cli, const json_t *frames)
{
	const char *path = cli->flag[FLAG_WRITE];
	int received = count_kind(frames, "in");
	int sent = count_kind(frames, "out");

	if (cli->flag[FLAG_JSON])
		cli_print_new(json_pack("{so si si}", "file", report_string(path), "received",
					received, "sent", sent));
	else
		printf("Saved %d received and %d sent frames to %s.\n", received, sent,
		       text_escaped(path).s);
}

enum status run_capture(struct cli *cli)
{
	const char *path = cli->flag[FLAG_WRITE];
	bool to_output = path && strcmp(path, "-") == 0;
	enum status status;
	json_t *reply;

	if (!path || (to_output && isatty(STDOUT_FILENO)))
		return cli_fail(STATUS_USAGE,
				"name the file to write: dcbctl capture PORT -w FILE");
	status = client_call(cli, client_request("capture", cli->args, 1), &reply);
	if (status != STATUS_DONE)
		return status;
	status = write_file(path, member(reply, "frames"));
	if (status == STATUS_DONE && !to_output)
		print_summary(cli, member(reply, "frames"));
	json_decref(reply);
	return status;
}
