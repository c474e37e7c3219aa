#include "kernel/landmarks.h"

#include <linux/rtnetlink.h>
#include <stdlib.h>

#include "util/alloc.h"

const struct landmarks *landmarks_of(const struct u64map *map, uint32_t index, uint8_t family)
{
	const struct landmarks *both = u64map_find(map, index);

	return both ? &both[family == IANA_FAMILY_IPV6] : NULL;
}

static struct landmark landmark_for(const struct asset *route, const struct hop *hop)
{
	const struct rtmsg *header = nlmsg_data(route->message);
	struct landmark mark = { route->key, prefix_of(route->address), prefix_of(hop->gateway),
				 header->rtm_protocol == RTPROT_KERNEL,
				 !route->prefix_length && (header->rtm_protocol == RTPROT_RA ||
							   header->rtm_protocol == RTPROT_DHCP) };

	mark.destination.family = route->family == AF_INET ? IANA_FAMILY_IPV4 : IANA_FAMILY_IPV6;
	mark.destination.length = route->prefix_length;
	return mark;
}

static void add(struct landmarks *list, const struct landmark *mark)
{
	struct landmark *longest = list->mark;

	if (list->count < LANDMARKS_MAX) {
		list->mark[list->count++] = *mark;
		return;
	}
	list->more = true;
	for (struct landmark *each = list->mark; each && each < list->mark + list->count; each++)
		longest = each->destination.length > longest->destination.length ? each : longest;
	if (mark->destination.length < longest->destination.length)
		*longest = *mark;
}

void landmarks_note(struct u64map *map, const struct asset *route, const struct hop *hop)
{
	struct landmark mark = landmark_for(route, hop);
	struct landmarks *list = u64map_find(map, hop->index);
	bool link_local = mark.destination.octet[0] && !prefix_is_routable(&mark.destination);

	if (((const struct rtmsg *)nlmsg_data(route->message))->rtm_type != RTN_UNICAST ||
	    link_local)
		return;
	if (!list)
		u64map_insert(map, hop->index, list = allocate(2 * sizeof(*list)));
	list += route->family == AF_INET6;
	for (size_t i = list->count; i-- > 0;) {
		if (key_slot(list->mark[i].key) == key_slot(mark.key))
			list->mark[i] = list->mark[--list->count];
	}
	if (route->message->nlmsg_type == RTM_NEWROUTE)
		add(list, &mark);
	list->changed |= list->more && !(route->message->nlmsg_flags & NLM_F_MULTI);
}

void landmarks_forget(struct u64map *map, uint32_t index)
{
	free(u64map_find(map, index));
	u64map_remove(map, index);
}

void landmarks_clear(struct u64map *map)
{
	for (size_t i = 0; i < map->count; i++)
		free(map->slot[i].value);
	u64map_clear(map);
}
