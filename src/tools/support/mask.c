/* Which strings of a report hold what. A first walk learns the names, and a second replaces them.
 */
#include "tools/support/mask.h"

#include <string.h>

#include "core/findings/findings.h"

enum holding {
	FREE_TEXT,
	OWN_WORD, /* dcbxd's own, or a port's name; a host that is called the same must not garble
		     it */
	VERBATIM, /* a version may look like an address */
	NAME,
	PORT_NAME,
	FRAME,
	OPAQUE, /* a digest of an address, or octets of unknown meaning */
};

static enum holding holding_of(const char *parent, const char *key)
{
	static const struct {
		const char *keys;
		enum holding holding;
	} rows[] = {
		{ " host.name vlans.name system_name system_description chassis_id ", NAME },
		{ " port_id port_description ", PORT_NAME },
		{ " data frame ", FRAME },
		{ " saved.peer pfc_offered_by unknown_tlvs.value ", OPAQUE },
		{ " version versions.kernel firmware firmware_version driver_version dcbnl ",
		  VERBATIM },
		{ " name port role bond id severity state link kind level cause caused_by subject "
		  "writing driver dialect selector note ",
		  OWN_WORD },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		if (strstr(rows[i].keys, text_of(" %s ", key).s) ||
		    strstr(rows[i].keys, text_of(" %s.%s ", parent, key).s))
			return rows[i].holding;
	}
	return FREE_TEXT;
}

/* Returns the string's replacement, or NULL. */
typedef json_t *string_visitor(struct mask *mask, enum holding holding, const char *text);

/* A report nests as deep as the daemon's replies do. NOLINTNEXTLINE(misc-no-recursion) */
static json_t *walk(struct mask *mask, json_t *json, const char *const keys[2],
		    string_visitor *visit)
{
	const char *key;
	json_t *value;
	size_t i;

	json_object_foreach(json, key, value) {
		json_t *replacement = walk(mask, value, (const char *[]){ keys[1], key }, visit);

		if (replacement)
			json_object_set_new(json, key, replacement);
	}
	json_array_foreach(json, i, value) {
		json_t *replacement = walk(mask, value, keys, visit);

		if (replacement)
			json_array_set_new(json, i, replacement);
	}
	return json_is_string(json)
		       ? visit(mask, holding_of(keys[0], keys[1]), json_string_value(json))
		       : NULL;
}

/* A host goes by its first label too, and a sentence has only the first 48 characters of a name. */
static void learn_name(struct mask *mask, const char *name)
{
	const char *replacement = mask_name(mask, name);
	struct text first = text_of("%.*s", (int)strcspn(name, "."), name);

	if (*replacement && first.len < strlen(name) && first.s[strspn(first.s, "0123456789")] &&
	    !strchr(name, ' '))
		mask_name(mask, first.s);
	mask_name(mask, text_of("%.48s", name).s);
}

static json_t *learn(struct mask *mask, enum holding holding, const char *text)
{
	if (holding == NAME)
		learn_name(mask, text);
	if (holding == PORT_NAME && mask_port_name(mask, text) != text)
		mask_name(mask, text_of("%.32s", text).s);
	return holding == FRAME ? mask_frame(mask, text) : NULL;
}

static json_t *replace(struct mask *mask, enum holding holding, const char *text)
{
	if (holding == VERBATIM || holding == FRAME)
		return NULL;
	return holding == OPAQUE ? json_string("masked")
				 : mask_text(mask, text, holding != OWN_WORD);
}

static void learn_policy(struct mask *mask, const char *section)
{
	for (const char *open = strstr(section, "= \""); open; open = strstr(open + 1, "= \"")) {
		const char *value = open + strlen("= \"");
		const char *line = memrchr(section, '\n', (size_t)(open - section));
		struct text key = text_of("%.*s", (int)(open - (line ? line : section)),
					  line ? line : section);

		if (strstr(key.s, "peer") || strstr(key.s, "chassis-id"))
			mask_name(mask, text_of("%.*s", (int)strcspn(value, "\""), value).s);
	}
}

/* An earlier neighbour is known only from these sentences, so nothing is left of what may name it.
 */
static void mask_event(struct mask *mask, json_t *event)
{
	static const char naming[] =
		" wrong-peer several-peers peer-silent peer-without-dcbx pfc-withdrawn ";
	const char *message = string_of(event, "message");
	const char *colon = strchr(message, ':');
	const char *port = strrchr(message, ' ');

	if (strcmp(string_of(event, "kind"), event_kind_name(EVENT_NEIGHBOR)) == 0 && colon &&
	    port > colon + 1) {
		learn_name(mask, text_of("%.*s", (int)(port - colon - 2), colon + 2).s);
		mask_port_name(mask, port + 1);
	}
	if (strcmp(string_of(event, "kind"), event_kind_name(EVENT_FINDING)) == 0 &&
	    strstr(naming, text_of(" %s ", string_of(event, "subject")).s))
		put(event, "message", json_sprintf("%s: raised", string_of(event, "subject")));
}

/* The parts for each port are under its name. */
static json_t *with_masked_keys(struct mask *mask, json_t *by_port)
{
	json_t *masked = json_object();
	const char *name;
	json_t *value;

	json_object_foreach(by_port, name, value) {
		json_t *key = mask_text(mask, name, false);

		json_object_set(masked, json_string_value(key), value);
		json_decref(key);
	}
	return masked;
}

void report_mask(json_t *report)
{
	static const char *const top[] = { "", "" };
	struct mask mask = { json_object(), json_object() };
	const char *name;
	json_t *each;
	size_t i;

	/* Our own frames give the interfaces' names as descriptions. */
	json_array_foreach(member(member(report, "show"), "ports"), i, each)
		mask_spare(&mask, string_of(each, "name"));
	walk(&mask, report, top, learn);
	json_array_foreach(member(member(report, "policy"), "ports"), i, each)
		learn_policy(&mask, string_of(each, "section"));
	json_array_foreach(member(member(report, "history"), "events"), i, each)
		mask_event(&mask, each);
	walk(&mask, report, top, replace);
	json_object_foreach(member(report, "raw"), name, each) {
		put(each, "files", with_masked_keys(&mask, member(each, "files")));
		/* The kernel's reply begins with the interface's name. */
		if (strncmp(name, "enx", strlen("enx")) == 0)
			put(each, "dcbnl", json_null());
	}
	put(report, "raw", with_masked_keys(&mask, member(report, "raw")));
	put(report, "frames", with_masked_keys(&mask, member(report, "frames")));
	put(report, "masked", json_true());
	json_decref(mask.names);
	json_decref(mask.addresses);
}
