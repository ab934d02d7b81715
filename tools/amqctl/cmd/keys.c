// SPDX-License-Identifier: GPL-2.0
#include "commands.h"
#include "keyset.h"
#include "message.h"
#include "print.h"
#include "store/store.h"
#include "words.h"

static int print_keys(const char *name, const struct amq_contents *c)
{
	const struct amq_shape *shape = &c->table->head.shape;
	const struct buffer *addrs;
	struct keyset *listed;

	if (shape->kind != AMQ_KIND_EXACT)
		return fail("%s: a %s filter does not keep its keys; only an exact one can list them",
			    name, kind_words[shape->kind]);

	listed = keyset_new();
	keyset_list_exact(listed, c->table);
	keyset_distinct(listed, false);
	addrs = &listed->keys[sizeof(__be32)];
	progress_end();
	print_entries(c->ranges, (const __be32 *)addrs->data,
		      addrs->size / sizeof(__be32));
	keyset_free(listed);
	return 0;
}

int cmd_keys(const struct options *opts)
{
	const struct amq_set *set;
	struct filter f;

	if (filter_open(&f, opts->args[0], FILTER_READ))
		return -1;
	set = filter_contents(&f);
	return filter_close(&f, set ? print_keys(f.name, amq_set_locked(set)) : -1);
}
