/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQCTL_LIST_H
#define AMQCTL_LIST_H

#include <stdbool.h>

#include "entry.h"

struct list_column {
	unsigned int first, last;	/* from 1, and 0 where not given */
	bool all;
};

struct list_options {
	enum amq_key_type type;
	struct list_column column;
	bool skip_invalid;
	bool skip_timeouts;	/* the entries are not to be kept */
	const char *name;	/* for messages, in place of the path */
};

struct list_stats {
	size_t entries, skipped, comments;	/* the last two count lines without an entry */
};

/* These return 0 or -1. A @path of "-" is standard input, and an empty list is no error. */
int list_column_parse(const char *arg, struct list_column *column);
int list_read(const char *path, const struct list_options *options, entry_fn *fn, void *ctx,
	      struct list_stats *stats);

#endif
