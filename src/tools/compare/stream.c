#include "tools/compare/stream.h"

#include <stdlib.h>

#include "tools/compare/document.h"
#include "tools/compare/remarks.h"
#include "tools/support/report_file.h"
#include "util/alloc.h"
#include "util/hash.h"
#include "util/u64map.h"

#define BLANKS " \t\r\n"
#define LIST_PUNCTUATION BLANKS "[],"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define PREFIX_MAX 255
#define REMARKS_MAX 100000

/* The lines that have one prefix, or none. */
struct speaker {
	const char *prefix;
	size_t len;
	struct document document; /* the one that is under way */
	size_t first_line;
	size_t indent;	   /* of its first member, if that has a line of its own */
	size_t open_lists; /* the JSON arrays around its reports */
};

struct stream {
	struct fleet *fleet;
	const char *name;
	size_t line, documents;
	bool within_line;	     /* the last piece did not end its line */
	struct speaker *last;	     /* of that piece; NULL if it was no JSON */
	struct u64map by_prefix;     /* by its fingerprint */
	bool in_use[PREFIX_MAX + 1]; /* by a prefix's length */
	size_t longest;
	struct speaker **speakers; /* the first has no prefix */
	size_t speaker_count;
	struct remarks remarks;
	size_t other_lines, other_octets; /* outside any report, since the last one */
};

static uint64_t key_of(const char *line, size_t len)
{
	return fingerprint((struct bytes){ (const uint8_t *)line, len });
}

static struct speaker *speaker_of(struct stream *s, const char *line, size_t len)
{
	struct speaker *speaker = u64map_find(&s->by_prefix, key_of(line, len));

	if (speaker)
		return speaker;
	speaker = allocate(sizeof(*speaker) + len + 1);
	speaker->prefix = memcpy(speaker + 1, line, len);
	speaker->len = len;
	u64map_insert(&s->by_prefix, key_of(line, len), speaker);
	s->in_use[len] = true;
	s->longest = larger(s->longest, len);
	s->speakers = grow(s->speakers, s->speaker_count, sizeof(struct speaker *));
	s->speakers[s->speaker_count++] = speaker;
	return speaker;
}

/* The one with the longest prefix that the line has. */
static struct speaker *known_speaker(const struct stream *s, const char *line, size_t len)
{
	for (len = smaller(len, s->longest); len > 0; len--) {
		struct speaker *speaker =
			s->in_use[len] ? u64map_find(&s->by_prefix, key_of(line, len)) : NULL;

		if (speaker)
			return speaker;
	}
	return s->speakers[0];
}

struct stream *stream_open(struct fleet *fleet, const char *path, const char *name)
{
	struct stream *s = allocate(sizeof(*s));

	*s = (struct stream){ fleet, name, .remarks = { fleet, path } };
	speaker_of(s, "", 0);
	return s;
}

/* Ansible saves what a command printed as a string, beside its errors. */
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
	const struct document *document = &speaker->document;
	struct text label = prefix_label(speaker->prefix);
	struct text place = label.len ? label : remarks_place(&s->remarks, speaker->first_line);
	struct text source = s->documents++ ? text_of("%s:%zu", s->name, speaker->first_line)
					    : text_of("%s", s->name);
	struct text problem = text_of("the report is cut short");
	json_error_t error;
	json_t *json = whole ? json_loadb(document->text, document->len, 0, &error) : NULL;

	remarks_add_report(&s->remarks, speaker->prefix);
	if (json)
		json = unwrap(json, &problem);
	else if (whole)
		problem = text_of("the JSON is damaged: %s", text_escaped(error.text).s);
	if (json)
		fleet_add(s->fleet, json, label.s, source.s, place.s);
	else
		fleet_add_unreadable(s->fleet, place.s, problem.s);
	json_decref(json);
	document_clear(&speaker->document);
	speaker->indent = 0;
	s->other_lines = s->other_octets = 0;
}

static bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

/* Steps over what stands between the reports of a list. A null there is a host that gave none. */
static const char *skip_punctuation(struct stream *s, struct speaker *speaker, const char *text)
{
	for (; *text; text++) {
		if (speaker->open_lists && starts_with(text, "null")) {
			fleet_add_unreadable(s->fleet, remarks_place(&s->remarks, s->line).s,
					     "the list has null in place of a report");
			s->documents++;
			text += strlen("null") - 1;
		} else if (!strchr(LIST_PUNCTUATION, *text)) {
			break;
		}
		speaker->open_lists += *text == '[';
		speaker->open_lists -= *text == ']' && speaker->open_lists > 0;
	}
	return text;
}

static void take_json(struct stream *s, struct speaker *speaker, const char *text)
{
	struct document *document = &speaker->document;

	s->last = speaker;
	while (*(text = document->len ? text : skip_punctuation(s, speaker, text))) {
		if (!document->len && *text != '{') {
			remarks_add(&s->remarks, s->line, text);
			s->last = NULL;
			return;
		}
		speaker->first_line = document->len ? speaker->first_line : s->line;
		text = document_take(document, text);
		if (document->depth == 0)
			end_document(s, speaker, true);
	}
}

static bool has_only_begun(const struct document *document)
{
	return document->depth == 1 && !document->string_at;
}

static bool is_first_member(const char *text)
{
	return starts_with(text, "\"version\":") || starts_with(text, "\"" REPORT_KEY);
}

/*
 * In a report, only the first and the last line start with a brace. A report that was cut within a
 * line has the next one's brace on that line, and then its second line gives it away.
 */
static void take_next_line(struct stream *s, struct speaker *speaker, const char *text)
{
	struct document *document = &speaker->document;
	size_t indent = strspn(text, " ");

	if (*text == '{') {
		end_document(s, speaker, false);
	} else if (*text == '}') {
		document->depth = 1;
	} else if (has_only_begun(document)) {
		speaker->indent = indent;
	} else if ((indent == speaker->indent || !document->string_at) &&
		   is_first_member(text + indent) && document_ends_in_brace(document)) {
		end_document(s, speaker, false);
		take_json(s, speaker, "{");
		speaker->indent = indent;
	}
	take_json(s, speaker, text);
}

/* Whether the line can stand within a report. A warning that came in between cannot. */
static bool is_json(const char *text)
{
	text += strspn(text, " \t");
	if (*text != '"')
		text += strspn(text, LIST_PUNCTUATION "{}0123456789.+-Etruefalsn");
	return !*text || *text == '"';
}

/* The length of the prefix if the line opens a report, or a list of them. -1 if it does not. */
static ssize_t find_opening(const char *line)
{
	size_t len = strcspn(line, "{\"");
	const char *after = line + len + (line[len] == '{');

	if (len > PREFIX_MAX || line[len] != '{' || !strchr("\"{}", after[strspn(after, BLANKS)]))
		return -1;
	return strspn(line, *line == '[' ? LIST_PUNCTUATION "nul" : LIST_PUNCTUATION) == len
		       ? 0
		       : (ssize_t)(len - (line[len - 1] == '['));
}

/* What stood before a brace was no prefix if the next line lacks it, as with sudo's prompt. */
static void take_over(struct stream *s, struct speaker *speaker, const char *text)
{
	struct speaker *last = s->last;

	if (!last || !has_only_begun(&last->document) || text[strspn(text, " \t")] != '"' ||
	    !starts_with(last->prefix, speaker->prefix))
		return;
	speaker->document = last->document;
	speaker->first_line = last->first_line;
	last->document = (struct document){ 0 };
}

/* Returns whether the line is part of a report. */
static bool take_line(struct stream *s, const char *line, size_t len)
{
	struct speaker *speaker = known_speaker(s, line, len);
	const char *text = line + speaker->len;
	ssize_t prefix_len;

	if (!speaker->document.len)
		take_over(s, speaker, text);
	if (speaker->document.len && is_json(text)) {
		take_next_line(s, speaker, text);
		return true;
	}
	s->last = NULL;
	prefix_len = find_opening(line);
	if (prefix_len >= 0)
		take_json(s, speaker_of(s, line, (size_t)prefix_len), line + prefix_len);
	else if (!text[strspn(text,
			      speaker->open_lists ? LIST_PUNCTUATION "nul" : LIST_PUNCTUATION)])
		skip_punctuation(s, speaker, text);
	else
		remarks_add(&s->remarks, s->line, line);
	return prefix_len >= 0;
}

#define QUOTED(number) #number
#define DIGITS(number) QUOTED(number)

static const char *limit_passed(const struct stream *s)
{
	if (s->last && s->last->document.taken > REPORT_MAX)
		return "a report in it is larger than " DIGITS(REPORT_MAX_MIB) " MiB";
	if (s->other_lines > REMARKS_MAX || s->other_octets > REPORT_MAX)
		return "it has no report in " DIGITS(REMARKS_MAX) " lines or " DIGITS(
			REPORT_MAX_MIB) " MiB";
	if (larger(s->speaker_count - 1, s->documents + s->remarks.failed) > HOSTS_MAX)
		return "it has more than " DIGITS(HOSTS_MAX) " hosts";
	return NULL;
}

const char *stream_take(struct stream *s, const char *piece, size_t len)
{
	size_t mark = *piece == *BYTE_ORDER_MARK && starts_with(piece, BYTE_ORDER_MARK)
			      ? strlen(BYTE_ORDER_MARK)
			      : 0;
	bool of_report = false;

	if (!s->within_line) {
		s->line++;
		of_report = take_line(s, piece + mark, len - mark);
	} else if (s->last) {
		take_json(s, s->last, piece);
		of_report = s->last && s->last->document.len;
	}
	s->within_line = piece[len - 1] != '\n';
	s->other_lines += !of_report;
	s->other_octets += of_report ? 0 : len;
	return limit_passed(s);
}

void stream_close(struct stream *s, const char *problem)
{
	for (size_t i = 0; i < s->speaker_count; i++) {
		struct speaker *speaker = s->speakers[i];

		if (speaker->document.len && !problem)
			end_document(s, speaker, false);
		else if (speaker->open_lists && !problem)
			problem = "its list of reports is cut short";
		document_clear(&speaker->document);
		free(speaker);
	}
	remarks_finish(&s->remarks, problem);
	u64map_clear(&s->by_prefix);
	free(s->speakers);
	free(s);
}
