// SPDX-License-Identifier: GPL-2.0
/* load builds the new contents here, and commits them in one step. */
#include <linux/err.h>

#include "commands.h"
#include "entries/sources.h"
#include "entries/timed.h"
#include "guard/reload.h"
#include "shape/fuse.h"
#include "shape/kinds.h"
#include "shape/shape.h"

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

static int build_table(const struct filter *f, struct amq_shape shape,
		       const struct keyset *set, struct amq_table **table)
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

static int choose_shape(const struct filter *f, const struct options *opts,
			struct amq_shape *shape)
{
	return shape_choose(opts, f->exists ? &f->info.head.shape : NULL, shape);
}

/* Reading and building both take time, so the filter is looked at after each. */
static int build(struct filter *f, const struct options *opts, struct keyset *set,
		 struct amq_contents *parts)
{
	unsigned int mode = FILTER_OPTIONAL |
			    (opts->given & OPT(DRY_RUN) ? FILTER_READ : FILTER_WRITE);
	enum amq_key_type type;
	struct amq_shape shape;
	u64 entries;

	if (choose_shape(f, opts, &shape))
		return -1;
	type = shape.key_type;
	if (sources_read(opts, SOURCES_FEEDS, type, keyset_take, set))
		return -1;
	/* In the kernel that would hold back each ban for as long as this builds. */
	if (filter_open(f, f->store == &kernel_store ? FILTER_OPTIONAL : mode) ||
	    choose_shape(f, opts, &shape))
		return -1;
	if (shape.key_type != type)
		return fail("%s: its key type changed meanwhile", f->name);

	if (keyset_suit(set, f->name, &shape, false))
		return -1;
	entries = keyset_count(set) + set->distinct_ranges;
	/* Timed entries stand apart, and have no ranges beside them. */
	if (!amq_kind_ops(shape.kind)->expires) {
		keyset_drop_covered(set);
		swap(parts->ranges, set->merged);
	}
	if (shape_check_ranges(f->name, &shape, parts->ranges) ||
	    build_table(f, shape, set, &parts->table) || filter_open(f, mode))
		return -1;
	return reload_guard(f, parts, entries,
			    (opts->given & OPT(ALLOW_SHRINK) ? 0 : RELOAD_MUST_NOT_SHRINK) |
			    (opts->given & OPT(CAPACITY) ? RELOAD_SETS_CAPACITY : 0));
}

static int commit(struct filter *f, struct amq_contents *parts)
{
	struct amq_set set = { .contents = parts };
	struct buffer snapshot;
	int err = set_encode(&set, &snapshot) ?: f->store->commit(f, AMQ_OP_LOAD, &snapshot);

	free(snapshot.data);
	return err;
}

static void report(const char *name, const struct amq_contents *parts, bool dry)
{
	const struct amq_table *t = parts->table;
	u32 ranges = amq_ranges_count(parts->ranges);
	u64 keys = t->head.count[0];

	progress_end();
	put_escaped(stdout, name, strlen(name));
	printf(": %s %llu key%s and %u range%s in %zu bytes (%s)\n",
	       dry ? "would hold" : "holds", keys, keys == 1 ? "" : "s", ranges,
	       ranges == 1 ? "" : "s", t->size + amq_ranges_size(parts->ranges),
	       kind_name(t->head.shape.kind));
}

int cmd_load(const struct options *opts, struct filter *f, struct filter *other)
{
	bool dry = opts->given & OPT(DRY_RUN);
	struct keyset *set = keyset_new();
	struct amq_contents parts = {};
	int err = set ? filter_open(f, FILTER_OPTIONAL) ?: build(f, opts, set, &parts) : -1;

	keyset_free(set);
	if (!err && !dry)
		err = filter_close(f, commit(f, &parts));
	if (!err)
		report(f->name, &parts, dry);
	amq_contents_free(&parts);
	return err;
}
