// SPDX-License-Identifier: GPL-2.0
#include <linux/if_arp.h>

#include "list.h"

static enum amq_stage stage_of(const struct amq_attachment *a)
{
	switch (a->hook) {
	case AMQ_HOOK_PREROUTING:
		return a->if_mask ? AMQ_PREROUTING_MARKED :
		       a->spare_replies ? AMQ_PREROUTING_TRACKED : AMQ_PREROUTING;
	case AMQ_HOOK_OUTPUT:
		return a->spare_replies ? AMQ_OUTPUT_TRACKED : AMQ_OUTPUT;
	case AMQ_HOOK_POSTROUTING:
		return AMQ_POSTROUTING;
	case AMQ_HOOK_INGRESS:
		return AMQ_INGRESS;
	default:
		return AMQ_XDP;
	}
}

static struct amq_slot slot_for(struct amq_rule *r)
{
	const struct amq_attachment *a = &r->is;

	return (struct amq_slot){
		.filter		= r->filter,
		.outcomes	= r->outcomes,
		.rule		= r,
		.ifindex	= a->dev[0] ? AMQ_NO_DEVICE : AMQ_ANY_DEVICE,
		.is_plain	= a->match <= AMQ_MATCH_DST && !a->invert &&
				  !amq_attachment_writes(a),
		.is_meter	= a->match <= AMQ_MATCH_DST && a->over && !a->log &&
				  !a->spare_replies && !a->ports[0].proto && !a->if_mask,
		.is_dst		= a->match == AMQ_MATCH_DST,
		.has_more	= a->action == AMQ_ACTION_MARK || a->log || a->spare_replies ||
				  a->ports[0].proto,
		.verdict	= amq_verdict_of(a->action),
	};
}

static bool passes(const struct amq_rule *r)
{
	return r->is.action == AMQ_ACTION_PASS;
}

/*
 * Returns a list for kvfree(), whose devices are yet to be found; or NULL. The @leaving
 * rules that follow the @count others still meet packets, but are not shown.
 */
struct amq_list *amq_list_new(struct amq_rule *const *rules, u32 count, u32 leaving)
{
	u32 i, slots = 0, all = count + leaving;
	enum amq_stage stage;
	struct amq_list *list;
	int pass;

	list = amq_alloc(struct_size(list, slots, all) + count * sizeof(*rules));
	if (!list)
		return NULL;
	list->rules = (struct amq_rule **)(list->slots + all);
	for (pass = true; pass >= 0; pass--)
		for (i = 0; i < count; i++)
			if (passes(rules[i]) == pass)
				list->rules[list->count++] = rules[i];
	for (stage = 0; stage < AMQ_STAGES; list->first[++stage] = slots)
		for (pass = true; pass >= 0; pass--)
			for (i = 0; i < all; i++)
				if (stage_of(&rules[i]->is) == stage && passes(rules[i]) == pass)
					list->slots[slots++] = slot_for(rules[i]);
	for (i = 0; i < all; i++)
		list->marks |= rules[i]->is.mark;
	return list;
}

/* The slot's device, if its frames go on to @dev through any bridge, bond, VLAN or PPPoE. */
struct net_device *amq_slot_under(const struct amq_slot *s, struct net_device *dev)
{
	struct net_device *lower = dev_get_by_index_rcu(dev_net(dev), READ_ONCE(s->ifindex));

	if (lower && (lower == dev || dev->type == ARPHRD_PPP ||
		      netdev_has_upper_dev_all_rcu(lower, dev)))
		return lower;
	return NULL;
}

/*
 * Whether a rule's mark, met at @hook, is the packet's own. One from ingress must last on
 * the way up. The packet does not say where it got it, so the rule is asked again.
 */
static bool is_earned(const struct amq_slot *s, enum amq_hook hook, struct amq_packet p)
{
	const struct amq_rule *r = s->rule;

	if (hook == AMQ_HOOK_POSTROUTING)
		return r->is.hook != hook;
	return hook != AMQ_HOOK_OUTPUT && r->is.hook == AMQ_HOOK_INGRESS &&
	       amq_slot_under(s, p.state->in) && amq_rule_would_match(r, p);
}

/*
 * A packet that goes into a tunnel or comes out of one has the mark that the other got, and
 * must lose it. A mark without a mask is known by its whole value, since its bits may
 * mean something else in another's mark.
 */
void amq_list_clear_marks(const struct amq_list *list, enum amq_hook hook, struct amq_packet p)
{
	u32 mark = p.skb->mark, masked = 0, stale = 0, earned = 0;
	const struct amq_attachment *a;
	const struct amq_slot *s;

	amq_for_all_slots(s, list)
		if (s->rule->is.mask != U32_MAX)
			masked |= s->rule->is.mask;
	amq_for_all_slots(s, list) {
		a = &s->rule->is;
		if (!(a->mark & mark) || (a->mask == U32_MAX && (a->mark ^ mark) & ~masked))
			continue;
		if (is_earned(s, hook, p))
			earned |= a->mark;
		else if (amq_hook_is_outbound(hook) ? a->hook == hook :
						      !amq_hook_is_outbound(a->hook))
			stale |= a->mark;
	}
	p.skb->mark &= ~stale | earned;
}
