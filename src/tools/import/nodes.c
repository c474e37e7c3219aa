#include "tools/import/nodes.h"

#include <stdlib.h>

static int line_of(const yaml_node_t *raw)
{
	return (int)raw->start_mark.line + 1;
}

static bool is_null(const yaml_node_t *raw)
{
	const char *text =
		raw->type == YAML_SCALAR_NODE ? (const char *)raw->data.scalar.value : NULL;

	return text && raw->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
	       (!*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);
}

static struct node child(struct node parent, int index)
{
	const yaml_node_t *raw = yaml_document_get_node(parent.document, index);

	parent.raw = raw && !is_null(raw) ? raw : NULL;
	parent.line = raw ? line_of(raw) : parent.line;
	return parent;
}

static bool is_a(struct node node, yaml_node_type_t type)
{
	static const char *const kinds[] = { [YAML_SCALAR_NODE] = "a single value",
					     [YAML_SEQUENCE_NODE] = "a list",
					     [YAML_MAPPING_NODE] = "a mapping of keys" };

	if (node.raw && node.raw->type != type)
		draft_fail(node.draft, node.line, "%s must be %s, not %s", node.key, kinds[type],
			   kinds[node.raw->type]);
	return node.raw && draft_step(node.draft, node.line);
}

const char *node_text(struct node node)
{
	return is_a(node, YAML_SCALAR_NODE) ? (const char *)node.raw->data.scalar.value : "";
}

int node_text_line(struct node node)
{
	yaml_scalar_style_t style = node.raw->data.scalar.style;

	return line_of(node.raw) +
	       (style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE);
}

bool node_number(struct node node, uint32_t min, uint32_t max, uint32_t *value)
{
	const char *text = node_text(node);
	uint64_t number;

	if (!node.raw)
		return false;
	if (!parse_number(text, &number) || number < min || number > max)
		return draft_fail(node.draft, node.line,
				  "%s takes a number from %u to %u, not '%s'", node.key, min, max,
				  draft_quote(text, SIZE_MAX).s);
	*value = (uint32_t)number;
	return true;
}

bool node_switch(struct node node, bool *value)
{
	return node.raw && (parse_switch(node_text(node), value) ||
			    draft_fail(node.draft, node.line, "%s takes true or false, not '%s'",
				       node.key, draft_quote(node_text(node), SIZE_MAX).s));
}

size_t list_length(struct node list)
{
	if (!is_a(list, YAML_SEQUENCE_NODE))
		return 0;
	return (size_t)(list.raw->data.sequence.items.top - list.raw->data.sequence.items.start);
}

struct node list_item(struct node list, size_t index)
{
	return child(list, list.raw->data.sequence.items.start[index]);
}

static void gather(struct node node, json_t *keys, unsigned depth);

/* YAML's "<<": the mapping's own keys win, and an earlier source wins over a later one. */
static void merge(struct node sources, json_t *keys, unsigned depth)
{
	bool several = sources.raw && sources.raw->type == YAML_SEQUENCE_NODE;

	if (depth > DRAFT_DEPTH_MAX)
		draft_fail(sources.draft, sources.line, "this mapping is merged into itself");
	for (size_t i = 0; i < (several ? list_length(sources) : 1); i++) {
		json_t *merged = json_object();
		const char *key;
		json_t *place;

		gather(several ? list_item(sources, i) : sources, merged, depth + 1);
		json_object_foreach(merged, key, place) {
			if (!json_object_get(keys, key))
				json_object_set_nocheck(keys, key, place);
		}
		json_decref(merged);
	}
}

static void gather(struct node node, json_t *keys, unsigned depth)
{
	json_t *sources;

	if (!is_a(node, YAML_MAPPING_NODE))
		return;
	for (const yaml_node_pair_t *pair = node.raw->data.mapping.pairs.start;
	     pair < node.raw->data.mapping.pairs.top && !node.draft->failed; pair++) {
		struct node key = child(node, pair->key);
		const char *name = node_text(key);

		if (json_object_get(keys, name))
			draft_fail(node.draft, key.line, "'%s' is given twice%s",
				   draft_quote(name, SIZE_MAX).s,
				   strcmp(name, "apiVersion") == 0 ? "; put --- between documents"
								   : "");
		json_object_set_new_nocheck(keys, name, json_pack("[i i]", pair->value, key.line));
	}
	sources = json_incref(json_object_get(keys, "<<"));
	json_object_del(keys, "<<");
	if (sources)
		merge(child(node, (int)json_integer_value(json_array_get(sources, 0))), keys,
		      depth);
	json_decref(sources);
}

struct mapping mapping_open(struct node node)
{
	struct mapping mapping = { node, json_object() };

	gather(node, mapping.left, 0);
	return mapping;
}

struct node mapping_take(struct mapping *mapping, const char *key)
{
	const json_t *place = json_object_get(mapping->left, key);
	struct node node = child(mapping->node, (int)json_integer_value(json_array_get(place, 0)));

	node.key = key;
	if (place)
		node.line = (int)json_integer_value(json_array_get(place, 1));
	json_object_del(mapping->left, key);
	return node;
}

void mapping_close(struct mapping *mapping, const char *owner)
{
	const char *key;
	json_t *place;

	json_object_foreach(mapping->left, key, place) {
		if (owner)
			draft_note(mapping->node.draft,
				   (int)json_integer_value(json_array_get(place, 1)),
				   "not carried over: %s%s", owner, draft_quote(key, SIZE_MAX).s);
	}
	json_decref(mapping->left);
}

static bool is_listed(struct node key, const char *const *names)
{
	for (; *names && key.raw && key.raw->type == YAML_SCALAR_NODE; names++) {
		if (strcmp(*names, node_text(key)) == 0)
			return true;
	}
	return false;
}

static void walk(struct node node, const char *const *skipped, void (*visit)(struct node),
		 unsigned depth)
{
	if (!node.raw || depth > DRAFT_DEPTH_MAX || !draft_step(node.draft, node.line))
		return;
	if (node.raw->type == YAML_SCALAR_NODE)
		visit(node);
	for (size_t i = 0; node.raw->type == YAML_SEQUENCE_NODE && i < list_length(node); i++)
		walk(list_item(node, i), skipped, visit, depth + 1);
	if (node.raw->type != YAML_MAPPING_NODE)
		return;
	for (const yaml_node_pair_t *pair = node.raw->data.mapping.pairs.start;
	     pair < node.raw->data.mapping.pairs.top; pair++) {
		if (!is_listed(child(node, pair->key), skipped))
			walk(child(node, pair->value), skipped, visit, depth + 1);
	}
}

void for_each_scalar(struct node node, const char *const *skipped,
		     void (*visit)(struct node scalar))
{
	walk(node, skipped, visit, 0);
}

static void start(yaml_parser_t *parser, const char *text)
{
	if (!yaml_parser_initialize(parser))
		abort();
	yaml_parser_set_input_string(parser, (const unsigned char *)text, strlen(text));
}

static void fail_syntax(struct draft *draft, const yaml_parser_t *parser, const char *text)
{
	int line = (int)parser->problem_mark.line + 1;
	const char *start = text;

	for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
		line += text[i] == '\n';
	for (int i = 1; i < line && strchr(start, '\n'); i++)
		start = strchr(start, '\n') + 1;
	draft_fail(draft, line, "this is not YAML: %s%s", parser->problem ? parser->problem : "",
		   start[strspn(start, " ")] == '\t' ? "; indent with spaces, not tabs" : "");
}

/* libyaml takes time quadratic in the depth and in the anchors, so both are counted first. */
static void check_size(struct draft *draft, const char *text)
{
	yaml_parser_t parser;
	yaml_token_t token;
	int depth = 0;
	int anchors = 0;

	start(&parser, text);
	while (!draft->failed && yaml_parser_scan(&parser, &token) && token.type != YAML_NO_TOKEN) {
		yaml_token_type_t type = token.type;

		depth += type == YAML_FLOW_SEQUENCE_START_TOKEN ||
			 type == YAML_FLOW_MAPPING_START_TOKEN;
		depth -= depth && (type == YAML_FLOW_SEQUENCE_END_TOKEN ||
				   type == YAML_FLOW_MAPPING_END_TOKEN);
		anchors += type == YAML_ANCHOR_TOKEN || type == YAML_TAG_DIRECTIVE_TOKEN;
		if (depth > DRAFT_DEPTH_MAX || anchors > DRAFT_PORTS_MAX)
			draft_fail(draft, (int)token.start_mark.line + 1,
				   "a file nests at most %d deep, and has at most %d anchors",
				   DRAFT_DEPTH_MAX, DRAFT_PORTS_MAX);
		yaml_token_delete(&token);
	}
	yaml_parser_delete(&parser);
}

void read_documents(struct draft *draft, char *text, void (*read)(struct node root))
{
	yaml_parser_t parser;
	yaml_document_t document;
	bool more = true;

	/* Only comments and descriptions need more than ASCII, and they may not be UTF-8. */
	for (char *c = text; *c; c++)
		*c = *c & 0x80 ? '?' : *c;
	check_size(draft, text);
	start(&parser, text);
	while (more && !draft->failed) {
		struct node root = { draft, &document, .key = "a document" };

		if (!yaml_parser_load(&parser, &document)) {
			fail_syntax(draft, &parser, text);
			break;
		}
		more = yaml_document_get_root_node(&document);
		if (more && child(root, 1).raw)
			read(child(root, 1));
		yaml_document_delete(&document);
	}
	yaml_parser_delete(&parser);
}
