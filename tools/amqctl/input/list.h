/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQCTL_LIST_H
#define AMQCTL_LIST_H

#include <stdbool.h>

#include "entry.h"

/* Columns count from 1. All zero is "the one entry of each line". */
struct list_column {
	unsigned int first;
	unsigned int last;	/* of N-M, otherwise 0 */
	bool all;
};

struct list_options {
	enum amq_key_type type;
	struct list_column column;
	bool skip_invalid;
};

struct list_stats {
	size_t entries;
	size_t skipped;		/* titles, and lines that held no entry */
	size_t comments;	/* lines that held only a comment */
};

/* Reads the argument of --column. Returns 0 or -1. */
int list_column_parse(const char *arg, struct list_column *column);

/*
 * Streams the entries of a list, "-" for standard input, to @fn. A list with
 * no entries is no error here. Returns 0 or -1.
 */
int list_read(const char *path, const struct list_options *options,
	      entry_fn *fn, void *ctx, struct list_stats *stats);

#endif
