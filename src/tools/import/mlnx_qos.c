/* One call of mlnx_qos. Like its own parser, this takes --flag=value, -fVALUE and abbreviations. */
#include "core/model/describe.h"
#include "tools/import/shell.h"
#include "util/suggest.h"

#define GBIT_MAX 1000000
#define BUFFER_MAX (64 * 1024 * 1024)

struct flag;

/* One flag with its value. */
struct use {
	const struct invocation *call;
	const struct flag *flag;
	const char *value;
	struct draft_port *port;
};

struct flag {
	const char *name;
	char letter;
	void (*take)(const struct use *use);
	enum wish wish;
	uint32_t max;
	bool bare;
};

static void refuse(const struct use *use, const char *expected)
{
	draft_fail(use->call->draft, use->call->line, "%s takes %s, not '%s'", use->flag->name,
		   expected, draft_quote(use->value, SIZE_MAX).s);
}

static void wish(const struct use *use, enum wish which, struct row row)
{
	draft_wish(use->call->draft, use->port, use->call->line, which, row);
}

/* Returns the item after `index` commas, or an empty text. */
static struct text item(const struct use *use, size_t index)
{
	const char *at = use->value;

	for (; at && index > 0; index--)
		at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL;
	at = at ? at + strspn(at, " ") : "";
	return text_of("%.*s", (int)strcspn(at, ","), at);
}

static size_t item_count(const struct use *use)
{
	size_t count = 1;

	for (const char *at = use->value; *at; at++)
		count += *at == ',';
	return count;
}

static bool parse_cell(const struct use *use, const char *text, uint32_t *value)
{
	const struct flag *flag = use->flag;

	if (flag->letter == 'F' && strcmp(text, "x") == 0)
		return true;
	if (flag->wish != WISH_TSA)
		return tool_number(use->call, flag->name, text, flag->max, value);
	*value = (uint32_t)tsa_by_name(text);
	if (*value != TSA_STRICT && *value != TSA_ETS && *value != TSA_VENDOR)
		refuse(use, "strict, ets or vendor for each class");
	return !use->call->draft->failed;
}

static void take_row(const struct use *use)
{
	enum wish which = use->flag->wish;
	bool may_be_short = which == WISH_PRIO_BUFFER || which == WISH_BUFFER_SIZE;
	struct row row = row_of(0, UNSET);
	size_t count = item_count(use);

	if (count > PRIORITY_COUNT || (count < PRIORITY_COUNT && !may_be_short))
		refuse(use, "eight values with commas between them");
	for (size_t i = 0; i < count; i++) {
		if (use->call->draft->failed || !parse_cell(use, item(use, i).s, &row.at[i]))
			return;
		row.at[i] *= which == WISH_RATES ? 1000 : 1;
	}
	wish(use, which, row);
}

static void take_misspelt_shares(const struct use *use)
{
	draft_note(
		use->call->draft, use->call->line,
		"--tc_bw is read as --tcbw; mlnx_qos itself refuses it, so this line never worked");
	take_row(use);
}

static void take_cable(const struct use *use)
{
	tool_wish(use->call, use->port, WISH_CABLE, use->value);
}

static void take_mode(const struct use *use)
{
	if (strcmp(use->value, "os") == 0)
		wish(use, WISH_TAKE_OVER, row_of(0, true));
	else if (strcmp(use->value, "fw") == 0)
		tool_leave(use->call, "dcbxd never hands DCBX to the firmware");
	else if (strcmp(use->value, "get") != 0)
		refuse(use, "os, fw or get");
}

static void flush_dscps(const struct use *use)
{
	for (uint16_t dscp = 0; dscp < DSCP_COUNT; dscp++) {
		const struct app_entry *entry = app_set_find(&use->port->apps, SELECTOR_DSCP, dscp);

		if (entry)
			draft_remove(use->call->draft, use->port, use->call->line, *entry);
	}
	wish(use, WISH_TRUST, row_of(0, TRUST_PCP));
}

static void take_trust(const struct use *use)
{
	if (strcmp(use->value, "dscp") == 0)
		wish(use, WISH_TRUST, row_of(0, TRUST_DSCP));
	else if (strcmp(use->value, "pcp") == 0)
		flush_dscps(use);
	else
		refuse(use, "dscp or pcp");
}

/* Handles "set,..." and "del,...". `last` is the index of the item that holds the priority. */
static void change_entry(const struct use *use, struct app_entry entry, size_t last)
{
	bool sets = strcmp(item(use, 0).s, "set") == 0;
	uint32_t priority;

	if (item_count(use) != last + 1 || (!sets && strcmp(item(use, 0).s, "del") != 0))
		refuse(use, last == 1 ? "set,PRIORITY or del,PRIORITY"
				      : "set,DSCP,PRIORITY or del,DSCP,PRIORITY or flush");
	if (!tool_number(use->call, "a priority", item(use, last).s, PRIORITY_COUNT - 1, &priority))
		return;
	entry.priority = (uint8_t)priority;
	if (sets)
		draft_entry(use->call->draft, use->port, use->call->line, entry);
	else if (!draft_remove(use->call->draft, use->port, use->call->line, entry))
		tool_leave(use->call, "dcbxd only removes entries that it added");
	if (sets && entry.selector == SELECTOR_DSCP)
		wish(use, WISH_TRUST, row_of(0, TRUST_DSCP));
}

static void take_dscp(const struct use *use)
{
	uint32_t dscp = 0;

	if (strcmp(use->value, "flush") == 0)
		flush_dscps(use);
	else if (item_count(use) != 3 ||
		 tool_number(use->call, "a DSCP", item(use, 1).s, DSCP_COUNT - 1, &dscp))
		change_entry(use, (struct app_entry){ SELECTOR_DSCP, 0, (uint16_t)dscp }, 2);
}

static void take_default(const struct use *use)
{
	change_entry(use, (struct app_entry){ SELECTOR_ETHERTYPE }, 1);
}

/* --interface must be the first row. A flag with no function sets nothing. */
static const struct flag flags[] = {
	{ "--interface", 'i' },
	{ "--pfc", 'f', take_row, WISH_PFC, 1 },
	{ "--specific_pfc", 'F', take_row, WISH_PFC, 1 },
	{ "--prio_tc", 'p', take_row, WISH_PRIO_TC, CLASS_COUNT - 1 },
	{ "--tsa", 's', take_row, WISH_TSA },
	{ "--tcbw", 't', take_row, WISH_TC_BW, 100 },
	{ "--tc_bw", 0, take_misspelt_shares, WISH_TC_BW, 100 },
	{ "--ratelimit", 'r', take_row, WISH_RATES, GBIT_MAX },
	{ "--prio2buffer", 0, take_row, WISH_PRIO_BUFFER, CLASS_COUNT - 1 },
	{ "--buffer_size", 0, take_row, WISH_BUFFER_SIZE, BUFFER_MAX },
	{ "--cable_len", 0, take_cable },
	{ "--dcbx", 'd', take_mode },
	{ "--trust", 0, take_trust },
	{ "--dscp2prio", 0, take_dscp },
	{ "--defltprio", 0, take_default },
	{ "--get_pfc", 'P' },
	{ "--help", 'h', .bare = true },
	{ "--version", 0, .bare = true },
	{ "-a", 'a', .bare = true },
};

/* Web pages turn "--" into a dash, which source_decode() turns into a single hyphen. */
static const struct flag *find_flag(const char *word, const char **attached)
{
	size_t len = strcspn(word, "=");
	const struct flag *partial = NULL;

	*attached = word[len] ? word + len + 1 : NULL;
	for (const struct flag *f = flags; f < flags + COUNT_OF(flags); f++) {
		size_t dropped = word[1] != '-' && f->name[1] == '-';

		if (strncmp(f->name + dropped, word, len) == 0 && !f->name[dropped + len])
			return f;
		if (!partial && len > 3 && strncmp(f->name, word, len) == 0)
			partial = f;
	}
	for (const struct flag *f = flags; !partial && f < flags + COUNT_OF(flags); f++) {
		if (f->letter && f->letter == word[1]) {
			*attached = word[2] ? word + 2 : NULL;
			return f;
		}
	}
	return partial;
}

static void fail_word(const struct invocation *call, const char *word)
{
	struct text name = text_of("%.*s", (int)strcspn(word, "="), word);
	struct suggestion likely = { .typed = name.s };

	for (size_t i = 0; i < COUNT_OF(flags); i++)
		suggest(&likely, flags[i].name);
	draft_fail(call->draft, call->line, "mlnx_qos takes no '%s'%s",
		   draft_quote(word, SIZE_MAX).s,
		   likely.best ? text_of("; did you mean '%s'?", likely.best).s : "");
}

/* False at the end, or on an error. Guides use --dscp2prio without a value to show the map. */
static bool next_use(struct use *use, size_t *index)
{
	const struct invocation *call = use->call;
	const char *word = *index < call->count ? call->args[(*index)++] : NULL;

	if (word && *word == UNKNOWN_BEGIN)
		tool_knows(call, word);
	if (!word || call->draft->failed)
		return false;
	use->flag = word[0] == '-' && word[1] ? find_flag(word, &use->value) : NULL;
	if (!use->flag) {
		fail_word(call, word);
		return false;
	}
	if (!use->value && !use->flag->bare && *index < call->count)
		use->value = call->args[(*index)++];
	return use->value || use->flag->bare || use->flag->take == take_dscp ||
	       draft_fail(call->draft, call->line, "%s needs a value", use->flag->name);
}

void run_mlnx_qos(const struct invocation *call)
{
	struct use use = { call };
	const char *interface = NULL;
	bool sets = false;

	for (size_t i = 0; next_use(&use, &i);) {
		interface = use.flag == flags ? use.value : interface;
		sets |= use.flag->take && use.value;
	}
	if (sets && !interface)
		draft_fail(call->draft, call->line, "mlnx_qos needs -i and the interface");
	use.port = sets && interface ? tool_mlx5_port(call, interface) : NULL;
	for (size_t i = 0; use.port && next_use(&use, &i);) {
		if (use.flag->take && use.value && tool_knows(call, use.value))
			use.flag->take(&use);
	}
}
