// SPDX-License-Identifier: GPL-2.0
/* The timed kind's lookups, which take no lock. timed.c has the theory. */
#include <linux/jiffies.h>

#include "lookup.h"
#include "timed_slots.h"

/* For readers, who retry as in the cuckoo kinds. Pairs with slot_write(). */
static __always_inline u32 read_expiry(const struct amq_table *t, const u8 *key, size_t len,
				       bool is_prefix, u64 hash)
{
	unsigned int seq;
	struct slot s;
	u32 expiry;

	do {
		seq = raw_read_seqcount_begin(&t->seq);
		expiry = find_key(t, key, len, is_prefix, hash, &s);
	} while (read_seqcount_retry(&t->seq, seq));
	return expiry;
}

u32 amq_timed_expiry(const struct amq_table *t, const struct item *item)
{
	return read_expiry(t, item->key, item->len, item->is_prefix, item->hash);
}

/* Looks for the longest live prefix that is shorter than @prefix_len. */
noinline u32 amq_timed_find_prefix(const struct amq_table *t, const void *key, size_t len,
				   unsigned int *prefix_len)
{
	const struct timed *state = timed_of(t);
	u32 expiry, lengths, below = *prefix_len;
	struct item item;
	int word;

	for (word = LENGTHS / 32 - 1; word >= 0; word--) {
		lengths = READ_ONCE(state->in_use[amq_family_of(len)][word]);
		for (; lengths; lengths &= ~BIT(*prefix_len % 32)) {
			*prefix_len = 32 * word + fls(lengths) - 1;
			if (*prefix_len >= below)
				continue;
			item_init(t, &item, key, len, *prefix_len);
			expiry = amq_timed_expiry(t, &item);
			if (expiry && expiry > now_of(t))
				return expiry;
		}
	}
	return 0;
}

static __always_inline bool contains(const struct amq_table *t, const void *key, size_t len)
{
	u64 hash = amq_hash(&t->hasher, key, len);
	unsigned int prefix_len = 8 * len;
	u32 expiry;

	fetch_buckets(t, len, hash);
	expiry = read_expiry(t, key, len, false, hash);
	return (expiry && expiry > now_of(t)) ||
	       (has_prefixes(t) && amq_timed_find_prefix(t, key, len, &prefix_len));
}

static noinline bool contains_any(const struct amq_table *t, const void *key, size_t len)
{
	if (len == 4)
		return contains(t, key, 4);
	if (len == 16)
		return contains(t, key, 16);
	return contains(t, key, sizeof(struct amq_flow));
}

/*
 * The first lookup in each jiffy reads the clock for the others. If two race, the
 * earlier reading may last for that jiffy, which ends no entry early.
 */
static noinline bool contains_after_tick(const struct amq_table *t, const void *key)
{
	struct timed *state = timed_of(t);
	unsigned long tick = jiffies;

	WRITE_ONCE(state->now, now_of(t));
	/* Pairs with amq_timed_contains(). */
	smp_store_release(&state->tick, tick);
	return contains_any(t, key, 4);
}

/*
 * The stamp of the first slot of @like if it has the address, or else 0. A branch on
 * that could not be predicted, so with no such slot this reads one of bucket 0.
 */
static __always_inline u32 ipv4_stamp(const struct amq_table *t, u32 key, u64 hash, u64 like)
{
	u32 low = cell_for(t, 4, hash), high = cell_for(t, 4, hash >> 32);
	u32 bit = __ffs64(like | BIT_ULL(63)), n = bit % 2 ? high : low;
	struct slot s;

	/* Or GCC would branch. */
	OPTIMIZER_HIDE_VAR(n);
	n = like ? n : 0;
	OPTIMIZER_HIDE_VAR(n);
	s = (struct slot){ bucket_at(t, 4, n), bit / 8 };
	return stamp_of(s) & -(get_unaligned_le32(key_of(s, 4)) == key);
}

/*
 * The usual lookup has no call and no loop. The shorter it is, the sooner the processor
 * starts on the next, while this one waits for memory. If it meets a prefix that has
 * just been added, the answer is still right: a prefix covers its own key.
 */
bool amq_timed_contains(const struct amq_table *t, const void *key, size_t len)
{
	const struct timed *state = timed_of(t);
	unsigned long read_at, tick;
	unsigned int seq;
	u64 hash, like;
	u32 stamp;

	if (len != 4 || t->hasher.hash != AMQ_HASH_FAST || READ_ONCE(state->in_use[AMQ_IPV4][0]))
		return contains_any(t, key, len);
	/* Pairs with contains_after_tick(). */
	read_at = smp_load_acquire(&state->tick);
	tick = jiffies;
	if (unlikely(read_at != tick))
		return contains_after_tick(t, key);

	seq = raw_seqcount_begin(&t->seq);
	hash = amq_hash_fast(&t->hasher, key, 4);
	like = candidates(t, 4, hash);
	fetch_buckets(t, 4, hash);
	stamp = ipv4_stamp(t, get_unaligned_le32(key), hash, like);
	if (unlikely(like & (like - 1) || read_seqcount_retry(&t->seq, seq)))
		return contains_any(t, key, 4);
	return stamp / 2 > READ_ONCE(state->now);
}
