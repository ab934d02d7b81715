// SPDX-License-Identifier: GPL-2.0
/*
 * The window kind: a ring of block tables, of which all but one are live. Adds
 * go to the newest, and lookups ask every live one. A rotation makes the spare
 * the newest and retires the oldest. With three generations, a key outlives
 * two rotations and not a third, so rotating every half lifetime keeps it for
 * between one lifetime and one and a half.
 */
#include "lookup.h"

#define RING_TABLES (AMQ_GENERATIONS + 1)

struct window {
	struct amq_table table;
	u32 newest;	/* which of the tables takes the adds */
};

static __always_inline struct window *window_of(const struct amq_table *t)
{
	return (struct window *)t;
}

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
	return amq_block_ops.size(shape) * RING_TABLES;
}

/* The spare table is not stored. */
static u64 window_stored(const struct amq_shape *shape)
{
	return amq_block_ops.size(shape) * AMQ_GENERATIONS;
}

/* The key's block in the table that is @n places round the ring. */
static __always_inline struct amq_block *ring_block(const struct amq_table *t,
						    u32 n, struct amq_position pos)
{
	return amq_block_of(t->data + n % RING_TABLES * (t->size / RING_TABLES),
			    t->head.shape.cells, pos.hash);
}

static __always_inline void window_fetch(struct amq_layout l,
					 struct amq_position pos)
{
	u32 age, newest = READ_ONCE(window_of(l.t)->newest);

	for (age = 0; age < AMQ_GENERATIONS; age++)
		amq_prefetch(ring_block(l.t, newest + age, pos));
}

static __always_inline u8 window_probe(struct amq_layout l,
				       struct amq_position pos)
{
	/* Pairs with window_rotate(): the spare is seen as cleared. */
	u32 age, newest = smp_load_acquire(&window_of(l.t)->newest);

	for (age = 0; age < AMQ_GENERATIONS; age++)
		if (amq_block_test(ring_block(l.t, newest + age, pos), pos.hash))
			return AMQ_MAYBE;
	return AMQ_NO;
}

static __always_inline int window_insert(struct amq_table *t,
					 struct amq_position pos)
{
	amq_block_set(ring_block(t, window_of(t)->newest, pos), pos.hash);
	t->head.count[0]++;
	return 0;
}

bool amq_window_contains(const struct amq_table *t, const void *key, size_t len)
{
	return window_probe(amq_layout_of(t), amq_locate_key(t, key, len));
}

static int window_foresee(const struct amq_table *t, const void *key, size_t len, u64 *hash)
{
	struct amq_position pos = amq_locate_key(t, key, len);
	/* Pairs with window_rotate(), as in window_probe(). */
	u32 newest = smp_load_acquire(&window_of(t)->newest);

	*hash = pos.hash;
	return amq_block_test(ring_block(t, newest, pos), pos.hash);
}

static int window_renew(struct amq_table *t, const void *key, size_t len, u64 hash)
{
	struct amq_position pos = { .hash = hash };
	bool known = window_probe(amq_layout_of(t), pos);

	if (!known || !amq_block_test(ring_block(t, window_of(t)->newest, pos), hash))
		window_insert(t, pos);
	return known;
}

static void window_contains(const struct amq_table *t, struct amq_keys keys,
			    u8 *answers)
{
	amq_batch_contains(amq_layout_of(t), keys, answers, amq_hash_keys,
			   amq_locate_hash, window_fetch, window_probe);
}

static int window_add(struct amq_table *t, struct amq_keys keys,
		      unsigned int *done)
{
	return amq_batch_add(t, amq_layout_of(t), keys, done, amq_hash_keys,
			     amq_locate_hash, window_fetch, window_insert);
}

static void window_rotate(struct amq_table *t)
{
	u64 *count = t->head.count;

	memmove(count + 1, count, (AMQ_GENERATIONS - 1) * sizeof(*count));
	count[0] = 0;
	/* Pairs with the readers' acquire: publishes the cleared spare. */
	smp_store_release(&window_of(t)->newest,
			  (window_of(t)->newest + AMQ_GENERATIONS) % RING_TABLES);
}

static size_t window_first(const struct amq_table *t)
{
	return window_of(t)->newest * (t->size / RING_TABLES);
}

static void window_forget(struct amq_table *t)
{
	size_t at, size = t->size / RING_TABLES;
	u8 *spare = t->data + (window_first(t) + AMQ_GENERATIONS * size) % t->size;

	for (at = 0; at < size; at += AMQ_PIECE) {
		memset(spare + at, 0, min_t(size_t, size - at, AMQ_PIECE));
		cond_resched();
	}
}

const struct amq_table_ops amq_window_ops = {
	.takes_floods	= true,
	.ages		= true,
	.own_size	= sizeof(struct window),
	.hash		= AMQ_HASH_SIPHASH,
	.fit		= window_fit,
	.valid		= window_valid,
	.size		= window_size,
	.stored		= window_stored,
	.first		= window_first,
	.add		= window_add,
	.contains	= window_contains,
	.age		= window_rotate,
	.forget		= window_forget,
	.foresee	= window_foresee,
	.renew		= window_renew,
};
