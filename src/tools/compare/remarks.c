#include "tools/compare/remarks.h"

#include <ctype.h>
#include <fnmatch.h>

#define QUOTE_MAX 250

enum meaning {
	NOISE,
	FAILURE, /* of one host */
	ECHO,	 /* a launcher gives the exit status after the failure */
	HEADING, /* Ansible gives it before */
};

static enum meaning meaning_of(const char *text)
{
	static const struct {
		const char *pattern;
		enum meaning meaning;
	} rows[] = {
		{ "dcbctl: note: *", NOISE },
		{ "dcbctl: warning: *", NOISE },
		{ "dcbctl: *", FAILURE },
		{ "*dcbctl: *not found", FAILURE },
		{ "*not found: *dcbctl", FAILURE },
		{ "*dcbctl*: No such file*", FAILURE },
		{ "*dcbctl*: Permission denied", FAILURE },
		{ "ssh: *", FAILURE },
		{ "*Permission denied (*", FAILURE },
		{ "Host key verification failed*", FAILURE },
		{ "Connection closed by *", FAILURE },
		{ "Connection reset by *", FAILURE },
		{ "Connection timed out during *", FAILURE },
		{ "Connection to * closed by remote host*", FAILURE },
		{ "Timeout, server * not responding*", FAILURE },
		{ "Received disconnect from *", FAILURE },
		{ "client_loop: *", FAILURE },
		{ "packet_write_wait: *", FAILURE },
		{ "Unable to negotiate with *", FAILURE },
		{ "Sorry, user * is not allowed to *", FAILURE },
		{ "Unable to connect to the server: *", FAILURE },
		{ "The connection to the server * was refused*", FAILURE },
		{ "Access denied*pam_slurm*", FAILURE },
		{ "sudo: a password is required", FAILURE },
		{ "* is not in the sudoers file*", FAILURE },
		{ "Error from server*", FAILURE },
		{ "error: *", FAILURE },
		{ "srun: error: *", ECHO },
		{ "command terminated with exit code *", ECHO },
		{ "* | FAILED*", HEADING },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		if (fnmatch(rows[i].pattern, text, 0) == 0)
			return rows[i].meaning;
	}
	return NOISE;
}

/* These begin their own lines with a word and a colon, as a host's prefix does. */
static bool is_program(const char *label)
{
	static const char programs[] =
		" srun salloc sbatch slurmstepd mpirun mpiexec parallel xargs clush ssh sudo bash "
		"-bash sh zsh zsh:1 perl locale manpath tput stty mesg dcbctl warning note info "
		"error ";

	return strcasestr(programs, text_of(" %s ", label).s) || strncmp(label, "pdsh@", 5) == 0;
}

struct text prefix_label(const char *prefix)
{
	const char *start = prefix + strspn(prefix, " \t");
	const char *channel = strstr(start, "<std");
	size_t len = channel ? (size_t)(channel - start) : strlen(start);

	while (len > 0 && strchr(" \t|", start[len - 1]))
		len--;
	len -= len > 0 && start[len - 1] == ':';
	return text_escaped(text_of("%.*s", (int)len, start).s);
}

struct text remarks_place(const struct remarks *r, size_t line)
{
	return line > 1 ? text_of("%s, line %zu", r->path, line) : text_of("%s", r->path);
}

/* Steps over a prefix that ends in `separator`, and returns its label. It is empty for none. */
static struct text take_label(const char **text, const char *separator, bool blanks)
{
	const char *end = *separator ? strstr(*text, separator) : NULL;
	const char *rest = end ? end + strlen(separator) : *text;
	struct text label = prefix_label(text_of("%.*s", (int)(rest - *text), *text).s);

	if (!label.len || (!blanks && strchr(label.s, ' ')))
		return (struct text){ 0 };
	*text = rest + strspn(rest, " \t");
	return label;
}

/* The host that said the line, which then loses its prefix. Empty if there is none. */
static struct text take_host(const struct remarks *r, const char **line)
{
	const char *separator = r->prefix.s + r->prefix.len;
	const char *text = *line;
	struct text label;
	bool of_launcher;

	while (separator > r->prefix.s && !isalnum((unsigned char)separator[-1]))
		separator--;
	label = take_label(&text, separator, strchr(prefix_label(r->prefix.s).s, ' '));
	label = label.len ? label : take_label(&text, ": ", false);
	/* clush and pdsh name the host that failed after their own name. */
	of_launcher = strcmp(label.s, "clush") == 0 || strncmp(label.s, "pdsh@", 5) == 0;
	label = of_launcher ? take_label(&text, ": ", false) : label;
	if (!label.len || is_program(label.s) ||
	    !(r->prefix.len || of_launcher || meaning_of(text) == FAILURE))
		return (struct text){ 0 };
	*line = text;
	return label;
}

static void skip(struct remarks *r, const char *place, const char *text)
{
	if (r->skipped++ > 0)
		return;
	r->first_place = text_of("%s", place);
	r->first_text = text_escaped(text);
}

/* A failure says more than the banner before it. */
static void judge_hosts_line(struct remarks *r, const char *label, const char *text)
{
	bool failure = meaning_of(text) == FAILURE;
	const json_t *known = member(r->hosts, label);

	r->unechoed += failure;
	if (json_is_true(known))
		skip(r, label, text);
	else if (*text && (!known || (failure && meaning_of(json_string_value(known)) != FAILURE)))
		put(r->hosts, label, json_string(text_escaped(text).s));
}

static void judge(struct remarks *r, size_t line, const char *text)
{
	struct text label = take_host(r, &text);
	enum meaning meaning = meaning_of(text);

	if (label.len) {
		judge_hosts_line(r, label.s, text);
	} else if (meaning == ECHO && r->unechoed > 0) {
		r->unechoed--;
	} else if (meaning == NOISE || (meaning == FAILURE && line == r->told_line)) {
		skip(r, remarks_place(r, line).s, text);
	} else {
		fleet_add_unreadable(r->fleet, remarks_place(r, line).s, text_escaped(text).s);
		r->failed++;
		r->unechoed += meaning == FAILURE;
		r->told_line = meaning == HEADING ? line + 1 : 0;
	}
}

static void judge_early(struct remarks *r)
{
	const json_t *row;
	size_t i;

	r->hosts = r->hosts ? r->hosts : json_object();
	json_array_foreach(r->early, i, row)
		judge(r, (size_t)json_integer_value(json_array_get(row, 0)),
		      json_string_value(json_array_get(row, 1)));
	json_decref(r->early);
	r->early = NULL;
}

void remarks_add(struct remarks *r, size_t line, const char *text)
{
	struct text quote = text_of("%.*s", (int)smaller(strcspn(text, "\r\n"), QUOTE_MAX), text);

	if (r->has_report) {
		judge(r, line, quote.s);
		return;
	}
	r->early = r->early ? r->early : json_array();
	json_array_append_new(r->early,
			      json_pack("[Io]", (json_int_t)line, json_string_nocheck(quote.s)));
}

void remarks_add_report(struct remarks *r, const char *prefix)
{
	if (!r->has_report) {
		r->has_report = true;
		r->prefix = text_of("%s", prefix);
		judge_early(r);
	}
	put(r->hosts, prefix_label(prefix).s, json_true());
}

void remarks_finish(struct remarks *r, const char *problem)
{
	const char *label;
	json_t *said;

	judge_early(r);
	json_object_foreach(r->hosts, label, said) {
		if (json_is_string(said))
			fleet_add_unreadable(
				r->fleet, label,
				text_of("there is no JSON, but this: %s", json_string_value(said))
					.s);
		r->failed += json_is_string(said);
	}
	json_decref(r->hosts);
	if (problem)
		fleet_add_unreadable(r->fleet, r->path, problem);
	else if (!r->has_report && !r->failed)
		fleet_add_unreadable(
			r->fleet, r->path,
			r->skipped ? text_of("there is no JSON, but this: %s", r->first_text.s).s
				   : "it is empty");
	else if (r->skipped)
		fleet_add_skipped(r->fleet, r->skipped,
				  text_of("%s: %s", r->first_place.s, r->first_text.s).s);
}
