// SPDX-License-Identifier: GPL-2.0
/*
 * A cell that only one key uses can be given whatever that key needs. So such keys
 * are peeled off one by one, which frees further cells, and the cells are then set
 * in the reverse order. If keys are left over, another seed is tried. That also
 * parts two keys that have one hash.
 */
#include <linux/err.h>
#include <math.h>

#include "fuse.h"
#include "store/store.h"
#include "table/fuse.h"

#define TRIES		100
#define SORT_BITS	12

/* Of the keys that use a cell: their number, and the XOR of their hashes. */
struct uses {
	u8 *count;
	u64 *hash;
};

/* The sizes are those of Graf and Lemire's paper. */
void fuse_size(struct amq_shape *shape)
{
	double n = fmax(shape->capacity, 2);
	double cells = n * fmax(1.125, 0.875 + 0.25 * log(1e6) / log(n));

	shape->cells2 = fmin(exp2(floor(log(n) / log(3.33) + 2.25)), AMQ_FUSE_MAX_SEGMENT);
	shape->cells = fmax(ceil(cells / shape->cells2) - 2, 1);
}

/* By their top bits, which keeps the cells that are being worked on in the cache. */
static void hash_in_order(const struct amq_table *t, const struct keyset *set, u64 *hashes)
{
	u32 i, pass, start[(1 << SORT_BITS) + 1] = {};

	for (pass = 0; pass < 2; pass++) {
		struct amq_keys keys = {};

		while (keyset_next(set, &keys)) {
			for (i = 0; i < keys.count; i++) {
				u64 hash = amq_hash(&t->hasher, amq_key_at(keys, i), keys.len);

				if (pass)
					hashes[start[hash >> (64 - SORT_BITS)]++] = hash;
				else
					start[(hash >> (64 - SORT_BITS)) + 1]++;
			}
		}
		for (i = 1; !pass && i < ARRAY_SIZE(start); i++)
			start[i] += start[i - 1];
	}
}

/* Takes off the key that alone uses @at, if there is one. Its hash stays there. */
static bool peel_cell(const struct amq_shape *shape, struct uses uses, u32 at)
{
	u32 j, cell[3];

	if (uses.count[at] != 1)
		return false;
	amq_fuse_cells(shape, uses.hash[at], cell);
	for (j = 0; j < 3; j++) {
		uses.count[cell[j]]--;
		uses.hash[cell[j]] ^= cell[j] == at ? 0 : uses.hash[at];
	}
	return true;
}

/* Lists the cells in the order of peeling, and returns their number. */
static size_t peel(const struct amq_shape *shape, u32 cells, struct uses uses, u64 *order)
{
	size_t next = 0, peeled = 0;
	u32 i, j, freed[3];

	for (i = 0; i < cells; i++) {
		if (peel_cell(shape, uses, i))
			order[peeled++] = i;
		for (; next < peeled; next++) {
			amq_fuse_cells(shape, uses.hash[order[next]], freed);
			/* Cells ahead of the scan can wait for it. */
			for (j = 0; j < 3; j++)
				if (freed[j] < i && peel_cell(shape, uses, freed[j]))
					order[peeled++] = freed[j];
		}
	}
	return peeled;
}

static bool solve(struct amq_table *t, const struct keyset *set, size_t count, u32 cells,
		  struct uses uses, u64 *list)
{
	const struct amq_shape *shape = &t->head.shape;
	u32 j, lack, cell[3];
	size_t i;

	hash_in_order(t, set, list);
	for (i = 0; i < count; i++) {
		amq_fuse_cells(shape, list[i], cell);
		for (j = 0; j < 3; j++) {
			uses.hash[cell[j]] ^= list[i];
			if (!++uses.count[cell[j]])
				return false;
		}
	}
	if (peel(shape, cells, uses, list) < count)
		return false;

	while (i--) {
		amq_fuse_cells(shape, uses.hash[list[i]], cell);
		lack = amq_fuse_lack(t->data, shape->width, uses.hash[list[i]], cell);
		if (shape->width == 8)
			t->data[list[i]] = lack;
		else
			put_unaligned_le16(lack, t->data + 2 * list[i]);
	}
	t->head.count[0] = count;
	return true;
}

static bool try_seed(struct amq_table *t, const struct keyset *set, size_t count)
{
	size_t cells = t->size / (t->head.shape.width / 8);
	struct uses uses = { checked(calloc(cells, 1)), checked(calloc(cells, sizeof(u64))) };
	u64 *list = checked(calloc(count + 1, sizeof(u64)));
	bool solved = solve(t, set, count, cells, uses, list);

	free(uses.count);
	free(uses.hash);
	free(list);
	return solved;
}

int fuse_build(const char *name, struct amq_shape shape, const struct keyset *set,
	       struct amq_table **table)
{
	size_t count = keyset_count(set);
	struct amq_why why;
	int try;

	shape.capacity = clamp_t(u64, count, 1, U32_MAX);
	fuse_size(&shape);
	for (try = 1; try <= TRIES; try++, shape.seed++) {
		struct amq_table *t = amq_table_new(&shape, &why);

		if (IS_ERR(t))
			return refusal(name, PTR_ERR(t), &why);
		if (try_seed(t, set, count)) {
			*table = t;
			return 0;
		}
		amq_table_free(t);
		/* A few sizes fall just short of what the formula means them to have. */
		shape.cells += try % 4 ? 0 : shape.cells / 64 + 1;
	}
	return fail("%s: no seed gave a fuse filter; name another kind", name);
}
