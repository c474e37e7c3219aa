#include "tools/replay/timeline.h"

#include <inttypes.h>

#define MESSAGE_COLUMN 19

void timeline_begin(struct timeline *timeline)
{
	if (timeline->json)
		fputs("{\n  \"timeline\": [", timeline->page->out);
}

static void wipe_progress(struct timeline *timeline)
{
	if (timeline->progress_shown)
		fputs("\r\033[K", stderr);
	timeline->progress_shown = false;
}

void timeline_progress(struct timeline *timeline, uint64_t frames, int percent)
{
	fflush(timeline->page->out);
	fprintf(stderr, "\r%" PRIu64 " frames%s", frames,
		percent >= 0 ? text_of(", %d%%", percent).s : "");
	timeline->progress_shown = true;
}

static void add_json(const struct timeline *timeline, msec_t time, uint64_t frame, const char *port,
		     const struct port_event *event)
{
	json_t *json = json_pack("{sf so so}", "time", (double)time / 1000, "frame",
				 frame ? json_integer((json_int_t)frame) : json_null(), "port",
				 report_string(port));

	json_object_update_new(json, report_event(event));
	fputs(timeline->count ? ",\n    " : "\n    ", timeline->page->out);
	json_dumpf(json, timeline->page->out, JSON_REAL_PRECISION(15));
	json_decref(json);
}

static void add_text(struct timeline *timeline, msec_t time, uint64_t frame, const char *port,
		     const struct port_event *event)
{
	static const enum style styles[] = { STYLE_BAD, STYLE_WARNING, STYLE_PLAIN, STYLE_PLAIN };
	struct page *page = timeline->page;

	if (strcmp(timeline->port, port) != 0) {
		page_print(page, STYLE_HEADING, "   SECONDS  FRAME  PORT %s", text_escaped(port).s);
		page_newline(page);
		set_string(timeline->port, sizeof(timeline->port), port);
	}
	page_print(page, STYLE_PLAIN, "%6" PRIu64 ".%03u", time / 1000, (unsigned)(time % 1000));
	if (frame)
		page_print(page, STYLE_PLAIN, " %6" PRIu64, frame);
	page_paragraph(page, MESSAGE_COLUMN, styles[event->level], event->message);
}

void timeline_add(struct timeline *timeline, msec_t time, uint64_t frame, const char *port,
		  const struct port_event *event)
{
	wipe_progress(timeline);
	if (timeline->json)
		add_json(timeline, time, frame, port, event);
	else
		add_text(timeline, time, frame, port, event);
	timeline->count++;
}

void timeline_end(struct timeline *timeline, const json_t *rest)
{
	wipe_progress(timeline);
	if (!timeline->json) {
		if (timeline->count)
			page_newline(timeline->page);
		return;
	}
	fputs("\n  ],", timeline->page->out);
	json_dumpf(rest, timeline->page->out,
		   JSON_INDENT(2) | JSON_EMBED | JSON_REAL_PRECISION(15));
	fputs("}\n", timeline->page->out);
}
