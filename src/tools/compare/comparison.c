#include "tools/compare/comparison.h"

#include "util/alloc.h"

void comparison_add_oddity(struct comparison *c, struct oddity oddity)
{
	if (oddity.port) {
		oddity.host = oddity.port->host;
		oddity.name = oddity.port->name;
		oddity.group = oddity.port->group;
	}
	c->oddities = grow(c->oddities, c->oddity_count, sizeof(oddity));
	c->oddities[c->oddity_count++] = oddity;
}

json_t *comparison_add(struct comparison *c, const char *key, const char *message)
{
	json_t *json = json_pack("{ss ss s[] sn sn sn sn sn s[] s[]}", "what", key, "message",
				 message, "ports", "switch", "group", "value", "usual", "others",
				 "consequences", "split");

	json_array_append_new(c->differences, json);
	return json;
}

void difference_add_port(json_t *difference, const struct fleet_host *host, const char *name)
{
	json_array_append_new(member(difference, "ports"),
			      json_pack("{ss ss?}", "host", host->name, "port", name));
}

struct text describe_count(unsigned long long count)
{
	struct text digits = text_of("%llu", count);
	struct text text = { 0 };

	for (size_t i = 0; i < digits.len; i++)
		text_add(&text, "%s%c", i > 0 && (digits.len - i) % 3 == 0 ? "," : "", digits.s[i]);
	return text;
}

struct text describe_consequences(trait_set consequences, json_t *keys)
{
	struct text text = { 0 };

	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
		if (!(consequences & TRAIT_BIT(trait)))
			continue;
		text_add(&text, "%s%s",
			 text.len ? ", " : "; with it differ: ", trait_subject(trait).title);
		json_array_append_new(keys, json_string(trait_subject(trait).key));
	}
	return text;
}
