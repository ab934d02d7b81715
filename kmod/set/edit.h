/* SPDX-License-Identifier: GPL-2.0 */
/* The changes of a set that may sleep. The caller holds the set's mutex. */
#ifndef AMQ_SET_EDIT_H
#define AMQ_SET_EDIT_H

#include "set.h"

/* Both take any number of keys. @done says how many went in, or were held. */
int amq_set_insert(struct amq_set *set, struct amq_keys keys, unsigned int *done,
		   const char **why);
int amq_set_remove(struct amq_set *set, struct amq_keys keys, unsigned int *done,
		   const char **why);

int amq_set_flush(struct amq_set *set, const char **why);
int amq_set_compress(struct amq_set *set, unsigned int percent, const char **why);
void amq_set_age(struct amq_set *set);

/* Applies a snapshot or a range list. A failure leaves the set as it was. */
int amq_set_commit(struct amq_set *set, enum amq_op op, const void *data,
		   size_t size, const char **why);

#endif
