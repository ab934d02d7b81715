// SPDX-License-Identifier: GPL-2.0
/* load builds the new contents here, and commits them in one step. */
#include "commands.h"
#include "entries/sources.h"
#include "guard/reload.h"
#include "shape/build.h"
#include "shape/kinds.h"
#include "shape/shape.h"

static int choose_shape(const struct filter *f, const struct options *opts,
			struct amq_shape *shape)
{
	return shape_choose(opts, f->exists ? &f->info.head.shape : NULL, shape);
}

/* Reading and building both take time, so the filter is looked at after each. */
static int build(struct filter *f, const struct options *opts, struct amq_contents *parts)
{
	struct keyset *set __cleanup(keyset_free) = keyset_new();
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
	    table_build(f, shape, set, &parts->table) || filter_open(f, mode))
		return -1;
	return reload_guard(f, parts, entries,
			    (opts->given & OPT(ALLOW_SHRINK) ? 0 : RELOAD_MUST_NOT_SHRINK) |
			    (opts->given & OPT(CAPACITY) ? RELOAD_SETS_CAPACITY : 0));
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
	struct amq_contents parts __cleanup(amq_contents_free) = {};
	bool dry = opts->given & OPT(DRY_RUN);

	if (filter_open(f, FILTER_OPTIONAL) || build(f, opts, &parts))
		return -1;
	if (!dry && filter_close(f, filter_commit_contents(f, AMQ_OP_LOAD, &parts)))
		return -1;
	report(f->name, &parts, dry);
	return 0;
}
