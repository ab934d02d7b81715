/* SPDX-License-Identifier: GPL-2.0 */
/* The changes of a set that may sleep. The caller holds the set's mutex. */
#ifndef AMQ_SET_EDIT_H
#define AMQ_SET_EDIT_H

#include "set.h"

/* Both take any number of keys. @done says how many went in, or were held. */
int amq_set_insert(struct amq_set *set, struct amq_keys keys, unsigned int *done,
		   struct amq_why *why);
int amq_set_remove(struct amq_set *set, struct amq_keys keys, unsigned int *done,
		   struct amq_why *why);

/* Stops at the first entry that says to, or that is refused. @done counts the others. */
int amq_set_entries(struct amq_set *set, struct amq_entry *entries, unsigned int count,
		    unsigned int *done, struct amq_why *why);

/* What a set of addresses says of those from @first to @last. */
void amq_set_explain(struct amq_set *set, const u8 *first, const u8 *last, size_t len,
		     struct amq_reason *reason);

int amq_set_flush(struct amq_set *set, struct amq_why *why);
int amq_set_compress(struct amq_set *set, unsigned int percent, struct amq_why *why);
void amq_set_shrink(struct amq_set *set);
void amq_set_age(struct amq_set *set);

/* Applies a snapshot or a range list. A failure leaves the set as it was. */
int amq_set_commit(struct amq_set *set, enum amq_op op, const void *data,
		   size_t size, struct amq_why *why);

#endif
