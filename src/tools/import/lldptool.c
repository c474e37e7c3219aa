/* One call of lldpad's lldptool. */
#include "core/model/describe.h"
#include "tools/import/shell.h"

struct setting {
	const struct invocation *call;
	struct draft_port *port;
	enum feature feature;
	const char *key, *value;
	bool deletes;
};

static void refuse(const struct setting *s)
{
	draft_fail(s->call->draft, s->call->line, "lldptool's %s does not take '%s'", s->key,
		   draft_quote(s->value, SIZE_MAX).s);
}

static void wish(const struct setting *s, enum wish which, struct row row)
{
	draft_wish(s->call->draft, s->port, s->call->line, which, row);
}

static uint32_t number(const struct setting *s, const char *text, uint32_t max)
{
	uint32_t value = 0;

	tool_number(s->call, text_of("lldptool's %s", s->key).s, text, max, &value);
	return value;
}

static void take_enabled(const struct setting *s)
{
	const char *list = strcmp(s->value, "none") == 0 ? "" : s->value;
	struct row row = { { 0 } };

	for (struct text item; take_item(&list, &item);)
		row.at[number(s, item.s, PRIORITY_COUNT - 1)] = 1;
	wish(s, WISH_PFC, row);
}

static void take_shares(const struct setting *s)
{
	const char *list = s->value;
	struct row row = { { 0 } };
	struct text item;

	for (size_t i = 0; i < CLASS_COUNT && take_item(&list, &item); i++)
		row.at[i] = number(s, item.s, 100);
	wish(s, WISH_TC_BW, row);
}

/* "3:1,6:2" or "0:ets,2:strict". What is not named stays, and lldpad starts with class 0. */
static void take_pairs(const struct setting *s)
{
	bool tsa = strcmp(s->key, "tsa") == 0;
	struct row row =
		tsa || s->port->line[WISH_PRIO_TC] ? row_of(0, UNSET) : (struct row){ { 0 } };
	const char *list = s->value;

	for (struct text item; take_item(&list, &item);) {
		char *colon = strchr(item.s, ':');

		if (!colon || (tsa && tsa_by_name(colon + 1) < 0)) {
			refuse(s);
			return;
		}
		*colon = '\0';
		row.at[number(s, item.s, PRIORITY_COUNT - 1)] =
			tsa ? (uint32_t)tsa_by_name(colon + 1)
			    : number(s, colon + 1, CLASS_COUNT - 1);
	}
	wish(s, tsa ? WISH_TSA : WISH_PRIO_TC, row);
}

/* "PRIORITY,SELECTOR,PROTOCOL". */
static void take_app(const struct setting *s)
{
	const char *list = s->value;
	struct text item[3];
	struct app_entry entry;

	for (size_t i = 0; i < COUNT_OF(item); i++)
		take_item(&list, &item[i]);
	entry = (struct app_entry){ (uint8_t)number(s, item[1].s, SELECTOR_DSCP),
				    (uint8_t)number(s, item[0].s, PRIORITY_COUNT - 1),
				    (uint16_t)number(s, item[2].s, UINT16_MAX) };
	if (!app_entry_valid(entry))
		refuse(s);
	else if (s->deletes)
		draft_remove(s->call->draft, s->port, s->call->line, entry);
	else
		draft_entry(s->call->draft, s->port, s->call->line, entry);
}

static void take_willing(const struct setting *s)
{
	bool willing = false;

	if (!parse_switch(s->value, &willing))
		refuse(s);
	wish(s, WISH_WILLING, row_of(s->feature, willing));
}

/* dcbxd sends every TLV unless it is told otherwise. */
static void take_transmit(const struct setting *s)
{
	if (strcasecmp(s->value, "yes") != 0)
		tool_leave(s->call, "'advertise' in the policy leaves TLVs out");
}

static const struct {
	const char *key;
	void (*take)(const struct setting *s);
} keys[] = {
	{ "enabled", take_enabled },   { "tcbw", take_shares }, { "up2tc", take_pairs },
	{ "tsa", take_pairs },	       { "app", take_app },	{ "willing", take_willing },
	{ "enableTx", take_transmit },
};

static void take_setting(struct setting s, const char *word)
{
	struct text key = text_of("%.*s", (int)strcspn(word, "="), word);

	s.value = strchr(word, '=') + 1;
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		s.key = keys[i].key;
		if (strcasecmp(key.s, s.key) != 0)
			continue;
		if (tool_knows(s.call, s.value))
			keys[i].take(&s);
		return;
	}
	draft_note(s.call->draft, s.call->line, "not carried over: lldptool's '%s'",
		   draft_quote(word, SIZE_MAX).s);
}

/* The value of -i or -V, which may end a group of flags as in "-Ti eth0". */
static const char *option(const struct invocation *call, char letter)
{
	for (size_t i = 0; i < call->count; i++) {
		const char *word = call->args[i];
		const char *at = *word == '-' ? word + 1 + strspn(word + 1, "TLtlndac") : "";

		if (*at == letter)
			return at[1] ? at + 1 : arg(call, i + 1);
	}
	return "";
}

static bool has_flag(const struct invocation *call, char letter, const char *command)
{
	for (size_t i = 0; i < call->count; i++) {
		const char *word = call->args[i];

		if (arg_is(call, i, command) ||
		    (*word == '-' && memchr(word, letter, 1 + strspn(word + 1, "TLtlndac"))))
			return true;
	}
	return false;
}

static enum feature feature_of(const char *tlv)
{
	static const char *const names[] = { "PFC", "ETS-CFG", "APP" };

	for_each_feature(feature) {
		if (strcasecmp(tlv, names[feature]) == 0)
			return feature;
	}
	return FEATURE_COUNT;
}

void run_lldptool(const struct invocation *call)
{
	struct setting s = { call, .feature = feature_of(option(call, 'V')),
			     .deletes = has_flag(call, 'd', "--delete") };
	bool sets = has_flag(call, 'T', "set-tlv");

	if (!sets || s.feature == FEATURE_COUNT) {
		if (sets || (has_flag(call, 'L', "set-lldp") && !strstr(call->source.s, "=rxtx")))
			tool_leave(call, "it sets no value of the NIC");
		return;
	}
	s.port = tool_port(call, option(call, 'i'));
	for (size_t i = 0; s.port && i < call->count; i++) {
		if (strchr(call->args[i], '='))
			take_setting(s, call->args[i]);
	}
	/* lldpad starts with all priorities in class 0. */
	if (s.port && s.port->line[WISH_TC_BW] && !s.port->line[WISH_PRIO_TC])
		wish(&s, WISH_PRIO_TC, (struct row){ { 0 } });
	/* lldpad is willing unless it is told otherwise. */
	if (s.port && s.feature != FEATURE_APP &&
	    (!s.port->line[WISH_WILLING] || s.port->value[WISH_WILLING].at[s.feature] == UNSET))
		wish(&s, WISH_WILLING, row_of(s.feature, true));
}
