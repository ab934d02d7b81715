// SPDX-License-Identifier: GPL-2.0
#include <linux/err.h>

#include "edit.h"
#include "snapshot.h"

/* Up to this many addresses are always deleted by name, and not by a scan. */
#define FEW_ADDRESSES 65536

/* A copy of the contents, for an edit to change some parts of. */
static struct amq_contents parts_of(const struct amq_set *set)
{
	lockdep_assert_held(&set->mutex);
	return *amq_set_locked(set);
}

/* Keeps the ranges and exemptions. Passes on a @table that is an ERR_PTR(). */
static int replace_table(struct amq_set *set, struct amq_table *table, const char **why)
{
	struct amq_contents parts = parts_of(set);

	parts.table = table;
	return IS_ERR(table) ? PTR_ERR(table) : amq_set_replace(set, &parts, why);
}

/* A table that is rebuilt from itself would lose the adds made meanwhile. */
static int enlarge(struct amq_set *set, const char **why)
{
	const struct amq_table *t = parts_of(set).table;

	if (!t->ops->grow)
		return amq_refuse(why, -ENOSPC, "the table is full");
	if (READ_ONCE(set->has_writer))
		return amq_refuse(why, -ENOSPC,
				  "the table is full, and cannot grow while a module writes to it");
	return replace_table(set, t->ops->grow(t, why), why);
}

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

int amq_set_remove(struct amq_set *set, struct amq_keys keys,
		   unsigned int *done, const char **why)
{
	unsigned int i;

	*done = 0;
	for (i = 0; i < keys.count; i++) {
		int err = amq_set_del(set, amq_key_at(keys, i), keys.len);

		if (err == -EOPNOTSUPP)
			return amq_refuse(why, err, "this kind cannot delete a key");
		*done += !err || err == -ERANGE;
		cond_resched();
	}
	return 0;
}

/* A writer's add could move a tag from ahead of the clearing to behind it. */
static int flush_in_place(struct amq_set *set, const char **why)
{
	struct amq_contents parts = parts_of(set);
	struct amq_table *t = parts.table;
	size_t at = 0;
	int err;

	if (t->ops->fills_up && READ_ONCE(set->has_writer))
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
	const struct amq_table *t = parts_of(set).table;

	if (READ_ONCE(set->has_writer))
		return amq_refuse(why, -EBUSY,
				  "a rule, attachment or module adds to the filter, so it cannot be compressed");
	if (!t->ops->compress)
		return amq_refuse(why, -EOPNOTSUPP, "only a bloom filter can be compressed");
	return replace_table(set, t->ops->compress(t, percent, why), why);
}

/* Starts the next generation, and clears the oldest once no lookup can be in it. */
void amq_set_age(struct amq_set *set)
{
	struct amq_table *t = parts_of(set).table;
	size_t at, size = t->size / AMQ_RING_TABLES;
	u8 *spare;

	spin_lock_bh(&set->lock);
	t->ops->age(t);
	spin_unlock_bh(&set->lock);

	synchronize_rcu();
	spare = t->data + amq_generation_at(t, AMQ_GENERATIONS);
	for (at = 0; at < size; at += AMQ_PIECE) {
		memset(spare + at, 0, min_t(size_t, size - at, AMQ_PIECE));
		cond_resched();
	}
}

static u32 bound(const struct amq_ranges *r, u32 i)
{
	return get_unaligned_be32(r->family[AMQ_IPV4].bounds + 4 * i);
}

static bool needs_scan(const struct amq_table *t, const struct amq_ranges *r)
{
	u32 i, count = r->family[AMQ_IPV4].count;
	u64 covered = 0;

	for (i = 0; i < count; i++)
		covered += bound(r, 2 * i + 1) - bound(r, 2 * i) + 1ULL;
	return covered > FEW_ADDRESSES + (u64)count + t->head.shape.cells;
}

static void delete_address(struct amq_set *set, struct amq_table *t, __be32 addr)
{
	spin_lock_bh(&set->lock);
	amq_table_del(t, &addr, sizeof(addr));
	spin_unlock_bh(&set->lock);
}

static void purge_by_name(struct amq_set *set, struct amq_table *t,
			  const struct amq_ranges *r)
{
	u64 addr;
	u32 i;

	for (i = 0; i < r->family[AMQ_IPV4].count; i++) {
		for (addr = bound(r, 2 * i); addr <= bound(r, 2 * i + 1); addr++) {
			delete_address(set, t, cpu_to_be32(addr));
			cond_resched();
		}
	}
}

/* Another writer could move an address from ahead of the scan to behind it. */
static void purge_by_scan(struct amq_set *set, struct amq_table *t,
			  const struct amq_ranges *r)
{
	__be32 addrs[AMQ_SLOTS];
	u32 bucket, i;

	for (bucket = 0; bucket < t->head.shape.cells; bucket++) {
		for (i = t->ops->list(t, bucket, addrs); i--;)
			if (amq_ranges_search(r, &addrs[i], sizeof(*addrs)))
				delete_address(set, t, addrs[i]);
		cond_resched();
	}
}

/*
 * An exact table loses the addresses in @r either way: they are deleted, or
 * the ranges have just taken them over.
 */
static int change_ranges(struct amq_set *set, const struct amq_ranges *r,
			 bool subtract, const char **why)
{
	struct amq_contents parts = parts_of(set);
	struct amq_table *t = parts.table;
	bool purge = r && t->ops->list;
	bool scan = purge && needs_scan(t, r);
	int err;

	if (scan && READ_ONCE(set->has_writer) && subtract)
		return amq_refuse(why, -EBUSY,
				  "so wide a range cannot be deleted while a module writes to the filter");
	parts.ranges = amq_ranges_merge(parts.ranges, r, subtract, why);
	if (IS_ERR(parts.ranges))
		return PTR_ERR(parts.ranges);
	err = amq_set_replace(set, &parts, why);
	if (err || !purge)
		return err;

	if (!scan)
		purge_by_name(set, t, r);
	else if (!READ_ONCE(set->has_writer))
		purge_by_scan(set, t, r);
	return 0;
}

static int commit_ranges(struct amq_set *set, enum amq_op op, const void *data,
			 size_t size, const char **why)
{
	struct amq_contents parts = parts_of(set);
	struct amq_ranges *r;
	ssize_t used;
	int err;

	if (!amq_key_types[set->key_type].has_families)
		return amq_refuse(why, -EOPNOTSUPP,
				  "only a filter of ip keys has ranges and exemptions");
	used = amq_range_list_check(data, size, why);
	if (used < 0)
		return used;
	if ((size_t)used != size)
		return amq_refuse(why, -EBADMSG, "bytes follow the range list");
	r = amq_range_list_decode(data);
	if (IS_ERR(r))
		return PTR_ERR(r);

	if (op == AMQ_OP_EXEMPT) {
		parts.exempt = r;
		return amq_set_replace(set, &parts, why);
	}
	err = change_ranges(set, r, op == AMQ_OP_DEL_RANGES, why);
	kvfree(r);
	return err;
}

/* The set keeps its own exemptions. */
static int combine(struct amq_set *set, enum amq_op op,
		   const struct amq_contents *other, const char **why)
{
	struct amq_contents parts = parts_of(set);
	int err = amq_tables_alike(parts.table, other->table, why);
	size_t at = 0;
	u64 total = 0;

	if (err)
		return err;
	if (other->exempt && !amq_ranges_equal(parts.exempt, other->exempt))
		return amq_refuse(why, -EINVAL,
				  "the source has exemptions that differ from the destination's");
	/* A table cannot list the keys that the other side's ranges cover. */
	if (op != AMQ_OP_UNION && (parts.ranges || other->ranges))
		return amq_refuse(why, -EOPNOTSUPP,
				  "intersect and xor cannot take a filter that has ranges");

	if (other->ranges) {
		parts.ranges = amq_ranges_merge(parts.ranges, other->ranges,
						false, why);
		if (IS_ERR(parts.ranges))
			return PTR_ERR(parts.ranges);
		err = amq_set_replace(set, &parts, why);
		if (err)
			return err;
	}
	while (at < parts.table->size) {
		spin_lock_bh(&set->lock);
		at = amq_table_combine_piece(parts.table, op, other->table, at, &total);
		spin_unlock_bh(&set->lock);
		cond_resched();
	}
	return 0;
}

int amq_set_commit(struct amq_set *set, enum amq_op op, const void *data,
		   size_t size, const char **why)
{
	struct amq_contents parts;
	int err;

	if (op == AMQ_OP_ADD_RANGES || op == AMQ_OP_DEL_RANGES ||
	    op == AMQ_OP_EXEMPT)
		return commit_ranges(set, op, data, size, why);

	err = amq_snapshot_decode(data, size, &parts, why);
	if (err)
		return err;
	if (op == AMQ_OP_LOAD) {
		kvfree(parts.exempt);
		parts.exempt = amq_set_locked(set)->exempt;
	}
	if (op == AMQ_OP_LOAD || op == AMQ_OP_RESTORE)
		return amq_set_replace(set, &parts, why);

	err = combine(set, op, &parts, why);
	amq_contents_free(&parts);
	return err;
}
