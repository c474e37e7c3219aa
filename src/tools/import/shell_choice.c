/*
 * Branches whose condition is only known when the script runs. Most are guards, as in "if the port
 * is there", and are taken. The import fails where the choice would matter: where two branches set
 * different things, or one changes what was set before. A variable that the choice decides fails
 * the import only once a setting uses it.
 */
#include "tools/import/shell_choice.h"

static void replace_variables(struct shell *shell, json_t *variables)
{
	json_object_clear(shell->variables);
	json_object_update(shell->variables, variables);
}

/* A dispatcher script has a branch for each port, and is called once for each. */
static bool stays_with_ports(json_t *settings, const char *ports)
{
	const char *title;
	json_t *cells;

	json_object_foreach(settings, title, cells) {
		if (!ports || !strstr(text_of(" %s ", ports).s, text_of(" %s ", title).s))
			return false;
	}
	return true;
}

static void judge_settings(struct shell *shell, struct choice *choice, json_t *settings)
{
	struct draft *draft = shell->draft;

	if (stays_with_ports(settings, choice->ports))
		return;
	if (choice->settings && !json_equal(choice->settings, settings))
		draft_refuse(draft, choice->line,
			     "the branches of this condition set different things, "
			     "and it is only known when the script runs");
	if (!choice->settings)
		choice->settings = json_incref(settings);
	if (shell->left)
		draft->left_at = choice->line;
	draft_note(draft, choice->line,
		   "cannot evaluate this condition; its branch is assumed to run, so check the "
		   "result");
}

static void defer(struct shell *shell)
{
	if (shell->left != LEFT_SCRIPT)
		json_array_append_new(shell->deferred,
				      json_pack("[iio]", shell->left, shell->levels,
						json_copy(shell->variables)));
}

/* A script that exits with an error does not mean to leave what it has set so far. */
static void take_outcome(struct shell *shell, struct choice *choice)
{
	if (!choice->outcomes)
		choice->outcomes = json_array();
	if (!shell->left) {
		json_array_append_new(choice->outcomes, json_copy(shell->variables));
		return;
	}
	defer(shell);
	if (shell->left != LEFT_SCRIPT || shell->status != TRUTH_FALSE)
		shell->draft->guard = (struct branch){ choice->line, shell->draft->changes };
	if (!choice->left || shell->left < choice->left) {
		choice->left = shell->left;
		choice->levels = shell->levels;
	}
}

bool choice_run(struct shell *shell, struct choice *choice, shell_runner *run)
{
	struct draft *draft = shell->draft;
	json_t *before = json_copy(shell->variables);
	struct branch outer = draft->branch;
	json_t *settings = json_object();
	bool goes_on;

	draft->steps += json_object_size(before);
	draft->branch = (struct branch){ choice->line, draft->changes, settings };
	run(shell, MODE_TAKE);
	draft->branch = outer;
	if (outer.settings)
		json_object_update_recursive(outer.settings, settings);
	judge_settings(shell, choice, settings);
	take_outcome(shell, choice);
	goes_on = !shell->left;
	shell->left = LEFT_NOTHING;
	replace_variables(shell, before);
	json_decref(settings);
	json_decref(before);
	return goes_on;
}

/* A variable that only some branches give a value has that one, as a default does. */
static json_t *merge(const json_t *outcomes)
{
	json_t *merged = json_object();
	const char *name;
	json_t *outcome;
	json_t *value;
	size_t i;

	json_array_foreach(outcomes, i, outcome) {
		json_object_foreach(outcome, name, value) {
			const json_t *other = json_object_get(merged, name);

			json_object_set_new_nocheck(merged, name,
						    !other || json_equal(other, value)
							    ? json_incref(value)
							    : shell_unknown_value(name, true));
		}
	}
	return merged;
}

void choice_end(struct shell *shell, struct choice *choice, bool exhaustive)
{
	static const char *const words[] = { [LEFT_BY_CONTINUE] = "continue",
					     [LEFT_BY_BREAK] = "break",
					     [LEFT_FUNCTION] = "return",
					     [LEFT_SCRIPT] = "exit" };
	json_t *merged;

	if (!choice->outcomes)
		return;
	if (!exhaustive)
		json_array_append(choice->outcomes, shell->variables);
	merged = merge(choice->outcomes);
	if (json_array_size(choice->outcomes))
		replace_variables(shell, merged);
	if (json_array_size(choice->outcomes) == 0) {
		shell->left = choice->left;
		shell->levels = choice->levels;
	} else if (choice->left) {
		draft_note(shell->draft, choice->line,
			   "this %s depends on a condition; it is assumed not to happen",
			   words[choice->left]);
	}
	json_decref(merged);
	json_decref(choice->outcomes);
	json_decref(choice->settings);
}

/* Takes out those that come out here. One that leaves further loops has passed this one. */
static json_t *take_deferred(struct shell *shell, size_t first, enum leaving way)
{
	json_t *outcomes = json_array();

	for (size_t i = json_array_size(shell->deferred); i-- > first;) {
		json_t *entry = json_array_get(shell->deferred, i);
		enum leaving left = (enum leaving)json_integer_value(json_array_get(entry, 0));
		json_t *levels = json_array_get(entry, 1);

		if (left == way && (way == LEFT_FUNCTION || json_integer_value(levels) <= 1)) {
			json_array_append(outcomes, json_array_get(entry, 2));
			json_array_remove(shell->deferred, i);
		} else if (way == LEFT_BY_BREAK) {
			json_integer_set(levels, json_integer_value(levels) - 1);
		}
	}
	return outcomes;
}

void choice_rejoin(struct shell *shell, size_t first, enum leaving way)
{
	json_t *outcomes = take_deferred(shell, first, way);
	struct draft *draft = shell->draft;
	json_t *merged;

	draft->steps +=
		json_array_size(shell->deferred) - smaller(first, json_array_size(shell->deferred));
	if (json_array_size(outcomes) > 0) {
		/* The script goes on from here only if such a branch was taken. */
		if (shell->left && draft->changes > draft->guard.began_at)
			draft->left_at = draft->guard.line;
		if (shell->left)
			defer(shell);
		else
			json_array_append(outcomes, shell->variables);
		merged = merge(outcomes);
		replace_variables(shell, merged);
		json_decref(merged);
		shell->left = LEFT_NOTHING;
		shell->status = TRUTH_UNKNOWN;
	}
	json_decref(outcomes);
}
