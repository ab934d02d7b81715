// SPDX-License-Identifier: GPL-2.0
#include <linux/atomic.h>

#include "set.h"

/* The most memory that edits leave to be freed after a grace period. */
#define MOST_RETIRED (8 << 20)

static atomic_long_t retired;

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
		amq_ranges_free(parts->ranges);
	if (parts->exempt != kept->exempt)
		amq_ranges_free(parts->exempt);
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
	set->edits = 0;
	set->changed = ktime_get_real_seconds();
	set->has_writer = false;
	set->has_packet_writer = false;
	set->has_sure_writer = false;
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
		       struct amq_why *why)
{
	if (t->head.shape.key_type != set->key_type)
		return amq_refuse(why, -EINVAL,
				  "the key types differ, and a filter's key type never changes");
	if (READ_ONCE(set->has_sure_writer) && (!t->ops->takes_floods || t->ops->fills_up))
		return amq_refuse(why, -EBUSY,
				  "packets add to the filter, so it must stay block, bloom or window");
	if (READ_ONCE(set->has_packet_writer) && !t->ops->takes_floods)
		return amq_refuse(why, -EBUSY,
				  "packets add to the filter, so it must stay block, bloom, window or timed");
	return 0;
}

/* What @c costs while it waits: about a page, and the nodes that only it has. */
static size_t retired_size(const struct amq_contents *c)
{
	return 4096 + amq_ranges_owned(c->ranges) + amq_ranges_owned(c->exempt);
}

/* Readers may still be in @old, so it cannot forget which parts are not its own. */
struct retiree {
	struct rcu_head rcu;
	struct amq_contents *old;
	struct amq_contents own;
};

static void free_retiree(struct rcu_head *rcu)
{
	struct retiree *r = container_of(rcu, struct retiree, rcu);

	atomic_long_sub(retired_size(&r->own), &retired);
	amq_contents_free(&r->own);
	kfree(r->old);
	kfree(r);
}

/* Waits for readers only if that frees much: a table, or after a storm of edits. */
static void retire(struct amq_contents *old, const struct amq_contents *new)
{
	const struct amq_contents own = {
		old->table == new->table ? NULL : old->table,
		old->ranges == new->ranges ? NULL : old->ranges,
		old->exempt == new->exempt ? NULL : old->exempt,
	};
	struct retiree *r = NULL;

	if (!own.table && atomic_long_read(&retired) + retired_size(&own) <= MOST_RETIRED)
		r = kmalloc(sizeof(*r), GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (r) {
		r->old = old;
		r->own = own;
		atomic_long_add(retired_size(&own), &retired);
		call_rcu(&r->rcu, free_retiree);
		return;
	}
	synchronize_rcu();
	amq_contents_free(&own);
	kfree(old);
}

/* Apart from the exemptions. Writers may be at @old, and then either answer is right. */
bool amq_contents_differ(const struct amq_contents *old, const struct amq_contents *new)
{
	return !amq_tables_agree(old->table, new->table) ||
	       !amq_ranges_equal(old->ranges, new->ranges);
}

/*
 * Makes @parts the contents. Some may be the present ones; it takes over the
 * others, and frees them if it fails. @differs says that the table or ranges do.
 */
int amq_set_replace(struct amq_set *set, const struct amq_contents *parts, bool differs,
		    struct amq_why *why)
{
	struct amq_contents *old = amq_set_locked(set), *new = NULL;
	int err = check_table(set, parts->table, why);

	lockdep_assert_held(&set->mutex);
	if (!err)
		new = contents_new(parts);
	if (!new) {
		free_except(parts, old);
		return err ?: -ENOMEM;
	}

	spin_lock_bh(&set->lock);
	rcu_assign_pointer(set->contents, new);
	if (differs || new->exempt != old->exempt || new->table->ops->expires)
		amq_set_note(set, differs);
	spin_unlock_bh(&set->lock);

	if (new->ranges != old->ranges)
		amq_ranges_succeed(new->ranges, old->ranges);
	if (new->exempt != old->exempt)
		amq_ranges_succeed(new->exempt, old->exempt);
	retire(old, new);
	return 0;
}

/* Exchanges tables and ranges. */
int amq_set_swap(struct amq_set *a, struct amq_set *b, struct amq_why *why)
{
	struct amq_contents *old_a = amq_set_locked(a), *new_a;
	struct amq_contents *old_b = amq_set_locked(b), *new_b;
	bool differ = amq_contents_differ(old_a, old_b);
	int err;

	lockdep_assert_held(&a->mutex);
	lockdep_assert_held(&b->mutex);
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
	amq_set_note(a, differ);
	amq_set_note(b, differ);
	spin_unlock(&b->lock);
	spin_unlock_bh(&a->lock);

	synchronize_rcu();
	kfree(old_a);
	kfree(old_b);
	return 0;
}

/* Puts a flow in order if the table is symmetric. It may then lie in @room. */
static __always_inline const u8 *ordered(const struct amq_table *t, const u8 *key,
					 struct amq_flow *room)
{
	if (!t->head.shape.symmetric)
		return key;
	memcpy(room, key, sizeof(*room));
	amq_flow_order(room);
	return (const u8 *)room;
}

/* Whether the table can take these keys as they lie. */
static bool all_canonical(const struct amq_table *t, struct amq_keys keys)
{
	unsigned int i;

	if (keys.len == 16 && amq_key_types[t->head.shape.key_type].has_families)
		for (i = 0; i < keys.count; i++)
			if (amq_is_mapped(amq_key_at(keys, i)))
				return false;
	return !t->head.shape.symmetric;
}

enum amq_answer amq_set_find_4(const struct amq_set *set, const void *key)
{
	return __amq_set_find(set, key, 4);
}

enum amq_answer amq_set_find_8(const struct amq_set *set, const void *key)
{
	enum amq_answer answer;

	rcu_read_lock();
	answer = amq_table_answer(rcu_dereference(set->contents)->table, key, 8);
	rcu_read_unlock();
	return answer;
}

/* The room for a flow costs a stack protector, so it has a function to itself. */
static noinline enum amq_answer find_flow(const struct amq_contents *c, const void *key)
{
	struct amq_flow room;

	return amq_table_answer(c->table, ordered(c->table, key, &room), sizeof(room));
}

enum amq_answer amq_set_find_any(const struct amq_set *set, const void *key, size_t len)
{
	const struct amq_contents *c;
	enum amq_answer answer;

	rcu_read_lock();
	c = rcu_dereference(set->contents);
	answer = c->table->head.shape.symmetric ? find_flow(c, key) :
						  amq_contents_find(c, key, len);
	rcu_read_unlock();
	return answer;
}

static void lookup_chunk(const struct amq_set *set, struct amq_keys keys,
			 u8 *answers, struct amq_totals *totals)
{
	const struct amq_contents *c;
	unsigned int i, hits = totals->hits;

	rcu_read_lock();
	c = rcu_dereference(set->contents);
	if (all_canonical(c->table, keys)) {
		amq_table_contains_batch(c->table, keys, answers, totals);
		if (c->ranges)
			amq_ranges_mark(c->ranges, keys, answers, AMQ_YES);
		if (c->exempt)
			amq_ranges_mark(c->exempt, keys, answers, AMQ_NO);
		if (c->ranges || c->exempt)
			for (i = 0, totals->hits = hits; i < keys.count; i++)
				totals->hits += !!answers[i];
	} else {
		for (i = 0; i < keys.count; i++) {
			answers[i] = amq_set_lookup(set, amq_key_at(keys, i), keys.len);
			totals->hits += !!answers[i];
		}
	}
	rcu_read_unlock();
}

struct amq_totals amq_set_lookup_batch(const struct amq_set *set,
				       struct amq_keys keys, u8 *answers)
{
	struct amq_totals totals = {};
	struct amq_keys chunk;
	unsigned int i;

	for (i = 0; i < keys.count; i += chunk.count) {
		chunk = amq_lookup_chunk_at(keys, i);
		lookup_chunk(set, chunk, answers + i, &totals);
	}
	return totals;
}

static int add_one(const struct amq_contents *c, const u8 *key, size_t len)
{
	struct amq_flow room;
	unsigned int done;

	key = ordered(c->table, key, &room);
	/* Only a true set may skip an add: see cuckoo.c. */
	if (c->table->ops->exact && amq_ranges_contain(c->ranges, key, len))
		return 0;
	return amq_table_add(c->table, amq_one_key(key, len), &done);
}

static int add_chunk(struct amq_set *set, struct amq_keys keys,
		     unsigned int *done)
{
	const struct amq_contents *c;
	int err = 0;
	u64 before;

	spin_lock_bh(&set->lock);
	c = amq_set_locked(set);
	before = c->table->head.count[0];
	if (all_canonical(c->table, keys) && !(c->table->ops->exact && c->ranges)) {
		err = amq_table_add(c->table, keys, done);
	} else {
		for (*done = 0; *done < keys.count; ++*done) {
			size_t len = keys.len;
			const u8 *key = amq_unmap(set->key_type, amq_key_at(keys, *done), &len);

			err = add_one(c, key, len);
			if (err)
				break;
		}
	}
	if (c->table->head.count[0] != before || c->table->ops->expires)
		amq_set_note(set, true);
	spin_unlock_bh(&set->lock);
	return err;
}

/* Stops at the first key that is refused, and fails as amq_table_add() does. */
int amq_set_add_batch(struct amq_set *set, struct amq_keys keys,
		      unsigned int *done)
{
	unsigned int added;
	int err = 0;

	for (*done = 0; *done < keys.count && !err; *done += added)
		err = add_chunk(set, amq_chunk_at(keys, *done), &added);
	return err;
}

/* Returns 1 if adding the key would change no answer, now or later; -ENOSPC; or else 0. */
static int foresee_add(const struct amq_contents *c, const u8 *key, size_t len, u64 *hash)
{
	const struct amq_table *t = c->table;
	int ret = t->ops->foresee ? t->ops->foresee(t, key, len, hash) :
				    !!amq_table_answer(t, key, len);

	if (ret > 0 || amq_ranges_contain(c->ranges, key, len) ||
	    amq_ranges_contain(c->exempt, key, len))
		return 1;
	return ret;
}

/*
 * Returns 1 if the key was there or is exempt, 0 if it is new, or an error. Of
 * callers that race with one new key, exactly one gets 0. A key that expires starts
 * its life anew.
 */
int amq_set_test_and_add(struct amq_set *set, const void *given, size_t len)
{
	const struct amq_contents *c;
	struct amq_flow room;
	const u8 *key;
	u64 hash = 0;
	int ret;

	rcu_read_lock();
	do {
		c = rcu_dereference(set->contents);
		key = ordered(c->table, given, &room);
		ret = foresee_add(c, key, len, &hash);
		if (ret)
			break;

		spin_lock_bh(&set->lock);
		if (amq_set_locked(set) != c)
			ret = -EAGAIN;
		else if (c->table->ops->renew)
			ret = c->table->ops->renew(c->table, key, len, hash);
		else
			ret = foresee_add(c, key, len, &hash) ?: add_one(c, key, len);
		if (ret >= 0)
			amq_set_note(set, !ret);
		spin_unlock_bh(&set->lock);
	} while (ret == -EAGAIN);
	rcu_read_unlock();
	return ret;
}

static bool entry_valid(const struct amq_set *set, const struct amq_entry *e)
{
	u8 first[16];

	if (e->op < AMQ_ENTRY_ADD || e->op > AMQ_ENTRY_FIND ||
	    !amq_key_len_valid(set->key_type, e->key_len) ||
	    (e->op <= AMQ_ENTRY_ADD_NEW && e->time > AMQ_MAX_LIFETIME &&
	     e->time != AMQ_DEFAULT_TIMEOUT))
		return false;
	if (!amq_key_types[set->key_type].has_families || e->prefix_len == 8 * e->key_len)
		return true;
	memcpy(first, e->key, e->key_len);
	amq_addr_fill(first, e->key_len, e->prefix_len, 0);
	return e->prefix_len < 8 * e->key_len && !memcmp(first, e->key, e->key_len);
}

/* Returns 0, 1 if the entry says to stop, -ENOSPC, -EBUSY, -EINVAL or -EOPNOTSUPP. */
int amq_set_entry(struct amq_set *set, struct amq_entry *entry, struct amq_why *why)
{
	struct amq_flow room;
	struct amq_table *t;
	int ret;

	spin_lock_bh(&set->lock);
	t = amq_set_locked(set)->table;
	if (!t->ops->expires) {
		ret = amq_refuse_for(why, -EOPNOTSUPP, AMQ_CAUSE_NO_TIMEOUTS,
				     "only a timed filter has timeouts");
	} else if (!entry_valid(set, entry)) {
		ret = amq_refuse(why, -EINVAL,
				 "an entry is malformed, or its timeout is past the limit of 30 days");
	} else {
		memmove(entry->key, ordered(t, entry->key, &room), entry->key_len);
		ret = t->ops->entry(t, entry);
		if (!ret && (entry->op <= AMQ_ENTRY_ADD_NEW ||
			     (entry->op <= AMQ_ENTRY_DEL_OLD && entry->found)))
			amq_set_note(set, true);
	}
	spin_unlock_bh(&set->lock);
	return ret;
}

/* Brings the count of a timed table up to date, if it has at @most bytes. It may sleep. */
void amq_set_sweep(struct amq_set *set, size_t most)
{
	struct amq_table *t;
	bool more;

	do {
		spin_lock_bh(&set->lock);
		t = amq_set_locked(set)->table;
		more = t->ops->expires && t->size <= most && t->ops->sweep(t);
		spin_unlock_bh(&set->lock);
		cond_resched();
	} while (more);
}

/*
 * An address that a range covers gives -ERANGE. It may never have been in the
 * table, where deleting it could take away another key's tag.
 */
int amq_set_del(struct amq_set *set, const void *key, size_t len)
{
	const struct amq_contents *c;
	struct amq_flow room;
	int err = -ERANGE;

	spin_lock_bh(&set->lock);
	c = amq_set_locked(set);
	key = ordered(c->table, amq_unmap(set->key_type, key, &len), &room);
	if (!amq_ranges_contain(c->ranges, key, len))
		err = amq_table_del(c->table, key, len);
	if (!err)
		amq_set_note(set, true);
	spin_unlock_bh(&set->lock);
	return err;
}
