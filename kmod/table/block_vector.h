/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A batch on a block table, in the compiler's vector extensions. It hashes
 * WIDTH keys at a time, and probes the eight lanes of a block at once. The
 * includer defines WIDTH and is built with the flags of its instruction set.
 */
#ifndef AMQ_TABLE_BLOCK_VECTOR_H
#define AMQ_TABLE_BLOCK_VECTOR_H

#include "batch.h"
#include "block.h"
#include "simd.h"

#ifdef __CHECKER__
/* sparse has no vector types. */
void vector_run(const struct amq_table *t, const struct amq_keys *keys,
		u8 *answers);
#else

#define __vector_of(bytes) \
	__attribute__((vector_size(bytes), aligned(1), may_alias))

typedef u64 hashes_t __vector_of(8 * WIDTH);
typedef u32 halves_t __vector_of(4 * WIDTH);
typedef u32 lanes_t __vector_of(sizeof(struct amq_block));
typedef long long ptest_t __vector_of(sizeof(struct amq_block));

/* Hashes WIDTH keys. x86 is little-endian, so a load needs no swap. */
static __always_inline void hash_keys(const struct amq_hasher *h,
				      const u8 *keys, size_t len, u64 *out)
{
	hashes_t state = (hashes_t){} + amq_fast_start(h, len), word = {};
	size_t at;
	int i;

	for (at = 0; at < len; at += 8) {
		if (len == 4) {
			word = __builtin_convertvector(*(const halves_t *)keys,
						       hashes_t);
		} else if (len == 8) {
			word = *(const hashes_t *)keys;
		} else {
#pragma GCC unroll 8
			for (i = 0; i < WIDTH; i++)
				word[i] = get_unaligned_le64(keys + i * len + at);
		}
		state = amq_fast_stir(state ^ word, h->key[1]);
	}
	*(hashes_t *)out = state;
}

static __always_inline void visit(void *blocks, u32 cells, u64 hash, u8 *answer,
				  bool add)
{
	lanes_t *block = (lanes_t *)amq_block_of(blocks, cells, hash);
	const lanes_t salts = AMQ_BLOCK_SALTS;
	lanes_t bits = 1U << (salts * (u32)hash >> 27);

	if (add)
		*block |= bits;
	else
		*answer = __builtin_ia32_ptestc256((ptest_t)*block,
						   (ptest_t)bits);
}

static __always_inline void run(const struct amq_table *t, const u8 *keys,
				size_t len, size_t count, u8 *answers, bool add)
{
	/* Copies, since a store of an answer could alias the table. */
	const struct amq_hasher hasher = t->hasher;
	const u32 cells = t->head.shape.cells;
	void *blocks = t->data;
	size_t i, j, whole = count - count % WIDTH;
	u64 ring[AMQ_AHEAD];

	for (i = 0; i < whole; i += WIDTH) {
		u64 *hash = &ring[i % AMQ_AHEAD];

		if (i >= AMQ_AHEAD) {
#pragma GCC unroll 8
			for (j = 0; j < WIDTH; j++)
				visit(blocks, cells, hash[j],
				      answers + i - AMQ_AHEAD + j, add);
		}
		hash_keys(&hasher, keys + i * len, len, hash);
#pragma GCC unroll 8
		for (j = 0; j < WIDTH; j++)
			__builtin_prefetch(amq_block_of(blocks, cells, hash[j]));
	}
	for (i -= min_t(size_t, i, AMQ_AHEAD); i < whole; i++)
		visit(blocks, cells, ring[i % AMQ_AHEAD], answers + i, add);
	for (; i < count; i++)
		visit(blocks, cells, amq_hash_fast(&hasher, keys + i * len, len),
		      answers + i, add);
}

static __always_inline void vector_run(const struct amq_table *t,
				       const struct amq_keys *keys, u8 *answers)
{
	if (!answers)
		run(t, keys->data, keys->len, keys->count, NULL, true);
	else if (keys->len == 4)
		run(t, keys->data, 4, keys->count, answers, false);
	else if (keys->len == 8)
		run(t, keys->data, 8, keys->count, answers, false);
	else
		run(t, keys->data, keys->len, keys->count, answers, false);
}

#endif /* __CHECKER__ */
#endif
