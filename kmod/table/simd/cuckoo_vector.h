/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A vector batch on a cuckoo or semisort table whose buckets fit a word. Each
 * lane takes one key through the steps of cuckoo.h and buckets.h. On general
 * registers those keep a large table at two thirds of what memory allows.
 */
#ifndef AMQ_TABLE_CUCKOO_VECTOR_H
#define AMQ_TABLE_CUCKOO_VECTOR_H

#include "table/lookup.h"
#include "table/semisort.h"
#include "vector.h"

/* Half of the block kind's, for twice the loads; longer gains nothing. */
#define CUCKOO_RING 64

struct cuckoo_ring {
	u32 offset[CUCKOO_RING][2];	/* of a key's two buckets */
	u64 tag[CUCKOO_RING];
};

static __always_inline void cuckoo_locate(struct amq_layout l, words_t hashes,
					  struct cuckoo_ring *ring, size_t at)
{
	const u32 bytes = amq_bucket_bytes(l.width);
	words_t tag = 1 + (times32(hashes, amq_cuckoo_tags(l.width)) >> 32);
	words_t home = times32(hashes >> 32, l.cells) >> 32;
	words_t other = (words_t)amq_tag_hash((halves_t)tag);

	other = times32(other, l.cells) >> 32 | 1;
	other += ((words_t)((halves_t)other < (halves_t)home) & l.cells) - home;
	*(words_t *)ring->offset[at] = times32(home, bytes) |
				       times32(other, bytes) << 32;
	*(words_t *)&ring->tag[at] = tag;
}

/* Puts a copy of each lane's @value in each of four fields of @width bits. */
static __always_inline words_t four_of(words_t value, u32 width)
{
	value |= value << width;
	return value | value << 2 * width;
}

/* Nonzero in each lane whose key has its tag in the bucket on that @side. */
static __always_inline words_t cuckoo_match(struct amq_layout l,
					    const struct cuckoo_ring *ring,
					    size_t at, int side, bool sorted)
{
	typedef u16 found_t __vector_of(2 * WIDTH);
	words_t tag = *(const words_t *)&ring->tag[at], words = {}, nibbles;
	const u32 rest = l.width - AMQ_SORTED_BITS;
	found_t found = {};
	int i;

#pragma GCC unroll 8
	for (i = 0; i < WIDTH; i++) {
		const u8 *bucket = l.data + ring->offset[at + i][side];

		words[i] = get_unaligned_le64(bucket);
		if (sorted)
			found[i] = amq_sorted_nibbles[amq_sorted_code_at(bucket, l.width)];
	}
	if (!sorted)
		return amq_zero_lane(words ^ four_of(tag, l.width), l.lanes, l.tops);
	nibbles = __builtin_convertvector(found, words_t);
	nibbles = amq_sorted_spread(nibbles ^ times32(tag & 15, 0x1111), rest);
	return amq_zero_lane((words ^ four_of(tag >> 4, rest)) | nibbles, l.lanes, l.tops);
}

static __always_inline void cuckoo_probe(struct amq_layout l,
					 const struct cuckoo_ring *ring,
					 size_t at, u8 *answers, bool sorted)
{
	typedef u8 answers_t __vector_of(WIDTH);
	words_t match = cuckoo_match(l, ring, at, 0, sorted) |
			cuckoo_match(l, ring, at, 1, sorted);

	*(answers_t *)answers = __builtin_convertvector((match != 0) & 1, answers_t);
}

static __always_inline void cuckoo_run(const struct amq_table *t, const u8 *keys,
				       size_t len, size_t count, u8 *answers,
				       struct cuckoo_ring *ring, bool sorted)
{
	const struct amq_hasher hasher = t->hasher;
	const struct amq_layout l = amq_buckets_layout(t);
	size_t i, j, whole = count - count % STEP;

	for (i = 0; i < whole + CUCKOO_RING; i += STEP) {
		const u32 *soon = (u32 *)ring->offset + 2 * ((i - FETCH_LAG) % CUCKOO_RING);
		size_t now = i % CUCKOO_RING;

#pragma GCC unroll 16
		for (j = 0; j < 2 * STEP; j++) {
			amq_prefetch(l.data + soon[j]);
			amq_prefetch(l.data + soon[j] + sizeof(u64) - 1);
		}
		for (j = 0; i >= CUCKOO_RING && j < STEP; j += WIDTH)
			cuckoo_probe(l, ring, now + j,
				     answers + i - CUCKOO_RING + j, sorted);
		amq_prefetch_keys(keys + i * len);
		for (j = 0; i < whole && j < STEP; j += WIDTH)
			cuckoo_locate(l, hash_keys(&hasher, keys + (i + j) * len, len),
				      ring, now + j);
	}
	for (i = whole; i < count; i++)
		answers[i] = sorted ? amq_semisort_contains(t, keys + i * len, len) :
				      amq_cuckoo_contains(t, keys + i * len, len);
}

static noinline void cuckoo_batch(const struct amq_table *t,
				  const struct amq_keys *keys, u8 *answers)
{
	/* An offset that no key has filled prefetches the first bucket. */
	struct cuckoo_ring ring __aligned(64) = {};

	if (amq_buckets_of(t)->sorted)
		cuckoo_run(t, keys->data, keys->len, keys->count, answers, &ring, true);
	else
		cuckoo_run(t, keys->data, keys->len, keys->count, answers, &ring, false);
}

#endif
