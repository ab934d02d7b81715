// SPDX-License-Identifier: GPL-2.0
#include "attachment.h"

#define MEMBER(name, form) \
	{ form, offsetof(struct amq_attachment, name), sizeof(((struct amq_attachment *)0)->name) }

static const struct member {
	enum { NONE, NUMBER, FLAG, TEXT, RANGES } form;
	u16 at;
	u16 size;
} members[AMQ_ATTACH_A_MAX + 1] = {
	[AMQ_ATTACH_A_HOOK]		= MEMBER(hook, NUMBER),
	[AMQ_ATTACH_A_MATCH]		= MEMBER(match, NUMBER),
	[AMQ_ATTACH_A_ACTION]		= MEMBER(action, NUMBER),
	[AMQ_ATTACH_A_MARK]		= MEMBER(mark, NUMBER),
	[AMQ_ATTACH_A_MASK]		= MEMBER(mask, NUMBER),
	[AMQ_ATTACH_A_IF_MARK]		= MEMBER(if_mark, NUMBER),
	[AMQ_ATTACH_A_IF_MASK]		= MEMBER(if_mask, NUMBER),
	[AMQ_ATTACH_A_OVER]		= MEMBER(over, NUMBER),
	[AMQ_ATTACH_A_PERIOD]		= MEMBER(period, NUMBER),
	[AMQ_ATTACH_A_MEMORY]		= MEMBER(memory, NUMBER),
	[AMQ_ATTACH_A_FIRST_SEEN]	= MEMBER(first_seen, FLAG),
	[AMQ_ATTACH_A_INVERT]		= MEMBER(invert, FLAG),
	[AMQ_ATTACH_A_LOG]		= MEMBER(log, FLAG),
	[AMQ_ATTACH_A_SPARE_REPLIES]	= MEMBER(spare_replies, FLAG),
	[AMQ_ATTACH_A_DEV]		= MEMBER(dev, TEXT),
	[AMQ_ATTACH_A_FILTER]		= MEMBER(filter, TEXT),
	[AMQ_ATTACH_A_PORTS]		= MEMBER(ports, RANGES),
};

const void *amq_attachment_get(const struct amq_attachment *a, int type, size_t *len)
{
	const struct member *m = &members[type];
	const void *value = (const u8 *)a + m->at;
	const struct amq_port_range *range;

	*len = 0;
	switch (m->form) {
	case NUMBER:
		*len = sizeof(u32);
		/* A mark of 0 is a mark too. */
		if (type == AMQ_ATTACH_A_MARK || type == AMQ_ATTACH_A_MASK)
			return a->action == AMQ_ACTION_MARK ? value : NULL;
		if (type == AMQ_ATTACH_A_IF_MARK)
			return a->if_mask ? value : NULL;
		return *(const u32 *)value ? value : NULL;
	case FLAG:
		return *(const bool *)value ? value : NULL;
	case TEXT:
		*len = strlen(value) + 1;
		return *len > 1 ? value : NULL;
	case RANGES:
		amq_for_each_port_range(range, a->ports) {
			*len += sizeof(*range);
		}
		return *len ? value : NULL;
	default:
		return NULL;
	}
}

bool amq_attachment_set(struct amq_attachment *a, int type, const void *value, size_t len)
{
	const struct member *m = &members[type];

	if (m->form == FLAG)
		*((bool *)a + m->at) = true;
	else if (len <= m->size)
		memcpy((u8 *)a + m->at, value, len);
	return m->form == NONE || len <= m->size;
}

static bool ports_valid(const struct amq_port_range *ports)
{
	static const struct amq_port_range none;
	const struct amq_port_range *r;

	amq_for_each_port_range(r, ports) {
		if (r->proto > U8_MAX || !amq_proto_has_ports(r->proto) || r->first > r->last)
			return false;
		if (r > ports && (r->proto < r[-1].proto ||
				  (r->proto == r[-1].proto && r->first <= r[-1].last + 1)))
			return false;
	}
	for (; r < ports + AMQ_MAX_PORT_RANGES; r++)
		if (memcmp(r, &none, sizeof(none)))
			return false;
	return true;
}

/* An attribute is named as amqctl's option for it is. */
static const char *contradiction(const struct amq_attachment *a)
{
	bool adds = a->action == AMQ_ACTION_ADD, xdp = a->hook == AMQ_HOOK_XDP;

	if (!ports_valid(a->ports))
		return "the ranges of --port are not sorted and merged";
	if (a->if_mark & ~a->if_mask)
		return "no packet has the mark of --if-mark";
	if (a->if_mask && !adds)
		return "--if-mark needs --add";
	if (a->if_mask && a->hook != AMQ_HOOK_PREROUTING)
		return "--if-mark needs --hook prerouting";
	if (a->over ? !a->period || a->memory < AMQ_MIN_RATE_BYTES : a->period || a->memory)
		return "--over goes with a period, and with --memory of 4 KiB or more";
	if (a->over > AMQ_MAX_OVER || a->period > AMQ_MAX_LIFETIME ||
	    a->memory > AMQ_MAX_TABLE_BYTES)
		return "--over or --memory is past its limit";
	if (a->over && !adds)
		return "--over needs --add";
	if (a->over && (amq_hook_is_outbound(a->hook) || a->match == AMQ_MATCH_FLOW))
		return "--over counts by address, and works only at prerouting, ingress and xdp";
	if (adds && a->first_seen)
		return "give --add or --first-seen, not both";
	if (amq_attachment_writes(a) && a->invert)
		return "give --invert or one of --add and --first-seen, not both";
	if (amq_attachment_writes(a) && a->match == AMQ_MATCH_EITHER)
		return "a packet adds one key, and --match either gives two";
	if (a->spare_replies && amq_hook_takes_frames(a->hook))
		return "--spare-replies does not work at ingress or xdp, before conntrack";
	if (a->spare_replies && a->action == AMQ_ACTION_PASS)
		return "--spare-replies does not work with --pass, which harms no reply";
	if (xdp && a->action == AMQ_ACTION_MARK)
		return "--mark does not work at --hook xdp, but does at ingress";
	if (xdp && a->first_seen)
		return "--first-seen does not work at --hook xdp, but does at ingress";
	if (xdp && a->log && !a->over)
		return "--log does not work at --hook xdp, but does at ingress";
	if (amq_hook_takes_frames(a->hook) && !a->dev[0])
		return xdp ? "--hook xdp needs --dev" : "--hook ingress needs --dev";
	return NULL;
}

int amq_attachment_check(const struct amq_attachment *a, struct amq_why *why)
{
	const char *text = contradiction(a);

	return text ? amq_refuse(why, -EINVAL, text) : 0;
}

bool amq_attachments_alike(const struct amq_attachment *a, const struct amq_attachment *b)
{
	return !strcmp(a->filter, b->filter) && a->hook == b->hook && !strcmp(a->dev, b->dev) &&
	       a->match == b->match && !memcmp(a->ports, b->ports, sizeof(a->ports)) &&
	       (a->action == AMQ_ACTION_ADD) == (b->action == AMQ_ACTION_ADD);
}

bool amq_attachment_fits(const struct amq_attachment *a, const struct amq_attachment *like,
			 bool by_hook)
{
	return !strcmp(a->filter, like->filter) && (!by_hook || a->hook == like->hook) &&
	       (!like->dev[0] || !strcmp(a->dev, like->dev)) &&
	       (!like->match || a->match == like->match) &&
	       (!like->ports[0].proto || !memcmp(a->ports, like->ports, sizeof(a->ports)));
}
