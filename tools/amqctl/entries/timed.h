/* SPDX-License-Identifier: GPL-2.0 */
/* The entries of a timed filter, as arrays of &struct amq_entry. */
#ifndef AMQCTL_TIMED_H
#define AMQCTL_TIMED_H

#include "keyset.h"

/* A range becomes the prefixes that make it up. */
void timed_append(struct buffer *entries, const struct entry *e, enum amq_entry_op op,
		  u32 timeout);

/* Likewise for all, unless they are too many. Returns 0 or -1. */
int timed_append_all(struct buffer *entries, const struct keyset *set, enum amq_entry_op op,
		     u32 timeout);

/* The live entries, sorted. */
struct buffer timed_list(const struct amq_table *t);

const char *timed_format(enum amq_key_type type, const struct amq_entry *e,
			 char buf[ENTRY_TEXT_SIZE]);

/* Makes a table of @shape, whose capacity is fitted, with room for @set as well. */
int timed_build(const char *name, struct amq_shape shape, const struct keyset *set,
		struct amq_table **table);

#endif
