/* `dcbctl replay`: plays a capture's frames to simulated ports, and prints what came of them. */
#include <inttypes.h>
#include <unistd.h>

#include "core/model/describe.h"
#include "dcbctl/cli.h"
#include "tools/render/verdict.h"
#include "tools/replay/capture_file.h"
#include "tools/replay/cuts.h"
#include "tools/replay/pauses.h"
#include "tools/replay/simulator.h"
#include "util/suggest.h"

#define PROGRESS_EVERY 262144

struct replay {
	struct cli *cli;
	struct config config;
	struct timeline timeline;
	struct simulator simulator;
	struct pauses pauses;
	struct traffic traffic;
	struct clock_steps steps;
	struct cuts cuts;
	uint64_t frames, lldp_frames, own_frames;
	enum level fail_on;
	struct text problem;
};

static enum status choose_driver(struct replay *r, const char *name)
{
	struct suggestion likely = { .typed = name };
	const struct driver *driver;

	r->simulator.driver = name;
	for (size_t i = 0; (driver = driver_at(i)); i++) {
		size_t len = strlen(name);

		/* "mlx5" for mlx5_core. */
		if (strncmp(driver->name, name, len) == 0 && strchr("_", driver->name[len])) {
			r->simulator.driver = driver->name;
			return STATUS_DONE;
		}
		suggest(&likely, driver->name);
	}
	return cli_fail(STATUS_DONE, "warning: no quirks are known for driver '%s'%s",
			text_escaped(name).s,
			likely.best ? text_of("; did you mean '%s'?", likely.best).s : "");
}

static enum status set_up(struct replay *r)
{
	const char *const *flag = r->cli->flag;
	struct config_error error;

	r->timeline = (struct timeline){ .page = &r->cli->page, .json = flag[FLAG_JSON] };
	r->simulator = (struct simulator){ .config = &r->config,
					   .timeline = &r->timeline,
					   .port_name = flag[FLAG_PORT],
					   .playing = flag[FLAG_AS],
					   .deadline = NEVER };
	if (cli_station(r->cli, &r->simulator.self) != STATUS_DONE ||
	    cli_dscp(r->cli, &r->simulator.dscp) != STATUS_DONE ||
	    cli_fail_on(r->cli, &r->fail_on) != STATUS_DONE)
		return STATUS_USAGE;
	if (flag[FLAG_CONFIG] && !config_load(&r->config, flag[FLAG_CONFIG], false, &error)) {
		fprintf(stderr, "%s\n", error.message);
		return STATUS_FAILED;
	}
	config_finish(&r->config);
	for (size_t i = 0; i < r->config.warning_count; i++)
		cli_fail(STATUS_DONE, "warning: %s", r->config.warnings[i].message);
	return flag[FLAG_DRIVER] ? choose_driver(r, flag[FLAG_DRIVER]) : STATUS_DONE;
}

static void tell_cut(struct replay *r, const struct sim_port *station,
		     const struct captured *captured)
{
	struct text message = text_of("frame cut by capture to %zu of its %zu bytes, and skipped",
				      captured->frame.len, captured->wire_len);
	struct port_event event = { EVENT_DISCARD, LEVEL_WARNING, CAUSE_FRAME, .subject = "frame",
				    .message = message.s };

	timeline_add(&r->timeline, r->simulator.now, captured->number, station->name, &event);
}

/* Each of these returns what the frame would hide, if it is the snap length that made it end. */
static enum cut play_lldp(struct replay *r, const struct captured *captured, struct mac sender)
{
	struct simulator *simulator = &r->simulator;
	bool own = simulator->playing && mac_compare(sender, simulator->self) == 0;
	struct sim_port *station;

	r->lldp_frames++;
	simulator_advance(simulator, captured->time);
	station = simulator_station_for(simulator, sender);
	simulator->frame = captured->number;
	r->own_frames += own;
	if (!station)
		return CUT_NOTHING;
	if (captured_lost_content(captured)) {
		tell_cut(r, station, captured);
		return CUT_LLDP;
	}
	simulator_play(simulator, station, captured->frame, own);
	return CUT_NOTHING;
}

static enum cut play_note(struct replay *r, const struct captured *captured, struct cursor payload)
{
	json_t *note = note_parse(take_bytes(&payload, payload.left));

	if (!note)
		return CUT_NOTE;
	simulator_advance(&r->simulator, captured->time);
	r->simulator.frame = captured->number;
	simulator_take_note(&r->simulator, note);
	json_decref(note);
	return CUT_NOTHING;
}

static enum cut play_pause(struct replay *r, const struct captured *captured, struct mac sender,
			   struct cursor payload)
{
	uint8_t paused = pauses_count(&r->pauses, sender, &payload);

	simulator_advance(&r->simulator, captured->time);
	r->simulator.frame = captured->number;
	simulator_play_pause(&r->simulator, sender, paused);
	return payload.overrun ? CUT_PAUSE : CUT_NOTHING;
}

static enum cut play_roce(struct replay *r, const struct ether_header *header,
			  struct cursor payload)
{
	struct roce_packet packet;
	enum roce_sighting sighting = roce_packet_decode(header, payload, &packet);

	if (sighting == ROCE_DECODED) {
		traffic_count(&r->traffic, packet);
		simulator_play_roce(&r->simulator, packet);
	}
	if (sighting == ROCE_WITHOUT_OPCODE)
		return CUT_ROCE;
	return sighting == ROCE_PERHAPS ? CUT_UNKNOWN : CUT_NOTHING;
}

static enum cut play_frame(struct replay *r, struct captured *captured)
{
	struct cursor payload;
	struct ether_header header;

	if (!captured_unwrap(captured, &header, &payload))
		return CUT_UNKNOWN;
	if (header.type == ETHER_TYPE_LLDP &&
	    mac_compare(header.destination, MAC_NEAREST_BRIDGE) == 0)
		return play_lldp(r, captured, header.source);
	if (header.type == ETHER_TYPE_MAC_CONTROL)
		return play_pause(r, captured, header.source, payload);
	if (header.type == ETHER_TYPE_NOTE)
		return play_note(r, captured, payload);
	return play_roce(r, &header, payload);
}

static void play(struct replay *r, struct captured *captured)
{
	enum cut cut;

	r->frames++;
	r->simulator.link = *captured->link;
	cut = play_frame(r, captured);
	r->cuts.frames[cut] += captured->wire_len > captured->frame.len;
}

static void play_all(struct replay *r, struct capture_file *file)
{
	struct captured captured = { 0 };
	bool show_progress = isatty(STDERR_FILENO);

	timeline_begin(&r->timeline);
	while (capture_next(file, &captured, &r->problem)) {
		play(r, &captured);
		if (show_progress && captured.number % PROGRESS_EVERY == 0)
			timeline_progress(&r->timeline, captured.number, capture_progress(file));
	}
	simulator_advance(&r->simulator, captured.time);
	simulator_conclude(&r->simulator);
	r->steps = capture_clock_steps(file);
}

/* The frames that the verdict would need, and does not cover. */
static uint64_t count_unjudged(const struct replay *r)
{
	return cuts_total(&r->cuts) + r->simulator.passed_over + r->simulator.overflowed;
}

static json_t *report_capture(const struct replay *r)
{
	return json_pack("{sI sI sI so sI sf sb sI}", "frames", (json_int_t)r->frames,
			 "lldp_frames", (json_int_t)r->lldp_frames, "cut_frames",
			 (json_int_t)cuts_total(&r->cuts), "cut", cuts_report(&r->cuts),
			 "unjudged_frames", (json_int_t)count_unjudged(r), "seconds",
			 (double)r->simulator.now / 1000, "complete", r->problem.len == 0,
			 "clock_steps", (json_int_t)r->steps.count);
}

/* Returns whether `check` would pass these ports. */
static bool print_result(struct replay *r)
{
	struct page *page = &r->cli->page;
	json_t *ports = simulator_report(&r->simulator);
	json_t *rest =
		json_pack("{so so so so}", "capture", report_capture(r), "ports", ports, "pauses",
			  pauses_report(&r->pauses), "roce_packets", traffic_report(&r->traffic));
	bool passes = verdict_passes(verdict_count(rest), r->fail_on);

	timeline_end(&r->timeline, rest);
	if (!r->timeline.json) {
		page_paragraph(page, 0, STYLE_PLAIN,
			       text_of("Read %" PRIu64 " frame%s over %.3f s; %" PRIu64 " LLDP.",
				       r->frames, r->frames == 1 ? "" : "s",
				       (double)r->simulator.now / 1000, r->lldp_frames)
				       .s);
		pauses_render(page, member(rest, "pauses"));
		traffic_render(page, member(rest, "roce_packets"));
		if (json_array_size(ports) > 0)
			page_newline(page);
		render_peers(page, ports);
		if (json_array_size(ports) > 0)
			page_newline(page);
		render_details(page, ports);
	}
	json_decref(rest);
	return passes;
}

static void print_warnings(const struct replay *r)
{
	const struct simulator *simulator = &r->simulator;

	if (r->steps.count)
		cli_fail(STATUS_DONE,
			 "warning: the timestamps go backwards %" PRIu64
			 " time%s, first at frame %" PRIu64
			 "; the frames are played in the file's order, with their gaps kept",
			 r->steps.count, r->steps.count == 1 ? "" : "s", r->steps.first_frame);
	if (simulator->playing && !simulator->recording && r->own_frames == 0 && r->lldp_frames > 0)
		cli_fail(STATUS_DONE, "note: %s sends no LLDP in this capture",
			 describe_mac(simulator->self).s);
}

static const char *why_passed_over(const struct replay *r)
{
	if (r->simulator.unmatched)
		return "the policy has no section for their port";
	if (r->cli->flag[FLAG_CONFIG])
		return "neither an offer on their link nor the policy says which priorities are "
		       "lossless";
	return "no offer on their link says which priorities are lossless; give the host's policy "
	       "with -c";
}

static void explain_unjudged(const struct replay *r)
{
	const struct simulator *simulator = &r->simulator;

	cuts_explain(&r->cuts);
	if (simulator->passed_over)
		cli_fail(STATUS_FAILED, "%" PRIu64 " RoCE packets are not judged, since %s",
			 simulator->passed_over, why_passed_over(r));
	if (simulator->overflowed)
		cli_fail(STATUS_FAILED,
			 "only the first %d stations are replayed; %" PRIu64
			 " frames were left out",
			 STATIONS_MAX, simulator->overflowed);
}

/* As in `check`, a lack of evidence fails whatever --fail-on says. */
static enum status print_problems(const struct replay *r, const char *name)
{
	const struct simulator *simulator = &r->simulator;

	print_warnings(r);
	explain_unjudged(r);
	if (r->problem.len)
		return cli_fail(STATUS_FAILED, "%s: after frame %" PRIu64 ", %s", name, r->frames,
				r->problem.s);
	if (simulator->unmatched)
		cli_fail(STATUS_DONE,
			 "no section of the policy matches %s; name the port with --port, "
			 "and its driver with --driver",
			 simulator->port_name ? text_escaped(simulator->port_name).s
					      : "a port named by an address");
	else if (simulator->stations.count == 0 && count_unjudged(r) == 0)
		cli_fail(STATUS_FAILED, "%s has no LLDP frame and no RoCE data to judge", name);
	return count_unjudged(r) ? STATUS_FAILED : STATUS_DONE;
}

enum status run_replay(struct cli *cli)
{
	struct text name = text_escaped(cli->args[0]);
	struct replay r = { .cli = cli };
	enum status status = set_up(&r);
	struct capture_file *file =
		status == STATUS_DONE ? capture_open(cli->args[0], &r.problem) : NULL;

	if (file) {
		bool passes;

		play_all(&r, file);
		passes = print_result(&r);
		if (print_problems(&r, name.s) != STATUS_DONE || !passes)
			status = STATUS_FAILED;
		capture_close(file);
	} else if (status == STATUS_DONE) {
		status = cli_fail(STATUS_FAILED, "%s: %s", name.s, r.problem.s);
	}
	simulator_clear(&r.simulator);
	pauses_clear(&r.pauses);
	config_clear(&r.config);
	return status;
}
