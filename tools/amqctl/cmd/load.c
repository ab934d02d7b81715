// SPDX-License-Identifier: GPL-2.0
/* load builds the new contents here, and commits them in one step. */
#include <linux/err.h>

#include "commands.h"
#include "hazards.h"
#include "message.h"
#include "shape.h"
#include "sizing.h"
#include "sources.h"
#include "words.h"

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

static int build_table(const char *name, struct amq_shape shape,
		       const struct keyset *set, struct amq_table **table)
{
	size_t count = keyset_count(set);
	bool may_grow = !shape.capacity || shape.kind == AMQ_KIND_EXACT;
	int try, err = -ENOSPC;
	const char *why;

	if (may_grow)
		shape.capacity = clamp_t(size_t, count, shape.capacity ?: 1, U32_MAX);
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

static int build_ranges(const char *name, struct keyset *set,
			struct amq_ranges **ranges)
{
	struct buffer list = keyset_range_list(set);
	const char *why;
	ssize_t size = amq_range_list_check(list.data, list.size, &why);
	struct amq_ranges *r = size < 0 ? ERR_PTR(size) :
					  amq_range_list_decode(list.data);

	free(list.data);
	if (IS_ERR(r))
		return refusal(name, PTR_ERR(r), &why);
	*ranges = r;
	return 0;
}

static int check_shrink(const struct filter *f, const struct options *opts,
			u64 entries)
{
	u64 before = amq_head_count(&f->info.head) + f->info.ranges;

	if (2 * entries >= before || opts->given & OPT(ALLOW_SHRINK))
		return 0;
	return fail("%s would shrink from %llu entries to %llu, under half; did a download fail? --allow-shrink accepts it",
		    f->name, before, entries);
}

/* The old exemptions stay in force, so the warnings have to know them. */
static int warn_of_drops(struct filter *f, struct amq_contents parts,
			 const struct keyset *set)
{
	struct amq_set old;

	if (!drops_sources(&f->info))
		return 0;
	if (f->info.exemptions) {
		if (filter_fetch(f, &old))
			return -1;
		parts.exempt = amq_set_locked(&old)->exempt;
	}
	hazards_warn(f->name, &parts, set);
	hazards_warn_kind(&f->info, &parts.table->head);
	if (f->info.exemptions)
		amq_set_destroy(&old);
	return 0;
}

static int build(struct filter *f, const struct options *opts,
		 const struct amq_shape *shape, struct amq_contents *parts)
{
	struct keyset *set = keyset_new(shape);
	int err;

	err = sources_read(opts, SOURCES_FEEDS, shape->key_type, keyset_take, set) ?:
	      build_ranges(f->name, set, &parts->ranges);
	if (!err) {
		keyset_distinct(set, false);
		keyset_drop_covered(set, parts->ranges);
		err = check_shrink(f, opts, keyset_count(set) +
					    amq_ranges_count(parts->ranges)) ?:
		      build_table(f->name, *shape, set, &parts->table) ?:
		      warn_of_drops(f, *parts, set);
	}
	keyset_free(set);
	return err;
}

static int commit(struct filter *f, struct amq_contents *parts)
{
	struct amq_set set = { .contents = parts };
	struct buffer snapshot = set_encode(&set);
	int err = f->store->commit(f, AMQ_OP_LOAD, &snapshot);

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
	       kind_words[t->head.shape.kind]);
}

int cmd_load(const struct options *opts)
{
	bool dry = opts->given & OPT(DRY_RUN);
	struct amq_contents parts = {};
	struct amq_shape shape;
	struct filter f;
	int err;

	if (filter_open(&f, opts->args[0],
			FILTER_OPTIONAL | (dry ? FILTER_READ : FILTER_WRITE)))
		return -1;
	err = shape_choose(opts, f.exists ? &f.info.head.shape : NULL, &shape) ?:
	      build(&f, opts, &shape, &parts);
	if (!err && !dry)
		err = commit(&f, &parts);
	err = filter_close(&f, err);
	if (!err)
		report(f.name, &parts, dry);
	amq_contents_free(&parts);
	return err;
}
