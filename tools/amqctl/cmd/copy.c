// SPDX-License-Identifier: GPL-2.0
/* The commands that take one filter's snapshot to another. */
#include "commands.h"
#include "guard/lockout.h"
#include "guard/reload.h"

static int guard(struct filter *f, enum amq_op op, const struct buffer *snapshot)
{
	const struct amq_snapshot_header *header = (void *)snapshot->data;
	enum amq_key_type type = f->info.head.shape.key_type;
	bool replaces = op == AMQ_OP_RESTORE || op == AMQ_OP_LOAD;
	struct amq_set set;
	int err;

	if (replaces && type && type != header->shape.key_type)
		return fail("%s has %s keys, and a filter's key type never changes; destroy it first",
			    f->name, amq_key_types[type].name);
	if (!f->info.in_kernel || f->force || (!replaces && op != AMQ_OP_UNION))
		return 0;
	if (set_decode(f->name, snapshot->data, snapshot->size, &set))
		return -1;
	if (replaces)
		err = reload_guard(f, amq_set_locked(&set), 0,
				   op == AMQ_OP_RESTORE ? RELOAD_SETS_EXEMPTIONS : 0);
	else
		err = lockout_guard(f, (struct proposal){ NULL, amq_set_locked(&set), .joins = 1 });
	amq_set_destroy(&set);
	return err;
}

/* @saving: @to is only a place for the snapshot, and no filter to be guarded. */
static int transfer(struct filter *from, struct filter *to, enum amq_op op, bool saving)
{
	unsigned int mode = op == AMQ_OP_RESTORE ? FILTER_OPTIONAL | FILTER_OPAQUE : 0;
	struct buffer snapshot __cleanup(buffer_free) = {};
	u64 expired;
	int err;

	if (filter_open(from, FILTER_READ))
		return -1;
	/* A snapshot without exemptions has nothing to say about them. */
	if (op == AMQ_OP_RESTORE && !saving && !from->info.exemptions)
		op = AMQ_OP_LOAD;
	expired = from->info.expired;
	err = filter_close(from, from->store->save(from, &snapshot));
	if (!err)
		err = filter_open(to, mode | FILTER_WRITE);
	if (!err && !saving)
		err = guard(to, op, &snapshot);
	if (!err)
		err = to->store->commit(to, op, &snapshot);
	/* A clock that is ahead cannot be told from time passing. */
	if (!err && expired)
		warning("%s: %llu ban%s had expired by this clock since the snapshot was saved",
			to->name, expired, expired == 1 ? "" : "s");
	return err;
}

int cmd_copy(const struct options *opts, struct filter *f, struct filter *other)
{
	return transfer(f, other, AMQ_OP_RESTORE, false);
}

int cmd_save(const struct options *opts, struct filter *f, struct filter *other)
{
	if (!strcmp(other->name, "-"))
		return fail("a snapshot goes to a file, not to standard output");
	other->store = &file_store;
	return transfer(f, other, AMQ_OP_RESTORE, true);
}

int cmd_restore(const struct options *opts, struct filter *f, struct filter *other)
{
	f->loaded = opts->value[OPT_LOADED];
	f->changed = opts->value[OPT_CHANGED];
	if ((f->loaded || f->changed) && f->store != &kernel_store)
		return fail("--loaded and --changed need a filter in the kernel; a file has no load time");
	other->store = &file_store;
	return transfer(other, f, AMQ_OP_RESTORE, false);
}

int cmd_union(const struct options *opts, struct filter *f, struct filter *other)
{
	return transfer(other, f, AMQ_OP_UNION, false);
}

int cmd_intersect(const struct options *opts, struct filter *f, struct filter *other)
{
	return transfer(other, f, AMQ_OP_INTERSECT, false);
}

int cmd_xor(const struct options *opts, struct filter *f, struct filter *other)
{
	if (transfer(other, f, AMQ_OP_XOR, false))
		return -1;
	warning("%s is now a difference of bits, and can miss keys of either filter", f->name);
	return 0;
}

int cmd_equal(const struct options *opts, struct filter *f, struct filter *other)
{
	const struct amq_contents *a, *b;
	struct amq_why why;

	if (filter_open(f, FILTER_READ) || filter_open(other, FILTER_READ) ||
	    !filter_contents(f) || !filter_contents(other))
		return -1;
	a = filter_contents(f);
	b = filter_contents(other);
	if (amq_tables_alike(a->table, b->table, &why))
		return fail("%s and %s: %s", f->name, other->name, why.text);
	return memcmp(a->table->data, b->table->data, a->table->size) ||
	       !amq_ranges_equal(a->ranges, b->ranges) || !amq_ranges_equal(a->exempt, b->exempt);
}
