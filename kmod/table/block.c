// SPDX-License-Identifier: GPL-2.0
/* The block kind, on general registers. block.h has the theory. */
#include <linux/math64.h>

#include "batch.h"
#include "block.h"

static void block_fit(struct amq_shape *shape, unsigned int bits)
{
	shape->cells = DIV_ROUND_UP_ULL((u64)shape->capacity * bits,
					8 * sizeof(struct amq_block));
}

static bool block_valid(const struct amq_shape *shape)
{
	return !shape->width && !shape->probes;
}

static u64 block_size(const struct amq_shape *shape)
{
	return (u64)shape->cells * sizeof(struct amq_block);
}

static __always_inline struct amq_block *block_at(struct amq_view v,
						  struct amq_spot spot)
{
	return amq_block_of(v.data, v.cells, spot.hash);
}

static __always_inline void block_fetch(struct amq_view v,
					struct amq_spot spot)
{
	amq_prefetch(block_at(v, spot));
}

static __always_inline u8 block_probe(struct amq_view v,
				      struct amq_spot spot)
{
	return amq_block_test(block_at(v, spot), spot.hash);
}

static __always_inline int block_insert(struct amq_table *t,
					struct amq_spot spot)
{
	amq_block_set(block_at(amq_view(t), spot), spot.hash);
	t->head.count[0]++;
	return 0;
}

bool amq_block_contains(const struct amq_table *t, const void *key, size_t len)
{
	return block_probe(amq_view(t), amq_locate_key(t, key, len));
}

static void block_contains(const struct amq_table *t, struct amq_keys keys,
			   u8 *answers)
{
	amq_batch_contains(t, keys, answers, amq_hash_keys, amq_locate_hash,
			   block_fetch, block_probe);
}

static int block_add(struct amq_table *t, struct amq_keys keys,
		     unsigned int *done)
{
	return amq_batch_add(t, keys, done, amq_hash_keys, amq_locate_hash,
			     block_fetch, block_insert);
}

const struct amq_table_ops amq_block_ops = {
	.fit		= block_fit,
	.valid		= block_valid,
	.size		= block_size,
	.add		= block_add,
	.contains	= block_contains,
};
