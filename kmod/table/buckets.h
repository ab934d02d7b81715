/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The cuckoo hash table under the cuckoo, semisort and exact kinds.
 *
 * A key is a nonzero tag in one of two buckets of four slots. With m buckets,
 * a tag in bucket i has its other bucket at (h(tag) - i) mod m, so it can move
 * without its key. m is even and h is odd, which keeps the two buckets apart.
 * With m = 10 and h = 7, buckets 2 and 5 are partners, and so are 8 and 9.
 *
 * Buckets are packed end to end, little-endian, the first slot lowest.
 */
#ifndef AMQ_TABLE_BUCKETS_H
#define AMQ_TABLE_BUCKETS_H

#include "batch.h"

/* Up to this width a bucket fits a word; above it, each half does. */
#define AMQ_NARROW_WIDTH 16

/* A search this long fills a large table to nearly 97%. */
#define AMQ_QUEUE_LEN 2048

struct amq_buckets {
	struct amq_table table;
	u64 lanes;		/* the lowest bit of each tag in a word */
	u64 tops;		/* and the highest */
	u8 side_bit;		/* the bit of a tag that says which of its buckets it is in */
	bool sorted;		/* the buckets are semi-sorted */
	u32 queue[AMQ_QUEUE_LEN];
};

static __always_inline struct amq_buckets *amq_buckets_of(const struct amq_table *t)
{
	return (struct amq_buckets *)t;
}

static __always_inline struct amq_layout amq_buckets_layout(const struct amq_table *t)
{
	struct amq_layout l = amq_layout_of(t);

	l.lanes = amq_buckets_of(t)->lanes;
	l.tops = amq_buckets_of(t)->tops;
	return l;
}

u32 amq_buckets_for(u32 capacity);
bool amq_buckets_valid(const struct amq_shape *shape);
u64 amq_buckets_size(const struct amq_shape *shape);
void amq_buckets_init(struct amq_table *t);
bool amq_buckets_verify(const struct amq_table *t);

void amq_bucket_read(const struct amq_table *t, u32 bucket, u32 *tags);
int amq_buckets_insert(struct amq_table *t, struct amq_position pos);
int amq_buckets_remove(struct amq_table *t, struct amq_position pos);

/*
 * A linear h leaves the buckets in small closed groups. This and the other
 * macros here take a number or a vector of them.
 */
#define amq_tag_hash(name) ({				\
	typeof(name) __h = (name) * 0x9e3779b1;		\
							\
	(__h ^ __h >> 15) * 0x85ebca77;			\
})

/* @name is the part of a tag that is the same in both of its buckets. */
static __always_inline u32 amq_other_bucket(u32 cells, u32 bucket, u32 name)
{
	u32 h = amq_scale(amq_tag_hash(name), cells) | 1;

	return h - bucket + (h < bucket ? cells : 0);
}

/* The odd bit of a semisort tag is the one that sorting saves. */
static __always_inline u32 amq_bucket_bytes(u32 width)
{
	return width / 2;
}

static __always_inline u8 *amq_bucket_at(struct amq_layout l, u32 bucket)
{
	return l.data + (size_t)bucket * amq_bucket_bytes(l.width);
}

/* A bucket is read a word at a time, and the word may end in the next line. */
static __always_inline void amq_bucket_fetch(struct amq_layout l, u32 bucket)
{
	amq_prefetch(amq_bucket_at(l, bucket));
	amq_prefetch(amq_bucket_at(l, bucket) + max(amq_bucket_bytes(l.width), 8U) - 1);
}

static __always_inline void amq_buckets_fetch(struct amq_layout l,
					      struct amq_position pos)
{
	amq_bucket_fetch(l, pos.home);
	amq_bucket_fetch(l, pos.other);
}

/*
 * Nonzero if a lane of @word is zero: only then does taking one from each lane
 * set a top bit that was clear. Bits above the last lane do not matter.
 */
#define amq_zero_lane(word, lanes, tops) ({		\
	typeof(word) __word = (word);			\
							\
	(__word - (lanes)) & ~__word & (tops);		\
})

/* Nonzero if a bucket of plain tags holds @tag. */
static __always_inline u64 amq_bucket_match(struct amq_layout l,
					    u32 bucket, u32 tag)
{
	const u8 *at = amq_bucket_at(l, bucket);
	u64 match, tags = tag * l.lanes;

	match = amq_zero_lane(get_unaligned_le64(at) ^ tags, l.lanes, l.tops);
	if (l.width > AMQ_NARROW_WIDTH)
		match |= amq_zero_lane(get_unaligned_le64(at + l.width / 4) ^ tags,
				       l.lanes, l.tops);
	return match;
}

/*
 * A reader can look in one bucket before a tag arrives and in the other after
 * it has left, or see a bucket half written. So it retries if any bucket
 * changed meanwhile. Pairs with the write sections of buckets.c.
 */
static __always_inline u8 amq_buckets_probe(struct amq_layout l,
					    struct amq_position pos,
					    amq_probe_fn *probe)
{
	unsigned int seq;
	u8 answer;

	do {
		seq = raw_read_seqcount_begin(&l.t->seq);
		answer = probe(l, pos);
	} while (read_seqcount_retry(&l.t->seq, seq));
	return answer;
}

#endif
