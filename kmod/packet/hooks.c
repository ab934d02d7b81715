// SPDX-License-Identifier: GPL-2.0
/* Keeping a namespace's lists of attachments, and netfilter, in step. */
#include <linux/kmod.h>

#include "hooks.h"

unsigned int amq_hooks_id __read_mostly;

/* The bits that an attachment keeps clear on the packets that it does not match. */
static u32 own_marks(const struct amq_attachment *a)
{
	return a->params.mask == U32_MAX ? 0 : a->params.mark;
}

static bool needs(const struct amq_attachment *a, enum amq_stage stage)
{
	switch (a->params.hook) {
	case AMQ_HOOK_PREROUTING:
		return stage == (a->params.if_mask ? AMQ_STAGE_LATE : AMQ_STAGE_EARLY);
	case AMQ_HOOK_OUTPUT:
		return stage == AMQ_STAGE_OUTPUT;
	default:
		/* Prerouting clears the mark of a packet out of a tunnel. */
		return stage == AMQ_STAGE_EARLY && own_marks(a);
	}
}

/* Registers what @a needs. After a failure, tidy() undoes the rest. */
static int prepare(struct net *net, struct amq_hooks *hooks, const struct amq_attachment *a)
{
	enum amq_stage stage;
	int err;

	lockdep_assert_held(&hooks->mutex);
	for (stage = 0; stage < AMQ_STAGES; stage++) {
		struct nf_hook_ops *ops = &hooks->stages[stage];

		if (ops->hook || !needs(a, stage))
			continue;
		*ops = amq_stages[stage];
		ops->priv = hooks;
		err = nf_register_net_hook(net, ops);
		if (err) {
			ops->hook = NULL;
			return err;
		}
	}
	return a->params.hook == AMQ_HOOK_INGRESS ? amq_port_open(net, a->params.dev) : 0;
}

static void close_stages(struct net *net, struct amq_hooks *hooks, unsigned long needed)
{
	enum amq_stage stage;

	for (stage = 0; stage < AMQ_STAGES; stage++) {
		if (!hooks->stages[stage].hook || needed & BIT(stage))
			continue;
		nf_unregister_net_hook(net, &hooks->stages[stage]);
		hooks->stages[stage].hook = NULL;
	}
}

/* Works out what follows from the lists, and unregisters what they do not need. */
static void tidy(struct net *net, struct amq_hooks *hooks)
{
	u32 marks[AMQ_HOOKS] = {}, count = 0;
	const struct amq_attachment *a;
	unsigned long needed = 0;
	enum amq_stage stage;
	enum amq_hook hook;

	lockdep_assert_held(&hooks->mutex);
	for (hook = 0; hook < AMQ_HOOKS; hook++) {
		list_for_each_entry(a, &hooks->lists[hook], node) {
			count++;
			marks[hook] |= own_marks(a);
			for (stage = 0; stage < AMQ_STAGES; stage++)
				needed |= needs(a, stage) ? BIT(stage) : 0;
		}
	}
	WRITE_ONCE(hooks->count, count);
	WRITE_ONCE(hooks->marks_in, marks[AMQ_HOOK_INGRESS] | marks[AMQ_HOOK_PREROUTING]);
	WRITE_ONCE(hooks->marks_out, marks[AMQ_HOOK_OUTPUT]);
	close_stages(net, hooks, needed);
	amq_ports_prune(net);
}

static bool is_of(const struct amq_attachment *a, const struct amq_filter *f, const char *dev)
{
	return a->filter == f && (!dev || !strcmp(a->params.dev, dev));
}

static bool adds(const struct amq_attachment *a)
{
	return a->params.action == AMQ_ACTION_ADD;
}

static bool passes(const struct amq_attachment *a)
{
	return a->verdict == AMQ_PASS;
}

static struct amq_attachment *like(struct list_head *list, const struct amq_attachment *new)
{
	struct amq_attachment *a;

	list_for_each_entry(a, list, node)
		if (is_of(a, new->filter, new->params.dev) && adds(a) == adds(new))
			return a;
	return NULL;
}

static void insert(struct list_head *list, struct amq_attachment *new, struct amq_attachment *old)
{
	struct amq_attachment *next;

	/* Each packet meets one of the two, never both. */
	if (old && passes(old) == passes(new)) {
		list_replace_rcu(&old->node, &new->node);
		return;
	}
	list_for_each_entry(next, list, node)
		if (passes(new) && !passes(next))
			break;
	list_add_tail_rcu(&new->node, &next->node);
	if (!old)
		return;
	/* A packet may be between the two places. It had better meet both than neither. */
	synchronize_net();
	list_del_rcu(&old->node);
}

int amq_hook_attach(struct net *net, const char *name,
		    const struct amq_attach_params *params, struct amq_why *why)
{
	struct amq_attachment *old, *new = amq_attachment_new(net, name, params, why);
	struct amq_hooks *hooks = amq_hooks_of(net);
	struct list_head *list = &hooks->lists[params->hook];
	int err;

	if (IS_ERR(new))
		return PTR_ERR(new);
	/* The caller goes on to load a program, and reports it if the kfuncs are missing. */
	if (params->hook == AMQ_HOOK_XDP)
		request_module("amq_bpf");

	mutex_lock(&hooks->mutex);
	old = like(list, new);
	why->text = "netfilter has no such hook in this kernel, or no room in it";
	if (!old && hooks->count == AMQ_MAX_ATTACHMENTS)
		err = amq_refuse_for(why, -E2BIG, AMQ_CAUSE_ATTACHMENT_LIMIT,
				     "the namespace is at its limit of "
				 __stringify(AMQ_MAX_ATTACHMENTS) " attachments");
	else
		err = prepare(net, hooks, new);
	if (!err)
		insert(list, new, old);
	tidy(net, hooks);
	mutex_unlock(&hooks->mutex);

	if (err) {
		amq_attachment_free(new);
	} else if (old) {
		synchronize_net();
		amq_attachment_free(old);
	}
	return err;
}

/* Removes the attachments of @f whose hook has its bit in @which, to @dev or to any. */
int amq_hook_detach(struct net *net, const struct amq_filter *f, unsigned long which,
		    const char *dev, struct amq_why *why)
{
	struct amq_hooks *hooks = amq_hooks_of(net);
	struct amq_attachment *a, *next;
	enum amq_hook hook;
	LIST_HEAD(retired);

	mutex_lock(&hooks->mutex);
	for (hook = 0; hook < AMQ_HOOKS; hook++) {
		list_for_each_entry_safe(a, next, &hooks->lists[hook], node) {
			if (!is_of(a, f, dev) || !(which & BIT(hook)))
				continue;
			list_del_rcu(&a->node);
			list_add(&a->retired, &retired);
		}
	}
	tidy(net, hooks);
	mutex_unlock(&hooks->mutex);

	if (list_empty(&retired))
		return amq_refuse_for(why, -ENOENT, AMQ_CAUSE_NOT_ATTACHED,
				      ~which ? "the filter is not attached there" :
				  dev ? "the filter is not attached to that device" :
				  "the filter is not attached");
	synchronize_net();
	list_for_each_entry_safe(a, next, &retired, retired)
		amq_attachment_free(a);
	return 0;
}

/* Callers allow for a count that is out of date. */
unsigned int amq_hook_count(struct net *net)
{
	return READ_ONCE(amq_hooks_of(net)->count);
}

static int walk_list(const struct list_head *list, const struct amq_filter *f,
		     amq_attachment_fn *visit, void *ctx)
{
	struct amq_attach_counts counts;
	const struct amq_attachment *a;
	u32 position = 0;
	int ret;

	list_for_each_entry_rcu(a, list, node) {
		position++;
		if (a->filter != f)
			continue;
		counts = amq_attachment_counts(a);
		ret = visit(&a->params, position, &counts, ctx);
		if (ret)
			return ret;
	}
	return 0;
}

/* Visits the attachments of @f. It takes no lock, so the caller may hold any. */
int amq_hook_walk(struct net *net, const struct amq_filter *f,
		  amq_attachment_fn *visit, void *ctx)
{
	const struct amq_hooks *hooks = amq_hooks_of(net);
	enum amq_hook hook;
	int ret = 0;

	rcu_read_lock();
	for (hook = 0; hook < AMQ_HOOKS && !ret; hook++)
		ret = walk_list(&hooks->lists[hook], f, visit, ctx);
	rcu_read_unlock();
	return ret;
}

static int __net_init hooks_net_init(struct net *net)
{
	struct amq_hooks *hooks = amq_hooks_of(net);
	enum amq_hook hook;

	for (hook = 0; hook < AMQ_HOOKS; hook++)
		INIT_LIST_HEAD(&hooks->lists[hook]);
	INIT_LIST_HEAD(&hooks->ports);
	mutex_init(&hooks->mutex);
	return 0;
}

/* No request can run by now. The core waits for packets before it calls the exit. */
static void __net_exit hooks_net_pre_exit(struct net *net)
{
	close_stages(net, amq_hooks_of(net), 0);
}

/* The devices have gone by now, and so have their ports. */
static void __net_exit hooks_net_exit(struct net *net)
{
	struct amq_hooks *hooks = amq_hooks_of(net);
	struct amq_attachment *a, *next;
	enum amq_hook hook;

	for (hook = 0; hook < AMQ_HOOKS; hook++)
		list_for_each_entry_safe(a, next, &hooks->lists[hook], node)
			amq_attachment_free(a);
	mutex_destroy(&hooks->mutex);
}

static struct pernet_operations hooks_net_ops = {
	.init		= hooks_net_init,
	.pre_exit	= hooks_net_pre_exit,
	.exit		= hooks_net_exit,
	.id		= &amq_hooks_id,
	.size		= sizeof(struct amq_hooks),
};

int __init amq_hook_init(void)
{
	int err = register_pernet_subsys(&hooks_net_ops);

	if (err)
		return err;
	err = amq_ports_init();
	if (err)
		unregister_pernet_subsys(&hooks_net_ops);
	return err;
}

void amq_hook_exit(void)
{
	amq_ports_exit();
	unregister_pernet_subsys(&hooks_net_ops);
}
