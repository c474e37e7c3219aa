#include "core/model/event.h"

const char *level_name(enum level level)
{
	static const char *const names[] = { "error", "warning", "info", "debug" };

	return names[level];
}

const char *event_kind_name(enum event_kind kind)
{
	static const char *const names[] = {
		[EVENT_LINK] = "link",	 [EVENT_NEIGHBOR] = "neighbor", [EVENT_DISCARD] = "discard",
		[EVENT_OFFER] = "offer", [EVENT_CHANGE] = "change",	[EVENT_WRITE] = "write",
		[EVENT_DRIFT] = "drift", [EVENT_FINDING] = "finding",	[EVENT_CLEARED] = "cleared",
	};

	return names[kind];
}

const char *cause_name(enum cause cause)
{
	static const char *const names[] = {
		[CAUSE_START] = "start",
		[CAUSE_FRAME] = "frame",
		[CAUSE_TIMER] = "timer",
		[CAUSE_LINK] = "link",
		[CAUSE_RELOAD] = "reload",
		[CAUSE_APPLY] = "apply",
		[CAUSE_COMMAND] = "command",
		[CAUSE_TOOL] = "tool",
		[CAUSE_RESET] = "reset",
		[CAUSE_READBACK] = "readback",
		"clear",
	};

	return names[cause];
}

void event_tell(struct event_sink sink, struct port_event event, const char *format, ...)
{
	struct text message = { 0 };
	va_list args;

	if (!sink.observer.event)
		return;
	va_start(args, format);
	text_addv(&message, format, args);
	va_end(args);
	event.cause = sink.cause;
	event.message = message.s;
	sink.observer.event(sink.observer.context, &event);
}
