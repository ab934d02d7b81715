// SPDX-License-Identifier: GPL-2.0
/* add, del and exempt: all input is read before anything is changed. */
#include "commands.h"
#include "keyset.h"
#include "message.h"
#include "print.h"
#include "sources.h"
#include "store/store.h"

typedef int edit_fn(struct filter *f, struct keyset *set);

static int commit_ranges(struct filter *f, enum amq_op op, struct keyset *set)
{
	struct buffer list = keyset_range_list(set);
	int err = f->store->commit(f, op, &list);

	free(list.data);
	return err;
}

static int add(struct filter *f, struct keyset *set)
{
	struct amq_keys keys = {};
	size_t done = 0;

	if (keyset_has_ranges(set) && commit_ranges(f, AMQ_OP_ADD_RANGES, set))
		return -1;
	while (keyset_next(set, &keys))
		if (f->store->add(f, keys, &done))
			return fail("%s: %zu of %zu keys went in", f->name, done,
				    keyset_count(set));
	return 0;
}

static int del(struct filter *f, struct keyset *set)
{
	bool exact = f->info.head.shape.kind == AMQ_KIND_EXACT;
	size_t done = 0, count = keyset_count(set);
	struct amq_keys keys = {};

	/* Keys go first: the table passes over those that a range still covers. */
	while (keyset_next(set, &keys))
		if (f->store->del(f, keys, &done))
			return -1;
	if (keyset_has_ranges(set) && !exact && amq_head_count(&f->info.head))
		warning("%s is approximate, so single addresses inside a deleted range stay",
			f->name);
	if (keyset_has_ranges(set) || f->info.ranges) {
		keyset_keys_to_ranges(set);
		if (commit_ranges(f, AMQ_OP_DEL_RANGES, set))
			return -1;
	}
	if (exact || done == count)
		return 0;
	warning("%s: %zu of %zu keys were not in the filter", f->name,
		count - done, count);
	return 1;
}

static int exempt(struct filter *f, struct keyset *set)
{
	keyset_keys_to_ranges(set);
	return commit_ranges(f, AMQ_OP_EXEMPT, set);
}

static int read_and_edit(struct filter *f, const struct options *opts,
			 enum source_use use, edit_fn *edit)
{
	const struct amq_shape *shape = &f->info.head.shape;
	struct keyset *set = keyset_new(shape);
	int ret = sources_read(opts, use, shape->key_type, keyset_take, set);

	if (!ret) {
		keyset_distinct(set, true);
		ret = edit(f, set);
	}
	keyset_free(set);
	return ret;
}

static int edit_keys(const struct options *opts, edit_fn *edit)
{
	struct filter f;

	if (filter_open(&f, opts->args[0], FILTER_WRITE))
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
	struct amq_set set;

	if (!f->info.exemptions)
		return 0;
	if (filter_fetch(f, &set))
		return -1;
	print_entries(amq_set_locked(&set)->exempt, NULL, 0);
	amq_set_destroy(&set);
	return 0;
}

int cmd_exempt(const struct options *opts)
{
	bool setting = opts->arg_count > 1 || opts->source_count;
	struct filter f;
	int ret;

	if (filter_open(&f, opts->args[0], setting ? FILTER_WRITE : FILTER_READ))
		return -1;
	if (f.info.head.shape.key_type != AMQ_KEY_IP)
		ret = fail("%s: only a filter of ip keys has exemptions", f.name);
	else if (setting)
		ret = read_and_edit(&f, opts, SOURCES_LISTS, exempt);
	else
		ret = print_exemptions(&f);
	return filter_close(&f, ret);
}
