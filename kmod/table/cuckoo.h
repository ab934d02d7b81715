/* SPDX-License-Identifier: GPL-2.0 */
/* What the semisort kind takes from the cuckoo kind. */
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
	return amq_cuckoo_locate(amq_layout_of(t), amq_hash(&t->hasher, key, len));
}

void amq_cuckoo_fit(struct amq_shape *shape, unsigned int bits);
int amq_cuckoo_add(struct amq_table *t, struct amq_keys keys,
		   unsigned int *done);
int amq_cuckoo_del(struct amq_table *t, const void *key, size_t len);

#endif
