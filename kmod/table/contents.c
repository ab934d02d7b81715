// SPDX-License-Identifier: GPL-2.0
/* Who owns the parts of a set, and how they are replaced under readers. */
#include <linux/err.h>

#include "set.h"

static struct amq_contents *contents_new(const struct amq_contents *parts)
{
	return kmemdup(parts, sizeof(*parts), GFP_KERNEL_ACCOUNT);
}

/* Frees those of @parts that are not also in @kept. */
static void free_except(const struct amq_contents *parts,
			const struct amq_contents *kept)
{
	if (parts->table != kept->table)
		amq_table_free(parts->table);
	if (parts->ranges != kept->ranges)
		kvfree(parts->ranges);
	if (parts->exempt != kept->exempt)
		kvfree(parts->exempt);
}

void amq_contents_free(const struct amq_contents *parts)
{
	free_except(parts, &(const struct amq_contents){});
}

/* Takes over @parts, and frees them if it fails. */
int amq_set_init(struct amq_set *set, const struct amq_contents *parts)
{
	struct amq_contents *contents = contents_new(parts);

	if (!contents) {
		amq_contents_free(parts);
		return -ENOMEM;
	}
	RCU_INIT_POINTER(set->contents, contents);
	set->key_type = parts->table->head.shape.key_type;
	spin_lock_init(&set->lock);
	mutex_init(&set->mutex);
	set->has_writer = false;
	set->has_packet_writer = false;
	return 0;
}

/* Nobody else may be using the set. */
void amq_set_destroy(struct amq_set *set)
{
	struct amq_contents *contents = rcu_dereference_raw(set->contents);

	amq_contents_free(contents);
	kfree(contents);
	mutex_destroy(&set->mutex);
}

static int check_table(const struct amq_set *set, const struct amq_table *t,
		       const char **why)
{
	if (t->head.shape.key_type != set->key_type)
		return amq_refuse(why, -EINVAL,
				  "the key types differ, and a filter's key type never changes");
	if (READ_ONCE(set->has_packet_writer) &&
	    amq_kind_has_tags(t->head.shape.kind))
		return amq_refuse(why, -EBUSY,
				  "packets add to the filter, so it must stay block, bloom or window");
	return 0;
}

/*
 * Makes @parts the contents. Some may be the present ones; it takes over the
 * others, and frees them if it fails. The caller holds the mutex.
 */
int amq_set_replace(struct amq_set *set, const struct amq_contents *parts,
		    const char **why)
{
	struct amq_contents *old = amq_set_locked(set), *new = NULL;
	int err = check_table(set, parts->table, why);

	if (!err)
		new = contents_new(parts);
	if (!new) {
		free_except(parts, old);
		return err ?: -ENOMEM;
	}

	spin_lock_bh(&set->lock);
	rcu_assign_pointer(set->contents, new);
	spin_unlock_bh(&set->lock);

	synchronize_rcu();
	free_except(old, new);
	kfree(old);
	return 0;
}

/* Keeps the ranges and exemptions. Passes on a @table that is an ERR_PTR(). */
int amq_set_replace_table(struct amq_set *set, struct amq_table *table,
			  const char **why)
{
	struct amq_contents parts = *amq_set_locked(set);

	if (IS_ERR(table))
		return PTR_ERR(table);
	parts.table = table;
	return amq_set_replace(set, &parts, why);
}

/* Exchanges tables and ranges. The caller holds both mutexes. */
int amq_set_swap(struct amq_set *a, struct amq_set *b, const char **why)
{
	struct amq_contents *old_a = amq_set_locked(a), *new_a;
	struct amq_contents *old_b = amq_set_locked(b), *new_b;
	int err;

	err = check_table(a, old_b->table, why) ?:
	      check_table(b, old_a->table, why);
	if (err)
		return err;
	new_a = contents_new(old_b);
	new_b = contents_new(old_a);
	if (!new_a || !new_b) {
		kfree(new_a);
		kfree(new_b);
		return -ENOMEM;
	}
	swap(new_a->exempt, new_b->exempt);

	/*
	 * With one lock at a time, a table could have a writer under each. The
	 * mutexes keep out any other swap, so the order cannot deadlock.
	 */
	spin_lock_bh(&a->lock);
	spin_lock_nested(&b->lock, SINGLE_DEPTH_NESTING);
	rcu_assign_pointer(a->contents, new_a);
	rcu_assign_pointer(b->contents, new_b);
	spin_unlock(&b->lock);
	spin_unlock_bh(&a->lock);

	synchronize_rcu();
	kfree(old_a);
	kfree(old_b);
	return 0;
}
