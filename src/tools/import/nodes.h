/*
 * Inside import/: YAML documents as libyaml loads them. A reader takes the keys that it knows out
 * of a mapping, and closing the mapping notes the rest, so that none is dropped in silence.
 */
#ifndef TOOLS_IMPORT_NODES_H
#define TOOLS_IMPORT_NODES_H

#include <yaml.h>

#include "tools/import/draft.h"

struct node {
	struct draft *draft;
	yaml_document_t *document;
	const yaml_node_t *raw; /* NULL if it is absent, or YAML's null */
	const char *key;	/* printable */
	int line;
};

struct mapping {
	struct node node;
	json_t *left; /* [the value's index, the key's line] by key */
};

/* Calls `read` with the root of each document. Changes the text. */
void read_documents(struct draft *draft, char *text, void (*read)(struct node root));

/* An absent node counts as an empty mapping. A node of any other kind is an error. */
struct mapping mapping_open(struct node node);
struct node mapping_take(struct mapping *mapping, const char *key);
/* Adds a note for each key that was not taken, prefixed with `owner`, unless that is NULL. */
void mapping_close(struct mapping *mapping, const char *owner);
size_t list_length(struct node list);
struct node list_item(struct node list, size_t index);
const char *node_text(struct node node);
/* False if it is absent, or on an error. */
bool node_number(struct node node, uint32_t min, uint32_t max, uint32_t *value);
bool node_switch(struct node node, bool *value);

/* Calls `visit` with every scalar below the node, but not below the keys listed up to a NULL. */
void for_each_scalar(struct node node, const char *const *skipped,
		     void (*visit)(struct node scalar));
/* The line on which a scalar's text begins. */
int node_text_line(struct node node);

#endif
