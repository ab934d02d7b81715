// SPDX-License-Identifier: GPL-2.0
#include <linux/err.h>

#include "edit.h"
#include "snapshot.h"

/* Up to this many addresses are always deleted by name, and not by a scan. */
#define FEW_ADDRESSES 65536

/* An approximate table that matches this many in a row matches everything. */
#define MOST_GUESSES 1000000

/* A copy of the contents, for an edit to change some parts of. */
static struct amq_contents parts_of(const struct amq_set *set)
{
	lockdep_assert_held(&set->mutex);
	return *amq_set_locked(set);
}

/* Keeps the ranges and exemptions. Passes on a @table that is an ERR_PTR(). */
static int replace_table(struct amq_set *set, struct amq_table *table, struct amq_why *why)
{
	struct amq_contents parts = parts_of(set);

	parts.table = table;
	return IS_ERR(table) ? PTR_ERR(table) : amq_set_replace(set, &parts, true, why);
}

static void freeze(struct amq_set *set, struct amq_table *t, bool frozen)
{
	spin_lock_bh(&set->lock);
	t->frozen = frozen;
	spin_unlock_bh(&set->lock);
}

/*
 * A table that is rebuilt from itself would lose the adds made meanwhile. One that
 * floods can fill has writers who expect a refusal, and refuses them for that time.
 */
static int enlarge(struct amq_set *set, size_t len, struct amq_why *why)
{
	struct amq_table *t = parts_of(set).table;
	int err;

	if (!t->ops->grow)
		return amq_refuse_for(why, -ENOSPC, AMQ_CAUSE_FULL,
				      "the table is full");
	if (READ_ONCE(set->has_writer) && !t->ops->takes_floods)
		return amq_refuse_for(why, -ENOSPC, AMQ_CAUSE_FULL,
				      "the table is full, and cannot grow while a module writes to it");
	freeze(set, t, true);
	err = replace_table(set, t->ops->grow(t, len, why), why);
	if (err)
		freeze(set, t, false);
	return err;
}

/* Gives memory back if most of a table that has grown is empty. A failure only keeps it. */
void amq_set_shrink(struct amq_set *set)
{
	struct amq_contents parts = parts_of(set);
	struct amq_table *t = parts.table;
	struct amq_shape shape;
	struct amq_why why;

	if (!t->ops->shrink || !t->ops->shrink(t, &shape))
		return;
	parts.table = amq_table_new(&shape, &why);
	if (IS_ERR(parts.table))
		return;
	freeze(set, t, true);
	if (t->ops->refill(parts.table, t))
		amq_table_free(parts.table);
	else if (!amq_set_replace(set, &parts, false, &why))
		return;
	freeze(set, t, false);
}

static int check_editable(const struct amq_set *set, struct amq_why *why)
{
	if (parts_of(set).table->ops->add)
		return 0;
	return amq_refuse_for(why, -EOPNOTSUPP, AMQ_CAUSE_NO_EDIT,
			      "a fuse filter cannot be edited");
}

int amq_set_entries(struct amq_set *set, struct amq_entry *entries, unsigned int count,
		    unsigned int *done, struct amq_why *why)
{
	int ret = 0;

	for (*done = 0; *done < count && !ret; cond_resched()) {
		ret = amq_set_entry(set, &entries[*done], why);
		if (ret == -ENOSPC)
			ret = enlarge(set, entries[*done].key_len, why);
		else
			*done += !ret;
	}
	return min(ret, 0);
}

/* Gives the bounds of what lists the address, and returns the answer. */
static enum amq_answer explain_one(struct amq_set *set, const u8 *addr, size_t len,
				   struct amq_reason *reason)
{
	struct amq_entry entry = { .key_len = len, .prefix_len = 8 * len, .op = AMQ_ENTRY_FIND };
	const struct amq_contents c = parts_of(set);
	struct amq_range range;
	enum amq_answer answer;
	struct amq_why why;

	memcpy(entry.key, addr, len);
	if (amq_ranges_contain(c.ranges, addr, len)) {
		amq_ranges_from(c.ranges, addr, len, &range);
		answer = AMQ_YES;
	} else {
		answer = amq_set_entry(set, &entry, &why) ? amq_set_find(set, addr, len) :
							    AMQ_YES * entry.found;
		memcpy(range.first, entry.key, len);
		memcpy(range.last, entry.key, len);
		amq_addr_fill(range.last, len, entry.prefix_len, 0xff);
	}
	*reason = (struct amq_reason){ .expires = entry.time, .has_bounds = answer == AMQ_YES };
	memcpy(reason->first, range.first, len);
	memcpy(reason->last, range.last, len);
	return answer;
}

void amq_set_explain(struct amq_set *set, const u8 *first, const u8 *last, size_t len,
		     struct amq_reason *reason)
{
	struct amq_range exempt = {};
	struct amq_reason step;
	u8 next[16];
	enum amq_answer answer;
	u32 guesses = 0;

	if (amq_ranges_from(parts_of(set).exempt, first, len, &exempt) &&
	    memcmp(exempt.first, last, len) <= 0) {
		*reason = (struct amq_reason){ .exempt = 1, .has_bounds = 1 };
		memcpy(reason->first, exempt.first, len);
		memcpy(reason->last, exempt.last, len);
		return;
	}

	answer = explain_one(set, first, len, reason);
	for (step = *reason; answer; cond_resched()) {
		guesses += answer == AMQ_MAYBE;
		if (memcmp(step.last, last, len) >= 0 || guesses == MOST_GUESSES)
			break;
		memcpy(next, step.last, len);
		amq_addr_next(next, len);
		answer = explain_one(set, next, len, &step);
	}
	reason->answer = !answer ? AMQ_NO : guesses ? AMQ_MAYBE : AMQ_YES;
}

int amq_set_insert(struct amq_set *set, struct amq_keys keys,
		   unsigned int *done, struct amq_why *why)
{
	int err = check_editable(set, why);

	for (*done = 0; *done < keys.count && !err; cond_resched()) {
		unsigned int added;

		err = amq_set_add_batch(set, amq_chunk_at(keys, *done), &added);
		*done += added;
		if (err == -ENOSPC)
			err = enlarge(set, keys.len, why);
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
		   unsigned int *done, struct amq_why *why)
{
	unsigned int i;

	*done = 0;
	if (check_editable(set, why))
		return -EOPNOTSUPP;
	for (i = 0; i < keys.count; i++) {
		int err = amq_set_del(set, amq_key_at(keys, i), keys.len);

		if (err == -EOPNOTSUPP)
			return amq_refuse_for(why, err, AMQ_CAUSE_NO_DELETE,
					      "this kind cannot delete a key");
		*done += !err || err == -ERANGE;
		cond_resched();
	}
	return 0;
}

/* A writer's add could move a tag from ahead of the clearing to behind it. */
static int flush_in_place(struct amq_set *set, struct amq_why *why)
{
	struct amq_contents parts = parts_of(set);
	struct amq_table *t = parts.table;
	size_t at = 0;
	int err;

	if (t->ops->fills_up && READ_ONCE(set->has_writer))
		return -ENOMEM;
	parts.ranges = NULL;
	err = amq_set_replace(set, &parts, true, why);
	while (!err && at < t->size) {
		spin_lock_bh(&set->lock);
		at = amq_table_clear_piece(t, at);
		spin_unlock_bh(&set->lock);
		cond_resched();
	}
	return err;
}

/* It takes one step if there is memory for a second table. */
int amq_set_flush(struct amq_set *set, struct amq_why *why)
{
	const struct amq_contents *old = amq_set_locked(set);
	struct amq_contents parts = { .exempt = old->exempt };
	struct amq_shape shape = old->table->head.shape;

	/* This takes back what adds have grown it by. */
	if (old->table->ops->shrink)
		old->table->ops->fit(&shape, 0);
	parts.table = amq_table_new(&shape, why);
	if (IS_ERR(parts.table))
		return flush_in_place(set, why);
	return amq_set_replace(set, &parts, amq_contents_differ(old, &parts), why);
}

int amq_set_compress(struct amq_set *set, unsigned int percent, struct amq_why *why)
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

	spin_lock_bh(&set->lock);
	if (amq_head_count(&t->head))
		amq_set_note(set, false);
	t->ops->age(t);
	spin_unlock_bh(&set->lock);

	synchronize_rcu();
	t->ops->forget(t);
}

/* The bounds of a range list's IPv4 ranges: first, last, first and so on. */
static u32 bound(const void *list, u32 i)
{
	return get_unaligned_be32(list + sizeof(struct amq_range_list) + 4 * i);
}

static bool needs_scan(const struct amq_table *t, const void *list)
{
	u32 i, count = amq_range_list_count(list, AMQ_IPV4);
	u64 covered = 0;

	for (i = 0; i < count; i++)
		covered += bound(list, 2 * i + 1) - bound(list, 2 * i) + 1ULL;
	return covered > FEW_ADDRESSES + (u64)count + t->head.shape.cells;
}

static void delete_address(struct amq_set *set, struct amq_table *t, __be32 addr)
{
	spin_lock_bh(&set->lock);
	amq_table_del(t, &addr, sizeof(addr));
	spin_unlock_bh(&set->lock);
}

static void purge_by_name(struct amq_set *set, struct amq_table *t, const void *list)
{
	u64 addr;
	u32 i;

	for (i = 0; i < amq_range_list_count(list, AMQ_IPV4); i++) {
		for (addr = bound(list, 2 * i); addr <= bound(list, 2 * i + 1); addr++) {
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
			if (amq_ranges_contain(r, &addrs[i], sizeof(*addrs)))
				delete_address(set, t, addrs[i]);
		cond_resched();
	}
}

static int edit_part(struct amq_set *set, bool exemptions, const void *list, bool subtract,
		     struct amq_why *why)
{
	struct amq_contents parts = parts_of(set);
	struct amq_ranges **part = exemptions ? &parts.exempt : &parts.ranges;

	*part = amq_ranges_edit(*part, list, subtract, why);
	return IS_ERR(*part) ? PTR_ERR(*part) : amq_set_replace(set, &parts, !exemptions, why);
}

/*
 * An exact table loses the addresses in @list either way: they are deleted, or
 * the ranges have just taken them over.
 */
static int change_ranges(struct amq_set *set, const void *list, bool subtract, struct amq_why *why)
{
	struct amq_table *t = parts_of(set).table;
	bool purge = t->ops->list && (READ_ONCE(t->head.count[0]) || READ_ONCE(set->has_writer));
	struct amq_ranges *scanned = NULL;
	int err = check_editable(set, why);

	if (err)
		return err;
	if (t->ops->expires)
		return amq_refuse(why, -EOPNOTSUPP, "a timed filter has prefixes, and no ranges");
	if (purge && needs_scan(t, list)) {
		purge = !READ_ONCE(set->has_writer);
		if (!purge && subtract)
			return amq_refuse(why, -EBUSY,
					  "so wide a range cannot be deleted while a module writes to the filter");
		scanned = amq_range_list_decode(list);
		if (IS_ERR(scanned))
			return PTR_ERR(scanned);
	}
	err = edit_part(set, false, list, subtract, why);
	if (!err && purge && scanned)
		purge_by_scan(set, t, scanned);
	else if (!err && purge)
		purge_by_name(set, t, list);
	amq_ranges_free(scanned);
	return err;
}

static int commit_ranges(struct amq_set *set, enum amq_op op, const void *list,
			 size_t size, struct amq_why *why)
{
	struct amq_contents parts = parts_of(set);
	ssize_t used;

	if (!amq_key_types[set->key_type].has_families)
		return amq_refuse(why, -EOPNOTSUPP,
				  "only a filter of ip keys has ranges and exemptions");
	used = amq_range_list_check(list, size, why);
	if (used < 0)
		return used;
	if ((size_t)used != size)
		return amq_refuse(why, -EBADMSG, "bytes follow the range list");

	if (op == AMQ_OP_ADD_RANGES || op == AMQ_OP_DEL_RANGES)
		return change_ranges(set, list, op == AMQ_OP_DEL_RANGES, why);
	if (op != AMQ_OP_EXEMPT)
		return edit_part(set, true, list, op == AMQ_OP_DEL_EXEMPT, why);
	parts.exempt = amq_range_list_decode(list);
	if (IS_ERR(parts.exempt))
		return PTR_ERR(parts.exempt);
	return amq_set_replace(set, &parts, false, why);
}

/* The set keeps its own exemptions. */
static int combine(struct amq_set *set, enum amq_op op,
		   const struct amq_contents *other, struct amq_why *why)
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
		void *list = amq_alloc(amq_range_list_size(other->ranges));

		if (!list)
			return -ENOMEM;
		amq_range_list_encode(other->ranges, list);
		err = edit_part(set, false, list, false, why);
		kvfree(list);
		if (err)
			return err;
	}
	while (at < parts.table->size) {
		spin_lock_bh(&set->lock);
		at = amq_table_combine_piece(parts.table, op, other->table, at, &total);
		amq_set_note(set, true);
		spin_unlock_bh(&set->lock);
		cond_resched();
	}
	return 0;
}

int amq_set_commit(struct amq_set *set, enum amq_op op, const void *data,
		   size_t size, struct amq_why *why)
{
	struct amq_contents parts;
	int err;

	if (op >= AMQ_OP_ADD_RANGES)
		return commit_ranges(set, op, data, size, why);

	err = amq_snapshot_decode(data, size, &parts, why);
	if (err)
		return err;
	if (op == AMQ_OP_LOAD) {
		amq_ranges_free(parts.exempt);
		parts.exempt = amq_set_locked(set)->exempt;
	}
	if (op == AMQ_OP_LOAD || op == AMQ_OP_RESTORE)
		return amq_set_replace(set, &parts,
				       amq_contents_differ(amq_set_locked(set), &parts), why);

	err = combine(set, op, &parts, why);
	amq_contents_free(&parts);
	return err;
}
