/* SPDX-License-Identifier: GPL-2.0 */
/* The cuckoo kind's lookup, and what the semisort kind shares with it. */
#ifndef AMQ_TABLE_CUCKOO_H
#define AMQ_TABLE_CUCKOO_H

#include "buckets.h"

/* How many tags there are: zero is an empty slot. */
static __always_inline u32 amq_cuckoo_tags(u32 width)
{
	return U32_MAX >> (32 - width);
}

/* The high half of the hash picks the bucket, and the low half the tag. */
static __always_inline struct amq_position amq_cuckoo_locate(struct amq_layout l, u64 hash)
{
	struct amq_position pos;

	pos.tag = 1 + amq_scale(hash, amq_cuckoo_tags(l.width));
	pos.home = amq_scale(hash >> 32, l.cells);
	pos.other = amq_other_bucket(l.cells, pos.home, pos.tag);
	return pos;
}

static __always_inline struct amq_position
amq_cuckoo_locate_key(const struct amq_table *t, const void *key, size_t len)
{
	return amq_cuckoo_locate(amq_buckets_layout(t), amq_hash(&t->hasher, key, len));
}

static __always_inline u8 amq_cuckoo_probe(struct amq_layout l, struct amq_position pos)
{
	return !!(amq_bucket_match(l, pos.home, pos.tag) |
		  amq_bucket_match(l, pos.other, pos.tag));
}

static __always_inline bool
amq_cuckoo_contains(const struct amq_table *t, const void *key, size_t len)
{
	return amq_buckets_probe(amq_buckets_layout(t), amq_cuckoo_locate_key(t, key, len),
				 amq_cuckoo_probe);
}

void amq_cuckoo_fit(struct amq_shape *shape, unsigned int bits);
int amq_cuckoo_add(struct amq_table *t, struct amq_keys keys,
		   unsigned int *done);
int amq_cuckoo_del(struct amq_table *t, const void *key, size_t len);

#endif
