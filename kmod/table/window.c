// SPDX-License-Identifier: GPL-2.0
/*
 * The window kind: a ring of block tables, of which all but one are live. Adds
 * go to the newest, and lookups ask every live one. A rotation makes the spare
 * the newest and retires the oldest. With three generations, a key outlives
 * two rotations and not a third, so rotating every half lifetime keeps it for
 * between one lifetime and one and a half.
 */
#include "batch.h"
#include "block.h"
#include "window.h"

static void window_fit(struct amq_shape *shape, unsigned int bits)
{
	amq_block_ops.fit(shape, bits);
}

static bool window_valid(const struct amq_shape *shape)
{
	return amq_block_ops.valid(shape);
}

static u64 window_size(const struct amq_shape *shape)
{
	return amq_block_ops.size(shape) * AMQ_WINDOW_TABLES;
}

/* The table that is @n places round the ring. */
static __always_inline u8 *ring_table(const struct amq_table *t, u32 n)
{
	return t->data + n % AMQ_WINDOW_TABLES * (t->size / AMQ_WINDOW_TABLES);
}

static __always_inline struct amq_block *ring_block(const struct amq_table *t,
						    u32 n, struct amq_spot spot)
{
	return amq_block_of(ring_table(t, n), t->head.shape.cells, spot.hash);
}

static __always_inline void window_fetch(struct amq_view v,
					 struct amq_spot spot)
{
	u32 age, newest = READ_ONCE(v.t->newest);

	for (age = 0; age < AMQ_GENERATIONS; age++)
		amq_prefetch(ring_block(v.t, newest + age, spot));
}

static __always_inline u8 window_probe(struct amq_view v,
				       struct amq_spot spot)
{
	/* Pairs with amq_window_rotate(): the spare is seen as cleared. */
	u32 age, newest = smp_load_acquire(&v.t->newest);

	for (age = 0; age < AMQ_GENERATIONS; age++)
		if (amq_block_test(ring_block(v.t, newest + age, spot), spot.hash))
			return AMQ_MAYBE;
	return AMQ_NO;
}

static __always_inline int window_insert(struct amq_table *t,
					 struct amq_spot spot)
{
	amq_block_set(ring_block(t, t->newest, spot), spot.hash);
	t->head.count[0]++;
	return 0;
}

bool amq_window_contains(const struct amq_table *t, const void *key, size_t len)
{
	return window_probe(amq_view(t), amq_locate_key(t, key, len));
}

/* Whether adding the key now would not lengthen its life. */
bool amq_window_is_fresh(const struct amq_table *t, const void *key, size_t len)
{
	struct amq_spot spot = amq_locate_key(t, key, len);
	/* Pairs with amq_window_rotate(), as in window_probe(). */
	u32 newest = smp_load_acquire(&t->newest);

	return amq_block_test(ring_block(t, newest, spot), spot.hash);
}

static void window_contains(const struct amq_table *t, struct amq_keys keys,
			    u8 *answers)
{
	amq_batch_contains(t, keys, answers, amq_hash_keys, amq_locate_hash,
			   window_fetch, window_probe);
}

static int window_add(struct amq_table *t, struct amq_keys keys,
		      unsigned int *done)
{
	return amq_batch_add(t, keys, done, amq_hash_keys, amq_locate_hash,
			     window_fetch, window_insert);
}

/* The caller is the writer, and has cleared the spare. */
void amq_window_rotate(struct amq_table *t)
{
	u64 *count = t->head.count;

	memmove(count + 1, count, (AMQ_GENERATIONS - 1) * sizeof(*count));
	count[0] = 0;
	/* Pairs with the readers' acquire: publishes the cleared spare. */
	smp_store_release(&t->newest,
			  (t->newest + AMQ_GENERATIONS) % AMQ_WINDOW_TABLES);
}

/* No lookup from before the last rotation may still be running. */
void amq_window_clear_spare(struct amq_table *t)
{
	u8 *spare = ring_table(t, t->newest + AMQ_GENERATIONS);
	size_t at, size = t->size / AMQ_WINDOW_TABLES;

	for (at = 0; at < size; at += AMQ_PIECE) {
		memset(spare + at, 0, min_t(size_t, size - at, AMQ_PIECE));
		cond_resched();
	}
}

const struct amq_table_ops amq_window_ops = {
	.fit		= window_fit,
	.valid		= window_valid,
	.size		= window_size,
	.add		= window_add,
	.contains	= window_contains,
};
