// SPDX-License-Identifier: GPL-2.0
/* add, del and exempt: all input is read before anything is changed. */
#include "commands.h"
#include "hazards.h"
#include "message.h"
#include "print.h"
#include "sources.h"

/* What a command was given. @ranges has those of @keys, merged. */
struct entries {
	struct keyset *keys;
	struct amq_ranges *ranges;
};

typedef int edit_fn(struct filter *f, struct entries *e);

static int commit_ranges(struct filter *f, enum amq_op op, const struct amq_ranges *r)
{
	struct buffer list = {};
	int err;

	amq_range_list_encode(r, buffer_extend(&list, amq_range_list_size(r)));
	err = f->store->commit(f, op, &list);
	free(list.data);
	return err;
}

static int all_as_ranges(struct filter *f, struct entries *e)
{
	free(e->ranges);
	e->ranges = NULL;
	keyset_keys_to_ranges(e->keys);
	return keyset_ranges(e->keys, f->name, &e->ranges);
}

static int add(struct filter *f, struct entries *e)
{
	struct amq_keys keys = {};
	size_t done = 0;

	/* In the table as well, such a key would outlast its deletion. */
	keyset_drop_covered(e->keys, e->ranges);
	if (warn_of_entries(f, &(struct amq_contents){ .ranges = e->ranges }, e->keys) ||
	    (e->ranges && commit_ranges(f, AMQ_OP_ADD_RANGES, e->ranges)))
		return -1;
	warn_of_lasting_ranges(f->name, &f->info.head.shape, e->ranges);
	while (keyset_next(e->keys, &keys))
		if (f->store->add(f, keys, &done))
			return fail("%s: %s%zu of %zu keys went in", f->name,
				    e->ranges ? "the ranges and " : "", done,
				    keyset_count(e->keys));
	return 0;
}

/*
 * Another copy may be left, or one that a range hid. It may also be another
 * key that looks alike, which a second delete would take away.
 */
static int warn_of_leftovers(struct filter *f, const struct keyset *set)
{
	struct amq_keys keys = {};
	u8 answers[AMQ_LOOKUP_CHUNK];
	size_t left = 0;
	unsigned int i, j;

	while (keyset_next(set, &keys)) {
		for (i = 0; i < keys.count; i += j) {
			struct amq_keys some = amq_keys_at(keys, i, sizeof(answers));

			if (f->store->test(f, some, answers))
				return -1;
			for (j = 0; j < some.count; j++)
				left += answers[j] != AMQ_NO;
		}
	}
	if (left)
		warning("%s: %zu of the keys still match; delete one again only if it was added twice, or both alone and in a range",
			f->name, left);
	return 0;
}

/* Cuts the ranges that were given, and the keys too, out of the filter's ranges. */
static int del_ranges(struct filter *f, const struct entries *e)
{
	struct entries all = { keyset_new() };
	int err;

	keyset_append(all.keys, e->keys);
	err = all_as_ranges(f, &all) ?: commit_ranges(f, AMQ_OP_DEL_RANGES, all.ranges);
	free(all.ranges);
	keyset_free(all.keys);
	return err;
}

static int del(struct filter *f, struct entries *e)
{
	const struct amq_shape shape = f->info.head.shape;
	bool exact = shape.kind == AMQ_KIND_EXACT;
	size_t done = 0, count = keyset_count(e->keys);
	struct amq_keys keys = {};

	/* That takes them out of an exact table too, all or none. */
	if (exact && (e->ranges || f->info.ranges))
		return del_ranges(f, e);

	/* Keys go first: the table passes over those that a range still covers. */
	while (keyset_next(e->keys, &keys))
		if (f->store->del(f, keys, &done))
			return done ? fail("%s: %zu of %zu keys were deleted", f->name,
					   done, count) : -1;
	if (e->ranges && amq_head_count(&f->info.head))
		warning("%s is approximate, so single addresses inside a deleted range stay",
			f->name);

	/* A load may have brought ranges since the filter was last looked at. */
	if (f->info.in_kernel && filter_reopen(f, FILTER_WRITE, shape.key_type))
		return -1;
	if ((e->ranges || f->info.ranges) && del_ranges(f, e))
		return done ? fail("%s: the keys have left the table, but any range that covers one is unchanged",
				   f->name) : -1;
	if (exact)
		return 0;
	if (warn_of_leftovers(f, e->keys))
		return -1;
	if (done == count)
		return 0;
	warning("%s: %zu of %zu keys were not in the filter", f->name,
		count - done, count);
	return 1;
}

static int exempt(struct filter *f, struct entries *e)
{
	return all_as_ranges(f, e) ?: warn_of_exemptions(f, e->ranges) ?:
	       commit_ranges(f, AMQ_OP_EXEMPT, e->ranges);
}

static int read_and_edit(struct filter *f, const struct options *opts,
			 enum source_use use, edit_fn *edit)
{
	enum amq_key_type type = f->info.head.shape.key_type;
	struct entries e = { keyset_new() };
	int ret;

	ret = sources_read(opts, use, type, keyset_take, e.keys) ?:
	      filter_reopen(f, FILTER_WRITE, type);
	if (!ret) {
		keyset_suit(e.keys, &f->info.head.shape);
		keyset_distinct(e.keys, true);
		ret = keyset_ranges(e.keys, f->name, &e.ranges) ?: edit(f, &e);
	}
	free(e.ranges);
	keyset_free(e.keys);
	return ret;
}

static int edit_keys(const struct options *opts, edit_fn *edit)
{
	struct filter f;

	if (filter_open(&f, opts->args[0], FILTER_READ))
		return -1;
	return filter_close(&f, read_and_edit(&f, opts, SOURCES_KEYS, edit));
}

int cmd_add(const struct options *opts)
{
	return edit_keys(opts, add);
}

int cmd_del(const struct options *opts)
{
	return edit_keys(opts, del);
}

static int print_exemptions(struct filter *f)
{
	if (!f->info.exemptions)
		return 0;
	if (!filter_contents(f))
		return -1;
	print_entries(amq_set_locked(&f->set)->exempt, NULL, 0);
	return 0;
}

int cmd_exempt(const struct options *opts)
{
	bool setting = opts->arg_count > 1 || opts->source_count;
	struct filter f;
	int ret;

	if (filter_open(&f, opts->args[0], FILTER_READ))
		return -1;
	if (f.info.head.shape.key_type != AMQ_KEY_IP)
		ret = fail("%s: only a filter of ip keys has exemptions", f.name);
	else if (setting)
		ret = read_and_edit(&f, opts, SOURCES_LISTS, exempt);
	else
		ret = print_exemptions(&f);
	return filter_close(&f, ret);
}
