/* Finds, within a group of ports, settings unlike the majority's and counters far above it. */
#include <stdlib.h>

#include "tools/compare/comparison.h"
#include "util/alloc.h"

#define SPLIT_VALUES_SHOWN 4
#define OUTLIER_FACTOR 10

struct vote {
	const char *winner; /* NULL unless more than half have it */
	size_t votes, voters;
};

/* Boyer and Moore's vote: one pass finds the only candidate, and a second counts it. */
static struct vote vote_among(const char *const *values, size_t count)
{
	struct vote vote = { 0 };
	size_t lead = 0;

	for (size_t i = 0; i < count; i++) {
		if (!values[i])
			continue;
		vote.winner = lead ? vote.winner : values[i];
		lead = values[i] == vote.winner ? lead + 1 : lead - 1;
		vote.voters++;
	}
	for (size_t i = 0; vote.winner && i < count; i++)
		vote.votes += values[i] == vote.winner;
	if (2 * vote.votes <= vote.voters)
		vote.winner = NULL;
	return vote;
}

static port_key key_of(enum trait trait)
{
	return PORT_KEY(trait) + trait * sizeof(const char *);
}

static struct vote vote_on(struct ports group, port_key key)
{
	const char **values = allocate(group.count * sizeof(*values));
	struct vote vote;

	for (size_t i = 0; i < group.count; i++)
		values[i] = port_word(group.at[i], key);
	vote = vote_among(values, group.count);
	free(values);
	return vote;
}

static size_t count_value(const char *const *values, size_t count, const char *value)
{
	size_t found = 0;

	for (size_t i = 0; i < count; i++)
		found += values[i] == value;
	return found;
}

/*
 * Without a majority, each host's value is named. The exception is policies of which none is
 * shared, since each host may well have its own.
 */
static void compare_fact(struct comparison *c, enum host_fact fact, const char **values)
{
	static const struct subject subjects[HOST_FACT_COUNT] = {
		[FACT_VERSION] = { "version", "dcbxd", true },
		[FACT_POLICY] = { "policy", "the policy's hash", true },
	};
	size_t count = c->fleet->host_count;
	struct vote vote = vote_among(values, count);

	for (size_t i = 0; i < count; i++) {
		if (values[i] && values[i] != vote.winner &&
		    (vote.winner || fact != FACT_POLICY ||
		     count_value(values, count, values[i]) > 1))
			comparison_add_oddity(
				c, (struct oddity){ subjects[fact], c->fleet->hosts[i],
						    .value = values[i], .usual = vote.winner,
						    .others = vote.votes });
	}
}

void compare_host_facts(struct comparison *c)
{
	const char **values = allocate((c->fleet->host_count + 1) * sizeof(*values));

	for (enum host_fact fact = 0; fact < HOST_FACT_COUNT; fact++) {
		for (size_t i = 0; i < c->fleet->host_count; i++)
			values[i] = c->fleet->hosts[i]->fact[fact];
		compare_fact(c, fact, values);
	}
	free(values);
}

/* Takes the first trait out of `left`, and with it those that it explains. */
static enum trait take_cause(trait_set *left, trait_set *consequences)
{
	enum trait trait = (enum trait)__builtin_ctzll(*left);

	*consequences = *left & trait_consequences(trait);
	*left &= ~(TRAIT_BIT(trait) | *consequences);
	return trait;
}

static struct text describe_side(struct ports run, enum trait trait)
{
	const struct fleet_port *first = run.at[0];
	bool one_leaf = first->leaf && run.count > 1;

	for (size_t i = 1; one_leaf && i < run.count; i++)
		one_leaf = run.at[i]->leaf == first->leaf;
	if (run.count == 1)
		return text_of("%s on %s %s", first->trait[trait], first->host->name, first->name);
	return text_of("%s on %s ports, such as %s %s%s%s", first->trait[trait],
		       describe_count(run.count).s, first->host->name, first->name,
		       one_leaf ? ", all on switch " : "", one_leaf ? first->leaf_name : "");
}

static void add_split(struct comparison *c, struct ports group, enum trait trait,
		      trait_set consequences)
{
	port_key key = key_of(trait);
	struct ports sorted = ports_sorted(group, key);
	json_t *difference = comparison_add(c, trait_subject(trait).key, "");
	json_t *split = member(difference, "split");
	char *message;
	size_t len;
	FILE *out = open_text(&message, &len);

	fprintf(out, "%s: no majority on %s: ",
		RAIL_TRAITS & TRAIT_BIT(trait) ? group.at[0]->name : group.at[0]->group,
		trait_subject(trait).title);
	for (struct ports rest = sorted, run; ports_take_run(&rest, key, &run);) {
		json_t *side = json_pack("{ss s[]}", "value", run.at[0]->trait[trait], "ports");

		if (json_array_size(split) < SPLIT_VALUES_SHOWN)
			fprintf(out, "%s%s", json_array_size(split) ? "; " : "",
				describe_side(run, trait).s);
		for (size_t i = 0; i < run.count; i++)
			difference_add_port(side, run.at[i]->host, run.at[i]->name);
		json_array_append_new(split, side);
	}
	if (json_array_size(split) > SPLIT_VALUES_SHOWN)
		fprintf(out, "; and %zu more", json_array_size(split) - SPLIT_VALUES_SHOWN);
	fputs(describe_consequences(consequences, member(difference, "consequences")).s, out);
	fclose(out);
	put(difference, "message", json_string(message));
	put(difference, "group", json_string(group.at[0]->group));
	free(message);
	free(sorted.at);
}

static void judge_port(struct comparison *c, struct fleet_port *port, const struct vote *votes)
{
	trait_set odd = 0;

	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
		if (port->trait[trait] && votes[trait].winner &&
		    port->trait[trait] != votes[trait].winner)
			odd |= TRAIT_BIT(trait);
	}
	port->host->differs |= odd != 0;
	while (odd) {
		trait_set consequences;
		enum trait trait = take_cause(&odd, &consequences);

		comparison_add_oddity(c, (struct oddity){ trait_subject(trait), .port = port,
							  .value = port->trait[trait],
							  .usual = votes[trait].winner,
							  .others = votes[trait].votes,
							  .consequences = consequences });
	}
}

/* Returns those of the traits on which there is no majority. */
static trait_set take_votes(struct ports ports, trait_set traits, struct vote *votes)
{
	trait_set split = 0;

	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
		if (!(traits & TRAIT_BIT(trait)))
			continue;
		votes[trait] = vote_on(ports, key_of(trait));
		split |= votes[trait].voters && !votes[trait].winner ? TRAIT_BIT(trait) : 0;
	}
	return split;
}

static void add_splits(struct comparison *c, struct ports ports, trait_set split)
{
	while (split) {
		trait_set consequences;
		enum trait trait = take_cause(&split, &consequences);

		add_split(c, ports, trait, consequences);
	}
}

void compare_traits(struct comparison *c, struct ports group)
{
	struct vote votes[TRAIT_COUNT];
	trait_set split = take_votes(group, ~RAIL_TRAITS, votes);
	struct ports by_name = ports_sorted(group, PORT_KEY(name));

	add_splits(c, group, split);
	for (struct ports rest = by_name, rail; ports_take_run(&rest, PORT_KEY(name), &rail);) {
		trait_set own_split = take_votes(rail, RAIL_TRAITS, votes);

		/* Each driver names its devices in its own way. */
		add_splits(c, rail, split & TRAIT_BIT(TRAIT_DRIVER) ? 0 : own_split);
		for (size_t i = 0; i < rail.count; i++)
			judge_port(c, rail.at[i], votes);
	}
	free(by_name.at);
}

/* A host that is alone in its subnet, while its neighbours share one. */
static void find_lone_subnets(struct comparison *c, struct ports neighbors)
{
	static const struct subject subnet = { "subnet", "subnet", true };
	struct vote vote = vote_on(neighbors, PORT_KEY(subnet));

	for (size_t i = 0; vote.winner && vote.votes > 1 && i < neighbors.count; i++) {
		const struct fleet_port *port = neighbors.at[i];
		struct ports sharing;

		if (!port->subnet)
			continue;
		sharing = ports_find_run(c->by_subnet, PORT_KEY(subnet), port->subnet);
		if (sharing.at[0]->host == sharing.at[sharing.count - 1]->host)
			comparison_add_oddity(
				c, (struct oddity){ subnet, .port = port, .value = port->subnet,
						    .usual = vote.winner, .others = vote.votes });
	}
}

/* Each leaf may have a subnet of its own, so a rail is judged leaf by leaf, where those are known.
 */
void compare_subnets(struct comparison *c, struct ports group)
{
	struct ports by_name = ports_sorted(group, PORT_KEY(name));

	for (struct ports rest = by_name, rail; ports_take_run(&rest, PORT_KEY(name), &rail);) {
		struct ports by_leaf = ports_sorted(rail, PORT_KEY(leaf));

		if (by_leaf.count == 0)
			find_lone_subnets(c, rail);
		for (struct ports left = by_leaf, leaf;
		     ports_take_run(&left, PORT_KEY(leaf), &leaf);)
			find_lone_subnets(c, leaf);
		free(by_leaf.at);
	}
	free(by_name.at);
}

static int compare_totals(const void *a, const void *b)
{
	long long x = *(const long long *)a;
	long long y = *(const long long *)b;

	return (x > y) - (x < y);
}

static long long median_of(long long *numbers, size_t count)
{
	qsort(numbers, count, sizeof(*numbers), compare_totals);
	return count ? numbers[(count - 1) / 2] : 0;
}

/* Totals run from the boot, so a host that has been up for longer than most may have more. */
static long long total_within(const struct fleet_port *port, enum tally tally, long long uptime)
{
	long long own = port->host->uptime;

	if (uptime <= 0 || own <= uptime)
		return port->tally[tally];
	return (long long)((double)port->tally[tally] * ((double)uptime / (double)own));
}

static void judge_tally(struct comparison *c, struct ports group, enum tally tally,
			long long uptime, long long *totals)
{
	size_t count = 0;
	long long median;

	for (size_t i = 0; i < group.count; i++) {
		if (group.at[i]->tally[tally] >= 0)
			totals[count++] = group.at[i]->tally[tally];
	}
	median = median_of(totals, count);
	for (size_t i = 0; i < group.count; i++) {
		long long total = group.at[i]->tally[tally];

		if (total < tally_floor(tally) ||
		    total_within(group.at[i], tally, uptime) / OUTLIER_FACTOR < median)
			continue;
		comparison_add_oddity(
			c, (struct oddity){ tally_subject(tally), .port = group.at[i],
					    .value = fleet_word(c->fleet, describe_count(total).s),
					    .usual = fleet_word(c->fleet, describe_count(median).s),
					    .others = count, .is_tally = true });
	}
}

void compare_tallies(struct comparison *c, struct ports group)
{
	long long *totals = allocate(group.count * sizeof(*totals));
	long long uptime;

	for (size_t i = 0; i < group.count; i++)
		totals[i] = group.at[i]->host->uptime;
	uptime = median_of(totals, group.count);
	for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
		judge_tally(c, group, tally, uptime, totals);
	free(totals);
}
