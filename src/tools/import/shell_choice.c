/*
 * Branches whose condition is only known when the script runs. Each is read under a condition of
 * the draft, which judges the settings in it. If the branch leaves, its condition stays until the
 * place that it leaves for. A variable that the branch decides fails the import once a setting uses
 * it.
 */
#include "tools/import/shell.h"
#include "util/alloc.h"

static void forget_changed(struct shell *shell, json_t *names, const json_t *other)
{
	const char *name;
	json_t *value;

	shell->draft->steps += json_object_size(names);
	json_object_foreach(names, name, value) {
		const json_t *own = json_object_get(shell->variables, name);
		const json_t *theirs = json_object_get(other, name);
		bool unsure = shell_may_be_unset(own) || shell_may_be_unset(theirs);

		if (!json_equal(own, theirs))
			json_object_set_new_nocheck(shell->variables, name,
						    shell_unknown_value(name, unsure));
	}
}

/* Two ways through the script meet. A variable keeps its value only if both agree on it. */
static void meet(struct shell *shell, json_t *variables, enum truth status)
{
	forget_changed(shell, variables, variables);
	forget_changed(shell, shell->variables, variables);
	shell->status = shell->status == status ? status : TRUTH_UNKNOWN;
	json_decref(variables);
}

static size_t add(struct draft *draft, struct condition condition)
{
	draft->conditions = grow(draft->conditions, draft->condition_count, sizeof(condition));
	condition.began_at = draft->changes;
	draft->conditions[draft->condition_count] = condition;
	return draft->condition_count++;
}

static struct condition take_out(struct draft *draft, size_t index)
{
	struct condition condition = draft->conditions[index];

	draft->steps += --draft->condition_count - index;
	memmove(draft->conditions + index, draft->conditions + index + 1,
		(draft->condition_count - index) * sizeof(condition));
	return condition;
}

/* Keeps the condition for the lines that the shell has just passed over by leaving. */
static void defer(struct shell *shell, struct condition condition, enum truth reached)
{
	condition.reached = reached;
	condition.ports = (struct text){ 0 };
	condition.left = shell->left;
	condition.status = shell->status;
	condition.variables = json_copy(shell->variables);
	add(shell->draft, condition);
	shell->left = LEFT_NOTHING;
}

struct branch branch_begin(struct shell *shell, int line, enum truth holds)
{
	struct branch branch = { shell->left, shell->status, shell->asked };

	if (holds == TRUTH_FALSE || shell->left)
		shell->left = SKIMMING;
	if (holds == TRUTH_TRUE || shell->left)
		return branch;
	shell->asked = false;
	branch.before = json_copy(shell->variables);
	branch.index = add(shell->draft, (struct condition){ line, holds, ++shell->draft->steps,
							     .about = shell->about });
	return branch;
}

void branch_end(struct shell *shell, struct branch branch, enum truth otherwise)
{
	struct condition condition;
	bool breaks_down;

	if (shell->left == SKIMMING) {
		shell->left = branch.left;
		shell->status = branch.left ? branch.status : otherwise;
	}
	if (!branch.before)
		return;
	condition = take_out(shell->draft, branch.index);
	shell->about = condition.about;
	shell->asked |= branch.asked;
	if (!shell->left) {
		meet(shell, branch.before, otherwise);
		return;
	}
	/* The policy is that of a run in which no program breaks down. A test may well say no. */
	breaks_down = condition.reached == TRUTH_UNKNOWN && !branch.asked &&
		      shell->left == LEFT_SCRIPT && shell->status == TRUTH_FALSE;
	defer(shell, condition, breaks_down ? TRUTH_LIKELY : truth_not(condition.reached));
	json_object_clear(shell->variables);
	json_object_update(shell->variables, branch.before);
	json_decref(branch.before);
	shell->status = otherwise;
}

void branch_errexit(struct shell *shell, int line)
{
	struct condition condition = { line, .id = ++shell->draft->steps, .is_set_e = true,
				       .about = shell->about };

	if (shell->status == TRUTH_TRUE || (shell->status == TRUTH_UNKNOWN && !shell->asked))
		return;
	shell->left = LEFT_SCRIPT;
	defer(shell, condition, shell->status);
}

void branch_rejoin(struct shell *shell, size_t first, enum leaving way)
{
	struct draft *draft = shell->draft;

	draft->steps += draft->condition_count - first;
	shell->left = shell->left <= way ? LEFT_NOTHING : shell->left;
	for (size_t i = draft->condition_count; i-- > first;) {
		struct condition condition;

		if (draft->conditions[i].left > way)
			continue;
		condition = take_out(draft, i);
		/* The script goes on from here only if that branch was taken. */
		if (shell->left)
			defer(shell, condition, TRUTH_UNKNOWN);
		shell->asked |= condition.reached < TRUTH_LIKELY;
		meet(shell, condition.variables, condition.status);
	}
}
