/* One simple command: its words, assignments and redirections. */
#include "tools/import/shell_simple.h"

#include <stdlib.h>

#include "report/json.h"
#include "util/alloc.h"

/* These set nothing unless their output goes to a file. */
static const char inert[] =
	" : [ [[ test true false echo printf sleep set shopt cd logger grep egrep "
	"cat head tail awk cut tr sort wc ls date which type basename dirname "
	"readlink lspci ibstat ibdev2netdev show_gids exit return shift break continue "
	"read unset let getopts ";
static const char declarations[] = " export local readonly declare typeset ";
/* Words that may precede a command: wrappers, a pasted prompt, and ifupdown's hooks. */
static const char wrappers[] =
	" sudo doas env nohup command exec time timeout chroot nsenter $ up post-up pre-up ";

static const char *word_at(const struct simple *simple, size_t index)
{
	const char *word = json_string_value(json_array_get(simple->words, index));

	return word ? word : "";
}

static const char *without_folder(const char *path)
{
	return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* In a systemd unit, the command follows "ExecStart...=" and any '-' or '+' prefixes. */
static struct token without_unit_key(struct token word)
{
	size_t len = shell_name_length(word.text);

	if (strncmp(word.text, "ExecStart", strlen("ExecStart")) == 0 && word.text[len] == '=') {
		len += 1 + strspn(word.text + len + 1, "-+");
		word.text += len;
		word.len -= len;
	}
	return word;
}

static void take_redirection(struct simple *simple, enum mode mode)
{
	struct shell *shell = simple->shell;
	const struct token *sign = shell->at++;

	if (shell->at->kind != TOKEN_WORD) {
		draft_fail(shell->draft, sign->line, "'%.*s' needs a file", (int)sign->len,
			   sign->text);
		return;
	}
	if (sign->kind == TOKEN_REDIRECT && mode == MODE_TAKE &&
	    strncmp(sign->text, "2>", 2) != 0 && sign->text[sign->len - 1] == '>' &&
	    memmem(shell->at->text, shell->at->len, "/sys/", 5))
		draft_note(
			shell->draft, sign->line,
			"the shell takes '%.*s' for a file descriptor, so this line never wrote a "
			"value, and none is carried over",
			(int)smaller(sign->len, 20), sign->text);
	if (sign->kind == TOKEN_OUTPUT && mode != MODE_SKIM)
		shell_expand(shell, shell->at, false, simple->outputs);
	simple->here = sign->kind == TOKEN_HERE ? sign : simple->here;
	shell->at++;
}

static bool is_test(struct token word)
{
	return strncmp(word.text, "[[ ", 3) == 0;
}

/* A test in double brackets, or arithmetic, which may assign to the first name in it. */
static void take_special(struct simple *simple, struct token word, enum mode mode)
{
	const char *name = word.text + strspn(word.text, "( +-");

	json_array_append_new(simple->words, json_string("[["));
	if (mode == MODE_TAKE && is_test(word))
		simple->status = shell_test_word(simple->shell, word);
	else if (mode == MODE_TAKE)
		shell_forget_names(simple->shell, word.line, name, shell_name_length(name));
}

/* Arithmetic within a word may assign too, as in $((i += 1)). */
static void take_arithmetic(struct shell *shell, struct token word)
{
	const char *start = memmem(word.text, word.len, "$((", 3);
	struct text rest = text_of("%.*s", start ? (int)(word.text + word.len - start) : 0,
				   start ? start : "");
	const char *name = rest.s + strspn(rest.s, "$( +-");

	if (strchr(rest.s, '=') || strstr(rest.s, "++") || strstr(rest.s, "--"))
		shell_forget_names(shell, word.line, name, shell_name_length(name));
}

static void take_declaration(struct simple *simple, struct token word)
{
	struct text name = text_of("%.*s", (int)shell_name_length(word.text), word.text);

	if (among(" local declare typeset ", word_at(simple, 0)))
		shell_declare_local(simple->shell, name.s);
	if (among(" export ", word_at(simple, 0)) || strchr(word_at(simple, 1), 'x'))
		shell_export(simple->shell, word.line, name.s);
}

static void set_prefixes_aside(struct simple *simple)
{
	const char *name;
	json_t *values;

	json_object_foreach(simple->saved, name, values)
		json_object_set_nocheck(simple->given, name,
					json_object_get(simple->shell->variables, name));
	shell_restore(simple->shell, simple->saved);
}

static void take_word(struct simple *simple, struct token word, enum mode mode)
{
	struct shell *shell = simple->shell;
	bool leading = json_array_size(simple->words) == 0;
	bool declares = among(declarations, word_at(simple, 0));

	if (mode == MODE_TAKE && declares)
		take_declaration(simple, word);
	if (leading && (is_test(word) || strncmp(word.text, "((", 2) == 0)) {
		take_special(simple, word, mode);
	} else if (!(leading || declares) ||
		   !shell_assign(shell, word, mode, leading ? simple->saved : NULL)) {
		if (leading && !json_object_size(simple->given))
			set_prefixes_aside(simple);
		shell_expand(shell, &word, true, simple->words);
	}
	if (mode == MODE_TAKE)
		take_arithmetic(shell, word);
}

static void collect(struct simple *simple, enum mode mode)
{
	struct shell *shell = simple->shell;

	shell->taking = mode == MODE_TAKE;
	while (!shell->draft->failed &&
	       (shell->at->kind == TOKEN_WORD || shell->at->kind >= TOKEN_OUTPUT)) {
		const struct token *word = shell->at;

		if (word->kind != TOKEN_WORD) {
			take_redirection(simple, mode);
			continue;
		}
		shell->at++;
		if (mode != MODE_SKIM)
			take_word(simple,
				  json_array_size(simple->words) ? *word : without_unit_key(*word),
				  mode);
	}
	shell->taking = false;
	shell_restore(shell, simple->given);
}

static void drop_word(struct simple *simple)
{
	json_array_remove(simple->words, 0);
}

static void strip_wrappers(struct simple *simple)
{
	bool asks =
		strcmp(word_at(simple, 0), "command") == 0 && strcmp(word_at(simple, 1), "-v") == 0;

	if (asks || among(declarations, word_at(simple, 0)))
		json_array_clear(simple->words);
	if (asks)
		json_array_append_new(simple->words, json_string("which"));
	while (among(wrappers, without_folder(word_at(simple, 0)))) {
		bool has_operand = among(" chroot timeout ", without_folder(word_at(simple, 0)));
		const char *with_value = among(" nsenter ", without_folder(word_at(simple, 0)))
						 ? " -t --target "
						 : " -u ";

		simple->replaces_shell |= among(" exec ", word_at(simple, 0));
		for (drop_word(simple);
		     *word_at(simple, 0) == '-' || strchr(word_at(simple, 0), '=');
		     drop_word(simple)) {
			if (among(with_value, word_at(simple, 0)))
				drop_word(simple);
		}
		if (has_operand)
			drop_word(simple);
	}
}

/* What an echo or printf prints, without the newline. NULL for any other command. */
static char *echoed_by(const struct invocation *call)
{
	struct text line = { 0 };
	size_t i = 0;

	if (!among(" echo printf ", call->name))
		return NULL;
	while (i < call->count && among(" -n -e %s %s\\n %d %d\\n ", call->args[i]))
		i++;
	for (; i < call->count; i++) {
		text_separate(&line, " ");
		text_add(&line, "%s", call->args[i]);
	}
	if (line.len >= 2 && strcmp(line.s + line.len - 2, "\\n") == 0)
		line.s[line.len - 2] = '\0';
	return copy_string(line.s);
}

/* In a here-document with an unquoted delimiter, the inner script's dollars are escaped. */
static void unescape(char *text)
{
	char *to = text;

	for (; *text; text++) {
		text += *text == '\\' && text[1] && strchr("$`\\", text[1]);
		*to++ = *text;
	}
	*to = '\0';
}

/* How-tos install their script with `cat > FILE << EOF`. */
static bool run_here_script(const struct simple *simple)
{
	const struct token *here = simple->here;
	json_t *none;
	char *text;
	bool is_kept =
		json_array_size(simple->outputs) || among(" tee sh bash dash ", simple->call.name);

	if (!here || !here->body || !is_kept ||
	    !(memmem(here->body, here->body_len, "mlnx_qos", strlen("mlnx_qos")) ||
	      tool_mentions_setting(here->body, here->body_len)))
		return false;
	text = memcpy(allocate(here->body_len + 1), here->body, here->body_len);
	if (!memchr(here[1].text, '\'', here[1].len) && !memchr(here[1].text, '"', here[1].len))
		unescape(text);
	none = json_array();
	draft_note(simple->call.draft, here->line, "the here-document is read as a script");
	simple->shell->run_script(simple->shell, text, here->body_line, none);
	json_decref(none);
	free(text);
	return true;
}

static void write_outputs(const struct simple *simple, const char *value)
{
	for (size_t i = 0; i < json_array_size(simple->outputs); i++)
		tool_write(&simple->call, json_string_value(json_array_get(simple->outputs, i)),
			   value);
}

/* A command that sets something is assumed to succeed. */
static enum truth run_program(const struct simple *simple, const char *echoed)
{
	const struct invocation *call = &simple->call;
	bool substitutes = strstr(call->source.s, "$(") || strchr(call->source.s, '`');
	enum truth status;

	if (run_builtin(simple, &status))
		return status;
	if (among(" printf ", call->name) && arg_is(call, 0, "-v"))
		shell_forget_names(simple->shell, call->line, arg(call, 1), strlen(arg(call, 1)));
	if (among(inert, call->name) || !*call->name)
		write_outputs(simple, echoed);
	else
		tool_run(call);
	if (call->draft->changes != simple->changes || (!*call->name && !substitutes) ||
	    (among(" : true echo printf sleep ", call->name) && !json_array_size(simple->outputs)))
		return TRUTH_TRUE;
	return among(" false ", call->name) ? TRUTH_FALSE : TRUTH_UNKNOWN;
}

static void take(struct simple *simple)
{
	struct shell *shell = simple->shell;
	char *echoed = echoed_by(&simple->call);

	if (shell->call(shell, simple->call.name, simple->words) || run_here_script(simple)) {
		free(echoed);
		return;
	}
	shell->status = run_program(simple, echoed);
	if (simple->replaces_shell && *simple->call.name)
		shell->left = LEFT_SCRIPT;
	free(shell->echoed);
	shell->echoed = echoed;
}

static void run(struct simple *simple, enum mode mode)
{
	struct invocation *call = &simple->call;
	struct text name = text_of("%s", without_folder(word_at(simple, 0)));
	const char **args;

	drop_word(simple);
	call->name = name.s;
	call->count = json_array_size(simple->words);
	args = allocate((call->count + 1) * sizeof(*args));
	for (size_t i = 0; i < call->count; i++)
		args[i] = word_at(simple, i);
	call->args = args;
	if (mode == MODE_TAKE)
		take(simple);
	else if (name.len ? !among(inert, name.s) || json_array_size(simple->outputs)
			  : strstr(call->source.s, "mlnx_qos -") != NULL)
		draft_aside(call->draft, call->line,
			    "not carried over, as it is assumed not to run: %s", call->source.s);
	free(args);
	call->name = NULL;
}

void shell_run_simple(struct shell *shell, enum mode mode)
{
	const struct token *first = shell->at;
	struct simple simple = { shell,
				 { shell->draft, first->line, .input = shell->echoed },
				 json_array(),
				 json_array(),
				 json_object(),
				 json_object(),
				 .changes = shell->draft->changes };
	bool is_command;

	collect(&simple, mode);
	is_command = json_array_size(simple.words);
	if (shell->at == first)
		draft_fail(shell->draft, first->line, "a command is missing");
	else if (mode != MODE_SKIM && !shell->draft->failed) {
		simple.call.source =
			draft_quote(first->text,
				    (size_t)(shell->at[-1].text - first->text) + shell->at[-1].len);
		strip_wrappers(&simple);
		run(&simple, mode);
	}
	if (is_command)
		shell_restore(shell, simple.saved);
	json_decref(simple.saved);
	json_decref(simple.given);
	json_decref(simple.words);
	json_decref(simple.outputs);
}
