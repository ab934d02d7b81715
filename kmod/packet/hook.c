// SPDX-License-Identifier: GPL-2.0
/*
 * Each namespace has a list of attachments, which packets walk under RCU. Its
 * hook is registered only while the list has entries, so that a namespace
 * without any pays nothing. Those that wait for the firewall's mark have a second,
 * late hook.
 */
#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/netfilter.h>
#include <linux/netfilter_ipv4.h>
#include <linux/rculist.h>
#include <net/netns/generic.h>

#include "hook.h"
#include "vrf.h"

/* A packet adds to exactly one of these. */
enum outcome { UNMATCHED, MATCHED, KEYLESS, OUTCOMES };

struct outcomes {
	u64 count[OUTCOMES];
};

struct attachment {
	struct list_head node;
	struct amq_filter *filter;
	struct outcomes __percpu *outcomes;
	bool only_looks;	/* an address up, which is the usual case */
	struct amq_attach_params params;
	struct amq *amq;
	/* Packets may still follow @node after its removal. */
	struct list_head retired;
};

enum stage { EARLY, LATE, STAGES };

struct amq_hook {
	struct list_head attachments;
	u32 own_marks;		/* the bits that attachments with a mask set */
	unsigned int count[STAGES];
	struct nf_hook_ops ops[STAGES];
	struct mutex mutex;	/* covers the rest; taken with no other of amq's held */
};

static unsigned int hook_id __read_mostly;

static enum stage stage_of(const struct attachment *a)
{
	return a->params.if_mask ? LATE : EARLY;
}

/* @earlier is the device from which the hook has seen this packet, or NULL. */
static __always_inline bool takes_packet(const struct attachment *a,
					 const struct net_device *dev,
					 const struct net_device *earlier)
{
	if (likely(!a->params.dev[0]))
		return !earlier;
	return dev != earlier && !strncmp(a->params.dev, dev->name, IFNAMSIZ);
}

static bool is_loopback(const struct sk_buff *skb, const struct nf_hook_state *state)
{
	return state->in->flags & IFF_LOOPBACK || skb->pkt_type == PACKET_LOOPBACK;
}

/*
 * Netfilter holds rcu_read_lock(), and the stack has checked the IP header and made
 * it linear. It also keeps us on one CPU, except after a queue, where the worst
 * outcome is a lost count.
 */
static __always_inline bool find_address(const struct attachment *a, const struct sk_buff *skb,
					 const struct nf_hook_state *state)
{
	const struct amq_contents *c = rcu_dereference(a->filter->set.contents);
	bool found, src = a->params.match == AMQ_MATCH_SRC;

	if (state->pf == NFPROTO_IPV4)
		found = amq_contents_find(c, src ? &ip_hdr(skb)->saddr : &ip_hdr(skb)->daddr, 4);
	else
		found = amq_contents_find(c, src ? &ipv6_hdr(skb)->saddr : &ipv6_hdr(skb)->daddr,
					  16);
	raw_cpu_inc(a->filter->counters->answers[found]);
	return found;
}

/* Returns whether the packet matches, or an error as amq_contains_skb() does. */
static noinline int match_any(const struct attachment *a, const struct sk_buff *skb)
{
	const struct amq_attach_params *p = &a->params;
	int found;

	if (!p->first_seen && p->action != AMQ_ACTION_ADD)
		return amq_contains_skb(a->amq, skb, p->match);
	found = amq_test_and_add_skb(a->amq, skb, p->match);
	if (found == -ENOSPC)
		return false;
	return found < 0 ? found : p->first_seen ? !found : true;
}

static __always_inline unsigned int run_attachment(const struct attachment *a,
						   struct sk_buff *skb,
						   const struct nf_hook_state *state)
{
	const struct amq_attach_params *p = &a->params;
	int matched = likely(a->only_looks) ? find_address(a, skb, state) : match_any(a, skb);

	if (unlikely(matched < 0)) {
		raw_cpu_inc(a->outcomes->count[KEYLESS]);
		/* Reassembly would deliver a flow that we never saw. */
		return matched == -EPROTO && (p->action == AMQ_ACTION_DROP ||
					      p->action == AMQ_ACTION_MARK) ? NF_DROP : NF_ACCEPT;
	}

	raw_cpu_inc(a->outcomes->count[matched ? MATCHED : UNMATCHED]);
	if (p->action == AMQ_ACTION_MARK && matched)
		skb->mark = (skb->mark & ~p->mask) | p->mark;
	return p->action == AMQ_ACTION_DROP && matched ? NF_DROP : NF_ACCEPT;
}

static unsigned int run_early(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	const struct amq_hook *hook = priv;
	const struct net_device *earlier;
	const struct attachment *a;

	if (is_loopback(skb, state))
		return NF_ACCEPT;

	/* A packet out of a tunnel still has the mark that the outer one got. */
	earlier = amq_seen_from(skb, state);
	if (!earlier)
		skb->mark &= ~READ_ONCE(hook->own_marks);

	list_for_each_entry_rcu(a, &hook->attachments, node)
		if (stage_of(a) == EARLY && takes_packet(a, state->in, earlier) &&
		    run_attachment(a, skb, state) == NF_DROP)
			return NF_DROP;
	return NF_ACCEPT;
}

/* In a VRF a rule may set the mark on either pass, so this takes both. */
static unsigned int run_late(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	const struct amq_hook *hook = priv;
	const struct attachment *a;
	int matched;

	list_for_each_entry_rcu(a, &hook->attachments, node) {
		if (stage_of(a) != LATE || (skb->mark & a->params.if_mask) != a->params.if_mark ||
		    is_loopback(skb, state) || !takes_packet(a, state->in, NULL))
			continue;
		matched = match_any(a, skb);
		raw_cpu_inc(a->outcomes->count[matched < 0 ? KEYLESS : matched]);
	}
	return NF_ACCEPT;
}

/* The early one is after defragmentation, and before the raw table, which can read the mark. */
static const struct nf_hook_ops hook_ops[STAGES] = {
	[EARLY] = {
		.hook		= run_early,
		.pf		= NFPROTO_INET,
		.hooknum	= NF_INET_PRE_ROUTING,
		.priority	= NF_IP_PRI_RAW - 1,
	},
	[LATE] = {
		.hook		= run_late,
		.pf		= NFPROTO_INET,
		.hooknum	= NF_INET_PRE_ROUTING,
		.priority	= NF_IP_PRI_LAST,
	},
};

static int enter_stage(struct net *net, struct amq_hook *hook, enum stage stage)
{
	int err = hook->count[stage] ? 0 : nf_register_net_hook(net, &hook->ops[stage]);

	hook->count[stage] += !err;
	return err;
}

static void leave_stage(struct net *net, struct amq_hook *hook, enum stage stage)
{
	if (!--hook->count[stage])
		nf_unregister_net_hook(net, &hook->ops[stage]);
}

static void attachment_free(struct attachment *a)
{
	amq_put(a->amq);
	free_percpu(a->outcomes);
	kfree(a);
	module_put(THIS_MODULE);
}

static const char *explain_hold(int err, const struct amq_attach_params *p)
{
	if (err == -ENOENT)
		return "no such filter";
	if (err == -EINTR)
		return "the request was killed";
	if (err == -EOPNOTSUPP)
		return p->first_seen ? "first-seen needs a window, block or bloom filter" :
		       "packets can add only to a timed, window, block or bloom filter";
	if (p->match == AMQ_MATCH_FLOW)
		return "a flow needs a filter of flow keys";
	return "src and dst need a filter of ip keys";
}

static struct attachment *attachment_new(struct net *net, const char *name,
					 const struct amq_attach_params *params,
					 const char **why)
{
	unsigned int flags = params->first_seen ? AMQ_PACKET_WRITE :
			     params->action == AMQ_ACTION_ADD ? AMQ_PACKET_ADD : AMQ_READ;
	struct attachment *a;
	struct amq *amq;

	amq = amq_get(net, name, amq_match_key_type(params->match), AMQ_FOR_HOOK | flags);
	if (IS_ERR(amq)) {
		*why = explain_hold(PTR_ERR(amq), params);
		return ERR_CAST(amq);
	}
	a = kzalloc(sizeof(*a), GFP_KERNEL_ACCOUNT);
	if (!a) {
		amq_put(amq);
		return ERR_PTR(-ENOMEM);
	}
	/* Unloading the module would let the traffic through without a word. */
	if (!try_module_get(THIS_MODULE)) {
		amq_put(amq);
		kfree(a);
		return ERR_PTR(amq_refuse(why, -ENODEV, "the module is being unloaded"));
	}
	a->amq = amq;
	a->filter = amq->filter;
	a->only_looks = flags == AMQ_READ && params->match != AMQ_MATCH_FLOW;
	a->params = *params;
	a->outcomes = alloc_percpu_gfp(struct outcomes, GFP_KERNEL_ACCOUNT);
	if (!a->outcomes) {
		attachment_free(a);
		return ERR_PTR(-ENOMEM);
	}
	return a;
}

static bool is_of(const struct attachment *a, const struct amq_filter *f,
		  const char *dev)
{
	return a->filter == f && (!dev || !strcmp(a->params.dev, dev));
}

static void note_marks(struct amq_hook *hook)
{
	const struct attachment *a;
	u32 marks = 0;

	lockdep_assert_held(&hook->mutex);
	list_for_each_entry(a, &hook->attachments, node)
		if (a->params.mask != U32_MAX)
			marks |= a->params.mark;
	WRITE_ONCE(hook->own_marks, marks);
}

static bool adds(const struct attachment *a)
{
	return a->params.action == AMQ_ACTION_ADD;
}

static struct attachment *like(struct amq_hook *hook, const struct attachment *new)
{
	struct attachment *a;

	lockdep_assert_held(&hook->mutex);
	list_for_each_entry(a, &hook->attachments, node)
		if (is_of(a, new->filter, new->params.dev) && adds(a) == adds(new))
			return a;
	return NULL;
}

/* Returns the attachment that @new replaced, NULL or an ERR_PTR(). */
static struct attachment *insert(struct net *net, struct amq_hook *hook,
				 struct attachment *new, const char **why)
{
	struct attachment *old = like(hook, new);
	int err;

	if (!old && hook->count[EARLY] + hook->count[LATE] == AMQ_MAX_ATTACHMENTS)
		err = amq_refuse(why, -E2BIG, "the namespace is at its limit of "
				 __stringify(AMQ_MAX_ATTACHMENTS) " attachments");
	else
		err = enter_stage(net, hook, stage_of(new));
	if (err)
		return ERR_PTR(err);

	if (old) {
		/* Each packet meets one of the two, never both. */
		list_replace_rcu(&old->node, &new->node);
		leave_stage(net, hook, stage_of(old));
	} else {
		list_add_tail_rcu(&new->node, &hook->attachments);
	}
	return old;
}

int amq_hook_attach(struct net *net, const char *name,
		    const struct amq_attach_params *params, const char **why)
{
	struct attachment *old, *new = attachment_new(net, name, params, why);
	struct amq_hook *hook = net_generic(net, hook_id);

	if (IS_ERR(new))
		return PTR_ERR(new);
	*why = "netfilter has no room for another hook";
	mutex_lock(&hook->mutex);
	old = insert(net, hook, new, why);
	note_marks(hook);
	mutex_unlock(&hook->mutex);

	if (IS_ERR(old)) {
		attachment_free(new);
		return PTR_ERR(old);
	}
	if (old) {
		synchronize_net();
		attachment_free(old);
	}
	return 0;
}

/* Removes the attachment of @f to @dev or, with no @dev, all that it has. */
int amq_hook_detach(struct net *net, const struct amq_filter *f,
		    const char *dev, const char **why)
{
	struct amq_hook *hook = net_generic(net, hook_id);
	struct attachment *a, *next;
	LIST_HEAD(retired);

	mutex_lock(&hook->mutex);
	list_for_each_entry_safe(a, next, &hook->attachments, node) {
		if (!is_of(a, f, dev))
			continue;
		list_del_rcu(&a->node);
		list_add(&a->retired, &retired);
		leave_stage(net, hook, stage_of(a));
	}
	note_marks(hook);
	mutex_unlock(&hook->mutex);

	if (list_empty(&retired))
		return amq_refuse(why, -ENOENT, dev ?
				  "the filter is not attached to that device" :
				  "the filter is not attached");
	synchronize_net();
	list_for_each_entry_safe(a, next, &retired, retired)
		attachment_free(a);
	return 0;
}

static struct amq_attach_counts add_up(const struct attachment *a)
{
	u64 sum[OUTCOMES] = {};
	int cpu, i;

	for_each_possible_cpu(cpu)
		for (i = 0; i < OUTCOMES; i++)
			sum[i] += READ_ONCE(per_cpu_ptr(a->outcomes, cpu)->count[i]);
	return (struct amq_attach_counts){
		.packets = sum[UNMATCHED] + sum[MATCHED] + sum[KEYLESS],
		.matched = sum[MATCHED],
		.keyless = sum[KEYLESS],
	};
}

unsigned int amq_hook_count(struct net *net)
{
	const struct amq_hook *hook = net_generic(net, hook_id);

	/* Callers allow for a count that is out of date. */
	return data_race(hook->count[EARLY] + hook->count[LATE]);
}

/* Visits the attachments of @f. It takes no lock, so the caller may hold any. */
int amq_hook_walk(struct net *net, const struct amq_filter *f,
		  amq_attachment_fn *visit, void *ctx)
{
	const struct amq_hook *hook = net_generic(net, hook_id);
	struct amq_attach_counts counts;
	const struct attachment *a;
	u32 position = 0;
	int ret = 0;

	rcu_read_lock();
	list_for_each_entry_rcu(a, &hook->attachments, node) {
		position++;
		if (!is_of(a, f, NULL))
			continue;
		counts = add_up(a);
		ret = visit(&a->params, position, &counts, ctx);
		if (ret)
			break;
	}
	rcu_read_unlock();
	return ret;
}

static int __net_init hook_net_init(struct net *net)
{
	struct amq_hook *hook = net_generic(net, hook_id);

	memcpy(hook->ops, hook_ops, sizeof(hook_ops));
	hook->ops[EARLY].priv = hook;
	hook->ops[LATE].priv = hook;
	mutex_init(&hook->mutex);
	INIT_LIST_HEAD(&hook->attachments);
	return 0;
}

/* No request can run by now. The core waits for packets before it calls the exit. */
static void __net_exit hook_net_pre_exit(struct net *net)
{
	const struct amq_hook *hook = net_generic(net, hook_id);
	enum stage stage;

	for (stage = 0; stage < STAGES; stage++)
		if (hook->count[stage])
			nf_unregister_net_hook(net, &hook->ops[stage]);
}

static void __net_exit hook_net_exit(struct net *net)
{
	struct amq_hook *hook = net_generic(net, hook_id);
	struct attachment *a, *next;

	list_for_each_entry_safe(a, next, &hook->attachments, node)
		attachment_free(a);
	mutex_destroy(&hook->mutex);
}

static struct pernet_operations hook_net_ops = {
	.init		= hook_net_init,
	.pre_exit	= hook_net_pre_exit,
	.exit		= hook_net_exit,
	.id		= &hook_id,
	.size		= sizeof(struct amq_hook),
};

int __init amq_hook_init(void)
{
	return register_pernet_subsys(&hook_net_ops);
}

void amq_hook_exit(void)
{
	unregister_pernet_subsys(&hook_net_ops);
}
