/* SPDX-License-Identifier: GPL-2.0 */
/* Where the timed kind keeps a key, for its readers and its writer. timed.c has the theory. */
#ifndef AMQ_TABLE_TIMED_SLOTS_H
#define AMQ_TABLE_TIMED_SLOTS_H

#include <linux/bitops.h>
#include <linux/ktime.h>

#include "buckets.h"

#define SLOTS		8
#define NEVER		(U32_MAX / 2)
#define LENGTHS		128	/* a prefix is shorter than its address */

/* The tags and the lengths in use, for each part; and what the writer keeps. */
struct timed {
	struct amq_table table;
	u8 *tags[AMQ_FAMILIES];
	s64 skew;		/* its clock, less the seconds since boot */
	unsigned long tick;	/* the jiffy in which a lookup last read the clock */
	u32 now;		/* and what it read */
	u32 in_use[AMQ_FAMILIES][LENGTHS / 32];
	u32 entries[AMQ_FAMILIES][LENGTHS];
	u32 held[AMQ_FAMILIES];
	u32 sent[AMQ_FAMILIES];	/* how many of those a sender made */
	s64 epoch;		/* the latest that it has had, as a Unix time */
	u32 soonest;		/* no entry is gone before this */
	u32 crowded[AMQ_FAMILIES]; /* when a sender last found no room to be made */
	u64 swept;		/* buckets, of a sweep under way */
};

static __always_inline struct timed *timed_of(const struct amq_table *t)
{
	return (struct timed *)t;
}

static __always_inline bool has_prefixes(const struct amq_table *t)
{
	return amq_key_types[t->head.shape.key_type].has_families;
}

/* A key as a slot has it. */
struct item {
	u8 key[sizeof(struct amq_flow)];
	size_t len;
	bool is_prefix;
	u64 hash;
};

struct slot {
	u8 *bucket;
	unsigned int i;
};

/* A clock that cannot be set. It reads 1 when the table is made. */
static inline u32 now_of(const struct amq_table *t)
{
	return ktime_get_boottime_seconds() + timed_of(t)->skew;
}

static __always_inline size_t bucket_size(size_t len)
{
	return SLOTS * (sizeof(__le32) + len);
}

static __always_inline u8 *bucket_at(const struct amq_table *t, size_t len, u32 n)
{
	size_t start = amq_family_of(len) ? t->head.shape.cells * bucket_size(4) : 0;

	return t->data + start + n * bucket_size(len);
}

static __always_inline u32 cell_for(const struct amq_table *t, size_t len, u32 hash)
{
	return amq_scale(hash, amq_family_of(len) ? t->head.shape.cells2 : t->head.shape.cells);
}

static __always_inline u8 *bucket_for(const struct amq_table *t, size_t len, u32 hash)
{
	return bucket_at(t, len, cell_for(t, len, hash));
}

static __always_inline u8 *stamp_at(struct slot s)
{
	return s.bucket + sizeof(__le32) * s.i;
}

static __always_inline u32 stamp_of(struct slot s)
{
	return get_unaligned_le32(stamp_at(s));
}

static __always_inline u8 *key_of(struct slot s, size_t len)
{
	return s.bucket + SLOTS * sizeof(__le32) + len * s.i;
}

static __always_inline u8 *tags_at(const struct amq_table *t, size_t len, size_t n)
{
	return timed_of(t)->tags[amq_family_of(len)] + SLOTS * n;
}

/* Sends for the buckets, so that a key that is there does not wait for its tag first. */
static __always_inline void fetch_buckets(const struct amq_table *t, size_t len, u64 hash)
{
	size_t at;

	for (at = 0; at < bucket_size(len); at += 64) {
		amq_prefetch(bucket_for(t, len, hash) + at);
		amq_prefetch(bucket_for(t, len, hash >> 32) + at);
	}
}

static __always_inline void item_init(const struct amq_table *t, struct item *item,
				      const void *key, size_t len, unsigned int prefix_len)
{
	memcpy(item->key, key, len);
	item->len = len;
	item->is_prefix = has_prefixes(t) && prefix_len < 8 * len;
	if (item->is_prefix) {
		amq_addr_fill(item->key, len, prefix_len, 0);
		item->key[prefix_len / 8] |= 0x80 >> prefix_len % 8;
	}
	item->hash = amq_hash(&t->hasher, item->key, len);
	fetch_buckets(t, len, item->hash);
}

/* Sets bit 8i + 7 for each slot i of the bucket that has @tag, and now and then for another. */
static __always_inline u64 tags_like(const struct amq_table *t, size_t len, u32 hash, u8 tag)
{
	u64 tags = get_unaligned_le64(tags_at(t, len, cell_for(t, len, hash)));
	const u64 ones = U64_MAX / U8_MAX;

	return amq_zero_lane(tags ^ tag * ones, ones, ones << 7);
}

/* The slots that could have the key. Odd bits are for the bucket of the hash's high half. */
static __always_inline u64 candidates(const struct amq_table *t, size_t len, u64 hash)
{
	return tags_like(t, len, hash, hash) >> 1 | tags_like(t, len, hash >> 32, hash);
}

/* Finds the key's slot, even if it has expired, and returns its expiry or 0. */
static __always_inline u32 find_key(const struct amq_table *t, const u8 *key, size_t len,
				    bool is_prefix, u64 hash, struct slot *s)
{
	u64 like;
	u32 bit;

	for (like = candidates(t, len, hash); like; like &= like - 1) {
		bit = __ffs64(like);
		*s = (struct slot){ bucket_for(t, len, bit % 2 ? hash >> 32 : hash), bit / 8 };
		if (stamp_of(*s) && (stamp_of(*s) & 1) == is_prefix &&
		    !memcmp(key_of(*s, len), key, len))
			return stamp_of(*s) / 2;
	}
	return 0;
}

/* Counts the buckets of both parts in one run. Gives NULL after the last. */
static inline u8 *nth_bucket(const struct amq_table *t, u64 n, size_t *len)
{
	const struct amq_shape *shape = &t->head.shape;

	*len = n < shape->cells ? amq_key_types[shape->key_type].shortest : 16;
	if (n >= (u64)shape->cells + shape->cells2)
		return NULL;
	return bucket_at(t, *len, n < shape->cells ? n : n - shape->cells);
}

/* Moves @cursor on to the next slot that has an entry, live or not. */
static inline bool next_slot(const struct amq_table *t, u64 *cursor, struct slot *s, size_t *len)
{
	do {
		s->bucket = nth_bucket(t, *cursor / SLOTS, len);
		s->i = *cursor % SLOTS;
		if (!(++*cursor % AMQ_PIECE))
			cond_resched();
	} while (s->bucket && !stamp_of(*s));
	return s->bucket;
}

u32 amq_timed_expiry(const struct amq_table *t, const struct item *item);
u32 amq_timed_find_prefix(const struct amq_table *t, const void *key, size_t len,
			  unsigned int *prefix_len);

#endif
