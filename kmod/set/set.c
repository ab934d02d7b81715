// SPDX-License-Identifier: GPL-2.0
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
	if (READ_ONCE(set->has_packet_writer) && !t->ops->takes_floods)
		return amq_refuse(why, -EBUSY,
				  "packets add to the filter, so it must stay block, bloom or window");
	return 0;
}

/*
 * Makes @parts the contents. Some may be the present ones; it takes over the
 * others, and frees them if it fails.
 */
int amq_set_replace(struct amq_set *set, const struct amq_contents *parts,
		    const char **why)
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
	spin_unlock_bh(&set->lock);

	synchronize_rcu();
	free_except(old, new);
	kfree(old);
	return 0;
}

/* Exchanges tables and ranges. */
int amq_set_swap(struct amq_set *a, struct amq_set *b, const char **why)
{
	struct amq_contents *old_a = amq_set_locked(a), *new_a;
	struct amq_contents *old_b = amq_set_locked(b), *new_b;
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

/* The set's answer, given the table's: a range can raise it, an exemption cancel it. */
static __always_inline u8 refine(const struct amq_contents *c, const u8 *key,
				 size_t len, u8 answer)
{
	if (c->ranges && answer != AMQ_YES &&
	    amq_ranges_search(c->ranges, key, len))
		answer = AMQ_YES;
	if (c->exempt && answer && amq_ranges_search(c->exempt, key, len))
		answer = AMQ_NO;
	return answer;
}

static __always_inline u8 lookup(const struct amq_contents *c, const u8 *key,
				 size_t len)
{
	struct amq_flow room;

	key = ordered(c->table, key, &room);
	return refine(c, key, len, amq_table_answer(c->table, key, len));
}

enum amq_answer amq_set_find(const struct amq_set *set, const void *key, size_t len)
{
	enum amq_answer answer;

	rcu_read_lock();
	answer = lookup(rcu_dereference(set->contents), key, len);
	rcu_read_unlock();
	return answer;
}

static void lookup_chunk(const struct amq_set *set, struct amq_keys keys,
			 u8 *answers, struct amq_totals *totals)
{
	const struct amq_contents *c;
	unsigned int i;

	rcu_read_lock();
	c = rcu_dereference(set->contents);
	if (all_canonical(c->table, keys)) {
		amq_table_contains_batch(c->table, keys, answers, totals);
		for (i = 0; (c->ranges || c->exempt) && i < keys.count; i++) {
			u8 was = answers[i];

			answers[i] = refine(c, amq_key_at(keys, i), keys.len, was);
			totals->hits += !!answers[i] - !!was;
		}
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

	spin_lock_bh(&set->lock);
	c = amq_set_locked(set);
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

/* Whether adding the key would change no answer, now or later. */
static bool needs_no_add(const struct amq_contents *c, const u8 *key, size_t len)
{
	const struct amq_table *t = c->table;
	struct amq_flow room;

	key = ordered(t, key, &room);
	if (t->ops->is_fresh ? t->ops->is_fresh(t, key, len) : amq_table_answer(t, key, len))
		return true;
	return amq_ranges_contain(c->ranges, key, len) ||
	       amq_ranges_contain(c->exempt, key, len);
}

/*
 * Returns 1 if the key was there or is exempt, 0 if it is new, or an error. Of
 * callers that race with one new key, exactly one gets 0. A window gives a key
 * that it already has a new lifetime. It takes the key as amq_set_find() does.
 */
int amq_set_test_and_add(struct amq_set *set, const void *key, size_t len)
{
	const struct amq_contents *c;
	int ret;

	rcu_read_lock();
	ret = needs_no_add(rcu_dereference(set->contents), key, len);
	rcu_read_unlock();
	if (ret)
		return ret;

	spin_lock_bh(&set->lock);
	c = amq_set_locked(set);
	ret = needs_no_add(c, key, len);
	if (!ret) {
		/* A window may have the key, though not in its newest generation. */
		bool known = lookup(c, key, len);

		ret = add_one(c, key, len) ?: known;
	}
	spin_unlock_bh(&set->lock);
	return ret;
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
	spin_unlock_bh(&set->lock);
	return err;
}
