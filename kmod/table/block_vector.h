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

/*
 * Keys go through a ring, STEP at a time. A key is hashed, prefetched FETCH_LAG
 * keys later, and probed a whole RING later. A prefetch straight after the hash
 * would wait for its chain of multiplies. With a ring of 64, a table far beyond
 * the caches loses a fifth of its speed.
 */
#define STEP		8
#define FETCH_LAG	16
#define RING		128

/* A table up to this size stays in the L2 cache, where a prefetch only costs. */
#define NEAR_BYTES	(768 << 10)

/*
 * Multiplies the low halves. GCC does not see that the high halves are zero,
 * and would spend three multiplications, or one that is slower.
 */
static __always_inline hashes_t times32(hashes_t a, u32 b)
{
	asm("vpmuludq %1, %0, %0" : "+v"(a) : "v"((hashes_t){} + b));
	return a;
}

/* Hashes WIDTH keys. x86 is little-endian, so a load needs no swap. */
static __always_inline hashes_t hash_keys(const struct amq_hasher *h,
					  const u8 *keys, size_t len)
{
	hashes_t state = (hashes_t){} + amq_fast_start(h, len);
	size_t at;
	int i;

	for (at = 0; at < len; at += 8) {
		hashes_t word = {};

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
	return state;
}

/* A hash, with the offset of its block in place of the high half. */
struct place {
	u32 hash;
	u32 offset;
};

static __always_inline void locate(hashes_t hashes, u32 cells, struct place *out)
{
	hashes_t block = times32(hashes >> 32, cells) >> 32;

	*(hashes_t *)out = block * sizeof(struct amq_block) << 32 |
			   (hashes & U32_MAX);
}

enum job { ADD, LOOK_FAR, LOOK_NEAR };

static __always_inline void visit(void *block, u32 hash, u8 *answers, size_t at,
				  enum job job)
{
	const lanes_t salts = AMQ_BLOCK_SALTS;
	lanes_t bits = 1U << (salts * hash >> 27);

	if (job == ADD)
		*(lanes_t *)block |= bits;
	else
		answers[at] = __builtin_ia32_ptestc256(*(ptest_t *)block,
						       (ptest_t)bits);
}

static __always_inline void run(const struct amq_table *t, const u8 *keys,
				size_t len, size_t count, u8 *answers,
				struct place *ring, enum job job)
{
	/* Copies, since a store of an answer could alias the table. */
	const struct amq_hasher hasher = t->hasher;
	const u32 cells = t->head.shape.cells;
	void *blocks = t->data;
	size_t i, j, whole = count - count % STEP;

	for (i = 0; i < whole + RING; i += STEP) {
		struct place *soon = &ring[(i - FETCH_LAG) % RING];
		struct place *now = &ring[i % RING];

		if (i >= RING) {
#pragma GCC unroll 8
			for (j = 0; j < STEP; j++) {
				if (job != LOOK_NEAR)
					amq_prefetch(blocks + soon[j].offset);
				visit(blocks + now[j].offset, now[j].hash,
				      answers, i - RING + j, job);
			}
		} else if (job != LOOK_NEAR) {
#pragma GCC unroll 8
			for (j = 0; j < STEP; j++)
				amq_prefetch(blocks + soon[j].offset);
		}
		if (i < whole) {
#pragma GCC unroll 2
			for (j = 0; j < STEP; j += WIDTH)
				locate(hash_keys(&hasher, keys + (i + j) * len, len),
				       cells, now + j);
		}
	}
	for (i = whole; i < count; i++) {
		u64 hash = amq_hash_fast(&hasher, keys + i * len, len);

		visit(amq_block_of(blocks, cells, hash), hash, answers, i, job);
	}
}

static __always_inline void look(const struct amq_table *t,
				 const struct amq_keys *keys, u8 *answers,
				 struct place *ring, enum job job)
{
	if (keys->len == 4)
		run(t, keys->data, 4, keys->count, answers, ring, job);
	else if (keys->len == 8)
		run(t, keys->data, 8, keys->count, answers, ring, job);
	else
		run(t, keys->data, keys->len, keys->count, answers, ring, job);
}

static __always_inline void vector_run(const struct amq_table *t,
				       const struct amq_keys *keys, u8 *answers)
{
	/* A place that no key has filled prefetches the first block. */
	struct place ring[RING] __aligned(64) = {};

	if (!answers)
		run(t, keys->data, keys->len, keys->count, NULL, ring, ADD);
	else if (t->size <= NEAR_BYTES)
		look(t, keys, answers, ring, LOOK_NEAR);
	else
		look(t, keys, answers, ring, LOOK_FAR);
}

#endif /* __CHECKER__ */
#endif
