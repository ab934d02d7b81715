// SPDX-License-Identifier: GPL-2.0
/* Edits of a set's table. They may sleep, and the caller holds the mutex. */
#include <linux/err.h>

#include "bloom.h"
#include "exact.h"
#include "set.h"
#include "window.h"

/* A table that is rebuilt from itself would lose the adds made meanwhile. */
static int enlarge(struct amq_set *set, const char **why)
{
	const struct amq_table *t = amq_set_locked(set)->table;

	if (t->head.shape.kind != AMQ_KIND_EXACT)
		return amq_refuse(why, -ENOSPC,
				  "the table is full; load it again with a larger capacity");
	if (READ_ONCE(set->has_writer))
		return amq_refuse(why, -ENOSPC,
				  "the table is full, and cannot grow while a module writes to it");
	return amq_set_replace_table(set, amq_exact_grow(t, why), why);
}

/* Adds any number of keys. @done says how many went in. */
int amq_set_insert(struct amq_set *set, struct amq_keys keys,
		   unsigned int *done, const char **why)
{
	int err = 0;

	for (*done = 0; *done < keys.count && !err; cond_resched()) {
		unsigned int added;

		err = amq_set_add_batch(set, amq_chunk_at(keys, *done), &added);
		*done += added;
		if (err == -ENOSPC)
			err = enlarge(set, why);
	}
	if (err == -EMLINK)
		return amq_refuse(why, err,
				  "a key has too many copies: a table holds 8 at most, and fewer if many keys repeat");
	if (err == -EAFNOSUPPORT)
		return amq_refuse(why, -EOPNOTSUPP,
				  "an exact filter takes IPv6 addresses as ranges");
	return err;
}

/* Deletes any number of keys. @done says how many the set held. */
int amq_set_remove(struct amq_set *set, struct amq_keys keys,
		   unsigned int *done, const char **why)
{
	unsigned int i;

	*done = 0;
	for (i = 0; i < keys.count; i++) {
		int err = amq_set_del(set, amq_key_at(keys, i), keys.len);

		if (err == -EOPNOTSUPP)
			return amq_refuse(why, err,
					  "block, bloom and window cannot delete a key; use cuckoo or exact");
		*done += !err || err == -ERANGE;
		cond_resched();
	}
	return 0;
}

/* A writer's add could move a tag from ahead of the clearing to behind it. */
static int flush_in_place(struct amq_set *set, const char **why)
{
	struct amq_contents parts = *amq_set_locked(set);
	struct amq_table *t = parts.table;
	size_t at = 0;
	int err;

	if (amq_kind_has_tags(t->head.shape.kind) && READ_ONCE(set->has_writer))
		return -ENOMEM;
	parts.ranges = NULL;
	err = amq_set_replace(set, &parts, why);
	while (!err && at < t->size) {
		spin_lock_bh(&set->lock);
		at = amq_table_clear_piece(t, at);
		spin_unlock_bh(&set->lock);
		cond_resched();
	}
	return err;
}

/* It takes one step if there is memory for a second table. */
int amq_set_flush(struct amq_set *set, const char **why)
{
	const struct amq_contents *old = amq_set_locked(set);
	struct amq_contents parts = { .exempt = old->exempt };

	parts.table = amq_table_new(&old->table->head.shape, why);
	if (IS_ERR(parts.table))
		return flush_in_place(set, why);
	return amq_set_replace(set, &parts, why);
}

int amq_set_compress(struct amq_set *set, unsigned int percent, const char **why)
{
	const struct amq_table *t = amq_set_locked(set)->table;

	if (READ_ONCE(set->has_writer))
		return amq_refuse(why, -EBUSY,
				  "a rule, attachment or module adds to the filter, so it cannot be compressed");
	return amq_set_replace_table(set, amq_bloom_compress(t, percent, why),
				     why);
}

/* Starts the next generation of a window. */
void amq_set_age(struct amq_set *set)
{
	struct amq_table *t = amq_set_locked(set)->table;

	spin_lock_bh(&set->lock);
	amq_window_rotate(t);
	spin_unlock_bh(&set->lock);

	synchronize_rcu();
	amq_window_clear_spare(t);
}
