// SPDX-License-Identifier: GPL-2.0
/*
 * Each namespace has a list of attachments, which packets walk under RCU. Its
 * hook is registered only while the list has entries, so that a namespace
 * without any pays nothing.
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
	struct amq *amq;
	struct outcomes __percpu *outcomes;
	struct amq_attach_params params;
	/* Packets may still follow @node after its removal. */
	struct list_head retired;
};

struct amq_hook {
	struct mutex mutex;	/* covers the rest; taken with no other of amq's held */
	struct list_head attachments;
	unsigned int count;
	u32 own_marks;		/* the bits that attachments with a mask set */
};

static unsigned int hook_id __read_mostly;

/* @earlier is the device from which the hook has seen this packet, or NULL. */
static bool takes_packet(const struct attachment *a, const struct net_device *dev,
			 const struct net_device *earlier)
{
	if (!a->params.dev[0])
		return !earlier;
	return dev != earlier && !strncmp(a->params.dev, dev->name, IFNAMSIZ);
}

static unsigned int run_attachment(const struct attachment *a, struct sk_buff *skb)
{
	const struct amq_attach_params *p = &a->params;
	bool matched;
	int found;

	found = p->first_seen ? amq_test_and_add_skb(a->amq, skb, p->match) :
				amq_contains_skb(a->amq, skb, p->match);
	if (unlikely(found < 0)) {
		this_cpu_inc(a->outcomes->count[KEYLESS]);
		/* Reassembly would deliver a flow that we never saw. */
		if (found == -EPROTO && p->action != AMQ_ACTION_COUNT)
			return NF_DROP;
		return NF_ACCEPT;
	}

	matched = p->first_seen ? !found : found;
	this_cpu_inc(a->outcomes->count[matched ? MATCHED : UNMATCHED]);
	if (matched && p->action == AMQ_ACTION_MARK)
		skb->mark = (skb->mark & ~p->mask) | p->mark;
	return matched && p->action == AMQ_ACTION_DROP ? NF_DROP : NF_ACCEPT;
}

static unsigned int run_hook(void *priv, struct sk_buff *skb,
			     const struct nf_hook_state *state)
{
	const struct amq_hook *hook = net_generic(state->net, hook_id);
	const struct net_device *earlier;
	const struct attachment *a;

	if (state->in->flags & IFF_LOOPBACK || skb->pkt_type == PACKET_LOOPBACK)
		return NF_ACCEPT;

	/* A packet out of a tunnel still has the mark that the outer one got. */
	earlier = amq_seen_from(skb, state);
	if (!earlier)
		skb->mark &= ~READ_ONCE(hook->own_marks);

	list_for_each_entry_rcu(a, &hook->attachments, node)
		if (takes_packet(a, state->in, earlier) &&
		    run_attachment(a, skb) == NF_DROP)
			return NF_DROP;
	return NF_ACCEPT;
}

/* After defragmentation; before the raw table, so that it can read the mark. */
static const struct nf_hook_ops hook_ops = {
	.hook		= run_hook,
	.pf		= NFPROTO_INET,
	.hooknum	= NF_INET_PRE_ROUTING,
	.priority	= NF_IP_PRI_RAW - 1,
};

static void attachment_free(struct attachment *a)
{
	amq_put(a->amq);
	free_percpu(a->outcomes);
	kfree(a);
	module_put(THIS_MODULE);
}

static const char *explain_hold(int err, enum amq_match match)
{
	if (err == -ENOENT)
		return "no such filter";
	if (err == -EINTR)
		return "the request was killed";
	if (err == -EOPNOTSUPP)
		return "first-seen needs a window, block or bloom filter";
	if (match == AMQ_MATCH_FLOW)
		return "a flow needs a filter of flow keys";
	return "src and dst need a filter of ip keys";
}

static struct attachment *attachment_new(struct net *net, const char *name,
					 const struct amq_attach_params *params,
					 const char **why)
{
	struct attachment *a;
	struct amq *amq;

	amq = amq_get(net, name, amq_match_key_type(params->match),
		      AMQ_FOR_HOOK | (params->first_seen ? AMQ_PACKET_WRITE : 0));
	if (IS_ERR(amq)) {
		*why = explain_hold(PTR_ERR(amq), params->match);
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
	return a->amq->filter == f && (!dev || !strcmp(a->params.dev, dev));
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

/* Returns the attachment that @new replaced, NULL or an ERR_PTR(). */
static struct attachment *insert(struct net *net, struct amq_hook *hook,
				 struct attachment *new, const char **why)
{
	struct attachment *old;
	int err = 0;

	lockdep_assert_held(&hook->mutex);
	list_for_each_entry(old, &hook->attachments, node) {
		if (is_of(old, new->amq->filter, new->params.dev)) {
			/* Each packet meets one of the two, never both. */
			list_replace_rcu(&old->node, &new->node);
			return old;
		}
	}

	if (hook->count == AMQ_MAX_ATTACHMENTS)
		err = amq_refuse(why, -E2BIG, "the namespace is at its limit of "
				 __stringify(AMQ_MAX_ATTACHMENTS)
				 " attachments");
	else if (!hook->count)
		err = nf_register_net_hook(net, &hook_ops);
	if (err)
		return ERR_PTR(err);
	list_add_tail_rcu(&new->node, &hook->attachments);
	hook->count++;
	return NULL;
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
		if (!--hook->count)
			nf_unregister_net_hook(net, &hook_ops);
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
	return data_race(hook->count);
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

	mutex_init(&hook->mutex);
	INIT_LIST_HEAD(&hook->attachments);
	return 0;
}

/* No request can run by now. The core waits for packets before it calls the exit. */
static void __net_exit hook_net_pre_exit(struct net *net)
{
	const struct amq_hook *hook = net_generic(net, hook_id);

	if (hook->count)
		nf_unregister_net_hook(net, &hook_ops);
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
