// SPDX-License-Identifier: GPL-2.0
#include "commands.h"
#include "keyset.h"
#include "message.h"
#include "print.h"
#include "store/store.h"
#include "words.h"

static int print_keys(struct filter *f)
{
	const struct amq_shape *shape = &f->info.head.shape;
	const struct amq_contents *c;
	const struct buffer *addrs;
	struct keyset *listed;
	struct amq_set set;

	if (shape->kind == AMQ_KIND_EXACT && filter_fetch(f, &set))
		return -1;
	/* The kind is asked twice, since a reload may come in between. */
	if (shape->kind == AMQ_KIND_EXACT)
		shape = &amq_set_locked(&set)->table->head.shape;
	if (shape->kind != AMQ_KIND_EXACT)
		return fail("%s: a %s filter does not keep its keys; only an exact one can list them",
			    f->name, kind_words[shape->kind]);

	c = amq_set_locked(&set);
	listed = keyset_new(shape);
	keyset_list_exact(listed, c->table);
	keyset_distinct(listed, false);
	addrs = &listed->keys[sizeof(__be32)];
	progress_end();
	print_entries(c->ranges, (const __be32 *)addrs->data,
		      addrs->size / sizeof(__be32));
	keyset_free(listed);
	amq_set_destroy(&set);
	return 0;
}

int cmd_keys(const struct options *opts)
{
	struct filter f;

	if (filter_open(&f, opts->args[0], FILTER_READ))
		return -1;
	return filter_close(&f, print_keys(&f));
}
