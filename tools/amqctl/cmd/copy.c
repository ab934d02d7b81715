// SPDX-License-Identifier: GPL-2.0
/* The commands that take one filter's snapshot to another. */
#include "commands.h"
#include "hazards.h"
#include "message.h"
#include "table/snapshot.h"
#include "words.h"

/* @saving: @f is only a place for the snapshot, and no filter to be guarded. */
static int check(struct filter *f, enum amq_op op, const struct buffer *snapshot,
		 bool saving)
{
	const struct amq_snapshot_header *header = (void *)snapshot->data;
	enum amq_key_type type = f->info.head.shape.key_type;
	struct amq_set set;
	int err;

	if (op == AMQ_OP_RESTORE && type && type != header->shape.key_type) {
		if (!saving)
			return fail("%s has %s keys, and a filter's key type never changes; destroy it first",
				    f->name, key_words[type]);
		warning("%s had another key type, %s", f->name, key_words[type]);
	}
	if (!type || saving || (op != AMQ_OP_RESTORE && op != AMQ_OP_UNION))
		return 0;
	if (set_decode(f->name, snapshot->data, snapshot->size, &set))
		return -1;
	err = op == AMQ_OP_UNION ? warn_of_entries(f, amq_set_locked(&set), NULL) :
	      warn_of_replacement(f, amq_set_locked(&set), NULL, 0);
	amq_set_destroy(&set);
	return err;
}

static int transfer(const char *from, unsigned int from_mode, const char *to,
		    unsigned int to_mode, enum amq_op op, u64 loaded)
{
	struct buffer snapshot;
	struct filter f;
	int err;

	if (op == AMQ_OP_RESTORE)
		to_mode |= FILTER_OPTIONAL | FILTER_DAMAGED;
	err = filter_snapshot(from, from_mode, &snapshot) ?:
	      filter_open(&f, to, to_mode | FILTER_WRITE);
	if (!err) {
		f.loaded = loaded;
		err = filter_close(&f, check(&f, op, &snapshot, to_mode & FILTER_FILE) ?:
				       f.store->commit(&f, op, &snapshot));
	}
	free(snapshot.data);
	return err;
}

int cmd_copy(const struct options *opts)
{
	return transfer(opts->args[0], 0, opts->args[1], 0, AMQ_OP_RESTORE, 0);
}

int cmd_save(const struct options *opts)
{
	if (!strcmp(opts->args[1], "-"))
		return fail("a snapshot goes to a file, not to standard output");
	return transfer(opts->args[0], 0, opts->args[1], FILTER_FILE,
			AMQ_OP_RESTORE, 0);
}

int cmd_restore(const struct options *opts)
{
	if (opts->given & OPT(LOADED) && store_of(opts->args[0]) != &kernel_store)
		return fail("--loaded needs a filter in the kernel; a file has no load time");
	return transfer(opts->args[1], FILTER_FILE, opts->args[0], 0,
			AMQ_OP_RESTORE, opts->value[OPT_LOADED]);
}

int cmd_union(const struct options *opts)
{
	return transfer(opts->args[1], 0, opts->args[0], 0, AMQ_OP_UNION, 0);
}

int cmd_intersect(const struct options *opts)
{
	return transfer(opts->args[1], 0, opts->args[0], 0, AMQ_OP_INTERSECT, 0);
}

int cmd_xor(const struct options *opts)
{
	if (transfer(opts->args[1], 0, opts->args[0], 0, AMQ_OP_XOR, 0))
		return -1;
	warning("%s is now a difference of bits, and can miss keys of either filter",
		opts->args[0]);
	return 0;
}
