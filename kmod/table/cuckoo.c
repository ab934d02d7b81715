// SPDX-License-Identifier: GPL-2.0
/*
 * The cuckoo filter of Fan, Andersen, Kaminsky and Mitzenmacher. It is a
 * multiset: two keys can share buckets and a tag, so an add that was skipped
 * because the tag "is there" would let one delete remove them both.
 */
#include "cuckoo.h"

void amq_cuckoo_fit(struct amq_shape *shape, unsigned int bits)
{
	shape->width = min_t(unsigned int, bits, U8_MAX);
	shape->cells = amq_buckets_for(shape->capacity);
}

static bool cuckoo_valid(const struct amq_shape *shape)
{
	u8 width = shape->width;

	return (width == 8 || width == 12 || width == 16 || width == 32) &&
	       amq_buckets_valid(shape);
}

static void cuckoo_init(struct amq_table *t)
{
	if (t->head.shape.width <= AMQ_NARROW_WIDTH)
		t->vectors = AMQ_BUCKET_VECTORS;
	amq_buckets_init(t);
}

static void cuckoo_contains(const struct amq_table *t, struct amq_keys keys,
			    u8 *answers)
{
	amq_batch_contains(amq_buckets_layout(t), keys, answers, amq_hash_keys,
			   amq_cuckoo_locate, amq_buckets_fetch, amq_cuckoo_probe);
}

int amq_cuckoo_add(struct amq_table *t, struct amq_keys keys, unsigned int *done)
{
	return amq_batch_add(t, amq_buckets_layout(t), keys, done, amq_hash_keys,
			     amq_cuckoo_locate, amq_buckets_fetch, amq_buckets_insert);
}

int amq_cuckoo_del(struct amq_table *t, const void *key, size_t len)
{
	return amq_buckets_remove(t, amq_cuckoo_locate_key(t, key, len));
}

const struct amq_table_ops amq_cuckoo_ops = {
	.fills_up	= true,
	.own_size	= sizeof(struct amq_buckets),
	.fit		= amq_cuckoo_fit,
	.valid		= cuckoo_valid,
	.size		= amq_buckets_size,
	.init		= cuckoo_init,
	.verify		= amq_buckets_verify,
	.add		= amq_cuckoo_add,
	.del		= amq_cuckoo_del,
	.contains	= cuckoo_contains,
};
