/* SPDX-License-Identifier: GPL-2.0 */
/* The exact kind's lookup. exact.c has the theory. */
#ifndef AMQ_TABLE_EXACT_H
#define AMQ_TABLE_EXACT_H

#include <linux/math64.h>

#include "buckets.h"

#define AMQ_SIEVE_BITS	10

/* With more addresses than this, the sieve passes over a tenth of the others. */
#define AMQ_SIEVE_KEYS	6000

/**
 * struct amq_exact - a table of the exact kind
 * @buckets: the addresses
 * @reciprocal: 2^64 over the number of buckets, rounded up
 * @sieve: has the bits of every address that was ever added
 */
struct amq_exact {
	struct amq_buckets buckets;
	u64 reciprocal;
	u32 sieve[1 << AMQ_SIEVE_BITS];
};

static __always_inline struct amq_exact *amq_exact_of(const struct amq_table *t)
{
	return (struct amq_exact *)t;
}

/* Returns the word of the sieve for an address, and gives its two @bits there. */
static __always_inline u32 *amq_sieve_word(const struct amq_table *t, const void *key, u32 *bits)
{
	const u32 hash = get_unaligned_be32(key) * 0x9e3779b1;

	*bits = 1U << (hash >> 17 & 31) | 1U << (hash >> 12 & 31);
	return &amq_exact_of(t)->sieve[hash >> (32 - AMQ_SIEVE_BITS)];
}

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

static __always_inline struct amq_position amq_exact_place(u32 cells, u32 home, u32 name)
{
	return (struct amq_position){
		.tag	= 2 * name,
		.home	= home,
		.other	= amq_other_bucket(cells, home, name),
	};
}

/* In a batch the multiplier is busy, and the divider idle. */
static __always_inline struct amq_position amq_exact_locate(struct amq_layout l, u64 y)
{
	u64 product = y * l.cells;

	return amq_exact_place(l.cells, product >> 32, (u32)product / l.cells + 1);
}

/* A lone key waits for each step, so it multiplies by the reciprocal, which is exact. */
static __always_inline struct amq_position
amq_exact_locate_key(const struct amq_table *t, const void *key)
{
	const u32 cells = t->head.shape.cells;
	u64 product = (u64)amq_exact_permute(&t->hasher, get_unaligned_be32(key)) * cells;
	u32 rest = mul_u64_u64_shr((u32)product, amq_exact_of(t)->reciprocal, 64);

	return amq_exact_place(cells, product >> 32, rest + 1);
}

static __always_inline u8 amq_exact_probe(struct amq_layout l, struct amq_position pos)
{
	return AMQ_YES * !!(amq_bucket_match(l, pos.home, pos.tag) |
			    amq_bucket_match(l, pos.other, pos.tag | 1));
}

static __always_inline bool amq_exact_may_contain(const struct amq_table *t, const void *key)
{
	const u64 count = READ_ONCE(t->head.count[0]);
	const u32 *word;
	u32 bits;

	if (count > AMQ_SIEVE_KEYS)
		return true;
	word = amq_sieve_word(t, key, &bits);
	return count && (READ_ONCE(*word) & bits) == bits;
}

static __always_inline bool amq_exact_contains(const struct amq_table *t, const void *key,
					       size_t len)
{
	return len == sizeof(__be32) && amq_exact_may_contain(t, key) &&
	       amq_buckets_probe(amq_buckets_layout(t), amq_exact_locate_key(t, key),
				 amq_exact_probe);
}

#endif
