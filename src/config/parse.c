/* The grammar is libconfuse's. This gives it the table of keys, and turns its errors into ours. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "config/keys.h"
#include "util/alloc.h"
#include "util/hash.h"

/*
 * libconfuse passes no context to callbacks, so every section gets one more option that carries
 * the reader. No file can name it: a key cannot be quoted.
 */
#define CONTEXT_OPTION " reader"

struct grammar {
	cfg_opt_t options[SCOPE_COUNT][KEYS_MAX];
	size_t count[SCOPE_COUNT];
};

static struct reader *reader_of(cfg_t *cfg)
{
	return (struct reader *)cfg->opts[0].simple_value.ptr;
}

PRINTF_LIKE(2, 0) static void on_error(cfg_t *cfg, const char *format, va_list args)
{
	struct text cause = { 0 };

	text_addv(&cause, format, args);
	reader_fail(reader_of(cfg), cfg->line, "%s", text_escaped(cause.s).s);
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

/* The scan has blanked the comments by now. */
static uint64_t add_words(uint64_t hash, const char *text)
{
	static const char spaces[] = " \t\n";

	for (size_t len; *(text += strspn(text, spaces)); text += len) {
		len = (size_t)larger(strcspn(text, " \t\n{}=,"), 1);
		hash = fingerprint_numbers(
			hash,
			&(uint64_t){ fingerprint((struct bytes){ (const uint8_t *)text, len }) },
			1);
	}
	return hash;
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
	if (ok)
		config->hash = add_words(config->hash, text);
	if (config->file_count == 1)
		config->first_file_sections = config->section_count;
	free(text);
	free(reader.section_lines);
	tdestroy(reader.titles, free);
	return ok;
}

void config_finish_observing(struct config *config)
{
	struct config_error unused;

	if (config->file_count > 0)
		return;
	config_parse(config, "", bytes_of_string("port \"*\" { observe = true }"), &unused);
	config->file_count = 0;
}

struct text config_hash(const struct config *config)
{
	return text_of("%016jx", (uintmax_t)config->hash);
}
