/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A namespace's rules, as packets see them: one list under RCU, which a change replaces
 * whole. A packet walks the slots of one stage, which lie together.
 */
#ifndef AMQ_PACKET_LIST_H
#define AMQ_PACKET_LIST_H

#include <linux/netdevice.h>

#include "rule.h"

/* The places where rules run. Netfilter has those before AMQ_INGRESS for a whole namespace. */
enum amq_stage {
	AMQ_PREROUTING,
	AMQ_PREROUTING_TRACKED,		/* after conntrack, for rules that spare replies */
	AMQ_PREROUTING_MARKED,		/* after the firewall, for those that wait for a mark */
	AMQ_OUTPUT,
	AMQ_OUTPUT_TRACKED,
	AMQ_POSTROUTING,
	AMQ_INGRESS,
	AMQ_XDP,
	AMQ_STAGES
};

#define AMQ_ANY_DEVICE	0
#define AMQ_NO_DEVICE	(-1)

/**
 * struct amq_slot - what most packets need of a rule
 * @filter: the rule's
 * @outcomes: likewise
 * @rule: the rest
 * @ifindex: of the device that has the rule's name for it now. This alone changes in a list
 *	that is in use, under RTNL, so that a device's going needs no memory and cannot fail.
 * @is_plain: it looks just one address up, and adds nothing
 * @is_meter: it counts one address of every packet towards a rate, and logs nothing
 * @is_dst: which address
 * @has_more: a match has more to it than the verdict
 * @verdict: an &enum amq_verdict, for a match
 */
struct amq_slot {
	const struct amq_filter *filter;
	struct amq_outcomes __percpu *outcomes;
	struct amq_rule *rule;
	int ifindex;
	bool is_plain:1;
	bool is_meter:1;
	bool is_dst;
	bool has_more;
	u8 verdict;
};

/**
 * struct amq_list - the rules of a namespace
 * @rules: in the order of their making, but with those that pass first
 * @count: their number
 * @generation: rises with each change
 * @marks: every bit that a rule sets in a mark
 * @first: where each stage starts among @slots, and where the last one ends
 * @slots: by stage, and then in the order of @rules
 */
struct amq_list {
	struct amq_rule **rules;
	u32 count;
	u32 generation;
	u32 marks;
	u16 first[AMQ_STAGES + 1];
	struct amq_slot slots[];
};

/* What netfilter gives each of our functions. */
struct amq_hooks {
	struct amq_list __rcu *list;
	struct nf_hook_ops stages[AMQ_INGRESS];	/* each has a function while registered */
	/* Likewise, for routed and for bridged frames that come back from an ifb. */
	struct nf_hook_ops redirected[1 + IS_ENABLED(CONFIG_NETFILTER_FAMILY_BRIDGE)];
	struct list_head devices;		/* those that are hooked; under RTNL */
	struct mutex mutex;			/* keeps changes apart; RTNL is taken under it */
};

static __always_inline const struct amq_list *amq_list_of(const struct amq_hooks *hooks)
{
	return rcu_dereference(hooks->list);
}

/* The first stage is the busiest, and need not wait for a load to learn where it starts. */
#define amq_for_each_slot(s, list, stage) \
	for (s = (list)->slots + ((stage) == AMQ_PREROUTING ? 0 : (list)->first[stage]); \
	     s < (list)->slots + (list)->first[(stage) + 1]; s++)

#define amq_for_all_slots(s, list) \
	for (s = (list)->slots; s < (list)->slots + (list)->first[AMQ_STAGES]; s++)

static inline bool amq_slot_names(const struct amq_slot *s, const struct net_device *dev)
{
	return dev && READ_ONCE(s->ifindex) == dev->ifindex;
}

/*
 * All that most packets need of a rule. Gives the @verdict, or returns false if that is
 * left to amq_slot_finish(). All but the address is looked at only after a match.
 */
static __always_inline bool amq_slot_settle(const struct amq_slot *s, struct amq_packet p,
					    enum amq_verdict *verdict)
{
	const struct amq_contents *c = rcu_dereference(s->filter->set.contents);
	const u8 *address = p.addresses + (s->is_dst ? p.len : 0);
	bool found;

	if (unlikely(!s->is_plain || !p.len)) {
		if (!s->is_meter || !p.len || amq_packet_may_keep_link(p))
			return false;
		amq_rule_meter(s->rule, address, p.len);
		*verdict = AMQ_GO_ON;
		return true;
	}
	found = p.len == 4 ? amq_contents_have(c, address, 4) : amq_contents_have(c, address, 16);
	if (!found) {
		raw_cpu_inc(s->filter->counters->answers[false]);
		raw_cpu_inc(s->outcomes->count[AMQ_UNMATCHED]);
		*verdict = AMQ_GO_ON;
		return true;
	}
	raw_cpu_inc(s->filter->counters->answers[true]);
	if (unlikely(s->has_more || amq_packet_may_keep_link(p)))
		return false;
	raw_cpu_inc(s->outcomes->count[AMQ_MATCHED]);
	*verdict = s->verdict;
	return true;
}

/* Whether a rule of an earlier stage has let the packet pass. */
typedef bool amq_passed_fn(const struct amq_list *list, struct amq_packet p);

static __always_inline enum amq_verdict amq_slot_finish(const struct amq_list *list,
							const struct amq_slot *s,
							struct amq_packet p,
							amq_passed_fn *is_passed)
{
	enum amq_outcome outcome;

	if (s->is_plain && p.len)
		outcome = amq_rule_applies(s->rule, p) ? AMQ_MATCHED : AMQ_UNMATCHED;
	else
		outcome = amq_rule_judge(s->rule, p, true);
	if (is_passed && outcome != AMQ_UNMATCHED && is_passed(list, p))
		return AMQ_PASS;
	return amq_rule_act(s->rule, p, outcome);
}

static __always_inline enum amq_verdict amq_slot_run(const struct amq_list *list,
						     const struct amq_slot *s, struct amq_packet p,
						     amq_passed_fn *is_passed)
{
	enum amq_verdict verdict;

	return amq_slot_settle(s, p, &verdict) ? verdict : amq_slot_finish(list, s, p, is_passed);
}

struct amq_list *amq_list_new(struct amq_rule *const *rules, u32 count, u32 leaving);
struct net_device *amq_slot_under(const struct amq_slot *s, struct net_device *dev);
void amq_list_clear_marks(const struct amq_list *list, enum amq_hook hook, struct amq_packet p);

#endif
