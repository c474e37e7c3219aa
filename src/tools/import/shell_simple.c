/* One simple command: its words, assignments and redirections. */
#include <stdlib.h>

#include "report/json.h"
#include "tools/import/shell.h"
#include "util/alloc.h"

/* These set nothing unless their output goes to a file. */
static const char inert[] =
	" : true false echo printf sleep set cd logger grep egrep [ [[ test hash "
	"cat head tail awk cut tr sort wc ls date which type basename dirname "
	"readlink lspci ibstat ibdev2netdev show_gids exit return shift break continue "
	"read unset let getopts ";
/* These fail to give an answer. Any other program fails because something has gone wrong. */
static const char questions[] = " [ [[ test let grep egrep fgrep cmp diff pgrep pidof ping ";
static const char declarations[] = " export local readonly declare typeset ";
/* Words that may precede a command: wrappers, a pasted prompt, and ifupdown's hooks. */
static const char wrappers[] =
	" sudo doas env nohup command exec time timeout chroot nsenter $ up post-up pre-up ";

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

/* Arithmetic may assign to the first name in it, as in ((i += 1)). */
static void take_arithmetic(struct shell *shell, struct token word)
{
	const char *start = memmem(word.text, word.len, "((", 2);
	struct text rest = text_of("%.*s", start ? (int)(word.text + word.len - start) : 0,
				   start ? start : "");
	const char *name = rest.s + strspn(rest.s, "( +-");

	if (strchr(rest.s, '=') || strstr(rest.s, "++") || strstr(rest.s, "--"))
		shell_forget_names(shell, word.line, name, shell_name_length(name));
}

static void take_word(struct simple *simple, struct token word)
{
	struct shell *shell = simple->shell;
	bool leading = json_array_size(simple->words) == 0;
	bool is_test = strncmp(word.text, "[[ ", 3) == 0;
	const char *name;
	json_t *value;

	if (among(" local declare typeset ", word_at(simple->words, 0)))
		shell_declare_local(
			shell, text_of("%.*s", (int)shell_name_length(word.text), word.text).s);
	if (leading && (is_test || strncmp(word.text, "((", 2) == 0)) {
		shell_require_all(shell, word.line, word.text, word.len);
		json_array_append_new(simple->words, json_string("[["));
		simple->status = is_test ? shell_test_word(shell, word) : TRUTH_UNKNOWN;
	} else if (!(leading || among(declarations, word_at(simple->words, 0))) ||
		   !shell_assign(shell, word, leading ? simple->saved : NULL)) {
		/* An assignment in front of a command counts within it, but not for its words. */
		json_object_foreach(simple->saved, name, value)
			shell_forget_names(shell, word.line, name, strlen(name));
		shell_expand(shell, &word, true, simple->words);
	}
	take_arithmetic(shell, word);
}

static void collect(struct simple *simple, enum mode mode)
{
	struct shell *shell = simple->shell;

	shell->taking = mode == MODE_TAKE;
	shell->skimming = mode == MODE_SKIM;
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
				  json_array_size(simple->words) ? *word : without_unit_key(*word));
	}
	shell->taking = false;
}

static void strip_wrappers(struct simple *simple)
{
	json_t *words = simple->words;

	if (among(" export ", word_at(words, 0)) && among(" -f ", word_at(words, 1)))
		tool_lose(&simple->call, "another program may call this function");
	if (among(declarations, word_at(words, 0)))
		json_array_clear(words);
	if (among(" command ", word_at(words, 0)) && among(" -v ", word_at(words, 1)))
		json_array_set_new(words, 0, json_string("which"));
	while (among(wrappers, without_folder(word_at(words, 0)))) {
		const char *name = without_folder(word_at(words, 0));
		const char *with_value = among(" nsenter ", name) ? " -t --target " : " -u ";
		size_t end = 1;

		simple->replaces_shell |= among(" exec ", name);
		while (*word_at(words, end) == '-' || strchr(word_at(words, end), '='))
			end += 1U + among(with_value, word_at(words, end));
		for (end += among(" chroot timeout ", name); end > 0; end--)
			json_array_remove(words, 0);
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

/* How-tos install their script with `cat > FILE << EOF`. False if it holds no settings. */
static bool run_here_script(const struct simple *simple)
{
	const struct token *here = simple->here;
	struct shell *shell = simple->shell;
	int outer = shell->draft->script_at;
	char *text;

	if (!here || !here->body || among(" sh bash dash ", simple->call.name) ||
	    !(tool_mentions_setting(here->body, here->body_len) ||
	      memmem(here->body, here->body_len, "mlnx_qos -", strlen("mlnx_qos -"))))
		return false;
	if (!among(" cat tee ", simple->call.name) || shell->at->kind == TOKEN_PIPE)
		tool_lose(&simple->call,
			  "it is not known what becomes of the settings that this reads");
	if (!json_array_size(simple->outputs) && !among(" tee ", simple->call.name))
		return false;
	text = shell_expand_body(shell, here);
	draft_note(shell->draft, here->line,
		   "the policy is that of the script which this line writes");
	shell->draft->script_at = here->body_line - 1;
	shell->run_script(shell, text, here->body_line, json_pack("{s[]}", "@"));
	shell->draft->script_at = outer;
	shell->status = TRUTH_TRUE;
	free(text);
	return true;
}

/* Such a command succeeds if its tool or its port is there. */
static bool only_looks_for(const struct invocation *call)
{
	return among(" which type hash ", call->name) ||
	       (among(" ip ", call->name) && *arg(call, 0) == 'l' && arg_is(call, 1, "show") &&
		call->count <= 3U + arg_is(call, 2, "dev")) ||
	       (among(" ethtool mlnx_qos ", call->name) && arg_is(call, 0, "-i") &&
		call->count == 2);
}

/* A command that sets something is read as one that succeeds. */
static enum truth run_program(const struct simple *simple, const char *echoed)
{
	const struct invocation *call = &simple->call;
	bool substitutes = strstr(call->source.s, "$(") || strchr(call->source.s, '`');
	enum truth status;

	if (run_builtin(simple, &status))
		return status;
	if (among(" printf ", call->name) && arg_is(call, 0, "-v"))
		shell_forget_names(simple->shell, call->line, arg(call, 1), strlen(arg(call, 1)));
	if (*call->name && !among(inert, call->name))
		tool_run(call);
	for (size_t i = 0; i < json_array_size(simple->outputs); i++)
		tool_write(call, word_at(simple->outputs, i), echoed);
	if (call->draft->changes != simple->changes || (!*call->name && !substitutes) ||
	    (among(" : true echo printf sleep ", call->name) && !json_array_size(simple->outputs)))
		return TRUTH_TRUE;
	if (only_looks_for(call))
		return TRUTH_LIKELY;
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
	shell->asked |= shell->status == TRUTH_UNKNOWN && among(questions, simple->call.name);
	if ((simple->replaces_shell && *simple->call.name) ||
	    (among(" sleep ", simple->call.name) && arg_is(&simple->call, 0, "infinity")))
		shell->left = LEFT_SCRIPT;
	free(shell->echoed);
	shell->echoed = echoed;
}

static void run(struct simple *simple)
{
	struct invocation *call = &simple->call;
	struct text name = text_of("%s", without_folder(word_at(simple->words, 0)));
	const char **args;

	json_array_remove(simple->words, 0);
	call->name = name.s;
	call->count = json_array_size(simple->words);
	args = allocate((call->count + 1) * sizeof(*args));
	for (size_t i = 0; i < call->count; i++)
		args[i] = word_at(simple->words, i);
	call->args = args;
	take(simple);
	free(args);
	call->name = NULL;
}

void shell_run_simple(struct shell *shell, enum mode mode)
{
	const struct token *first = shell->at;
	struct simple simple = {
		shell,	       { shell->draft, first->line, .input = shell->echoed },
		json_array(),  json_array(),
		json_object(), .changes = shell->draft->changes
	};
	bool is_command;

	collect(&simple, mode);
	is_command = json_array_size(simple.words);
	if (shell->at == first)
		draft_fail(shell->draft, first->line, "a command is missing");
	else if (mode != MODE_SKIM && !shell->draft->failed) {
		size_t len = (size_t)(shell->at[-1].text - first->text) + shell->at[-1].len;

		simple.call.source = draft_quote(first->text, len);
		strip_wrappers(&simple);
		run(&simple);
		/* To count the arguments is to test for the first. */
		text_add(&shell->about, "%s%s %s ", shell_inputs(shell, first->text, len).s,
			 memmem(first->text, len, "$#", 2) ? "$1" : "",
			 draft_plain(first->text, len).s);
	}
	if (is_command)
		shell_restore(shell, simple.saved);
	json_decref(simple.saved);
	json_decref(simple.words);
	json_decref(simple.outputs);
}
