// SPDX-License-Identifier: GPL-2.0
#include "commands.h"
#include "message.h"
#include "store/store.h"

static int compare(char **names, const struct amq_contents *a,
		   const struct amq_contents *b)
{
	const char *why;

	if (amq_tables_alike(a->table, b->table, &why))
		return fail("%s and %s: %s", names[0], names[1], why);
	return memcmp(a->table->data, b->table->data, a->table->size) ||
	       !amq_ranges_equal(a->ranges, b->ranges) ||
	       !amq_ranges_equal(a->exempt, b->exempt);
}

int cmd_equal(const struct options *opts)
{
	struct amq_set a, b;
	int ret;

	if (filter_fetch_named(opts->args[0], &a))
		return -1;
	ret = filter_fetch_named(opts->args[1], &b);
	if (!ret) {
		ret = compare(opts->args, amq_set_locked(&a), amq_set_locked(&b));
		amq_set_destroy(&b);
	}
	amq_set_destroy(&a);
	return ret;
}
