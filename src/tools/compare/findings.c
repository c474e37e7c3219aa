/* The hosts' own findings. Each stands out, unless it is a warning that the whole group has. */
#include "tools/compare/comparison.h"

#define WARNING "warning "

static const struct subject finding = { "finding", "" };

/* Takes the first line off a list of findings. NULL at its end. */
static const char *take_finding(struct fleet *fleet, const char **lines)
{
	size_t len = strcspn(*lines, "\n");
	const char *line = len ? fleet_word(fleet, text_of("%.*s", (int)len, *lines).s) : NULL;

	*lines += len + ((*lines)[len] != '\0');
	return line;
}

static void count_each(struct fleet *fleet, const char *lines, json_t *counts)
{
	for (const char *line; (line = take_finding(fleet, &lines));)
		put(counts, line, json_integer(number_of(counts, line) + 1));
}

/* These only say what the comparison of the ports has said more exactly. */
static bool repeats_difference(const char *line, const struct fleet_host *host)
{
	return host->differs && (strstr(line, " ports-disagree") || strstr(line, " port-missing"));
}

/* What most ports have is no single switch's doing. */
static bool switch_may_cause(const char *line, size_t count, size_t all)
{
	static const char ids[] =
		" link-down link-slow wrong-peer several-peers dialect-mismatch "
		"cee-unacknowledged nothing-received frames-discarded peer-without-dcbx "
		"peer-silent offer-withdrawn pfc-mismatch offer-refused dscp-mismatch "
		"mtu-mismatch peer-unstable both-willing roce-lossy roce-no-bandwidth "
		"others-starved extra-lossless pause-storm back-pressure lossy-pauses "
		"pauses-without-cnp retransmissions change-pending link-flapping vlan-unlisted "
		"peer-aggregated ";

	return 2 * count <= all && strstr(ids, text_of("%s ", line + strcspn(line, " ")).s);
}

static void add_each(struct comparison *c, const char *lines, const json_t *counts, size_t all,
		     struct oddity about)
{
	while ((about.value = take_finding(c->fleet, &lines))) {
		size_t count = (size_t)number_of(counts, about.value);

		about.subject.of_host = !switch_may_cause(about.value, count, all);
		if (strncmp(about.value, WARNING, strlen(WARNING)) == 0 && count >= all)
			put(c->shared, about.value + strlen(WARNING), json_true());
		else if (!repeats_difference(about.value, about.host))
			comparison_add_oddity(c, about);
	}
}

void compare_findings(struct comparison *c, struct ports group)
{
	json_t *counts = json_object();

	for (size_t i = 0; i < group.count; i++)
		count_each(c->fleet, group.at[i]->findings, counts);
	for (size_t i = 0; i < group.count; i++)
		add_each(c, group.at[i]->findings, counts, group.count,
			 (struct oddity){ finding, group.at[i]->host, group.at[i] });
	json_decref(counts);
}

void compare_host_findings(struct comparison *c)
{
	struct fleet *fleet = c->fleet;
	json_t *counts = json_object();

	for (size_t i = 0; i < fleet->host_count; i++)
		count_each(fleet, fleet->hosts[i]->findings, counts);
	for (size_t i = 0; i < fleet->host_count; i++)
		add_each(c, fleet->hosts[i]->findings, counts, fleet->host_count,
			 (struct oddity){ finding, fleet->hosts[i] });
	json_decref(counts);
}
