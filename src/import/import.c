#include "import/import.h"

#include <stdlib.h>

#include "config/print.h"
#include "import/draft.h"
#include "report/json.h"

/* mlnx_qos works only on this driver, so a script's unnamed ports must use it. */
#define GUESSED_DRIVER "mlx5_core"
#define COMMENT_WIDTH 78

static void read_boot_script(struct draft *draft, char *text)
{
	read_script(draft, text, 1, NULL);
}

static const struct format {
	const char *name;
	void (*read)(struct draft *draft, char *text);
	const char *missed;
} formats[] = {
	{ "mlnx_qos", read_boot_script, "no command in the script makes a DCB or RoCE setting" },
	{ "nmstate", read_nmstate, "no interface has any 'ieee-8021Qaz' settings" },
};

const char *import_format_at(size_t index)
{
	return index < COUNT_OF(formats) ? formats[index].name : NULL;
}

static void print_comment(FILE *out, const char *text)
{
	for (const char *margin = "# "; *text; margin = "#   ") {
		size_t len = strnlen(text, COMMENT_WIDTH - strlen(margin));
		const char *space = text[len] ? memrchr(text, ' ', len + 1) : NULL;

		len = space && space > text ? (size_t)(space - text) : len;
		fprintf(out, "%s%.*s\n", margin, (int)len, text);
		text += len + strspn(text + len, " ");
	}
}

static void print_preface(FILE *out, const struct import_request *request, const json_t *notes)
{
	const json_t *note;
	size_t i;

	print_comment(out, text_of("Imported from %s.", draft_quote(request->name, SIZE_MAX).s).s);
	print_comment(out,
		      "Like the original, it ignores the switch's offer. To follow the switch, "
		      "remove 'willing = false'.");
	if (json_array_size(notes))
		fputs("#\n", out);
	json_array_foreach(notes, i, note)
		print_comment(out, text_of("Line %lld: %s", number_of(note, "line"),
					   string_of(note, "message"))
					   .s);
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

		if (port->has_policy && port->guessed == first->guessed &&
		    policy_equal(&port->policy, &first->policy)) {
			fprintf(names, " %s", port->title);
			port->has_policy = false;
		}
	}
	fclose(names);
	fputc('\n', out);
	policy_print(out, title, first->guessed ? GUESSED_DRIVER : NULL, &first->policy);
	free(title);
}

/*
 * A later section wins, so sections for single ports are printed after those for globs and bonds.
 */
static char *print_policy(struct draft *draft, const json_t *notes)
{
	char *text = NULL;
	size_t len = 0;
	FILE *out = open_text(&text, &len);

	print_preface(out, draft->request, notes);
	for (int broad = 1; broad >= 0; broad--) {
		for (size_t i = 0; i < draft->port_count; i++) {
			if (draft->ports[i]->has_policy && draft_is_broad(draft->ports[i]) == broad)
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

static void read_and_derive(struct draft *draft, const struct format *format)
{
	const struct import_request *request = draft->request;
	char *text = source_decode(request->name, request->content, draft->error);
	bool any = false;

	draft->failed = !text;
	if (text) {
		blank_code_fences(text);
		format->read(draft, text);
	}
	free(text);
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
