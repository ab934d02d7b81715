// SPDX-License-Identifier: GPL-2.0
/* The commands that take one filter's snapshot to another. */
#include "commands.h"
#include "hazards.h"
#include "message.h"
#include "table/snapshot.h"

static int commit(const char *to, unsigned int mode, enum amq_op op,
		  const struct buffer *snapshot)
{
	struct amq_head head;
	const char *why;
	struct filter f;

	if (op == AMQ_OP_RESTORE)
		mode |= FILTER_OPTIONAL | FILTER_UNREAD;
	if (filter_open(&f, to, mode | FILTER_WRITE) ||
	    filter_close(&f, f.store->commit(&f, op, snapshot)))
		return -1;
	if (!amq_head_decode(snapshot->data, &head, &why))
		hazards_warn_kind(&f.info, &head);
	return 0;
}

static int transfer(const char *from, unsigned int from_mode, const char *to,
		    unsigned int to_mode, enum amq_op op)
{
	struct buffer snapshot;
	int err;

	err = filter_snapshot(from, from_mode, &snapshot) ?:
	      commit(to, to_mode, op, &snapshot);
	free(snapshot.data);
	return err;
}

int cmd_copy(const struct options *opts)
{
	return transfer(opts->args[0], 0, opts->args[1], 0, AMQ_OP_RESTORE);
}

int cmd_save(const struct options *opts)
{
	if (!strcmp(opts->args[1], "-"))
		return fail("a snapshot goes to a file, not to standard output");
	return transfer(opts->args[0], 0, opts->args[1], FILTER_FILE,
			AMQ_OP_RESTORE);
}

int cmd_restore(const struct options *opts)
{
	return transfer(opts->args[1], FILTER_FILE, opts->args[0], 0,
			AMQ_OP_RESTORE);
}

int cmd_union(const struct options *opts)
{
	return transfer(opts->args[1], 0, opts->args[0], 0, AMQ_OP_UNION);
}

int cmd_intersect(const struct options *opts)
{
	return transfer(opts->args[1], 0, opts->args[0], 0, AMQ_OP_INTERSECT);
}

int cmd_xor(const struct options *opts)
{
	if (transfer(opts->args[1], 0, opts->args[0], 0, AMQ_OP_XOR))
		return -1;
	warning("%s is now a difference of bits, and can miss keys of either filter",
		opts->args[0]);
	return 0;
}
