/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the vector batches share, in the compiler's vector extensions. The
 * includer defines WIDTH, the keys that a register hashes at once, and is built
 * with the flags of its instruction set.
 *
 * Keys go through a ring, STEP at a time. A key is hashed, prefetched FETCH_LAG
 * keys later, and probed a whole ring later. A prefetch straight after the hash
 * would wait for its chain of multiplies.
 */
#ifndef AMQ_TABLE_VECTOR_H
#define AMQ_TABLE_VECTOR_H

#include "simd.h"

#define STEP		8
#define FETCH_LAG	16

/* may_alias would crash GCC 14 for arm64, and strict aliasing is off anyway. */
#define __vector_of(bytes) __attribute__((vector_size(bytes), aligned(1)))

typedef u64 words_t __vector_of(8 * WIDTH);
typedef u32 halves_t __vector_of(8 * WIDTH);

/*
 * Each instruction set supplies what the extensions cannot say:
 *
 * times32() multiplies the low halves. GCC does not see that the high halves are
 * zero, and would spend three multiplications, or one that is slower.
 * has_bits() is whether the 32 bytes @at have all of @bits, and sum_bytes()
 * adds up 32 answers, into any lanes.
 */
#ifdef __aarch64__

typedef u32 lanes_t __vector_of(16);
typedef u64 sums_t __vector_of(16);

static __always_inline words_t times32(words_t a, u32 b)
{
	typedef u32 low_t __vector_of(8);

	asm("umull %0.2d, %1.2s, %2.2s"
	    : "=w"(a) : "w"(__builtin_convertvector(a, low_t)), "w"((low_t){} + b));
	return a;
}

static __always_inline bool has_bits(const void *at, const lanes_t *bits)
{
	const lanes_t *have = at;
	words_t lacks = (words_t)((bits[0] & ~have[0]) | (bits[1] & ~have[1]));

	return !(lacks[0] | lacks[1]);
}

static __always_inline sums_t sum_bytes(const u8 *at)
{
	const words_t *bytes = (const words_t *)at;
	sums_t sums;

	asm("uaddlv %h0, %1.16b" : "=w"(sums) : "w"(bytes[0] + bytes[1]));
	return sums;
}

#else

typedef u32 lanes_t __vector_of(32);
typedef u64 sums_t __vector_of(32);

static __always_inline words_t times32(words_t a, u32 b)
{
	asm("vpmuludq %2, %1, %0" : "=v"(a) : "v"(a), "v"((words_t){} + b));
	return a;
}

static __always_inline bool has_bits(const void *at, const lanes_t *bits)
{
	typedef long long ptest_t __vector_of(32);

	return __builtin_ia32_ptestc256(*(const ptest_t *)at, (ptest_t)*bits);
}

static __always_inline sums_t sum_bytes(const u8 *at)
{
	typedef char bytes_t __vector_of(32);

	return (sums_t)__builtin_ia32_psadbw256(*(const bytes_t *)at, (bytes_t){});
}

#endif

/*
 * AVX2 cannot multiply 64 bits. Taking both cross products in one instruction
 * is 4% faster on a small block table than what GCC makes of it.
 */
static __always_inline words_t times64(words_t a, u64 b)
{
	halves_t turned = (halves_t)((words_t){} + (b << 32 | b >> 32));
	words_t cross = (words_t)((halves_t)a * turned);

	if (WIDTH == 8)
		return a * b;
	return times32(a, b) + (cross << 32) + (cross & ~(u64)U32_MAX);
}

/* Hashes WIDTH keys. Every back end is little-endian, so a load needs no swap. */
static __always_inline words_t hash_keys(const struct amq_hasher *h,
					 const u8 *keys, size_t len)
{
	typedef u32 addrs_t __vector_of(4 * WIDTH);
	words_t state = (words_t){} + amq_fast_start(h, len);
	size_t at;
	int i;

	for (at = 0; at < len; at += 8) {
		words_t word = {};

		if (len == 4) {
			word = __builtin_convertvector(*(const addrs_t *)keys,
						       words_t);
		} else if (len == 8) {
			word = *(const words_t *)keys;
		} else {
#pragma GCC unroll 8
			for (i = 0; i < WIDTH; i++)
				word[i] = get_unaligned_le64(keys + i * len + at);
		}
		state = amq_fast_stir_by(times64, state ^ word, h->key[1]);
	}
	return state;
}

/* Counting on general registers takes a fifth of a small block table's time. */
static __always_inline unsigned int count_hits(const u8 *answers, size_t count)
{
	unsigned int i, hits = 0;
	sums_t sums = {};

	for (; count >= 32; count -= 32, answers += 32)
		sums += sum_bytes(answers);
#pragma GCC unroll 4
	for (i = 0; i < sizeof(sums) / sizeof(u64); i++)
		hits += sums[i];
	while (count--)
		hits += answers[count];
	return hits;
}

#endif
