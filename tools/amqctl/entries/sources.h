/* SPDX-License-Identifier: GPL-2.0 */
/* Where a command's entries come from: operands, lists and captures. */
#ifndef AMQCTL_SOURCES_H
#define AMQCTL_SOURCES_H

#include "options.h"

enum source_use {
	SOURCES_KEYS,	/* the operands after NAME are keys */
	SOURCES_QUERIES, /* they are keys that are only asked about */
	SOURCES_LISTS,	/* they are lists */
	SOURCES_FEEDS,	/* they are lists to report on, and to distrust */
};

int sources_read(const struct options *opts, enum source_use use,
		 enum amq_key_type type, entry_fn *fn, void *ctx);

/* The key that a packet gives a filter of @type. Returns it, or -1. */
int sources_match(const struct options *opts, enum amq_key_type type);

#endif
