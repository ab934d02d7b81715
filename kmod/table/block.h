/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The split-block Bloom filter. A key touches one block of eight 32-bit lanes,
 * and so one cache line. The high half of its hash picks the block. The low
 * half, times a constant for each lane, picks one bit in each lane, which a
 * vector unit does for all eight at once.
 */
#ifndef AMQ_TABLE_BLOCK_H
#define AMQ_TABLE_BLOCK_H

#include "table.h"

#define AMQ_BLOCK_LANES 8

/* The fractions of the cube roots of the first eight primes, made odd. */
#define AMQ_BLOCK_SALTS {					\
	0x428a2f99, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5,		\
	0x3956c25b, 0x59f111f1, 0x923f82a5, 0xab1c5ed5,		\
}

struct amq_block {
	__le32 lane[AMQ_BLOCK_LANES];
};

static __always_inline struct amq_block *amq_block_of(void *blocks, u32 cells,
						      u64 hash)
{
	return (struct amq_block *)blocks + amq_scale(hash >> 32, cells);
}

static __always_inline u32 amq_block_bit(u32 hash, int lane)
{
	static const u32 salts[] = AMQ_BLOCK_SALTS;

	return hash * salts[lane] >> 27;
}

static __always_inline bool amq_block_test(const struct amq_block *block,
					   u32 hash)
{
	u32 all = 1;
	int i;

	/* No early exit: a mispredicted branch costs more than the lanes. */
#pragma GCC unroll 8
	for (i = 0; i < AMQ_BLOCK_LANES; i++)
		all &= le32_to_cpu(READ_ONCE(block->lane[i])) >>
		       amq_block_bit(hash, i);
	return all;
}

static __always_inline bool amq_block_contains(const struct amq_table *t, const void *key,
					       size_t len)
{
	u64 hash = amq_hash(&t->hasher, key, len);

	return amq_block_test(amq_block_of(t->data, t->head.shape.cells, hash), hash);
}

static __always_inline void amq_block_set(struct amq_block *block, u32 hash)
{
	int i;

#pragma GCC unroll 8
	for (i = 0; i < AMQ_BLOCK_LANES; i++)
		WRITE_ONCE(block->lane[i], block->lane[i] |
			   cpu_to_le32(1U << amq_block_bit(hash, i)));
}

#endif
