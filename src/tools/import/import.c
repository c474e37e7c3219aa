#include "tools/import/import.h"

#include <stdlib.h>

#include "config/print.h"
#include "report/json.h"
#include "tools/import/draft.h"

#define ASIDES_SHOWN 10

static void read_boot_script(struct draft *draft, char *text)
{
	if (!read_trace(draft, text))
		read_script(draft, text, 1, NULL);
}

static const struct format {
	const char *name;
	void (*read)(struct draft *draft, char *text);
	const char *missed;
} formats[] = {
	{ "mlnx_qos", read_boot_script, "the script runs no command that sets DCB or RoCE" },
	{ "nmstate", read_nmstate, "no interface has any 'ieee-8021Qaz' settings" },
};

const char *import_format_at(size_t index)
{
	return index < COUNT_OF(formats) ? formats[index].name : NULL;
}

static bool any_is_willing(const struct draft *draft)
{
	for (size_t i = 0; i < draft->port_count; i++) {
		if (memchr(draft->ports[i]->policy.willing, true, FEATURE_COUNT) &&
		    draft->ports[i]->has_policy)
			return true;
	}
	return false;
}

size_t import_notes_shown(const json_t *notes)
{
	size_t shown = 0;

	for (size_t asides = 0; shown < json_array_size(notes) && asides < ASIDES_SHOWN; shown++)
		asides += flag_of(json_array_get(notes, shown), "aside");
	return shown;
}

static void print_preface(FILE *out, const struct draft *draft, const json_t *notes)
{
	size_t shown = import_notes_shown(notes);

	policy_print_comment(
		out, text_of("Imported from %s.", draft_quote(draft->request->name, SIZE_MAX).s).s);
	if (!any_is_willing(draft))
		policy_print_comment(
			out,
			"Like the original, it ignores the switch's offer. To follow the switch, "
			"remove 'willing = false'.");
	if (shown)
		fputs("#\n", out);
	for (size_t i = 0; i < shown; i++)
		policy_print_comment(out, text_of("Line %lld: %s",
						  number_of(json_array_get(notes, i), "line"),
						  string_of(json_array_get(notes, i), "message"))
						  .s);
	if (shown < json_array_size(notes))
		policy_print_comment(out,
				     text_of(IMPORT_MORE_NOTES, json_array_size(notes) - shown).s);
}

/* One section for all the ports that come to the same policy. */
static void print_alike(FILE *out, struct draft *draft, struct draft_port *first)
{
	char *title = NULL;
	size_t len = 0;
	FILE *names = open_text(&title, &len);

	fputs(first->title, names);
	first->has_policy = false;
	for (size_t i = 0; i < draft->port_count; i++) {
		struct draft_port *port = draft->ports[i];

		if (port->has_policy && policy_equal(&port->policy, &first->policy)) {
			if (strcmp(port->title, first->title) != 0)
				fprintf(names, " %s", port->title);
			port->has_policy = false;
		}
	}
	fclose(names);
	fputc('\n', out);
	policy_print(out, title, NULL, &first->policy);
	free(title);
}

/*
 * A later section wins, so sections for single ports are printed after those for bonds.
 */
static char *print_policy(struct draft *draft, const json_t *notes)
{
	char *text = NULL;
	size_t len = 0;
	FILE *out = open_text(&text, &len);

	print_preface(out, draft, notes);
	for (int bonds = 1; bonds >= 0; bonds--) {
		for (size_t i = 0; i < draft->port_count; i++) {
			if (draft->ports[i]->has_policy && draft->ports[i]->is_bond == bonds)
				print_alike(out, draft, draft->ports[i]);
		}
	}
	fclose(out);
	return text;
}

/* A script that was copied from a how-to may still have its Markdown code fences. */
static void blank_code_fences(char *text)
{
	for (char *line = text; *line; line += *line == '\n') {
		size_t len = strcspn(line, "\n");

		if (strncmp(line, "```", strlen("```")) == 0)
			memset(line, ' ', len);
		line += len;
	}
}

static void refuse_playbook(struct draft *draft, const char *text)
{
	const char *sign = strstr(text, "ansible.builtin.");
	int line = 1;

	sign = sign ? sign : strstr(text, "\n  tasks:");
	if (!sign || strncmp(text, "#!", 2) == 0)
		return;
	for (const char *c = text; c <= sign; c++)
		line += *c == '\n';
	draft_fail(draft, line,
		   "this is an Ansible playbook. Import its commands, or use " EXPORT_CONF);
}

static void read_and_derive(struct draft *draft, const struct format *format)
{
	const struct import_request *request = draft->request;
	char *text = source_decode(request->name, request->content, draft->error);
	bool any = false;

	draft->failed = !text;
	if (text) {
		blank_code_fences(text);
		refuse_playbook(draft, text);
	}
	if (text && !draft->failed)
		format->read(draft, text);
	free(text);
	draft_place_unnamed(draft);
	for (size_t i = 0; i < draft->port_count && !draft->failed; i++) {
		draft_derive(draft, draft->ports[i]);
		any |= draft->ports[i]->has_policy;
	}
	if (!any)
		draft_fail(draft, 0, "there is nothing to import: %s", format->missed);
}

/* What dcbxd would refuse must not be handed out as a policy. */
static void verify(struct draft *draft, const char *policy)
{
	struct config config = { 0 };
	struct config_error error;

	if (!config_parse(&config, "the result", bytes_of_string(policy), &error))
		draft_fail(draft, 0, "it does not come to a valid policy: %.300s", error.message);
	config_clear(&config);
}

bool import_run(const struct import_request *request, struct import_result *result)
{
	struct draft draft = { .request = request, .error = &result->error };
	const struct format *format = formats;

	*result = (struct import_result){ 0 };
	while (format < formats + COUNT_OF(formats) && strcmp(format->name, request->format) != 0)
		format++;
	if (format == formats + COUNT_OF(formats))
		draft_fail(&draft, 0, "there is no such format");
	else if (request->content.len > CONFIG_FILE_MAX)
		draft_fail(&draft, 0, "a file to import is at most 1 MiB");
	else
		read_and_derive(&draft, format);
	result->notes = draft_notes(&draft);
	if (!draft.failed) {
		result->policy = print_policy(&draft, result->notes);
		verify(&draft, result->policy);
	}
	if (draft.failed) {
		free(result->policy);
		result->policy = NULL;
	}
	draft_clear(&draft);
	return result->policy;
}

void import_clear(struct import_result *result)
{
	free(result->policy);
	json_decref(result->notes);
}
