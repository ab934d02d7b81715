/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A set is a filter without its name: a table, ranges and exemptions, and the
 * rules for changing them while others look. The module keeps one for each
 * filter and amqctl one for each snapshot file, so the two cannot disagree.
 *
 * Lookups run under RCU. Whatever writes to the table holds the spinlock, and
 * reads the contents pointer under it. Edits, which may sleep and may replace
 * the contents, also hold the mutex.
 */
#ifndef AMQ_SET_SET_H
#define AMQ_SET_SET_H

#include <linux/ktime.h>
#include <linux/mutex.h>
#include <linux/rcupdate.h>
#include <linux/spinlock.h>

#include "ranges.h"
#include "table/lookup.h"

/*
 * One pointer covers all three, so that no lookup sees new keys under old
 * exemptions. An edit replaces some parts and carries the others over.
 */
struct amq_contents {
	struct amq_table *table;
	struct amq_ranges *ranges;
	struct amq_ranges *exempt;
};

/**
 * struct amq_set - what a filter holds
 * @contents: changes under both locks
 * @key_type: never changes
 * @lock: keeps writers of the table apart
 * @mutex: keeps edits apart
 * @changed: the Unix time at which the table or the ranges last differed
 * @edits: rises with that, and with a change of the exemptions or of an expiry
 * @has_writer: someone may add keys without taking @mutex
 * @has_packet_writer: and may be flooded with keys
 * @has_sure_writer: and relies on adds that cannot fail
 *
 * The last three are set under @mutex, but may be cleared at any time.
 */
struct amq_set {
	struct amq_contents __rcu *contents;
	enum amq_key_type key_type;
	spinlock_t lock ____cacheline_aligned;
	struct mutex mutex;	/* taken before @lock */
	s64 changed;
	unsigned long edits;
	bool has_writer;
	bool has_packet_writer;
	bool has_sure_writer;
};

/* The contents, for a holder of either lock. */
static inline struct amq_contents *amq_set_locked(const struct amq_set *set)
{
	return rcu_dereference_protected(set->contents,
					 lockdep_is_held(&set->lock) ||
					 lockdep_is_held(&set->mutex));
}

/* Notes an edit, under the spinlock. */
static inline void amq_set_note(struct amq_set *set, bool keys_differ)
{
	WRITE_ONCE(set->edits, set->edits + 1);
	if (keys_differ)
		WRITE_ONCE(set->changed, ktime_get_real_seconds());
}

int amq_set_init(struct amq_set *set, const struct amq_contents *parts);
void amq_set_destroy(struct amq_set *set);
void amq_contents_free(const struct amq_contents *parts);
bool amq_contents_differ(const struct amq_contents *old, const struct amq_contents *new);
int amq_set_replace(struct amq_set *set, const struct amq_contents *parts, bool differs,
		    struct amq_why *why);
void amq_set_sweep(struct amq_set *set, size_t most);
int amq_set_swap(struct amq_set *a, struct amq_set *b, struct amq_why *why);

/*
 * The rest never sleep, and take keys of a valid length. Except to those that
 * take a batch, to amq_set_lookup() and to amq_set_del(), any address of 16 bytes is
 * IPv6, as that of a packet is. This one needs
 * rcu_read_lock(), and a flow in order if the table is symmetric.
 */
static __always_inline enum amq_answer amq_contents_find(const struct amq_contents *c,
							 const void *key, size_t len)
{
	enum amq_answer answer = amq_table_answer(c->table, key, len);

	/* Left to itself, GCC branches on each answer, which halves the speed. */
	OPTIMIZER_HIDE_VAR(answer);
	if (c->ranges && answer != AMQ_YES) {
		u32 inside = amq_ranges_contain(c->ranges, key, len);

		OPTIMIZER_HIDE_VAR(inside);
		answer = max_t(u32, answer, AMQ_YES * inside);
	}
	if (c->exempt && answer && amq_ranges_contain(c->exempt, key, len))
		return AMQ_NO;
	return answer;
}

/* Likewise, for a caller that branches on the answer, and so gains by an early branch. */
static __always_inline bool amq_contents_have(const struct amq_contents *c, const void *key,
					      size_t len)
{
	return (amq_table_answer(c->table, key, len) || amq_ranges_contain(c->ranges, key, len)) &&
	       !amq_ranges_contain(c->exempt, key, len);
}

/* amq_set_find() without the call, for a constant @len that is not a flow's. */
static __always_inline enum amq_answer __amq_set_find(const struct amq_set *set,
						      const void *key, size_t len)
{
	enum amq_answer answer;

	rcu_read_lock();
	answer = amq_contents_find(rcu_dereference(set->contents), key, len);
	rcu_read_unlock();
	return answer;
}

enum amq_answer amq_set_find_4(const struct amq_set *set, const void *key);
enum amq_answer amq_set_find_8(const struct amq_set *set, const void *key);
enum amq_answer amq_set_find_any(const struct amq_set *set, const void *key, size_t len);

static __always_inline enum amq_answer amq_set_find(const struct amq_set *set,
						    const void *key, size_t len)
{
	return len == 4 ? amq_set_find_4(set, key) :
	       len == 8 ? amq_set_find_8(set, key) : amq_set_find_any(set, key, len);
}

int amq_set_test_and_add(struct amq_set *set, const void *key, size_t len);

static __always_inline enum amq_answer amq_set_lookup(const struct amq_set *set,
						      const void *key, size_t len)
{
	key = amq_unmap(set->key_type, key, &len);
	return amq_set_find(set, key, len);
}

int amq_set_entry(struct amq_set *set, struct amq_entry *entry, struct amq_why *why);
struct amq_totals amq_set_lookup_batch(const struct amq_set *set,
				       struct amq_keys keys, u8 *answers);
int amq_set_add_batch(struct amq_set *set, struct amq_keys keys, unsigned int *done);
int amq_set_del(struct amq_set *set, const void *key, size_t len);

#endif
