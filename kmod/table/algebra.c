// SPDX-License-Identifier: GPL-2.0
/* Union, intersection and xor of the bits of block and bloom tables. */
#include <linux/bitops.h>
#include <linux/math64.h>

#include "block.h"
#include "table.h"

#define LANE_BITS	32
#define FIXED_ONE	65536

/* Succeeds if every key has the same bits in both tables. */
int amq_tables_alike(const struct amq_table *a, const struct amq_table *b,
		     struct amq_why *why)
{
	const struct amq_shape *x = &a->head.shape, *y = &b->head.shape;

	if (x->kind != y->kind)
		return amq_refuse(why, -EINVAL, "the filters differ in kind");
	if (!a->ops->combines)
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
		return amq_refuse_for(why, -EINVAL, AMQ_CAUSE_SEEDS_DIFFER,
				      "the filters differ in seed");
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

/*
 * Combines the piece that starts at byte @at, and returns where the next does.
 * @total starts at 0, and gives the new count after the last piece.
 */
size_t amq_table_combine_piece(struct amq_table *t, enum amq_op op,
			       const struct amq_table *other, size_t at, u64 *total)
{
	u32 tries[LANE_BITS + 1], probes = t->head.shape.probes ?: AMQ_BLOCK_LANES;
	size_t end = min(t->size, at + AMQ_PIECE);

	tabulate_tries(tries);
	for (; at < end; at += sizeof(__le32)) {
		__le32 *lane = (__le32 *)(t->data + at);

		WRITE_ONCE(*lane, apply(op, *lane, *(__le32 *)(other->data + at)));
		*total += tries[hweight32(le32_to_cpu(*lane))];
	}
	if (end == t->size)
		t->head.count[0] = DIV_ROUND_CLOSEST_ULL(*total, FIXED_ONE * probes);
	return end;
}
