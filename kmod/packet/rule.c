// SPDX-License-Identifier: GPL-2.0
#include <linux/kmod.h>
#include <linux/module.h>
#include <linux/random.h>
#include <net/netfilter/nf_conntrack.h>

#include "rule.h"

static int hold_filter(struct amq_rule *r, struct amq_why *why)
{
	const struct amq_attachment *a = &r->is;
	bool flows = a->match == AMQ_MATCH_FLOW;
	struct amq *hold;

	hold = amq_get(r->net, a->filter, flows ? AMQ_KEY_FLOW : AMQ_KEY_IP,
		       AMQ_FOR_HOOK | (a->first_seen ? AMQ_PACKET_WRITE :
				       a->action == AMQ_ACTION_ADD ? AMQ_PACKET_ADD : AMQ_READ));
	switch (PTR_ERR_OR_ZERO(hold)) {
	case 0:
		r->hold = hold;
		r->filter = hold->filter;
		return 0;
	case -ENOENT:
		return amq_refuse(why, -ENOENT, "no such filter");
	case -EPROTOTYPE:
		return amq_refuse(why, -EPROTOTYPE, flows ? "a flow needs a filter of flow keys" :
				  "src and dst need a filter of ip keys");
	case -EOPNOTSUPP:
		if (a->first_seen)
			return amq_refuse_for(why, -EOPNOTSUPP, AMQ_CAUSE_NO_FIRST_SEEN,
					      "first-seen needs a window, block or bloom filter");
		return amq_refuse_for(why, -EOPNOTSUPP, AMQ_CAUSE_NO_PACKET_ADD,
				      "packets can add only to a timed, window, block or bloom filter");
	default:
		return amq_refuse(why, PTR_ERR(hold), "the request was killed");
	}
}

/*
 * Reading a packet's connection takes no symbol. Only turning tracking on and off does, and
 * a link to those two would load conntrack along with amq. The first one keeps its module.
 */
static int start_tracking(struct net *net, struct amq_why *why)
{
	typeof(nf_ct_netns_get) *start;
	int err;

	start = try_then_request_module(symbol_get(nf_ct_netns_get), "nf_conntrack");
	if (!start)
		return amq_refuse(why, -EOPNOTSUPP,
				  "--spare-replies needs the module nf_conntrack, which is missing");
	err = start(net, NFPROTO_INET);
	if (err)
		symbol_put(nf_ct_netns_get);
	return amq_refuse(why, err, "conntrack cannot be turned on");
}

static void stop_tracking(struct net *net)
{
	typeof(nf_ct_netns_put) *stop = symbol_get(nf_ct_netns_put);

	/* Only a forced unloading can have taken it away. */
	if (!stop)
		return;
	stop(net, NFPROTO_INET);
	symbol_put(nf_ct_netns_put);
	symbol_put(nf_ct_netns_get);
}

/* Takes a rule that is made in part, too. */
static void release(struct amq_rule *r)
{
	amq_log_stop(&r->log);
	amq_rate_free(r->rate);
	amq_put(r->hold);
	free_percpu(r->outcomes);
	kfree(r);
	module_put(THIS_MODULE);
}

/* Returns a rule that is in no list yet, or an ERR_PTR(). */
struct amq_rule *amq_rule_new(struct net *net, const struct amq_attachment *a,
			      struct amq_why *why)
{
	struct amq_rule *r = kzalloc(sizeof(*r), GFP_KERNEL_ACCOUNT);
	int err;

	if (!r)
		return ERR_PTR(-ENOMEM);
	/* Unloading the module would let the traffic through without a word. */
	if (!try_module_get(THIS_MODULE)) {
		kfree(r);
		return ERR_PTR(amq_refuse(why, -ENODEV, "the module is being unloaded"));
	}
	r->is = *a;
	r->net = net;
	r->xdp_ran = jiffies - HZ;
	r->outcomes = alloc_percpu_gfp(struct amq_outcomes, GFP_KERNEL_ACCOUNT);

	err = r->outcomes ? hold_filter(r, why) : -ENOMEM;
	if (!err && a->over) {
		r->rate = amq_rate_new(a->memory, get_random_u64());
		r->made = get_jiffies_64();
		err = r->rate ? 0 : -ENOMEM;
	}
	if (!err && a->log)
		err = amq_log_start(&r->log, a, why);
	if (!err && a->spare_replies)
		err = start_tracking(net, why);
	if (err) {
		release(r);
		return ERR_PTR(err);
	}
	return r;
}

void amq_rule_free(struct amq_rule *r)
{
	if (r->is.spare_replies)
		stop_tracking(r->net);
	release(r);
}

struct amq_outcomes amq_rule_outcomes(const struct amq_rule *r)
{
	struct amq_outcomes sum = {};
	int cpu, i;

	for_each_possible_cpu(cpu)
		for (i = 0; i < AMQ_OUTCOMES; i++)
			sum.count[i] += READ_ONCE(per_cpu_ptr(r->outcomes, cpu)->count[i]);
	return sum;
}

bool amq_rule_applies(const struct amq_rule *r, struct amq_packet p)
{
	const struct amq_attachment *a = &r->is;

	if (a->spare_replies && amq_packet_is_reply(p))
		return false;
	if (a->ports[0].proto && !amq_packet_has_port(p, a))
		return false;
	return (a->action != AMQ_ACTION_DROP && a->action != AMQ_ACTION_ADD) ||
	       !amq_packet_keeps_link(p);
}

/* One view of the contents gives both answers, since a load may change both. */
static bool is_listed(const struct amq_rule *r, const u8 *key, size_t len, bool *exempt)
{
	const struct amq_contents *c = rcu_dereference(r->filter->set.contents);
	const u8 *end = key + (r->is.match == AMQ_MATCH_EITHER ? 2 * len : len);

	*exempt = false;
	if (r->is.match == AMQ_MATCH_FLOW)
		return amq_set_find(&r->filter->set, key, len);
	for (; key < end; key += len) {
		if (amq_contents_find(c, key, len))
			return true;
		*exempt |= r->is.invert && amq_ranges_contain(c->exempt, key, len);
	}
	return false;
}

/* With @counts, the lookup goes into the filter's counters. */
enum amq_outcome amq_rule_judge(const struct amq_rule *r, struct amq_packet p, bool counts)
{
	union amq_packet_key room;
	bool listed, exempt;
	const u8 *key;
	int len = amq_packet_key(p, &r->is, &room, &key);

	if (len < 0)
		return len == -EPROTO ? AMQ_HIDDEN : AMQ_KEYLESS;
	if (!amq_attachment_writes(&r->is)) {
		listed = is_listed(r, key, len, &exempt);
		if (counts)
			this_cpu_inc(r->filter->counters->answers[listed]);
		if (r->is.invert ? listed || exempt : !listed)
			return AMQ_UNMATCHED;
	}
	return amq_rule_applies(r, p) ? AMQ_MATCHED : AMQ_UNMATCHED;
}

/* Counts a packet, unless it is exempt, by the prefix at which the filter would add it. */
static bool is_over(struct amq_rule *r, const u8 *key, size_t len)
{
	const struct amq_contents *c = rcu_dereference(r->filter->set.contents);
	unsigned int bits = c->table->head.shape.prefix[amq_family_of(len)];
	u8 prefix[16];

	if (amq_ranges_contain(c->exempt, key, len))
		return false;
	if (bits && bits < 8 * len) {
		amq_addr_fill(memcpy(prefix, key, len), len, bits, 0);
		key = prefix;
	}
	return amq_rate_count(r->rate, key, len, amq_rule_period(r)) > r->is.over;
}

/* What amq_rule_act() comes to for a rule that has a rate, and no other condition or log. */
void amq_rule_meter(struct amq_rule *r, const u8 *key, size_t len)
{
	bool added = is_over(r, key, len) && !amq_filter_test_and_add(r->filter, key, len);

	raw_cpu_inc(r->outcomes->count[added ? AMQ_MATCHED : AMQ_UNMATCHED]);
}

/* Adds the packet's key, and says whether the rule goes on to act. */
static bool add_key(struct amq_rule *r, struct amq_packet p)
{
	union amq_packet_key room;
	const u8 *key;
	int ret, len = amq_packet_key(p, &r->is, &room, &key);

	if (len < 0 || (r->rate && !is_over(r, key, len)))
		return false;
	ret = amq_filter_test_and_add(r->filter, key, len);
	return r->is.first_seen || r->rate ? !ret : ret >= 0;
}

enum amq_verdict amq_rule_act(struct amq_rule *r, struct amq_packet p, enum amq_outcome outcome)
{
	const struct amq_attachment *a = &r->is;

	if (outcome == AMQ_MATCHED && amq_attachment_writes(a) && !add_key(r, p))
		outcome = AMQ_UNMATCHED;
	raw_cpu_inc(r->outcomes->count[outcome]);

	/* Reassembly would deliver a flow that we never saw. */
	if (outcome == AMQ_HIDDEN && !a->invert &&
	    (a->action == AMQ_ACTION_DROP || a->action == AMQ_ACTION_MARK))
		return AMQ_DROP;
	if (outcome != AMQ_MATCHED)
		return AMQ_GO_ON;
	if (a->log)
		amq_log(&r->log, a, p);
	if (a->action == AMQ_ACTION_MARK)
		p.skb->mark = (p.skb->mark & ~a->mask) | a->mark;
	return amq_verdict_of(a->action);
}
