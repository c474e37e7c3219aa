/* Who uses a port, and the writes that it lacks. */
#include "core/findings/status.h"
#include "report/json.h"

/* A survey that is older says nothing of the present. */
#define SURVEY_LIFE SECONDS(5)

const char *user_kind_name(enum user_kind kind)
{
	static const char *const names[USER_KIND_COUNT] = {
		[USER_PROCESS] = "process", [USER_KERNEL] = "kernel", [USER_UNKNOWN] = "unknown"
	};

	return names[kind];
}

json_t *report_users(const struct use *use)
{
	uint32_t count = use->users ? use->users->count : 0;
	json_t *list = json_array();

	for (size_t i = 0; i < smaller(count, USERS_LISTED); i++) {
		const struct user *user = &use->users->user[i];

		json_array_append_new(
			list, json_pack("{ss ss so so}", "label", describe_user(user).s, "kind",
					user_kind_name(user->kind), "name",
					report_string(*user->name ? user->name : NULL), "pid",
					user->pid ? json_integer(user->pid) : json_null()));
	}
	return json_pack("{sb sI so}", "traffic", use->traffic, "user_count", (json_int_t)count,
			 "users", list);
}

json_t *report_use(const struct port_view *port, msec_t now)
{
	static const struct use unknown;
	const struct use *use = port->upkeep.use;
	enum use_state state = use_state(use, port->self.link->up, now);
	bool known = state == USE_BUSY ||
		     (state == USE_IDLE && use->surveyed_at &&
		      (port->self.simulated || now < use->surveyed_at + SURVEY_LIFE));
	json_t *json;

	if (!link_has_nic(port->self.link))
		return json_null();
	use = known ? use : &unknown;
	json = report_users(use);
	put(json, "in_use", known ? json_boolean(state == USE_BUSY) : json_null());
	put(json, "by", report_string(use_has_sign(use) ? describe_use(use).s : NULL));
	return json;
}

static json_t *pending_write(const struct port_view *port, const struct step *step)
{
	const struct nic_write *write = &step->write;
	const struct routes *routes = &port->self.nic->routes;
	json_t *held_for = json_array();

	for (enum hindrance h = 0; h < HINDRANCE_COUNT; h++) {
		if (BIT(h) & HELD_FOR_LONG &&
		    port->upkeep.decision->held[h] & ITEM_BIT(write->item))
			json_array_append_new(held_for, json_string(hindrance_name(h)));
	}
	return json_pack("{ss ss sb sb sb sb so so}", "item", nic_item_name(write->item), "write",
			 describe_write(write).s, "bounces", step->harm.interrupts, "certain",
			 write->bounce == BOUNCE_SURE, "harmless", !step->harm.disturbs, "held",
			 json_array_size(held_for) > 0, "held_for", held_for, "loses",
			 routes_cost(routes, step->harm.effects)
				 ? json_string(describe_losses(routes, step->harm.effects).s)
				 : json_null());
}

json_t *report_pending_writes(const struct port_view *port)
{
	json_t *list = json_array();
	struct plan plan;

	if (!link_has_nic(port->self.link) || policy_read_only(port->self.policy))
		return list;
	plan = port_plan(port);
	for (size_t i = 0; i < plan.count; i++)
		json_array_append_new(list, pending_write(port, &plan.steps[i]));
	plan_clear(&plan);
	return list;
}
