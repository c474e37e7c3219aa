#include "dcbxd/ipc/message.h"

#include "util/alloc.h"

/* Each part has one function, which writes it or reads it depending on the codec. */
struct codec {
	struct writer *out; /* NULL when reading */
	struct cursor in;
	bool bad;
};

#define USUAL_SIZE 1408

#define RAW(c, field) raw(c, &(field), sizeof(field))

/* Only for fields in which any bit pattern is a value. */
static void raw(struct codec *c, void *field, size_t len)
{
	if (c->out)
		put_bytes(c->out, field, len);
	else
		take_into(&c->in, field, len);
}

static void flag(struct codec *c, bool *field)
{
	uint8_t octet = *field;

	RAW(c, octet);
	*field = octet != 0;
}

static void below(struct codec *c, uint8_t *field, unsigned limit)
{
	RAW(c, *field);
	c->bad |= *field >= limit;
}

static void string(struct codec *c, char *field, size_t size)
{
	raw(c, field, size);
	field[size - 1] = '\0';
}

static size_t count(struct codec *c, size_t value, size_t max)
{
	uint16_t number = (uint16_t)value;

	RAW(c, number);
	c->bad |= number > max;
	return c->bad ? 0 : number;
}

static void apps(struct codec *c, struct app_set *set)
{
	size_t entries = count(c, set->count, APP_SET_MAX);

	for (size_t i = 0; i < entries; i++) {
		struct app_entry entry = c->out ? set->entry[i] : (struct app_entry){ 0 };

		RAW(c, entry);
		if (!c->out)
			app_set_add(set, entry);
	}
}

static void values(struct codec *c, struct dcb_values *v)
{
	for_each_feature(f)
		flag(c, &v->has[f]);
	RAW(c, v->pfc);
	RAW(c, v->ets);
	apps(c, &v->app);
}

static void settings(struct codec *c, struct nic_settings *s)
{
	RAW(c, *s);
	for_each_priority(p)
		c->bad |= s->buffers.of_priority[p] >= CLASS_COUNT;
	for_each_item(item)
		c->bad |= s->has & ITEM_BIT(item) && !item_is_setting(item);
}

static void addressed_vlans(struct codec *c, struct addressed_vlans *list)
{
	RAW(c, list->count);
	for (size_t i = 0; i < smaller(list->count, LISTED_VLANS); i++) {
		string(c, list->vlan[i].name.s, sizeof(list->vlan[i].name.s));
		RAW(c, list->vlan[i].map);
		RAW(c, list->vlan[i].id);
	}
}

static void prefix(struct codec *c, struct prefix *p)
{
	RAW(c, *p);
	c->bad |= p->length > prefix_bits(p);
}

static void lookup(struct codec *c, struct lookup *l)
{
	RAW(c, l->index);
	below(c, &l->outcome, LOOKUP_OUTCOME_COUNT);
	RAW(c, l->traits);
	prefix(c, &l->source);
	prefix(c, &l->destination);
	prefix(c, &l->gateway);
	string(c, l->interface, sizeof(l->interface));
	string(c, l->other, sizeof(l->other));
}

static void nic_field(struct codec *c, struct nic_state *s, const struct nic_field *field)
{
	void *member = (char *)s + field->offset;

	switch (field->kind) {
	case FIELD_VALUES:
		values(c, member);
		break;
	case FIELD_SETTINGS:
		settings(c, member);
		break;
	case FIELD_FLAG:
		flag(c, member);
		break;
	case FIELD_RDMA:
		string(c, s->rdma.device, sizeof(s->rdma.device));
		RAW(c, s->rdma.port);
		break;
	case FIELD_VLANS:
		addressed_vlans(c, member);
		break;
	case FIELD_LOOKUP:
		lookup(c, member);
		break;
	case FIELD_TEXT:
		string(c, member, field->size);
		break;
	case FIELD_NUMBER:
	case FIELD_ITEMS:
	case FIELD_ROUTES:
		raw(c, member, field->size);
		break;
	}
}

static void state(struct codec *c, struct nic_state *s)
{
	for_each_nic_field(field)
		nic_field(c, s, field);
}

static void link_part(struct codec *c, struct message *m)
{
	struct link_info *link = &m->link;

	link->index = m->index;
	string(c, link->name, sizeof(link->name));
	string(c, link->driver, sizeof(link->driver));
	string(c, link->bus, sizeof(link->bus));
	RAW(c, link->mac);
	below(c, &link->kind, LINK_KIND_COUNT);
	flag(c, &link->can_dcb);
	flag(c, &link->has_roce);
	RAW(c, link->physfn);
	RAW(c, link->wire);
	RAW(c, link->number);
	flag(c, &link->up);
	flag(c, &link->disabled);
	RAW(c, link->carrier_downs);
	RAW(c, link->mtu);
	RAW(c, link->master);
	flag(c, &link->bonded);
	flag(c, &link->carrying);
}

static void state_part(struct codec *c, struct message *m)
{
	flag(c, &m->announced);
	flag(c, &m->shared);
	state(c, &m->state);
}

static void survey_part(struct codec *c, struct message *m)
{
	struct users *users = &m->survey.users;

	RAW(c, m->survey.octets);
	flag(c, &m->survey.link_up);
	flag(c, &m->survey.last_member);
	RAW(c, users->count);
	for (size_t i = 0; i < smaller(users->count, USERS_LISTED); i++) {
		RAW(c, users->user[i].pid);
		below(c, &users->user[i].kind, USER_KIND_COUNT);
		string(c, users->user[i].name, sizeof(users->user[i].name));
	}
}

static void attached_part(struct codec *c, struct message *m)
{
	size_t len;

	state_part(c, m);
	survey_part(c, m);
	len = count(c, m->kept.len, UINT16_MAX);
	if (c->out)
		put_bytes(c->out, m->kept.data, len);
	else
		m->kept = take_bytes(&c->in, len);
}

static void proviso(struct codec *c, struct proviso *p)
{
	RAW(c, p->octets_max);
	flag(c, &p->unused);
	flag(c, &p->unless_down);
	flag(c, &p->spares_bond);
	RAW(c, p->effects);
}

/* The NIC process checks the value's range later, since it knows the NIC. */
static void write_part(struct codec *c, struct message *m)
{
	RAW(c, m->ticket);
	below(c, &m->write.item, ITEM_COUNT);
	flag(c, &m->write.remove);
	below(c, &m->write.bounce, BOUNCE_SURE + 1);
	flag(c, &m->write.closes_port);
	proviso(c, &m->write.proviso);
	RAW(c, m->write.raw);
}

static void result_part(struct codec *c, struct message *m)
{
	RAW(c, m->result.error);
	RAW(c, m->result.read_error);
	string(c, m->result.reason, sizeof(m->result.reason));
	state(c, &m->result.state);
}

static void attach_part(struct codec *c, struct message *m)
{
	flag(c, &m->follows);
}

static void (*const parts[MESSAGE_TYPE_COUNT])(struct codec *c, struct message *m) = {
	[MESSAGE_ATTACH] = attach_part,	    [MESSAGE_READ_UNMANAGED] = attach_part,
	[MESSAGE_WRITE] = write_part,	    [MESSAGE_LINK] = link_part,
	[MESSAGE_ATTACHED] = attached_part, [MESSAGE_STATE] = state_part,
	[MESSAGE_REFRESHED] = state_part,   [MESSAGE_UNMANAGED_STATE] = attached_part,
	[MESSAGE_SURVEY] = survey_part,	    [MESSAGE_WRITE_DONE] = result_part,
};

static void whole(struct codec *c, struct message *m)
{
	below(c, &m->type, MESSAGE_TYPE_COUNT);
	RAW(c, m->index);
	RAW(c, m->serial);
	RAW(c, m->error);
	if (!c->bad && parts[m->type])
		parts[m->type](c, m);
}

struct bytes message_encode(const struct message *message)
{
	struct writer datagram = { .overrun = true };

	for (size_t room = USUAL_SIZE + message->data.len; datagram.overrun; room *= 8) {
		struct codec c = { .out = &datagram };
		struct message copy = *message;

		datagram = writer_into(resize(datagram.start, room, 1), room);
		whole(&c, &copy);
		put_bytes(&datagram, message->data.data, message->data.len);
	}
	return (struct bytes){ datagram.start, datagram.len };
}

bool message_decode(struct bytes datagram, struct message *message)
{
	struct codec c = { .in = cursor_over(datagram) };

	*message = (struct message){ 0 };
	whole(&c, message);
	message->data = take_bytes(&c.in, c.in.left);
	return !c.bad && !c.in.overrun;
}

void message_clear(struct message *message)
{
	nic_clear(&message->state);
	nic_clear(&message->result.state);
}
