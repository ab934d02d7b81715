// SPDX-License-Identifier: GPL-2.0
/* Union, intersection and xor of the bits of block and bloom tables. */
#include <linux/bitops.h>
#include <linux/err.h>
#include <linux/math64.h>

#include "block.h"
#include "set.h"

#define LANE_BITS	32
#define FIXED_ONE	65536

/* Succeeds if every key has the same bits in both tables. */
int amq_tables_alike(const struct amq_table *a, const struct amq_table *b,
		     const char **why)
{
	const struct amq_shape *x = &a->head.shape, *y = &b->head.shape;

	if (x->kind != y->kind)
		return amq_refuse(why, -EINVAL, "the filters differ in kind");
	if (x->kind != AMQ_KIND_BLOCK && x->kind != AMQ_KIND_BLOOM)
		return amq_refuse(why, -EOPNOTSUPP,
				  "set algebra works on the kinds block and bloom only");
	if (x->key_type != y->key_type)
		return amq_refuse(why, -EINVAL, "the filters differ in key type");
	if (x->symmetric != y->symmetric)
		return amq_refuse(why, -EINVAL,
				  "the filters differ in being symmetric");
	if (x->hash != y->hash)
		return amq_refuse(why, -EINVAL, "the filters differ in hash");
	if (x->cells != y->cells)
		return amq_refuse(why, -EINVAL, x->seed == y->seed ?
				  "the filters differ in size (bytes), so in capacity or rate" :
				  "the filters differ in size (bytes) and in seed");
	if (x->probes != y->probes)
		return amq_refuse(why, -EINVAL,
				  "the filters differ in their number of hashes");
	if (x->seed != y->seed)
		return amq_refuse(why, -EINVAL,
				  "the filters differ in seed: give both the same one");
	if (memcmp(a->head.fold, b->head.fold, sizeof(a->head.fold)))
		return amq_refuse(why, -EINVAL,
				  "the filters differ in how they were compressed");
	return 0;
}

/*
 * Both kinds set bits evenly within a 32-bit lane. With x of them set, the
 * next new bit takes 32 / (32 - x) tries on average. So the sum of those terms
 * is an unbiased estimate of the tries that a lane has had, and needs neither
 * a logarithm nor an even spread over the lanes, which folding spoils.
 */
static void tabulate_tries(u32 *tries)
{
	u32 x;

	tries[0] = 0;
	for (x = 0; x < LANE_BITS; x++)
		tries[x + 1] = tries[x] + FIXED_ONE * LANE_BITS / (LANE_BITS - x);
}

static __le32 apply(enum amq_op op, __le32 a, __le32 b)
{
	if (op == AMQ_OP_UNION)
		return a | b;
	return op == AMQ_OP_INTERSECT ? a & b : a ^ b;
}

static void combine_bits(struct amq_set *set, enum amq_op op,
			 const struct amq_table *other)
{
	struct amq_table *t = amq_set_locked(set)->table;
	u32 probes = t->head.shape.probes ?: AMQ_BLOCK_LANES;
	const __le32 *from = (const __le32 *)other->data;
	size_t i = 0, lanes = t->size / sizeof(*from);
	__le32 *to = (__le32 *)t->data;
	u32 tries[LANE_BITS + 1];
	u64 total = 0;

	tabulate_tries(tries);
	while (i < lanes) {
		size_t end = min(lanes, i + AMQ_PIECE / sizeof(*from));

		spin_lock_bh(&set->lock);
		for (; i < end; i++) {
			WRITE_ONCE(to[i], apply(op, to[i], from[i]));
			total += tries[hweight32(le32_to_cpu(to[i]))];
		}
		if (i == lanes)
			t->head.count[0] = DIV_ROUND_CLOSEST_ULL(total,
								 FIXED_ONE * probes);
		spin_unlock_bh(&set->lock);
		cond_resched();
	}
}

/* The caller holds the mutex. The set keeps its own exemptions. */
int amq_set_combine(struct amq_set *set, enum amq_op op,
		    const struct amq_contents *other, const char **why)
{
	struct amq_contents parts = *amq_set_locked(set);
	int err = amq_tables_alike(parts.table, other->table, why);

	if (err)
		return err;
	if (other->exempt && !amq_ranges_equal(parts.exempt, other->exempt))
		return amq_refuse(why, -EINVAL,
				  "the source has exemptions that differ from the destination's");
	/* A table cannot list the keys that the other side's ranges cover. */
	if (op != AMQ_OP_UNION && (parts.ranges || other->ranges))
		return amq_refuse(why, -EOPNOTSUPP,
				  "intersect and xor cannot take a filter that has ranges");

	if (other->ranges) {
		parts.ranges = amq_ranges_merge(parts.ranges, other->ranges,
						false, why);
		if (IS_ERR(parts.ranges))
			return PTR_ERR(parts.ranges);
		err = amq_set_replace(set, &parts, why);
		if (err)
			return err;
	}
	combine_bits(set, op, other->table);
	return 0;
}
