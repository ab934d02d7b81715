/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A semi-sorted bucket. The order of four tags carries no meaning, so they are
 * sorted by their low four bits. Four ascending nibbles have only 3,876
 * values, which a 12-bit code names where 16 bits would spell them: that saves
 * a bit a tag. A bucket is the rest of each tag, in order, and then the code.
 */
#ifndef AMQ_TABLE_SEMISORT_H
#define AMQ_TABLE_SEMISORT_H

#include "base.h"

#define AMQ_SORTED_BITS		4
#define AMQ_SORTED_CODES	3876
#define AMQ_SORTED_CODE_MASK	0xfff

/* The nibbles of each code, the least lowest; zeros for the unused codes. */
extern u16 amq_sorted_nibbles[AMQ_SORTED_CODE_MASK + 1];

void amq_semisort_init(void);

/* The rank of a <= b <= c <= d in the combinatorial number system. */
static inline u32 amq_sorted_code(u32 a, u32 b, u32 c, u32 d)
{
	return a + b * (b + 1) / 2 + c * (c + 1) * (c + 2) / 6 +
	       d * (d + 1) * (d + 2) * (d + 3) / 24;
}

/* The code is the top of a bucket's last two bytes. */
static __always_inline u32 amq_sorted_code_at(const u8 *bucket, u32 width)
{
	return get_unaligned_le16(bucket + width / 2 - 2) >> 4;
}

/*
 * Moves each of four nibbles under its own rest, so that one test covers both.
 * @nibbles is a u64 or a vector of them.
 */
#define amq_sorted_spread(nibbles, rest) ({			\
	typeof(nibbles) __n = (nibbles);			\
	u32 __rest = (rest);					\
	u64 __even = 15 | 15ULL << 2 * __rest;			\
								\
	__n = (__n & 0xff) | __n >> 8 << 2 * __rest;		\
	(__n & __even) | (__n >> 4 & __even) << __rest;		\
})

static inline void amq_semisort_unpack(const u8 *bucket, u32 width, u32 *tags)
{
	u32 nibbles = amq_sorted_nibbles[amq_sorted_code_at(bucket, width)];
	u64 word = get_unaligned_le64(bucket);
	u32 i, rest = width - AMQ_SORTED_BITS;

	for (i = 0; i < 4; i++, word >>= rest, nibbles >>= 4)
		tags[i] = (word & ((1U << rest) - 1)) << 4 | (nibbles & 15);
}

static inline void amq_sorted_order(u32 *a, u32 *b)
{
	u32 low = min(*a, *b);

	*b = max(*a, *b);
	*a = low;
}

static inline u64 amq_semisort_pack(const u32 *tags, u32 width)
{
	u32 rest = width - AMQ_SORTED_BITS, turned[4];
	u64 word;
	int i;

	/* With the nibble on top, whole values sort as the nibbles do. */
#pragma GCC unroll 4
	for (i = 0; i < 4; i++)
		turned[i] = (tags[i] & 15) << 16 | tags[i] >> 4;
	amq_sorted_order(&turned[0], &turned[1]);
	amq_sorted_order(&turned[2], &turned[3]);
	amq_sorted_order(&turned[0], &turned[2]);
	amq_sorted_order(&turned[1], &turned[3]);
	amq_sorted_order(&turned[1], &turned[2]);

	word = amq_sorted_code(turned[0] >> 16, turned[1] >> 16,
			       turned[2] >> 16, turned[3] >> 16);
#pragma GCC unroll 4
	for (i = 3; i >= 0; i--)
		word = word << rest | (turned[i] & 0xffff);
	return word;
}

#endif
