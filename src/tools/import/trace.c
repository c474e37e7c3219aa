/*
 * What `bash -x` prints: each command that ran, with its words worked out. The tools' own output
 * stands in between. A trace shows no redirection, so a value that an echo wrote to a file is lost.
 */
#include "tools/import/shell.h"

struct traced {
	const char *command; /* NULL for a line that is no command */
	size_t depth;
};

static struct traced traced_in(const char *line)
{
	size_t depth = strspn(line, "+");

	return (struct traced){ depth && line[depth] == ' ' ? line + depth + 1 : NULL, depth };
}

static bool starts_with_one_of(const char *command, const char *words)
{
	return command && among(words, text_of("%.*s", (int)strcspn(command, " \n"), command).s);
}

static bool is_tee(const char *command)
{
	return starts_with_one_of(command, " tee ") ||
	       (starts_with_one_of(command, " sudo ") && strstr(command, " tee "));
}

/* A quotation may go on in the next line, and then it is a message. */
static bool is_whole(const char *command)
{
	while (command && *command)
		command = shell_skip(command);
	return command;
}

/* Marks are small numbers. 1 turns ECN on, which a 'roce' section sets anyway. */
static void judge_echo(struct draft *draft, int line, struct traced echo)
{
	const char *value = strrchr(echo.command, ' ');
	struct text said;
	uint64_t number;

	if (echo.depth > 1 || !value || value - echo.command > (int)strlen("printf %s") ||
	    !parse_number(value + 1, &number) || number > UINT8_MAX)
		return;
	said = text_of(
		"a trace does not show to which file '%s' writes. Add '> FILE' to this line as "
		"the script has it, or delete the line",
		draft_quote(echo.command, SIZE_MAX).s);
	if (number == 1)
		draft_note(draft, line, "%s", said.s);
	else
		draft_fail(draft, line, "%s", said.s);
}

/* The two ends of a pipe are traced in either order. Returns how many lines it has taken. */
static size_t take_line(struct draft *draft, int line, struct traced own, struct traced next)
{
	static const char echoes[] = " echo printf ";
	/* The lines below these show what came of them. */
	static const char steering[] =
		" for case select [[ (( eval exit return set shopt declare local typeset ";
	const char *echo = is_tee(own.command) ? next.command : own.command;
	const char *tee = is_tee(own.command) ? own.command : next.command;

	if (starts_with_one_of(echo, echoes) && is_tee(tee) && is_whole(echo)) {
		read_script(draft, text_of("%s | %s", echo, tee).s, line, NULL);
		return 2;
	}
	if (!is_whole(own.command) || starts_with_one_of(own.command, steering))
		return 1;
	if (starts_with_one_of(own.command, echoes) && !strchr(own.command, '>'))
		judge_echo(draft, line, own);
	else
		read_script(draft, own.command, line, NULL);
	return 1;
}

static bool is_trace(const char *text)
{
	return strncmp(text, "#!", 2) != 0 && (traced_in(text).command || strstr(text, "\n+ "));
}

bool read_trace(struct draft *draft, char *text)
{
	const char *end = text + strlen(text);
	size_t taken = 0;
	int line = 1;

	if (!is_trace(text))
		return false;
	draft->tracing = true;
	for (char *c = text; (c = strchr(c, '\n'));)
		*c++ = '\0';
	for (const char *at = text; at < end && !draft->failed; line++, taken--) {
		const char *next = at + strlen(at) + 1;

		if (taken == 0)
			taken = take_line(draft, line, traced_in(at),
					  traced_in(next < end ? next : ""));
		at = next;
	}
	return true;
}
