#include "tools/compare/stream.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>

#include "tools/render/failure.h"
#include "util/alloc.h"

#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define PREFIX_MAX 255

/* The lines that have one prefix, or none. */
struct speaker {
	const char *prefix;
	char *document; /* the one that is under way, without its indentation */
	size_t len, room, depth, first_line;
	size_t documents;
	const char *remark; /* the first line that was no JSON */
	size_t remark_line;
	size_t failure_line; /* the last line without a prefix that told of a failure */
};

struct stream {
	struct fleet *fleet;
	const char *path, *name;
	size_t line, documents;
	void *by_prefix;
	struct speaker **speakers;
	size_t speaker_count;
};

static int compare_speakers(const void *a, const void *b)
{
	return strcmp(((const struct speaker *)a)->prefix, ((const struct speaker *)b)->prefix);
}

static struct speaker *speaker_of(struct stream *s, const char *prefix)
{
	struct speaker **found =
		tfind(&(struct speaker){ prefix }, &s->by_prefix, compare_speakers);
	struct speaker *speaker;

	if (found)
		return *found;
	speaker = allocate(sizeof(*speaker));
	speaker->prefix = fleet_word(s->fleet, prefix);
	if (!tsearch(speaker, &s->by_prefix, compare_speakers))
		abort();
	s->speakers = grow(s->speakers, s->speaker_count, sizeof(struct speaker *));
	s->speakers[s->speaker_count++] = speaker;
	return speaker;
}

static struct text place_of(const struct stream *s, const struct speaker *speaker, size_t line)
{
	if (*speaker->prefix)
		return text_of("%s", speaker->prefix);
	return line > 1 ? text_of("%s, line %zu", s->path, line) : text_of("%s", s->path);
}

/* `ansible --tree` saves what a command printed as a string, beside its errors. */
static json_t *unwrap(json_t *json, struct text *problem)
{
	const char *reason =
		*string_of(json, "stderr") ? string_of(json, "stderr") : string_of(json, "msg");
	json_t *inner;

	if (!member(json, "stdout") && !member(json, "msg"))
		return json;
	inner = json_loads(string_of(json, "stdout"), 0, NULL);
	if (!inner)
		*problem = text_of("the command failed: %s", text_escaped(reason).s);
	json_decref(json);
	return inner;
}

static void end_document(struct stream *s, struct speaker *speaker, bool whole)
{
	struct text place = place_of(s, speaker, speaker->first_line);
	struct text source = s->documents++ ? text_of("%s:%zu", s->name, speaker->first_line)
					    : text_of("%s", s->name);
	struct text problem = text_of("the report is cut short");
	json_error_t error;
	json_t *json = whole ? json_loadb(speaker->document, speaker->len, 0, &error) : NULL;

	if (json)
		json = unwrap(json, &problem);
	else if (whole)
		problem = text_of("the JSON is damaged: %s", text_escaped(error.text).s);
	if (json)
		fleet_add(s->fleet, json, speaker->prefix, source.s, place.s);
	else
		fleet_add_unreadable(s->fleet, place.s, problem.s);
	json_decref(json);
	free(speaker->document);
	speaker->document = NULL;
	speaker->len = speaker->room = speaker->depth = 0;
	speaker->documents++;
}

static void append(struct speaker *speaker, const char *text, size_t len)
{
	if (!speaker->document || speaker->len + len > speaker->room) {
		speaker->room = 2 * (speaker->len + len) + 1;
		speaker->document = resize(speaker->document, speaker->room, 1);
	}
	memcpy(speaker->document + speaker->len, text, len);
	speaker->len += len;
}

/* No string of JSON goes on in the next line. */
static const char *skip_string(const char *c)
{
	for (c += strcspn(c, "\"\\"); *c == '\\'; c += strcspn(c, "\"\\"))
		c += c[1] ? 2 : 1;
	return c + (*c == '"');
}

/* Follows the braces to the document's end or the line's, and returns what is left of the line. */
static const char *take_json(struct stream *s, struct speaker *speaker, const char *text)
{
	const char *c = text;

	if (speaker->len == 0)
		speaker->first_line = s->line;
	do {
		c += strcspn(c, "\"{}");
		if (*c == '"')
			c = skip_string(c + 1);
		else if (*c)
			speaker->depth += *c++ == '{' ? 1 : -1;
	} while (*c && speaker->depth > 0);
	append(speaker, text, (size_t)(c - text));
	if (speaker->depth == 0)
		end_document(s, speaker, true);
	return c;
}

static struct text quote(const char *line)
{
	return text_escaped(text_of("%.*s", (int)smaller(strcspn(line, "\r\n"), 150), line).s);
}

static bool tells_of_failure(const char *text)
{
	static const char *const words[] = { "error",	"fail",	  "terminated",	 "not found",
					     "refused", "denied", "unreachable", "timed out" };

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (strcasestr(text, words[i]))
			return true;
	}
	return false;
}

/* Among other hosts' reports, such a line stands for a host that gave none. */
static void take_remark(struct stream *s, struct speaker *speaker, const char *text)
{
	if (!*speaker->prefix && tells_of_failure(text)) {
		if (!speaker->failure_line || speaker->failure_line + 1 < s->line)
			fleet_add_unreadable(s->fleet, place_of(s, speaker, s->line).s,
					     quote(text).s);
		speaker->failure_line = s->line;
		s->documents++;
	} else if (!speaker->remark) {
		speaker->remark = fleet_word(s->fleet, quote(text).s);
		speaker->remark_line = s->line;
	}
}

/* In a report, only the first and the last line start with a brace that is not indented. */
static void take_text(struct stream *s, struct speaker *speaker, const char *text)
{
	if (speaker->len > 0 && *text == '{')
		end_document(s, speaker, false);
	if (speaker->len > 0 && *text == '}')
		speaker->depth = 1;
	while (*(text += strspn(text, BLANKS))) {
		if (speaker->len == 0 && *text != '{') {
			take_remark(s, speaker, text);
			return;
		}
		text = take_json(s, speaker, text);
	}
}

/* Ends the prefix in place and steps over it. Returns "" if the line has none. */
static const char *take_prefix(char **line)
{
	char *start = *line + strspn(*line, " ");
	size_t len = *start == '"' ? 0 : strspn(start, PLAIN_CHARACTERS "@");

	if (len == 0 || len > PREFIX_MAX || start[len] != ':' || !strchr(BLANKS, start[len + 1]))
		return "";
	start[len] = '\0';
	*line = start + len + 1 + (start[len + 1] == ' ');
	return start;
}

static bool is_one_of(const char *word, const char *list)
{
	return *word && strstr(list, text_of(" %s ", word).s);
}

static void take_line(struct stream *s, char *line)
{
	const char *prefix;

	if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		line += strlen(BYTE_ORDER_MARK);
	prefix = take_prefix(&line);
	if (strcmp(prefix, "clush") == 0 || strncmp(prefix, "pdsh@", strlen("pdsh@")) == 0)
		prefix = take_prefix(&line);
	/* Each line of these programs stands for a host that gave no report. */
	if (is_one_of(prefix, " dcbctl ssh srun bash sh sudo error ")) {
		fleet_add_unreadable(s->fleet, place_of(s, speaker_of(s, ""), s->line).s,
				     text_of("%s: %s", prefix, quote(line).s).s);
		s->documents++;
	} else if (is_one_of(prefix, " Warning warning ")) {
		take_remark(s, speaker_of(s, ""), line);
	} else {
		take_text(s, speaker_of(s, prefix), line);
	}
}

/* A login's banner stands beside a report, and an error in place of one. */
static void end_speaker(struct stream *s, struct speaker *speaker)
{
	struct text place = place_of(s, speaker, speaker->remark_line);

	if (speaker->len > 0)
		end_document(s, speaker, false);
	if (!speaker->remark)
		return;
	if (*speaker->prefix ? speaker->documents : s->documents)
		cli_fail(STATUS_DONE, "note: %s: skipped text that is no JSON: %s", place.s,
			 speaker->remark);
	else
		fleet_add_unreadable(s->fleet, place.s,
				     text_of("there is no JSON, but this: %s", speaker->remark).s);
}

void stream_read(struct fleet *fleet, FILE *in, const char *path, const char *name)
{
	struct stream s = { fleet, path, name };
	size_t before = fleet->host_count + json_array_size(fleet->unreadable);
	char *line = NULL;
	size_t room = 0;

	for (s.line = 1; getline(&line, &room, in) > 0; s.line++)
		take_line(&s, line);
	if (ferror(in))
		fleet_add_unreadable(fleet, path, strerror(errno));
	for (size_t i = 0; i < s.speaker_count; i++)
		end_speaker(&s, s.speakers[i]);
	if (before == fleet->host_count + json_array_size(fleet->unreadable))
		fleet_add_unreadable(fleet, path, "it is empty");
	tdestroy(s.by_prefix, free);
	free(s.speakers);
	free(line);
}
