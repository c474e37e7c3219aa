/* `dcbctl history` and `monitor`: a paragraph for each event, in local time. */
#include <time.h>

#include "tools/render/render.h"

void render_event(struct page *page, const json_t *event)
{
	const char *level = string_of(event, "level");
	time_t seconds = (time_t)(number_of(event, "time_ms") / 1000);
	struct text cause = text_of("%s", string_of(event, "cause"));
	char when[sizeof("12-25 23:59:59")] = "";
	struct tm local;

	if (localtime_r(&seconds, &local))
		strftime(when, sizeof(when), "%m-%d %H:%M:%S", &local);
	if (member(event, "frame"))
		text_add(&cause, " %lld", number_of(event, "frame"));
	page_print(page, STYLE_PLAIN, "%s ", when);
	page_paragraph(page, sizeof(when),
		       strcmp(level, "error") == 0     ? STYLE_BAD
		       : strcmp(level, "warning") == 0 ? STYLE_WARNING
						       : STYLE_PLAIN,
		       text_of("%s (%s): %s",
			       member(event, "port") ? string_of(event, "port") : "dcbxd", cause.s,
			       string_of(event, "message"))
			       .s);
}

void render_history(struct page *page, const json_t *events)
{
	for (size_t i = 0; i < json_array_size(events); i++)
		render_event(page, json_array_get(events, i));
	if (json_array_size(events) == 0)
		page_paragraph(page, 0, STYLE_PLAIN, "Nothing has happened yet.");
}
