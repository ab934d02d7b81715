// SPDX-License-Identifier: GPL-2.0
#include "commands.h"
#include "entries/sources.h"
#include "guard/lockout.h"
#include "guard/route.h"
#include "shape/kinds.h"

static int check_in_kernel(const struct filter *f)
{
	if (f->store == &kernel_store)
		return 0;
	return fail("%s is a file, and packets meet only filters in the kernel; restore it first",
		    f->name);
}

static int choose_action(const struct options *opts)
{
	switch (opts->given & (OPT(DROP) | OPT(PASS) | OPT(MARK) | OPT(COUNT) | OPT(ADD))) {
	case OPT(DROP):
		return AMQ_ACTION_DROP;
	case OPT(PASS):
		return AMQ_ACTION_PASS;
	case OPT(MARK):
		return AMQ_ACTION_MARK;
	case OPT(COUNT):
		return AMQ_ACTION_COUNT;
	case OPT(ADD):
		return AMQ_ACTION_ADD;
	default:
		return fail("give one of --drop, --pass, --mark N, --count and --add");
	}
}

static int choose_match(const struct options *opts, enum amq_key_type type)
{
	if (type == AMQ_KEY_IP && opts->value[OPT_MATCH] == AMQ_MATCH_EITHER)
		return AMQ_MATCH_EITHER;
	if (type == AMQ_KEY_IP && !opts->value[OPT_MATCH] &&
	    amq_hook_is_outbound(opts->value[OPT_HOOK]))
		return AMQ_MATCH_DST;
	return sources_match(opts, type);
}

static int check_accuracy(struct filter *f, const struct attachment *a)
{
	const struct amq_head *head = &f->info.head;
	bool drops = a->is.action == AMQ_ACTION_DROP, reversed = a->is.first_seen || a->is.invert;
	bool flows = a->is.match == AMQ_MATCH_FLOW;
	const char *victims = a->is.first_seen ? "new keys" :
			      drops && !reversed ? flows ? "innocent flows" : "innocent addresses" :
			      flows ? "unlisted flows" : "unlisted addresses";

	if (amq_kind_ops(head->shape.kind)->exact || (!drops && a->is.action != AMQ_ACTION_PASS))
		return 0;
	return fail("%s is an approximate %s filter: it would %s about %.0f %s in a million now, and %.0f at capacity; pass --force to accept that",
		    f->name, kind_name(head->shape.kind),
		    drops == reversed ? "pass" : drops ? "drop" : "fail to pass",
		    1e6 * filter_rate(&f->info), victims, 1e6 * sizing_rate_when_full(head));
}

/* What is attached there would protect nothing, or less than it seems to. */
static int check_device(const struct amq_attachment *a)
{
	int ifindex = if_nametoindex(a->dev);

	if (*a->dev && !ifindex)
		return fail("there is no device %s; check the name, or pass --force to wait for one",
			    a->dev);
	if (amq_hook_takes_frames(a->hook) && route_is_bridge(ifindex))
		warning("%s is a bridge, so this sees only frames for the host; to filter what it forwards, attach to its ports",
			a->dev);
	return 0;
}

static int check_room(const struct filter_info *info, const struct amq_attachment *a)
{
	const struct amq_head *head = &info->head;

	if (!amq_attachment_writes(a) || head->shape.lifetime ||
	    amq_kind_ops(head->shape.kind)->exact || amq_head_count(head) < head->shape.capacity)
		return 0;
	return fail("%s is at its capacity of %u keys, so its rate would rise with each new one; load it with a larger --capacity, or pass --force",
		    info->name, head->shape.capacity);
}

/* Anyone can forge their addresses, and so have a trap ban them. */
static int exempt_needs(struct filter *f)
{
	struct keyset *set __cleanup(keyset_free) = keyset_new();
	const struct buffer *needs = host_needs();
	char text[ENTRY_TEXT_SIZE];
	struct amq_ranges *exempt;
	const struct need *n;

	if (!needs || filter_exemptions(f, &exempt))
		return -1;
	for_each_in(n, needs) {
		if ((n->kind != NEED_GATEWAY && n->kind != NEED_RESOLVER) ||
		    amq_ranges_contain(exempt, n->first, n->len))
			continue;
		keyset_take(&(struct entry){ n->first, n->last, n->len }, set);
		printf("%s: the %s %s is now exempt, so that no packet can ban it\n", f->name,
		       n->kind == NEED_GATEWAY ? "gateway" : "resolver", need_format(n, text));
	}
	if (keyset_merge(set, f->name))
		return -1;
	return set->merged ? filter_commit_ranges(f, AMQ_OP_ADD_EXEMPT, set->merged) : 0;
}

struct amq_attachment attachment_place(const struct options *opts, const char *name)
{
	struct amq_attachment a = { opts->value[OPT_HOOK], opts->value[OPT_MATCH] };

	snprintf(a.filter, sizeof(a.filter), "%s", name);
	snprintf(a.dev, sizeof(a.dev), "%s", opts->dev ?: "");
	memcpy(a.ports, opts->ports, sizeof(a.ports));
	return a;
}

static int describe(const struct options *opts, const struct filter *f, struct attachment *a)
{
	int action = choose_action(opts);
	struct amq_why why;

	if (action < 0)
		return -1;
	*a = (struct attachment){ attachment_place(opts, f->name) };
	a->is.action = action;
	a->is.mark = opts->value[OPT_MARK];
	a->is.mask = action == AMQ_ACTION_MARK ? opts->mask : 0;
	a->is.if_mark = opts->value[OPT_IF_MARK];
	a->is.if_mask = opts->given & OPT(IF_MARK) ? opts->mask : 0;
	a->is.first_seen = opts->given & OPT(FIRST_SEEN);
	a->is.invert = opts->given & OPT(INVERT);
	a->is.log = opts->given & OPT(LOG);
	a->is.spare_replies = opts->given & OPT(SPARE_REPLIES);
	a->is.over = opts->value[OPT_OVER];
	a->is.period = opts->period;
	a->is.memory = opts->value[OPT_MEMORY] ?: a->is.over ? DEFAULT_RATE_MEMORY : 0;
	a->xdp = opts->given & OPT(GENERIC) ? XDP_GENERIC : XDP_NATIVE;
	if (a->is.hook != AMQ_HOOK_XDP && opts->given & OPT(GENERIC))
		return fail("--generic needs --hook xdp");
	return amq_attachment_check(&a->is, &why) ? fail("%s", why.text) : 0;
}

int cmd_attach(const struct options *opts, struct filter *f, struct filter *other)
{
	struct attachment a;
	int match;

	if (describe(opts, f, &a) || check_in_kernel(f) || filter_open(f, FILTER_WRITE))
		return -1;
	match = choose_match(opts, f->info.head.shape.key_type);
	if (match < 0)
		return -1;
	a.is.match = match;
	if (f->force)
		return attachment_make(f, &a);
	if (check_device(&a.is) || check_accuracy(f, &a) || check_room(&f->info, &a.is) ||
	    lockout_guard_attach(f, &a.is))
		return -1;
	/* What cannot take packets' adds is left for the module to refuse, and unchanged. */
	if (a.is.action == AMQ_ACTION_ADD && has_addresses(&f->info) &&
	    amq_kind_ops(f->info.head.shape.kind)->takes_floods && exempt_needs(f))
		return -1;
	return attachment_make(f, &a);
}

int cmd_detach(const struct options *opts, struct filter *f, struct filter *other)
{
	const struct amq_attachment like = attachment_place(opts, f->name);
	bool by_hook = opts->given & OPT(HOOK);
	struct buffer passes __cleanup(buffer_free) = {};
	const struct attachment *a;

	if (check_in_kernel(f) || filter_open(f, FILTER_WRITE))
		return -1;
	for_each_attachment(a, &f->info)
		if (a->is.action == AMQ_ACTION_PASS && amq_attachment_fits(&a->is, &like, by_hook))
			buffer_append(&passes, &a->is, sizeof(a->is));
	if (passes.size && lockout_guard_detach(f, &passes))
		return -1;
	return attachment_remove(f, &like, by_hook);
}

/* This is no part of list, whose output is the same after a reboot. */
int cmd_id(const struct options *opts, struct filter *f, struct filter *other)
{
	if (check_in_kernel(f) || filter_open(f, FILTER_READ))
		return -1;
	printf("%u\n", f->info.id);
	return 0;
}
