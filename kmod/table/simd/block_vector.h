/* SPDX-License-Identifier: GPL-2.0 */
/* A vector batch on a block table, which probes eight lanes at once. */
#ifndef AMQ_TABLE_BLOCK_VECTOR_H
#define AMQ_TABLE_BLOCK_VECTOR_H

#include "table/block.h"
#include "vector.h"

/* With a ring of 64, a table far beyond the caches is a quarter slower. */
#define BLOCK_RING 128

/* A table up to this size stays in L2, where prefetching it costs up to 20%. */
#define NEAR_BYTES (768 << 10)

enum block_job { ADD, LOOK_FAR, LOOK_NEAR };

/* A hash, with the offset of its block in place of the high half. */
struct place {
	u32 hash;
	u32 offset;
};

static __always_inline void block_locate(words_t hashes, u32 cells,
					 struct place *out)
{
	const u64 size = sizeof(struct amq_block);
	words_t scaled = times32(hashes >> 32, cells * size);

	*(words_t *)out = (scaled & -size << 32) | (hashes & U32_MAX);
}

static __always_inline void block_visit(void *block, u32 hash, u8 *answers,
					size_t at, enum block_job job)
{
	/* GCC takes a vector that is wider than a register apart, lane by lane. */
	lanes_t bits[sizeof(struct amq_block) / sizeof(lanes_t)];
	static const u32 salts[] = AMQ_BLOCK_SALTS;
	size_t i;

#pragma GCC unroll 2
	for (i = 0; i < ARRAY_SIZE(bits); i++) {
		bits[i] = 1U << (((const lanes_t *)salts)[i] * hash >> 27);
		if (job == ADD)
			((lanes_t *)block)[i] |= bits[i];
	}
	if (job != ADD)
		answers[at] = has_bits(block, bits);
}

static __always_inline void block_run(const struct amq_table *t, const u8 *keys,
				      size_t len, size_t count, u8 *answers,
				      struct place *ring, enum block_job job)
{
	/* Copies, since a store of an answer could alias the table. */
	const struct amq_hasher hasher = t->hasher;
	const u32 cells = t->head.shape.cells;
	void *blocks = t->data;
	size_t i, j, whole = count - count % STEP;

	for (i = 0; i < whole + BLOCK_RING; i += STEP) {
		struct place *soon = &ring[(i - FETCH_LAG) % BLOCK_RING];
		struct place *now = &ring[i % BLOCK_RING];

		if (i >= BLOCK_RING) {
#pragma GCC unroll 8
			for (j = 0; j < STEP; j++) {
				if (job != LOOK_NEAR)
					amq_prefetch(blocks + soon[j].offset);
				block_visit(blocks + now[j].offset, now[j].hash,
					    answers, i - BLOCK_RING + j, job);
			}
		} else if (job != LOOK_NEAR) {
#pragma GCC unroll 8
			for (j = 0; j < STEP; j++)
				amq_prefetch(blocks + soon[j].offset);
		}
		if (i >= whole)
			continue;
		amq_prefetch_keys(keys + i * len);
#pragma GCC unroll 4
		for (j = 0; j < STEP; j += WIDTH)
			block_locate(hash_keys(&hasher, keys + (i + j) * len, len),
				     cells, now + j);
	}
	for (i = whole; i < count; i++) {
		u64 hash = amq_hash_fast(&hasher, keys + i * len, len);

		block_visit(amq_block_of(blocks, cells, hash), hash, answers, i, job);
	}
}

static __always_inline void block_look(const struct amq_table *t,
				       const struct amq_keys *keys, u8 *answers,
				       struct place *ring, enum block_job job)
{
	if (keys->len == 4)
		block_run(t, keys->data, 4, keys->count, answers, ring, job);
	else if (keys->len == 8)
		block_run(t, keys->data, 8, keys->count, answers, ring, job);
	else
		block_run(t, keys->data, keys->len, keys->count, answers, ring, job);
}

static noinline void block_batch(const struct amq_table *t, struct amq_vector_job *job)
{
	/* A place that no key has filled prefetches the first block. */
	struct place ring[BLOCK_RING] __aligned(64) = {};
	const struct amq_keys *keys = &job->keys;

	if (job->adds)
		block_run(t, keys->data, keys->len, keys->count, NULL, ring, ADD);
	else if (t->size <= NEAR_BYTES)
		block_look(t, keys, job->answers, ring, LOOK_NEAR);
	else
		block_look(t, keys, job->answers, ring, LOOK_FAR);
}

#endif
