// SPDX-License-Identifier: GPL-2.0
/* The attachments that a section stands for. */
#include "guard/route.h"
#include "plan.h"

static void add(struct buffer *all, struct amq_attachment a, enum amq_hook hook,
		enum amq_action action, bool spares_replies)
{
	a.hook = hook;
	a.action = action;
	a.match = amq_hook_is_outbound(hook) ? AMQ_MATCH_DST : AMQ_MATCH_SRC;
	a.spare_replies = spares_replies && !amq_hook_takes_frames(hook);
	buffer_append(all, &a, sizeof(a));
}

/* The add comes first, so that the packet which earns a ban is dropped too. */
static void wire_ban(struct amq_attachment a, struct buffer *all)
{
	if (a.over || a.ports[0].proto) {
		a.memory = a.over ? DEFAULT_RATE_MEMORY : 0;
		add(all, a, a.hook, AMQ_ACTION_ADD, true);
		a.log = false;
	}
	a.over = 0;
	a.period = 0;
	a.memory = 0;
	memset(a.ports, 0, sizeof(a.ports));
	add(all, a, a.hook, AMQ_ACTION_DROP, true);
}

static void wire_device(const struct section *s, const char *dev, struct buffer *all)
{
	bool spares_replies = s->direction != DIRECTION_BOTH;
	struct amq_attachment a = s->like;

	strcpy(a.dev, dev);
	a.invert = s->type == SECTION_ONLY;
	if (s->type == SECTION_ALLOW)
		add(all, a, AMQ_HOOK_PREROUTING, AMQ_ACTION_PASS, false);
	else if (s->type == SECTION_BAN)
		wire_ban(a, all);
	else if (s->direction != DIRECTION_OUT)
		add(all, a, a.hook, AMQ_ACTION_DROP, spares_replies);
	if (s->direction != DIRECTION_IN)
		add(all, a, AMQ_HOOK_POSTROUTING, AMQ_ACTION_DROP, spares_replies);
}

struct buffer wiring_of_section(const struct section *s)
{
	const struct device *dev;
	struct buffer all = {};

	for_each_in(dev, &s->devices)
		wire_device(s, dev->name, &all);
	if (!s->devices.size)
		wire_device(s, "", &all);
	return all;
}

/* A position counts within a hook, so this keeps the order of each. */
struct buffer wiring_of_others(const struct plan *p)
{
	const struct filter_info *info;
	const struct attachment *a;
	struct buffer all = {};

	for (u32 position = 1; position <= AMQ_MAX_ATTACHMENTS; position++)
		for_each_in(info, &p->filters)
			for_each_attachment(a, info)
				if (a->position == position &&
				    !notes_own(&p->run->notes, info->name))
					buffer_append(&all, &a->is, sizeof(a->is));
	return all;
}

bool wiring_has(const struct filter_info *info, const struct amq_attachment *a)
{
	const struct attachment *old;

	for_each_attachment(old, info)
		if (!memcmp(&old->is, a, sizeof(*a)))
			return true;
	return false;
}

bool wiring_is(const struct filter_info *info, const struct buffer *wanted)
{
	const struct amq_attachment *a;

	for_each_in(a, wanted)
		if (!wiring_has(info, a))
			return false;
	return info->attachment_count == wanted->size / sizeof(*a);
}

static int check_device(const struct config *c, const struct section *s, const struct device *dev)
{
	int ifindex = if_nametoindex(dev->name);
	char name[IFNAMSIZ];

	if (!if_indextoname(ifindex, name))
		return config_fail(c, dev->line, "there is no device %s; 'ip link' shows their names, and --force waits for one",
				   dev->name);
	if (strcmp(name, dev->name))
		return config_fail(c, dev->line, "%s is another name of %s; write that", dev->name,
				   name);
	if ((!amq_hook_takes_frames(s->like.hook) || s->direction == DIRECTION_BOTH) &&
	    if_indextoname(route_bridge_of(ifindex), name))
		return config_fail(c, dev->line, "%s is a port of %s, which gets its packets; write that",
				   dev->name, name);
	return 0;
}

int wiring_check_devices(const struct config *c)
{
	const struct section *s;
	const struct device *dev;

	for_each_in(s, &c->sections)
		for_each_in(dev, &s->devices)
			if (check_device(c, s, dev))
				return -1;
	return 0;
}
