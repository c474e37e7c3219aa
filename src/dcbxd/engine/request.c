#include "dcbxd/engine/request.h"

#include "dcbxd/engine/control.h"
#include "report/json.h"

static bool refuse(struct request *request, const char *code, struct text problem)
{
	request->code = code;
	request->problem = problem;
	return false;
}

/* jansson recurses up to 2048 levels deep, and the stack that it touches stays resident. */
static bool too_deep(struct bytes line)
{
	struct cursor c = cursor_over(line);
	bool quoted = false;
	int depth = 0;

	while (c.left > 0 && depth <= REQUEST_DEPTH_MAX) {
		uint8_t octet = take_u8(&c);

		if (octet == '\\')
			take_u8(&c);
		else if (octet == '"')
			quoted = !quoted;
		else if (!quoted)
			depth += (octet == '[' || octet == '{') - (octet == ']' || octet == '}');
	}
	return depth > REQUEST_DEPTH_MAX;
}

static bool is_list_of_strings(const json_t *json)
{
	for (size_t i = 0; i < json_array_size(json); i++) {
		if (!json_is_string(json_array_get(json, i)))
			return false;
	}
	return json_is_array(json);
}

/* Taken for false, a flag such as "true" would turn a dry run into the real thing. */
static bool is_flag(const json_t *json)
{
	return !json || json_is_boolean(json) || json_is_null(json);
}

bool request_parse(struct bytes line, struct request *request)
{
	const json_t *version;
	json_error_t error;

	*request = (struct request){ 0 };
	if (too_deep(line))
		return refuse(request, "too-large",
			      text_of("a request nests at most %d deep", REQUEST_DEPTH_MAX));
	request->json =
		json_loadb((const char *)line.data, line.len, JSON_REJECT_DUPLICATES, &error);
	if (!request->json)
		return refuse(request, "bad-request",
			      text_of("not JSON: %s", text_escaped(error.text).s));
	version = member(request->json, "version");
	if (version && json_integer_value(version) != PROTOCOL_VERSION)
		return refuse(
			request, "version",
			text_of("this dcbxd speaks protocol version %d only", PROTOCOL_VERSION));
	request->command = json_string_value(member(request->json, "command"));
	if (!request->command)
		return refuse(request, "bad-request",
			      text_of("a request looks like {\"command\": \"show\"}"));
	request->ports = member(request->json, "ports");
	if (request->ports && !is_list_of_strings(request->ports))
		return refuse(request, "bad-request", text_of("\"ports\" must be a list of names"));
	if (!is_flag(member(request->json, "dry_run")))
		return refuse(request, "bad-request", text_of("\"dry_run\" must be true or false"));
	return true;
}

void request_clear(struct request *request)
{
	json_decref(request->json);
}
