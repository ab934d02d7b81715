/* SPDX-License-Identifier: GPL-2.0 */
/* What the semisort kind takes from the cuckoo kind. */
#ifndef AMQ_TABLE_CUCKOO_H
#define AMQ_TABLE_CUCKOO_H

#include "buckets.h"

/* The high half of the hash picks the bucket, and the low half the tag. */
static __always_inline union amq_spot
amq_cuckoo_locate(const struct amq_table *t, const u8 *key, size_t len)
{
	const struct amq_shape *shape = &t->head.shape;
	u64 hash = amq_hash(&t->hasher, key, len);
	union amq_spot spot;

	spot.tag = 1 + amq_scale(hash, U32_MAX >> (32 - shape->width));
	spot.home = amq_scale(hash >> 32, shape->cells);
	spot.other = amq_other_bucket(shape->cells, spot.home, spot.tag);
	return spot;
}

void amq_cuckoo_fit(struct amq_shape *shape, unsigned int bits);
int amq_cuckoo_add(struct amq_table *t, struct amq_keys keys,
		   unsigned int *done);
int amq_cuckoo_del(struct amq_table *t, const void *key, size_t len);

#endif
