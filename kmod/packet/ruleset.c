// SPDX-License-Identifier: GPL-2.0
/*
 * A change makes its rules and lists first, since that can fail. Then it registers what the
 * new list needs with netfilter, swaps the pointer, and unregisters the rest. So a
 * namespace or device without rules pays nothing.
 */
#include <linux/rtnetlink.h>
#include <net/net_namespace.h>
#include <net/netns/generic.h>

#include "devices.h"
#include "frame.h"
#include "routed.h"
#include "ruleset.h"

static unsigned int hooks_id __read_mostly;
static struct amq_list empty;

static struct amq_hooks *hooks_of(const struct net *net)
{
	return net_generic(net, hooks_id);
}

const struct amq_list *amq_ruleset_list(const struct net *net)
{
	return rcu_dereference(hooks_of(net)->list);
}

static const struct amq_list *locked_list(struct amq_hooks *hooks)
{
	return rcu_dereference_protected(hooks->list, lockdep_is_held(&hooks->mutex));
}

void amq_ruleset_walk(struct net *net, void (*visit)(const struct amq_rule *r, void *ctx),
		      void *ctx)
{
	struct amq_hooks *hooks = hooks_of(net);
	u32 i;

	mutex_lock(&hooks->mutex);
	for (i = 0; i < locked_list(hooks)->count; i++)
		visit(locked_list(hooks)->rules[i], ctx);
	mutex_unlock(&hooks->mutex);
}

bool amq_xdp_drops(struct net_device *dev, struct amq_cursor *frame)
{
	return amq_run_xdp(amq_ruleset_list(dev_net(dev)), dev, frame);
}
EXPORT_SYMBOL_GPL(amq_xdp_drops);

/* Returns the list that was in use, which packets may still be reading; or an ERR_PTR(). */
static struct amq_list *publish(struct net *net, struct amq_list *list, struct amq_why *why)
{
	struct amq_hooks *hooks = hooks_of(net);
	struct amq_list *old;
	int err;

	rtnl_lock();
	old = rtnl_dereference(hooks->list);
	why->text = "netfilter has no such hook in this kernel, or no room in it";
	err = amq_routed_open(net, hooks, list);
	if (!err)
		err = amq_devices_open(net, hooks, list);
	if (!err)
		rcu_assign_pointer(hooks->list, list);
	amq_routed_prune(net, hooks);
	amq_devices_prune(net, hooks);
	rtnl_unlock();
	return err ? ERR_PTR(err) : old;
}

static void list_free(struct amq_list *list)
{
	if (list != &empty)
		kvfree(list);
}

static bool is_among(const struct amq_rule *r, struct amq_rule *const *rules, u32 count)
{
	while (count--)
		if (rules[count] == r)
			return true;
	return false;
}

/* Frees those of @rules that @list does not have. */
static void free_unlisted(struct amq_rule *const *rules, u32 count, const struct amq_list *list)
{
	while (count--)
		if (!is_among(rules[count], list->rules, list->count))
			amq_rule_free(rules[count]);
}

/* A rule that is asked for just as it is stays, and so keeps its counters. */
static struct amq_rule *same_or(const struct amq_list *old, struct amq_rule *r)
{
	u32 i;

	for (i = 0; i < old->count; i++)
		if (!memcmp(&old->rules[i]->is, &r->is, sizeof(r->is)))
			return old->rules[i];
	return r;
}

/* Puts the rules that are to be in @next, and returns their number or an error. */
static int arrange(const struct amq_list *old, const struct amq_change *change,
		   struct amq_rule *const *made, struct amq_rule **next, struct amq_why *why)
{
	u32 i, at, count = 0;

	if (change->generation && *change->generation != old->generation)
		return amq_refuse(why, -ESTALE, "the attachments have changed meanwhile");
	for (i = 0; i < old->count && !change->is_whole; i++)
		if (!change->removes || !change->removes(&old->rules[i]->is, change->ctx))
			next[count++] = old->rules[i];
	if (change->removes && count == old->count)
		return amq_refuse_for(why, -ENOENT, AMQ_CAUSE_NOT_ATTACHED,
				      "the filter is not attached like that");

	for (i = 0; i < change->count; i++) {
		for (at = 0; at < count; at++)
			if (amq_attachments_alike(&next[at]->is, &made[i]->is))
				break;
		next[at] = same_or(old, made[i]);
		count += at == count;
	}
	if (count > AMQ_MAX_ATTACHMENTS)
		return amq_refuse_for(why, -E2BIG, AMQ_CAUSE_ATTACHMENT_LIMIT,
				      "the namespace is at its limit of "
				      __stringify(AMQ_MAX_ATTACHMENTS) " attachments");
	return count;
}

/*
 * A packet can pass one stage under the old list, and reach the next under the new. If a
 * rule has moved to the earlier stage, it would meet it in neither. So the rules that
 * decide a packet's fate stay on for a grace period, after the @count in @next.
 */
static u32 append_leaving(const struct amq_list *old, struct amq_rule **next, u32 count)
{
	u32 i, leaving = 0;

	for (i = 0; i < old->count; i++)
		if (amq_verdict_of(old->rules[i]->is.action) != AMQ_GO_ON &&
		    !is_among(old->rules[i], next, count))
			next[count + leaving++] = old->rules[i];
	return leaving;
}

/* Frees @list, if it fails. */
static int install(struct net *net, struct amq_list *list, struct amq_why *why)
{
	struct amq_list *old = publish(net, list, why);

	if (IS_ERR(old)) {
		list_free(list);
		return PTR_ERR(old);
	}
	synchronize_rcu_expedited();
	list_free(old);
	return 0;
}

/* @next has room for all old and new rules, twice. */
static int apply(struct net *net, const struct amq_change *change, struct amq_rule *const *made,
		 struct amq_rule **next, struct amq_why *why)
{
	const struct amq_list *old = locked_list(hooks_of(net));
	int err = 0, count = arrange(old, change, made, next, why);
	struct amq_list *list, *between;
	u32 leaving, old_count = old->count;
	struct amq_rule **before;

	if (count < 0)
		return count;
	leaving = change->count ? append_leaving(old, next, count) : 0;
	before = memcpy(next + count + leaving, old->rules, old_count * sizeof(*next));

	list = amq_list_new(next, count, 0);
	if (!list)
		return -ENOMEM;
	list->generation = old->generation + 1;
	if (leaving) {
		between = amq_list_new(next, count, leaving);
		if (between)
			between->generation = list->generation;
		err = between ? install(net, between, why) : -ENOMEM;
	}
	if (err) {
		list_free(list);
		return err;
	}
	/* After @between, it needs nothing that is not registered, and so cannot fail. */
	err = install(net, list, why);
	if (!err)
		free_unlisted(before, old_count, list);
	return err;
}

int amq_ruleset_change(struct net *net, const struct amq_change *change, struct amq_why *why)
{
	struct amq_hooks *hooks = hooks_of(net);
	struct amq_rule **made;
	int err = 0;
	u32 count;

	made = amq_alloc(2 * (change->count + AMQ_MAX_ATTACHMENTS) * sizeof(*made));
	if (!made)
		return -ENOMEM;
	/* Outside the mutex, since a rule that adds waits for any edit of its filter. */
	for (count = 0; count < change->count; count++) {
		made[count] = amq_rule_new(net, &change->added[count], why);
		err = PTR_ERR_OR_ZERO(made[count]);
		if (err)
			break;
	}

	mutex_lock(&hooks->mutex);
	if (!err)
		err = apply(net, change, made, made + count, why);
	free_unlisted(made, count, locked_list(hooks));
	mutex_unlock(&hooks->mutex);
	kvfree(made);
	return err;
}

static int on_device(struct notifier_block *block, unsigned long event, void *info)
{
	struct net_device *dev = netdev_notifier_info_to_dev(info);

	return notifier_from_errno(amq_devices_event(hooks_of(dev_net(dev)), dev, event));
}

static struct notifier_block notifier = {
	.notifier_call = on_device,
};

static int __net_init ruleset_net_init(struct net *net)
{
	struct amq_hooks *hooks = hooks_of(net);

	RCU_INIT_POINTER(hooks->list, &empty);
	INIT_LIST_HEAD(&hooks->devices);
	mutex_init(&hooks->mutex);
	return 0;
}

/* No request can run by now, and conntrack has not yet left the namespace. */
static void __net_exit ruleset_net_pre_exit(struct net *net)
{
	struct amq_list *old = rcu_dereference_raw(hooks_of(net)->list);
	struct amq_why why;

	if (old == &empty)
		return;
	publish(net, &empty, &why);
	synchronize_rcu_expedited();
	free_unlisted(old->rules, old->count, &empty);
	list_free(old);
}

static struct pernet_operations ruleset_net_ops = {
	.init		= ruleset_net_init,
	.pre_exit	= ruleset_net_pre_exit,
	.id		= &hooks_id,
	.size		= sizeof(struct amq_hooks),
};

int __init amq_ruleset_init(void)
{
	int err = register_pernet_subsys(&ruleset_net_ops);

	if (err)
		return err;
	err = register_netdevice_notifier(&notifier);
	if (err)
		unregister_pernet_subsys(&ruleset_net_ops);
	return err;
}

void amq_ruleset_exit(void)
{
	unregister_netdevice_notifier(&notifier);
	unregister_pernet_subsys(&ruleset_net_ops);
}
