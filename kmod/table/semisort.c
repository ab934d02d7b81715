// SPDX-License-Identifier: GPL-2.0
/* The cuckoo filter on semi-sorted buckets, which semisort.h explains. */
#include <linux/cache.h>

#include "lookup.h"
#include "semisort.h"

u16 amq_sorted_nibbles[AMQ_SORTED_CODE_MASK + 1] __ro_after_init;

void amq_semisort_init(void)
{
	u32 n;

	for (n = 0; n <= U16_MAX; n++) {
		u32 a = n & 15, b = n >> 4 & 15, c = n >> 8 & 15, d = n >> 12;

		if (a <= b && b <= c && c <= d)
			amq_sorted_nibbles[amq_sorted_code(a, b, c, d)] = n;
	}
}

static bool semisort_valid(const struct amq_shape *shape)
{
	u8 width = shape->width;

	return (width == 9 || width == 13 || width == 17) &&
	       amq_buckets_valid(shape);
}

static void semisort_init(struct amq_table *t)
{
	amq_buckets_of(t)->sorted = true;
	t->vectors = AMQ_BUCKET_VECTORS;
	amq_buckets_init(t);
}

static bool semisort_verify(const struct amq_table *t)
{
	u32 bucket;

	for (bucket = 0; bucket < t->head.shape.cells; bucket++) {
		const u8 *at = amq_bucket_at(amq_buckets_layout(t), bucket);

		if (amq_sorted_code_at(at, t->head.shape.width) >= AMQ_SORTED_CODES)
			return false;
		if (!(bucket % AMQ_PIECE))
			cond_resched();
	}
	return amq_buckets_verify(t);
}

static __always_inline u64 sorted_match(struct amq_layout l, u32 bucket,
					u32 tag)
{
	u32 rest = l.width - AMQ_SORTED_BITS;
	const u8 *at = amq_bucket_at(l, bucket);
	u64 nibbles = amq_sorted_nibbles[amq_sorted_code_at(at, l.width)];
	u64 word = get_unaligned_le64(at);

	nibbles = amq_sorted_spread(nibbles ^ (tag & 15) * 0x1111, rest);
	return amq_zero_lane((word ^ (tag >> 4) * l.lanes) | nibbles, l.lanes, l.tops);
}

static __always_inline u8 semisort_probe(struct amq_layout l,
					 struct amq_position pos)
{
	return !!(sorted_match(l, pos.home, pos.tag) |
		  sorted_match(l, pos.other, pos.tag));
}

bool amq_semisort_contains(const struct amq_table *t, const void *key,
			   size_t len)
{
	return amq_buckets_probe(amq_buckets_layout(t), amq_cuckoo_locate_key(t, key, len),
				 semisort_probe);
}

static void semisort_contains(const struct amq_table *t, struct amq_keys keys,
			      u8 *answers)
{
	amq_batch_contains(amq_buckets_layout(t), keys, answers, amq_hash_keys,
			   amq_cuckoo_locate, amq_buckets_fetch, semisort_probe);
}

const struct amq_table_ops amq_semisort_ops = {
	.fills_up	= true,
	.own_size	= sizeof(struct amq_buckets),
	.fit		= amq_cuckoo_fit,
	.valid		= semisort_valid,
	.size		= amq_buckets_size,
	.init		= semisort_init,
	.verify		= semisort_verify,
	.add		= amq_cuckoo_add,
	.del		= amq_cuckoo_del,
	.contains	= semisort_contains,
};
