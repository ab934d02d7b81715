// SPDX-License-Identifier: GPL-2.0
/*
 * The classic Bloom filter. The hash starts a 64-bit congruential sequence,
 * and the top bits of each term pick a word and a bit in it. Double hashing
 * would be as fast, but cannot reach a low rate in a small table.
 *
 * Compressing folds the tail of the table onto its head: word w moves to
 * w mod the new size. Every key keeps its bits, provided that a probe starts
 * from the first size and replays each fold. From 10 words to 8 to 5, word 9
 * goes to 1, and word 7 stays and then goes to 2.
 */
#include <linux/err.h>
#include <linux/math64.h>

#include "lookup.h"

/* Steele and Vigna's multiplier, which does well in the spectral test. */
#define MULTIPLIER 0xd1342543de82ef95ULL

/* Half of the bits are set, so a miss seldom gets past this many probes. */
#define FETCHED_PROBES 4

static void bloom_fit(struct amq_shape *shape, unsigned int bits)
{
	u64 words = DIV_ROUND_UP_ULL((u64)shape->capacity * bits, 64);

	shape->cells = min_t(u64, words, U32_MAX);
	/* The rate is least at bits * ln 2 probes. */
	shape->probes = min_t(unsigned int, (bits * 693 + 500) / 1000,
			      AMQ_MAX_PROBES);
}

static bool bloom_valid(const struct amq_shape *shape)
{
	return !shape->width && shape->probes && shape->probes <= AMQ_MAX_PROBES;
}

static u64 bloom_size(const struct amq_shape *shape)
{
	return (u64)shape->cells * sizeof(__le64);
}

static __always_inline u64 next_term(u64 term)
{
	return term * MULTIPLIER + 1;
}

static __always_inline __le64 *word_of(const struct amq_table *t, u64 term)
{
	const struct amq_head *head = &t->head;
	u32 i, word, cells = head->shape.cells;

	if (likely(!head->folds))
		return (__le64 *)t->data + amq_scale(term >> 32, cells);

	word = amq_scale(term >> 32, head->fold[0]);
	for (i = 1; i < head->folds; i++)
		if (word >= head->fold[i])
			word %= head->fold[i];
	return (__le64 *)t->data + word % cells;
}

static __always_inline __le64 bit_of(u64 term)
{
	return cpu_to_le64(1ULL << (term >> 26 & 63));
}

static __always_inline void bloom_fetch(struct amq_layout l,
					struct amq_position pos)
{
	int i = min_t(int, l.t->head.shape.probes, FETCHED_PROBES);

	for (; i; i--, pos.hash = next_term(pos.hash))
		amq_prefetch(word_of(l.t, pos.hash));
}

static __always_inline u8 bloom_probe(struct amq_layout l,
				      struct amq_position pos)
{
	int i;

	for (i = l.t->head.shape.probes; i; i--, pos.hash = next_term(pos.hash))
		if (!(READ_ONCE(*word_of(l.t, pos.hash)) & bit_of(pos.hash)))
			return AMQ_NO;
	return AMQ_MAYBE;
}

static __always_inline int bloom_insert(struct amq_table *t,
					struct amq_position pos)
{
	int i;

	for (i = t->head.shape.probes; i; i--, pos.hash = next_term(pos.hash)) {
		__le64 *word = word_of(t, pos.hash);

		WRITE_ONCE(*word, *word | bit_of(pos.hash));
	}
	t->head.count[0]++;
	return 0;
}

bool amq_bloom_contains(const struct amq_table *t, const void *key, size_t len)
{
	return bloom_probe(amq_layout_of(t), amq_locate_key(t, key, len));
}

static void bloom_contains(const struct amq_table *t, struct amq_keys keys,
			   u8 *answers)
{
	amq_batch_contains(amq_layout_of(t), keys, answers, amq_hash_keys,
			   amq_locate_hash, bloom_fetch, bloom_probe);
}

static int bloom_add(struct amq_table *t, struct amq_keys keys,
		     unsigned int *done)
{
	return amq_batch_add(t, amq_layout_of(t), keys, done, amq_hash_keys,
			     amq_locate_hash, bloom_fetch, bloom_insert);
}

static int check_compress(const struct amq_head *head, unsigned int percent,
			  struct amq_why *why)
{
	if (percent < 1 || percent > 99)
		return amq_refuse(why, -EINVAL,
				  "the percentage must be from 1 to 99");
	if (head->folds == AMQ_MAX_FOLDS)
		return amq_refuse(why, -E2BIG, "the filter is at the limit of "
				  __stringify(AMQ_MAX_FOLDS) " compressions");
	if (head->shape.cells == 1)
		return amq_refuse(why, -EINVAL,
				  "the table is already at its least size, 8 bytes");
	return 0;
}

static struct amq_table *bloom_compress(const struct amq_table *t,
					unsigned int percent, struct amq_why *why)
{
	const __le64 *from = (const __le64 *)t->data;
	struct amq_shape shape = t->head.shape;
	u32 i, cells = shape.cells;
	struct amq_table *small;
	int err;

	err = check_compress(&t->head, percent, why);
	if (err)
		return ERR_PTR(err);
	shape.cells = max_t(u32, div_u64((u64)cells * (100 - percent), 100), 1);
	small = amq_table_new(&shape, why);
	if (IS_ERR(small))
		return small;

	small->head = t->head;
	small->head.shape = shape;
	small->head.fold[small->head.folds++] = cells;
	for (i = 0; i < cells; i++) {
		((__le64 *)small->data)[i % shape.cells] |= from[i];
		if (!(i % AMQ_PIECE))
			cond_resched();
	}
	return small;
}

const struct amq_table_ops amq_bloom_ops = {
	.takes_floods	= true,
	.combines	= true,
	.fit		= bloom_fit,
	.valid		= bloom_valid,
	.size		= bloom_size,
	.add		= bloom_add,
	.contains	= bloom_contains,
	.compress	= bloom_compress,
};
