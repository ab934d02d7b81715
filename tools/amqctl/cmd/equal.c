// SPDX-License-Identifier: GPL-2.0
#include "commands.h"
#include "message.h"
#include "store/store.h"

static int compare(struct filter *x, struct filter *y)
{
	const struct amq_contents *a, *b;
	const char *why;

	if (!filter_contents(x) || !filter_contents(y))
		return -1;
	a = amq_set_locked(&x->set);
	b = amq_set_locked(&y->set);
	if (amq_tables_alike(a->table, b->table, &why))
		return fail("%s and %s: %s", x->name, y->name, why);
	return memcmp(a->table->data, b->table->data, a->table->size) ||
	       !amq_ranges_equal(a->ranges, b->ranges) ||
	       !amq_ranges_equal(a->exempt, b->exempt);
}

int cmd_equal(const struct options *opts)
{
	return filter_pair(opts->args, compare);
}
