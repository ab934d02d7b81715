/* SPDX-License-Identifier: GPL-2.0 */
/* The exact kind's lookup. exact.c has the theory. */
#ifndef AMQ_TABLE_EXACT_H
#define AMQ_TABLE_EXACT_H

#include "buckets.h"

u32 amq_exact_feistel(const struct amq_hasher *h, u32 x, bool undo);

/* Wellons's multipliers. With one, consecutive addresses would stay in step. */
static __always_inline u32 amq_exact_permute(const struct amq_hasher *h, u32 x)
{
	if (unlikely(h->hash != AMQ_HASH_FAST))
		return amq_exact_feistel(h, x, false);
	x ^= h->key[0];
	x = (x ^ x >> 16) * 0x21f0aaad;
	x = ((x ^ x >> 16) + h->key[1]) * 0x735a2d97;
	return x ^ x >> 16;
}

static __always_inline struct amq_position amq_exact_locate(struct amq_layout l, u64 y)
{
	u64 product = y * l.cells;
	/* A reciprocal is slower in batches: the multiplier is busy, and the divider idle. */
	u32 name = (u32)product / l.cells + 1;
	struct amq_position pos;

	pos.tag = 2 * name;
	pos.home = product >> 32;
	pos.other = amq_other_bucket(l.cells, pos.home, name);
	return pos;
}

static __always_inline struct amq_position
amq_exact_locate_key(const struct amq_table *t, const void *key)
{
	return amq_exact_locate(amq_buckets_layout(t),
				amq_exact_permute(&t->hasher, get_unaligned_be32(key)));
}

static __always_inline u8 amq_exact_probe(struct amq_layout l, struct amq_position pos)
{
	return AMQ_YES * !!(amq_bucket_match(l, pos.home, pos.tag) |
			    amq_bucket_match(l, pos.other, pos.tag | 1));
}

/* A filter that has only ranges does not pay for its empty table. */
static __always_inline bool amq_exact_contains(const struct amq_table *t, const void *key,
					       size_t len)
{
	return len == sizeof(__be32) && READ_ONCE(t->head.count[0]) &&
	       amq_buckets_probe(amq_buckets_layout(t), amq_exact_locate_key(t, key), amq_exact_probe);
}

#endif
