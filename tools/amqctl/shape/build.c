// SPDX-License-Identifier: GPL-2.0
#include <linux/err.h>

#include "build.h"
#include "entries/timed.h"
#include "fuse.h"
#include "kinds.h"
#include "shape.h"

/* A table that was sized to fit fills early very seldom, and then by little. */
#define TRIES 4

static int fill(struct amq_table *t, const struct keyset *set, size_t total)
{
	struct amq_keys keys = {};
	unsigned int i, done;
	int err = 0;

	while (!err && keyset_next(set, &keys)) {
		for (i = 0; i < keys.count && !err; i += done) {
			err = amq_table_add(t, amq_chunk_at(keys, i), &done);
			progress("building", t->head.count[0], total);
		}
	}
	return err;
}

static bool expires(enum amq_kind kind)
{
	return amq_kind_ops(kind)->ages || amq_kind_ops(kind)->expires;
}

/* What packets will add needs room too, however short the lists are. */
static u32 least_capacity(const struct filter *f, const struct amq_shape *shape)
{
	const struct amq_shape *old = &f->info.head.shape;

	if (f->info.has_writer || (expires(shape->kind) && expires(old->kind)))
		return old->capacity;
	if (expires(shape->kind))
		return DEFAULT_CAPACITY;
	return 1;
}

int table_build(const struct filter *f, struct amq_shape shape, const struct keyset *set,
		struct amq_table **table)
{
	const char *name = f->name;
	size_t count = keyset_count(set);
	bool may_grow = !shape.capacity || amq_kind_ops(shape.kind)->grow;
	int try, err = -ENOSPC;
	struct amq_why why;

	if (amq_kind_ops(shape.kind)->expires) {
		shape.capacity = shape.capacity ?: least_capacity(f, &shape);
		return sizing_fit(&shape) ?: timed_build(name, shape, set, table);
	}
	if (!amq_kind_ops(shape.kind)->add) {
		shape.capacity = 1;
		return sizing_fit(&shape) ?: fuse_build(name, shape, set, table);
	}
	if (may_grow)
		shape.capacity = clamp_t(size_t, count,
					 shape.capacity ?: least_capacity(f, &shape),
					 U32_MAX);
	for (try = 0; try < (may_grow ? TRIES : 1) && err == -ENOSPC; try++) {
		struct amq_table *t;

		if (sizing_fit(&shape))
			return -1;
		t = amq_table_new(&shape, &why);
		if (IS_ERR(t))
			return refusal(name, PTR_ERR(t), &why);
		err = fill(t, set, count);
		if (err)
			amq_table_free(t);
		else
			*table = t;
		shape.capacity += shape.capacity / 16 + 8;
	}
	if (err)
		return fail("%s: the table is full before all %zu keys are in; give a larger --capacity%s",
			    name, count,
			    shape.hash > AMQ_HASH_SIPHASH ? " or a better --hash" : "");
	if (count > (*table)->head.shape.capacity)
		warning("%s: %zu keys are more than its --capacity, so the rate is %.3g%%",
			name, count, 100 * sizing_rate(&(*table)->head));
	return 0;
}
