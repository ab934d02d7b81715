// SPDX-License-Identifier: GPL-2.0
#include <linux/xarray.h>
#include <net/net_namespace.h>
#include <net/netns/generic.h>

#include "names.h"
#include "set/snapshot.h"

struct amq_names {
	struct mutex mutex;	/* covers the rest, and each filter's name */
	struct xarray filters;	/* by id; also read under RCU */
	unsigned int count;
};

static unsigned int names_id __read_mostly;

/* One series for all namespaces, since a device takes its BPF program along. */
static atomic64_t last_filter_id;

int amq_name_check(const char *name, struct amq_why *why)
{
	size_t i, len = strnlen(name, AMQ_MAX_NAME_LEN + 1);

	if (len > AMQ_MAX_NAME_LEN)
		return amq_refuse(why, -E2BIG, "the name is past the limit of "
				  __stringify(AMQ_MAX_NAME_LEN) " bytes");
	for (i = 0; i < len; i++)
		if (!amq_name_allows(name[i]))
			break;
	if (!len || i < len)
		return amq_refuse(why, -EINVAL,
				  "a name is printable ASCII, without spaces or slashes");
	return 0;
}

static struct amq_filter *lookup(struct amq_names *names, const char *name)
{
	struct amq_filter *f;
	unsigned long id;

	lockdep_assert_held(&names->mutex);
	xa_for_each(&names->filters, id, f)
		if (!strcmp(f->name, name))
			return f;
	return NULL;
}

static int check_free(struct amq_names *names, const char *name, struct amq_why *why)
{
	if (lookup(names, name))
		return amq_refuse(why, -EEXIST, "a filter of that name exists");
	return amq_name_check(name, why);
}

int amq_names_visit(struct net *net, const char *name, amq_visit_fn *visit,
		    void *ctx, struct amq_why *why)
{
	struct amq_names *names = net_generic(net, names_id);
	struct amq_filter *f;
	int ret;

	mutex_lock(&names->mutex);
	f = lookup(names, name);
	ret = f ? visit(f, ctx) : amq_refuse(why, -ENOENT, "no such filter");
	mutex_unlock(&names->mutex);
	return ret;
}

/* Visits the filters after @cursor, which starts at 0, and moves it along. */
int amq_names_walk(struct net *net, unsigned long *cursor, amq_visit_fn *visit,
		   void *ctx)
{
	struct amq_names *names = net_generic(net, names_id);
	struct amq_filter *f;
	unsigned long id;
	int ret = 0;

	mutex_lock(&names->mutex);
	xa_for_each_start(&names->filters, id, f, *cursor + 1) {
		ret = visit(f, ctx);
		if (ret)
			break;
		*cursor = id;
	}
	mutex_unlock(&names->mutex);
	return ret;
}

static int take_reference(struct amq_filter *f, void *ctx)
{
	kref_get(&f->ref);
	*(struct amq_filter **)ctx = f;
	return 0;
}

/* Returns a reference for amq_filter_put(), or an ERR_PTR(). */
struct amq_filter *amq_names_find(struct net *net, const char *name,
				  struct amq_why *why)
{
	struct amq_filter *f = NULL;
	int err = amq_names_visit(net, name, take_reference, &f, why);

	return err ? ERR_PTR(err) : f;
}

/*
 * Looks a key up for a BPF program, which can hold no reference. An address of 16
 * bytes is IPv6, as that of a packet is. It needs rcu_read_lock(), and never sleeps.
 */
int amq_find_by_id(const struct net *net, u32 id, const void *key, u32 len)
{
	struct amq_names *names = net_generic(net, names_id);
	const struct amq_filter *f = xa_load(&names->filters, id);

	if (!f)
		return -ENOENT;
	if (!amq_key_len_valid(f->set.key_type, len))
		return -EINVAL;
	return amq_filter_find(f, key, len);
}
EXPORT_SYMBOL_GPL(amq_find_by_id);

static int give_id(struct amq_names *names, struct amq_filter *f, struct amq_why *why)
{
	s64 id = atomic64_inc_return(&last_filter_id);

	if (id >= U32_MAX)
		return amq_refuse(why, -E2BIG, "the module has used up its numbers for filters");
	f->id = id;
	return xa_insert(&names->filters, id, f, GFP_KERNEL_ACCOUNT);
}

/* Gives a new filter its name. The namespace takes a reference of its own. */
int amq_names_insert(struct net *net, const char *name, struct amq_filter *f,
		     struct amq_why *why)
{
	struct amq_names *names = net_generic(net, names_id);
	int err;

	mutex_lock(&names->mutex);
	err = check_free(names, name, why);
	if (!err && names->count == AMQ_MAX_FILTERS)
		err = amq_refuse(why, -E2BIG, "the namespace is at its limit of "
				 __stringify(AMQ_MAX_FILTERS) " filters");
	err = err ?: give_id(names, f, why);
	if (!err) {
		kref_get(&f->ref);
		strscpy(f->name, name, sizeof(f->name));
		names->count++;
	}
	mutex_unlock(&names->mutex);
	return err;
}

static void set_times(struct amq_filter *f, struct amq_times times)
{
	if (times.loaded)
		WRITE_ONCE(f->loaded, times.loaded);
	if (times.changed)
		WRITE_ONCE(f->set.changed, times.changed);
}

static int create_from(struct net *net, const char *name, const void *data,
		       size_t size, struct amq_times times, struct amq_why *why)
{
	struct amq_contents parts;
	struct amq_filter *f;
	int err;

	err = amq_snapshot_decode(data, size, &parts, why);
	if (err)
		return err;
	f = amq_filter_new(&parts);
	if (IS_ERR(f))
		return PTR_ERR(f);
	set_times(f, times);
	err = amq_names_insert(net, name, f, why);
	amq_filter_put(f);
	return err;
}

/* Commits to a filter, which a whole snapshot makes if need be. */
int amq_names_commit(struct net *net, const char *name, enum amq_op op,
		     const void *data, size_t size, struct amq_times times,
		     struct amq_why *why)
{
	struct amq_filter *f = amq_names_find(net, name, why);
	int err;

	if (IS_ERR(f) && (op == AMQ_OP_RESTORE || op == AMQ_OP_LOAD)) {
		err = create_from(net, name, data, size, times, why);
		if (err != -EEXIST)
			return err;
		/* Someone else made it meanwhile. */
		f = amq_names_find(net, name, why);
	}
	if (IS_ERR(f))
		return PTR_ERR(f);
	err = amq_filter_commit(f, op, data, size, why);
	if (!err)
		set_times(f, times);
	amq_filter_put(f);
	return err;
}

/* Renames a filter that nobody holds or, with no @new_name, destroys it. */
int amq_names_change(struct net *net, const char *name, const char *new_name,
		     struct amq_why *why)
{
	struct amq_names *names = net_generic(net, names_id);
	struct amq_filter *f = amq_names_find(net, name, why);
	int err;

	if (IS_ERR(f))
		return PTR_ERR(f);
	amq_filter_await_rules(f);

	mutex_lock(&names->mutex);
	if (lookup(names, name) != f)
		err = amq_refuse(why, -ENOENT, "no such filter");
	else
		err = amq_filter_check_unheld(f, why);
	if (!err && new_name) {
		err = check_free(names, new_name, why);
		if (!err)
			strscpy(f->name, new_name, sizeof(f->name));
	} else if (!err) {
		xa_erase(&names->filters, f->id);
		names->count--;
		amq_filter_put(f);
	}
	mutex_unlock(&names->mutex);

	/* amq_find_by_id() may still be at it. Scripts destroy sets by the hundred. */
	if (!err && !new_name)
		synchronize_rcu_expedited();
	amq_filter_put(f);
	return err;
}

static int __net_init names_net_init(struct net *net)
{
	struct amq_names *names = net_generic(net, names_id);

	mutex_init(&names->mutex);
	xa_init(&names->filters);
	return 0;
}

/* The devices have gone by now, and with them the packets of any BPF program. */
static void __net_exit names_net_exit(struct net *net)
{
	struct amq_names *names = net_generic(net, names_id);
	struct amq_filter *f;
	unsigned long id;

	xa_for_each(&names->filters, id, f)
		amq_filter_put(f);
	xa_destroy(&names->filters);
	mutex_destroy(&names->mutex);
}

static struct pernet_operations names_ops = {
	.init	= names_net_init,
	.exit	= names_net_exit,
	.id	= &names_id,
	.size	= sizeof(struct amq_names),
};

int __init amq_names_init(void)
{
	return register_pernet_subsys(&names_ops);
}

void amq_names_exit(void)
{
	unregister_pernet_subsys(&names_ops);
}
