// SPDX-License-Identifier: GPL-2.0
/* add, del and exempt: all input is read before anything is changed. */
#include "commands.h"
#include "entries/sources.h"
#include "entries/timed.h"
#include "guard/lockout.h"
#include "shape/shape.h"

/* The most entries that a warning names. */
#define MOST_SHOWN 10

typedef int edit_fn(struct filter *f, struct keyset *set, const struct options *opts);

static bool is_timed(const struct filter *f)
{
	return amq_kind_ops(f->info.head.shape.kind)->expires;
}

/* Says which of the entries that were just deleted another one still covers. */
static int warn_of_others(struct filter *f, struct amq_entry *entries, size_t count)
{
	enum amq_key_type type = f->info.head.shape.key_type;
	struct amq_entry *other = checked(calloc(count + 1, sizeof(*other)));
	char text[2][ENTRY_TEXT_SIZE];
	size_t i, done, shown = 0;
	int err;

	for (i = 0; i < count; i++) {
		other[i] = entries[i];
		other[i].op = AMQ_ENTRY_FIND;
	}
	err = f->store->entries(f, other, count, &done);
	for (i = 0; !err && i < count; i++)
		if (other[i].found && ++shown <= MOST_SHOWN)
			warning("%s: %s still matches, through %s", f->name,
				timed_format(type, &entries[i], text[0]),
				timed_format(type, &other[i], text[1]));
	if (shown > MOST_SHOWN)
		warning("%s: so do %zu more", f->name, shown - MOST_SHOWN);
	free(other);
	return err;
}

/* An entry that has expired is no error, but a prefix may have been meant otherwise. */
static void warn_of_absent(const struct filter *f, const struct amq_entry *entries, size_t count)
{
	char text[ENTRY_TEXT_SIZE];
	size_t i;

	for (i = 0; i < count; i++) {
		const struct amq_entry *e = &entries[i];

		if (e->found || !has_addresses(&f->info) || e->prefix_len == 8 * e->key_len)
			continue;
		warning("%s has no entry %s, and any entries inside it stay", f->name,
			timed_format(f->info.head.shape.key_type, e, text));
		return;
	}
}

static int edit_timed(struct filter *f, struct keyset *set, enum amq_entry_op op, u32 timeout)
{
	struct buffer list __cleanup(buffer_free) = {};
	int err = timed_append_all(&list, set, op, timeout);
	struct amq_entry *entries = (struct amq_entry *)list.data;
	size_t done = 0, count = list.size / sizeof(*entries);

	if (err || f->store->entries(f, entries, count, &done))
		return done ? fail("%s: %zu of %zu entries were applied", f->name, done,
				   count) : -1;
	if (op != AMQ_ENTRY_DEL)
		return 0;
	warn_of_absent(f, entries, count);
	return warn_of_others(f, entries, count);
}

static int add(struct filter *f, struct keyset *set, const struct options *opts)
{
	struct amq_keys keys = {};
	size_t done = 0;

	if (shape_check_ranges(f->name, &f->info.head.shape, set->merged) ||
	    lockout_guard_edit(f, set, false))
		return -1;
	if (is_timed(f))
		return edit_timed(f, set, AMQ_ENTRY_ADD, opts->given & OPT(TIMEOUT) ?
				  opts->value[OPT_TIMEOUT] : AMQ_DEFAULT_TIMEOUT);
	if (opts->given & OPT(TIMEOUT))
		return fail("%s: --timeout needs a timed filter; make one with 'amqctl create --timeout'",
			    f->name);

	/* In the table as well, such a key would outlast its deletion. */
	keyset_drop_covered(set);
	if (set->merged && filter_commit_ranges(f, AMQ_OP_ADD_RANGES, set->merged))
		return -1;
	while (keyset_next(set, &keys))
		if (f->store->edit(f, AMQ_CMD_ADD, keys, &done))
			return fail("%s: %s%zu of %zu keys went in", f->name,
				    set->merged ? "the ranges and " : "", done, keyset_count(set));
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
static int del_ranges(struct filter *f, struct keyset *set)
{
	if (keyset_merge_all(set, f->name))
		return -1;
	return filter_commit_ranges(f, AMQ_OP_DEL_RANGES, set->merged);
}

static int del(struct filter *f, struct keyset *set, const struct options *opts)
{
	const struct amq_table_ops *ops = amq_kind_ops(f->info.head.shape.kind);
	size_t done = 0, count = keyset_count(set);
	struct amq_keys keys = {};
	bool exact = ops->exact;

	if (!exact && ops->add && set->merged && amq_head_count(&f->info.head))
		return fail("%s is approximate, so the single addresses inside a prefix would stay; exempt the prefix, or load the filter without it",
			    f->name);
	if (lockout_guard_edit(f, set, true))
		return -1;
	if (is_timed(f))
		return edit_timed(f, set, AMQ_ENTRY_DEL, 0);
	/* That takes them out of an exact table too, all or none. */
	if (exact && (set->merged || f->info.ranges))
		return del_ranges(f, set);

	/* Keys go first: the table passes over those that a range still covers. */
	while (keyset_next(set, &keys))
		if (f->store->edit(f, AMQ_CMD_DEL, keys, &done))
			return done ? fail("%s: %zu of %zu keys were deleted", f->name, done,
					   count) : -1;
	if ((set->merged || f->info.ranges) && del_ranges(f, set))
		return done ? fail("%s: the keys have left the table, but any range that covers one is unchanged",
				   f->name) : -1;
	if (!exact && warn_of_leftovers(f, set))
		return -1;
	if (exact || done == count)
		return 0;
	warning("%s: %zu of %zu keys were not in the filter", f->name, count - done, count);
	return 1;
}

static int replace_exemptions(struct filter *f, struct keyset *set, bool may_erase)
{
	const struct proposal p = { .sets_exemptions = true, .exempt = set->merged };

	if (f->info.exemptions && !set->merged && !may_erase)
		return fail("%s: the lists are empty, and would erase its %u exemptions; --allow-shrink accepts it",
			    f->name, f->info.exemptions);
	return lockout_guard(f, p) ?: filter_commit_ranges(f, AMQ_OP_EXEMPT, set->merged);
}

static int exempt(struct filter *f, struct keyset *set, const struct options *opts)
{
	bool subtracts = opts->given & OPT(DEL);
	const struct proposal p = { .edit = set, .subtracts = subtracts, .edits_exemptions = true };

	if (keyset_merge_all(set, f->name))
		return -1;
	if (!(opts->given & (OPT(ADD) | OPT(DEL))))
		return replace_exemptions(f, set, opts->given & OPT(ALLOW_SHRINK));
	if (lockout_guard(f, p))
		return -1;
	return filter_commit_ranges(f, subtracts ? AMQ_OP_DEL_EXEMPT : AMQ_OP_ADD_EXEMPT,
				    set->merged);
}

static int read_and_edit(struct filter *f, const struct options *opts, enum source_use use,
			 edit_fn *edit)
{
	const struct amq_shape *shape = &f->info.head.shape;
	struct keyset *set __cleanup(keyset_free) = keyset_new();

	if (sources_read(opts, use, shape->key_type, keyset_take, set) ||
	    filter_open(f, FILTER_WRITE) || keyset_suit(set, f->name, shape, true))
		return -1;
	return edit(f, set, opts);
}

int cmd_add(const struct options *opts, struct filter *f, struct filter *other)
{
	return filter_open(f, FILTER_READ) ?: read_and_edit(f, opts, SOURCES_KEYS, add);
}

int cmd_del(const struct options *opts, struct filter *f, struct filter *other)
{
	return filter_open(f, FILTER_READ) ?: read_and_edit(f, opts, SOURCES_KEYS, del);
}

int cmd_exempt(const struct options *opts, struct filter *f, struct filter *other)
{
	if (filter_open(f, FILTER_READ))
		return -1;
	if (!has_addresses(&f->info))
		return fail("%s: only a filter of ip keys has exemptions", f->name);
	if (opts->given & OPT(ADD) && opts->given & OPT(DEL))
		return fail("give --add or --del, not both");
	if (opts->given & (OPT(ADD) | OPT(DEL)))
		return read_and_edit(f, opts, SOURCES_KEYS, exempt);
	if (opts->arg_count > 1 || opts->sources.size)
		return read_and_edit(f, opts, SOURCES_LISTS, exempt);
	return print_exemptions(f);
}
