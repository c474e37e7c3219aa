/* One simple command: its words, assignments and redirections. */
#include <stdlib.h>

#include "tools/import/shell.h"
#include "util/alloc.h"

/* These set nothing unless their output goes to a file. */
static const char inert[] =
	" : true false echo printf sleep cd logger grep egrep hash cat head tail awk cut tr sort "
	"wc ls date which type basename dirname readlink pwd hostname uname id seq lspci ibstat "
	"ibdev2netdev show_gids ";
/* These fail to give an answer. Any other program fails because something has gone wrong. */
static const char questions[] = " [ test let grep egrep fgrep cmp diff pgrep pidof ping ";
static const char declarations[] = " export local readonly declare typeset ";
/* Words that may precede a command: wrappers, a pasted prompt, and ifupdown's hooks. */
static const char wrappers[] =
	" sudo doas env nohup command exec time timeout chroot nsenter $ up post-up pre-up ";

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

static void take_redirection(struct simple *simple, const struct token *sign)
{
	struct shell *shell = simple->shell;

	if (shell->at->kind != TOKEN_WORD || (sign->kind == TOKEN_HERE && !sign->body)) {
		draft_fail(shell->draft, sign->line, "'%.*s' needs a %s", (int)sign->len,
			   sign->text, sign->kind == TOKEN_HERE ? "text below it" : "file");
		return;
	}
	if (sign->kind == TOKEN_REDIRECT && !shell->left && strncmp(sign->text, "2>", 2) != 0 &&
	    sign->text[sign->len - 1] == '>' && memmem(shell->at->text, shell->at->len, "/sys/", 5))
		draft_note(
			shell->draft, sign->line,
			"the shell takes '%.*s' for a file descriptor, so this line never wrote a "
			"value, and none is carried over",
			(int)smaller(sign->len, 20), sign->text);
	/* Any other word is expanded only for the commands in it. */
	if (sign->kind != TOKEN_HERE)
		shell_expand(shell, shell->at, false,
			     sign->kind == TOKEN_OUTPUT ? simple->outputs : NULL);
	simple->here = sign->kind == TOKEN_HERE ? sign : simple->here;
	shell->at++;
}

static void take_word(struct simple *simple, struct token word)
{
	struct shell *shell = simple->shell;
	const char *command = word_at(simple->words, 0);
	bool leading = json_array_size(simple->words) == 0;
	json_t *locals = among(" local declare typeset ", command) ? shell->locals : NULL;
	struct text bare = text_of("%.*s", (int)shell_name_length(word.text), word.text);
	bool was_set = json_array_size(json_object_get(shell->variables, bare.s));
	const char *name;
	json_t *value;

	if (leading && strncmp(word.text, "[[ ", 3) == 0) {
		shell_test_words(shell, word, simple->words);
	} else if (leading && strncmp(word.text, "((", 2) == 0) {
		shell_expand_arithmetic(shell, word.line, word.text, word.len);
		json_array_append_new(simple->words, json_string("let"));
	} else if (!(leading || among(declarations, command)) ||
		   !shell_assign(shell, word, leading ? simple->saved : locals)) {
		/* An assignment in front of a command counts within it, but not for its words. */
		json_object_foreach(simple->saved, name, value)
			shell_forget(shell, word.line, name);
		/* A bare `local NAME` starts out unset in bash, and with its old value in dash. */
		if (locals && bare.len && !json_object_get(locals, bare.s))
			shell_set(shell, word.line, bare.s,
				  was_set ? shell_unknown_value(bare.s, true) : json_array(),
				  locals);
		shell_expand(shell, &word, true, simple->words);
	}
}

static void collect(struct simple *simple)
{
	struct shell *shell = simple->shell;

	while (!shell->draft->failed &&
	       (shell->at->kind == TOKEN_WORD || shell->at->kind >= TOKEN_OUTPUT)) {
		const struct token *word = shell->at++;

		if (word->kind != TOKEN_WORD)
			take_redirection(simple, word);
		else if (!shell->left)
			take_word(simple,
				  json_array_size(simple->words) ? *word : without_unit_key(*word));
	}
}

static void strip_wrappers(struct simple *simple)
{
	json_t *words = simple->words;

	/* Any program may call an exported function, and -n gives a variable a second name. */
	if (among(declarations, word_at(words, 0)) && among(" -f -fx -xf -n ", word_at(words, 1)))
		tool_lose(&simple->call, "this kind of declaration is not followed");
	if (among(declarations, word_at(words, 0)))
		json_array_set_new(words, 0, json_string("true"));
	if (among(" command ", word_at(words, 0)) && among(" -v ", word_at(words, 1)))
		json_array_set_new(words, 0, json_string("which"));
	while (among(wrappers, basename(word_at(words, 0)))) {
		const char *name = basename(word_at(words, 0));
		const char *with_value = among(" nsenter ", name) ? " -t --target " : " -u ";
		size_t end = 1;

		simple->replaces_shell |= among(" exec ", name);
		while (*word_at(words, end) == '-' || strchr(word_at(words, end), '='))
			end += 1U + among(with_value, word_at(words, end));
		for (end += among(" chroot timeout ", name); end > 0; end--)
			json_array_remove(words, 0);
	}
}

/* What an echo or printf prints, without the newline. It is empty for any other command. */
static struct text echoed_by(const struct invocation *call)
{
	size_t first = among(" echo printf ", call->name) ? 0 : call->count;
	struct text line;

	while (among(" -n -e %s %s\\n %d %d\\n ", arg(call, first)))
		first++;
	line = tool_words(call, first);
	if (line.len >= 2 && strcmp(line.s + line.len - 2, "\\n") == 0)
		line.s[line.len - 2] = '\0';
	return line;
}

/* How-tos install their script with `cat > FILE << EOF`. False if it holds no settings. */
static bool run_here_script(const struct simple *simple)
{
	const struct token *here = simple->here;
	struct shell *shell = simple->shell;
	int outer = shell->draft->script_at;
	char *text;

	if (!here || !(tool_mentions_setting(here->body, here->body_len) ||
		       memmem(here->body, here->body_len, "mlnx_qos -", strlen("mlnx_qos -"))))
		return false;
	if (!among(" cat tee ", simple->call.name) || token_among(shell->at, " | |& "))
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
	size_t changes = call->draft->changes;
	enum truth status;

	if (!among(" sh bash dash ", call->name) && run_here_script(simple))
		return TRUTH_TRUE;
	for (size_t i = 0; i < json_array_size(simple->outputs); i++)
		tool_write(call, word_at(simple->outputs, i), echoed);
	if (run_builtin(simple, &status))
		return status;
	if (among(" printf ", call->name) && arg_is(call, 0, "-v"))
		shell_forget(simple->shell, call->line, arg(call, 1));
	if (simple->shell->in_trap && *call->name)
		text_add(&call->draft->trapped, " %s ", call->name);
	if (*call->name && !among(inert, call->name))
		tool_run(call);
	if (!*call->name) {
		simple->shell->asked |= simple->shell->capture_asked;
		return simple->shell->capture_status;
	}
	if (call->draft->changes != changes ||
	    (among(" : true echo printf sleep ", call->name) && !json_array_size(simple->outputs)))
		return TRUTH_TRUE;
	if (only_looks_for(call))
		return TRUTH_LIKELY;
	return among(" false ", call->name) ? TRUTH_FALSE : TRUTH_UNKNOWN;
}

static void run(struct simple simple)
{
	struct shell *shell = simple.shell;
	struct invocation *call = &simple.call;
	struct text name = text_of("%s", basename(word_at(simple.words, 0)));
	const char **args = allocate((json_array_size(simple.words) + 1) * sizeof(*args));
	struct text echoed;

	json_array_remove(simple.words, 0);
	for (; call->count < json_array_size(simple.words); call->count++)
		args[call->count] = word_at(simple.words, call->count);
	call->name = name.s;
	call->args = args;
	call->input = shell->echoed.len ? shell->echoed.s : NULL;
	echoed = echoed_by(call);
	shell->status = run_program(&simple, among(" echo printf ", name.s) ? echoed.s : NULL);
	shell->asked |= shell->status == TRUTH_UNKNOWN && among(questions, name.s);
	if ((simple.replaces_shell && name.len) ||
	    (among(" sleep ", name.s) && arg_is(call, 0, "infinity")))
		shell->left = LEFT_SCRIPT;
	shell->echoed = echoed;
	free(args);
}

void shell_run_simple(struct shell *shell)
{
	const struct token *first = shell->at;
	struct simple simple = {
		shell, { shell->draft, first->line }, json_array(), json_array(), json_object()
	};
	bool is_command;

	shell->capture_status = TRUTH_TRUE;
	shell->capture_asked = false;
	collect(&simple);
	is_command = json_array_size(simple.words);
	if (shell->at == first)
		draft_fail(shell->draft, first->line, "a command is missing");
	else if (!shell->left && !shell->draft->failed) {
		size_t len = (size_t)(shell->at[-1].text - first->text) + shell->at[-1].len;

		simple.call.source = draft_quote(first->text, len);
		strip_wrappers(&simple);
		run(simple);
		/* To count the arguments is to test for the first. */
		text_add(&shell->about, "%s%s %s ", shell_inputs(shell, first->text, len).s,
			 memmem(first->text, len, "$#", 2) ? "$1" : "",
			 draft_plain(first->text, len).s);
	}
	if (is_command)
		json_object_update(shell->variables, simple.saved);
	json_decref(simple.saved);
	json_decref(simple.words);
	json_decref(simple.outputs);
}
