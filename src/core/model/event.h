/* What a port tells its owner as it happens: the one source of logs, history and timelines. */
#ifndef CORE_MODEL_EVENT_H
#define CORE_MODEL_EVENT_H

#include "util/text.h"

enum level { LEVEL_ERROR, LEVEL_WARNING, LEVEL_INFO, LEVEL_DEBUG };

enum event_kind {
	EVENT_LINK,
	EVENT_NEIGHBOR,
	EVENT_DISCARD,
	EVENT_OFFER,  /* the peer's value changed */
	EVENT_CHANGE, /* the value in force changed */
	EVENT_WRITE,
	EVENT_DRIFT, /* the NIC changed, and not by us */
	EVENT_FINDING,
	EVENT_CLEARED,
};

/* What the port was handling at the time. */
enum cause {
	CAUSE_START,
	CAUSE_FRAME,
	CAUSE_TIMER,
	CAUSE_LINK,
	CAUSE_RELOAD,
	CAUSE_APPLY,
	CAUSE_TOOL,
	CAUSE_RESET,
	CAUSE_READBACK,
	CAUSE_CLEAR,
	CAUSE_COMMAND, /* pause, resume or rollback */
};

/* The strings are printable ASCII, and last only for the call. */
struct port_event {
	enum event_kind kind;
	enum level level;
	enum cause cause;
	const char *subject;   /* a feature, an item or a finding's id; may be NULL */
	const char *from, *to; /* for a change of value; otherwise NULL */
	const char *message;
};

struct observer {
	void (*event)(void *context, const struct port_event *event);
	void *context;
};

/* Where a module of core/ tells what it does, and what the port is handling meanwhile. */
struct event_sink {
	struct observer observer;
	enum cause cause;
};

const char *level_name(enum level level);
const char *event_kind_name(enum event_kind kind);
const char *cause_name(enum cause cause);

/* Fills in the cause and the message, and tells the observer. */
void event_tell(struct event_sink sink, struct port_event event, const char *format, ...)
	PRINTF_LIKE(3, 4);

#endif
