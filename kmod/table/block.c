// SPDX-License-Identifier: GPL-2.0
/* The block kind, on general registers. block.h has the theory. */
#include <linux/math64.h>

#include "batch.h"
#include "block.h"
#include "simd/simd.h"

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

static void block_init(struct amq_table *t)
{
	t->vectors = AMQ_BLOCK_VECTORS;
}

static __always_inline struct amq_block *block_at(struct amq_layout l,
						  struct amq_position pos)
{
	return amq_block_of(l.data, l.cells, pos.hash);
}

static __always_inline void block_fetch(struct amq_layout l,
					struct amq_position pos)
{
	amq_prefetch(block_at(l, pos));
}

static __always_inline u8 block_probe(struct amq_layout l,
				      struct amq_position pos)
{
	return amq_block_test(block_at(l, pos), pos.hash);
}

static __always_inline int block_insert(struct amq_table *t,
					struct amq_position pos)
{
	amq_block_set(block_at(amq_layout_of(t), pos), pos.hash);
	t->head.count[0]++;
	return 0;
}

static void block_contains(const struct amq_table *t, struct amq_keys keys,
			   u8 *answers)
{
	amq_batch_contains(amq_layout_of(t), keys, answers, amq_hash_keys,
			   amq_locate_hash, block_fetch, block_probe);
}

static int block_add(struct amq_table *t, struct amq_keys keys,
		     unsigned int *done)
{
	struct amq_vector_job job = { .keys = keys, .adds = true };

	if (amq_simd_run(t, &job)) {
		t->head.count[0] += keys.count;
		*done = keys.count;
		return 0;
	}
	return amq_batch_add(t, amq_layout_of(t), keys, done, amq_hash_keys,
			     amq_locate_hash, block_fetch, block_insert);
}

const struct amq_table_ops amq_block_ops = {
	.takes_floods	= true,
	.combines	= true,
	.fit		= block_fit,
	.valid		= block_valid,
	.size		= block_size,
	.init		= block_init,
	.add		= block_add,
	.contains	= block_contains,
};
