/* The grammar is libconfuse's. This gives it the table of keys, and turns its errors into ours. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "config/keys.h"
#include "util/alloc.h"
#include "util/suggest.h"

/*
 * libconfuse passes no context to callbacks, so every section gets one more option that carries
 * the reader. No file can name it: a key cannot be quoted.
 */
#define CONTEXT_OPTION " reader"
#define DUPLICATE_TITLE "the section titled '%.60s' is given twice"

struct grammar {
	cfg_opt_t options[SCOPE_COUNT][KEYS_MAX];
	size_t count[SCOPE_COUNT];
};

bool reader_fail(struct reader *reader, int line, const char *format, ...)
{
	struct text cause = { 0 };
	va_list args;

	if (reader->failed)
		return false;
	va_start(args, format);
	text_addv(&cause, format, args);
	va_end(args);
	source_blame(reader->error, reader->name, line, cause.s);
	reader->failed = true;
	return false;
}

void reader_warn(struct reader *reader, int line, const char *cause)
{
	struct config *config = reader->config;

	if (config->warning_count == CONFIG_WARNINGS_MAX)
		return;
	config->warnings =
		resize(config->warnings, config->warning_count + 1, sizeof(*config->warnings));
	source_blame(&config->warnings[config->warning_count++], reader->name, line, cause);
}

static struct reader *reader_of(cfg_t *cfg)
{
	return (struct reader *)cfg->opts[0].simple_value.ptr;
}

static const char *home_of(const char *name)
{
	struct key_walk walk = { 0 };

	for (enum scope scope = SCOPE_PORT; scope < SCOPE_COUNT; scope++) {
		if (strcmp(scope_info(scope)->name, name) == 0)
			return scope_info(scope_info(scope)->parent)->name;
	}
	for_each_key(key, &walk) {
		if (strcmp(key->name, name) == 0)
			return scope_info(key->scope)->name;
	}
	return NULL;
}

static struct text describe_place(const char *section)
{
	return strcmp(section, scope_info(SCOPE_TOP)->name) == 0 ? text_of("outside any section")
								 : text_of("in '%s'", section);
}

static void fail_unknown(cfg_t *cfg, const char *name)
{
	struct suggestion likely = { .typed = name };
	struct text hint = { 0 };

	for (const cfg_opt_t *opt = cfg->opts + 1; opt->name; opt++)
		suggest(&likely, opt->name);
	if (likely.best)
		text_add(&hint, "; did you mean '%s'?", likely.best);
	else if (home_of(name))
		text_add(&hint, "; it belongs %s", describe_place(home_of(name)).s);
	reader_fail(reader_of(cfg), cfg->line, "unknown key '%.60s' %s%s", text_escaped(name).s,
		    describe_place(cfg_name(cfg)).s, hint.s);
}

PRINTF_LIKE(2, 0) static void on_error(cfg_t *cfg, const char *format, va_list args)
{
	struct text cause = { 0 };

	if (strcmp(format, "no such option '%s'") == 0) {
		fail_unknown(cfg, va_arg(args, const char *));
	} else if (strcmp(format, "found duplicate title '%s'") == 0) {
		reader_fail(reader_of(cfg), cfg->line, DUPLICATE_TITLE,
			    text_escaped(va_arg(args, const char *)).s);
	} else {
		text_addv(&cause, format, args);
		reader_fail(reader_of(cfg), cfg->line, "%s", text_escaped(cause.s).s);
	}
}

static int on_value(cfg_t *cfg, cfg_opt_t *opt, const char *value, void *result)
{
	size_t size = strlen(value) + 1;
	struct word *word = allocate(sizeof(*word) + size);

	word->line = cfg->line;
	memcpy(word->text, value, size);
	*(void **)result = word;
	return 0;
}

static int compare_titles(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* A printed fix repeats a title on purpose, but a copied section may do so by mistake. */
static void note_title(struct reader *reader, cfg_t *port)
{
	const char *title = cfg_title(port);
	char *copy = copy_string(title);
	char **found = tsearch(copy, &reader->titles, compare_titles);

	if (!found)
		abort();
	if (*found == copy)
		return;
	free(copy);
	reader_warn(reader, port->line,
		    text_of(DUPLICATE_TITLE "; both apply, in order", text_escaped(title).s).s);
}

/*
 * A port's section is read as soon as it ends, and leaves the tree. There it would take 15 KB, and
 * libconfuse would compare each later title with it.
 */
static int on_section_end(cfg_t *cfg, cfg_opt_t *opt)
{
	struct reader *reader = reader_of(cfg);
	cfg_t *section = cfg_opt_getnsec(opt, cfg_opt_size(opt) - 1);

	if (reader->sections_closed < reader->section_count)
		section->line = reader->section_lines[reader->sections_closed++];
	if (!(opt->flags & CFGF_TITLE) && cfg_opt_size(opt) > 1) {
		reader_fail(reader, section->line,
			    "'%s' is given twice in this section; first on line %d", opt->name,
			    cfg_opt_getnsec(opt, 0)->line);
	} else if (cfg_opt_size(opt) > CONFIG_SECTIONS_MAX) {
		reader_fail(reader, section->line, "a policy has at most %d sections",
			    CONFIG_SECTIONS_MAX);
	} else if (strcmp(opt->name, scope_info(SCOPE_PORT)->name) == 0) {
		note_title(reader, section);
		read_port_section(reader, section);
		cfg_opt_rmnsec(opt, 0);
	}
	return reader->failed ? -1 : 0;
}

static void add_option(struct grammar *grammar, enum scope scope, cfg_opt_t option)
{
	grammar->options[scope][grammar->count[scope]++] = option;
}

static void build_grammar(struct grammar *grammar, struct reader *reader)
{
	struct key_walk walk = { 0 };

	for (enum scope scope = 0; scope < SCOPE_COUNT; scope++) {
		const struct scope_info *info = scope_info(scope);
		cfg_flag_t titled = info->titled ? CFGF_TITLE | CFGF_NO_TITLE_DUPES : 0;

		add_option(grammar, scope,
			   (cfg_opt_t){ .name = CONTEXT_OPTION,
					.type = CFGT_PTR,
					.simple_value.ptr = (void **)reader });
		if (scope != SCOPE_TOP)
			add_option(grammar, info->parent,
				   (cfg_opt_t){ .name = info->name,
						.type = CFGT_SEC,
						.flags = CFGF_MULTI | titled,
						.subopts = grammar->options[scope],
						.validcb = on_section_end });
	}
	for_each_key(key, &walk) {
		bool list = key->type == KEY_PRIORITIES || key->type == KEY_FINDINGS ||
			    key->type == KEY_HOSTS || key->type == KEY_PROTOCOLS;

		add_option(grammar, key->scope,
			   (cfg_opt_t){ .name = key->name,
					.type = CFGT_PTR,
					.flags = CFGF_NODEFAULT | (list ? CFGF_LIST : 0),
					.parsecb = on_value,
					.freecb = free });
	}
}

/* The lexer keeps state between parses while any tree lives, so the tree goes at once. */
static bool parse_text(struct reader *reader, const char *text)
{
	struct grammar *grammar = allocate(sizeof(*grammar));
	cfg_t *root;
	bool ok;

	build_grammar(grammar, reader);
	root = cfg_init(grammar->options[SCOPE_TOP], CFGF_NONE);
	free(grammar);
	if (!root)
		abort();
	cfg_set_error_function(root, on_error);
	ok = !*text || cfg_parse_buf(root, text) == CFG_SUCCESS ||
	     reader_fail(reader, root->line, "syntax error");
	ok = ok && read_top_keys(reader, root);
	cfg_free(root);
	return ok;
}

bool config_parse(struct config *config, const char *name, struct bytes content,
		  struct config_error *error)
{
	struct reader reader = { .name = name, .error = error, .config = config };
	char *text;
	bool ok;

	if (++config->file_count > CONFIG_FILES_MAX)
		return reader_fail(&reader, 0, "a policy has at most %d files", CONFIG_FILES_MAX);
	if (content.len > CONFIG_FILE_MAX)
		return reader_fail(&reader, 0, "a policy file is at most 1 MiB");
	text = source_decode(name, content, error);
	ok = text && scan_source(&reader, text) && parse_text(&reader, text);
	if (config->file_count == 1)
		config->first_file_sections = config->section_count;
	free(text);
	free(reader.section_lines);
	tdestroy(reader.titles, free);
	return ok;
}
