// SPDX-License-Identifier: GPL-2.0
/* Lookups, adds and deletes: what a set does without sleeping. */
#include "set.h"
#include "window.h"

/* Puts the lesser end of a flow first, so that both directions are alike. */
void amq_flow_order(struct amq_flow *flow)
{
	int i, order = memcmp(flow->src, flow->dst, sizeof(flow->src));

	if (!order)
		order = be16_to_cpu(flow->sport) - be16_to_cpu(flow->dport);
	if (order <= 0)
		return;
	for (i = 0; i < 4; i++)
		swap(flow->src[i], flow->dst[i]);
	swap(flow->sport, flow->dport);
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

	if (keys.len == 16 && t->head.shape.key_type == AMQ_KEY_IP)
		for (i = 0; i < keys.count; i++)
			if (amq_is_mapped(amq_key_at(keys, i)))
				return false;
	return !t->head.shape.symmetric;
}

static __always_inline bool is_exact(const struct amq_table *t)
{
	return t->head.shape.kind == AMQ_KIND_EXACT;
}

/* Takes the table's @answer past the ranges and the exemptions. */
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
			 u8 *answers, struct amq_tally *tally)
{
	const struct amq_contents *c;
	unsigned int i;

	rcu_read_lock();
	c = rcu_dereference(set->contents);
	if (all_canonical(c->table, keys)) {
		amq_table_contains_batch(c->table, keys, answers, tally);
		for (i = 0; (c->ranges || c->exempt) && i < keys.count; i++) {
			u8 was = answers[i];

			answers[i] = refine(c, amq_key_at(keys, i), keys.len, was);
			tally->hits += !!answers[i] - !!was;
		}
	} else {
		for (i = 0; i < keys.count; i++) {
			answers[i] = amq_set_lookup(set, amq_key_at(keys, i), keys.len);
			tally->hits += !!answers[i];
		}
	}
	rcu_read_unlock();
}

struct amq_tally amq_set_lookup_batch(const struct amq_set *set,
				      struct amq_keys keys, u8 *answers)
{
	struct amq_tally tally = {};
	struct amq_keys chunk;
	unsigned int i;

	for (i = 0; i < keys.count; i += chunk.count) {
		chunk = amq_lookup_chunk_at(keys, i);
		lookup_chunk(set, chunk, answers + i, &tally);
	}
	return tally;
}

static int add_one(const struct amq_contents *c, const u8 *key, size_t len)
{
	struct amq_flow room;
	unsigned int done;

	key = ordered(c->table, key, &room);
	/* Only a true set may skip an add: see cuckoo.c. */
	if (is_exact(c->table) && amq_ranges_contain(c->ranges, key, len))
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
	if (all_canonical(c->table, keys) && !(is_exact(c->table) && c->ranges)) {
		err = amq_table_add(c->table, keys, done);
	} else {
		for (*done = 0; *done < keys.count; ++*done) {
			size_t len = keys.len;
			const u8 *key = amq_unmap(set, amq_key_at(keys, *done), &len);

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
static bool is_settled(const struct amq_contents *c, const u8 *key, size_t len)
{
	const struct amq_table *t = c->table;
	struct amq_flow room;

	key = ordered(t, key, &room);
	if (t->head.shape.kind == AMQ_KIND_WINDOW ?
	    amq_window_is_fresh(t, key, len) : amq_table_contains(t, key, len))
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
	ret = is_settled(rcu_dereference(set->contents), key, len);
	rcu_read_unlock();
	if (ret)
		return ret;

	spin_lock_bh(&set->lock);
	c = amq_set_locked(set);
	ret = is_settled(c, key, len);
	if (!ret) {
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
	key = ordered(c->table, amq_unmap(set, key, &len), &room);
	if (!amq_ranges_contain(c->ranges, key, len))
		err = amq_table_del(c->table, key, len);
	spin_unlock_bh(&set->lock);
	return err;
}
