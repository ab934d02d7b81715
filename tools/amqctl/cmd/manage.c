// SPDX-License-Identifier: GPL-2.0
/* The commands that pass straight to a store. */
#include "commands.h"
#include "hazards.h"
#include "message.h"
#include "values.h"

int cmd_flush(const struct options *opts)
{
	struct filter f;

	if (filter_open(&f, opts->args[0], FILTER_WRITE))
		return -1;
	return filter_close(&f, f.store->flush(&f));
}

int cmd_destroy(const struct options *opts)
{
	struct filter f;

	if (filter_open(&f, opts->args[0], FILTER_WRITE | FILTER_DAMAGED))
		return -1;
	return filter_close(&f, f.store->destroy(&f));
}

int cmd_compress(const struct options *opts)
{
	char *text = opts->args[1];
	size_t len = strlen(text);
	struct filter f;
	u64 percent;

	if (len > 1 && text[len - 1] == '%')
		text[len - 1] = '\0';
	if (value_number("the percentage", text, 1, 99, &percent) ||
	    filter_open(&f, opts->args[0], FILTER_WRITE))
		return -1;
	return filter_close(&f, f.store->compress(&f, percent));
}

static const struct store *common_store(char **names)
{
	if (store_of(names[0]) == store_of(names[1]))
		return store_of(names[0]);
	fail("of %s and %s, one is a file and one is in the kernel; use copy",
	     names[0], names[1]);
	return NULL;
}

int cmd_rename(const struct options *opts)
{
	const struct store *store = common_store(opts->args);

	return store ? store->rename(opts->args[0], opts->args[1]) : -1;
}

static int warn_of_swap(struct filter *a, struct filter *b)
{
	/* A swap is otherwise instant, however large the filters. */
	if (!is_in_use(&a->info) && !is_in_use(&b->info) && !a->info.ranges &&
	    !b->info.ranges)
		return 0;
	if (!filter_contents(a) || !filter_contents(b))
		return -1;
	return warn_of_replacement(a, amq_set_locked(&b->set), NULL, KEEPS_EXEMPTIONS) ?:
	       warn_of_replacement(b, amq_set_locked(&a->set), NULL, KEEPS_EXEMPTIONS);
}

int cmd_swap(const struct options *opts)
{
	const struct store *store = common_store(opts->args);

	if (!store || filter_pair(opts->args, warn_of_swap))
		return -1;
	return store->exchange(opts->args[0], opts->args[1]);
}
