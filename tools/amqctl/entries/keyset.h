/* SPDX-License-Identifier: GPL-2.0 */
/* The entries of one command, gathered before anything is changed. */
#ifndef AMQCTL_KEYSET_H
#define AMQCTL_KEYSET_H

#include "input/entry.h"
#include "memory.h"
#include "set/set.h"
#include "table/table.h"

/**
 * struct keyset - single keys and ranges
 * @keys: for each length, the keys of that length end to end
 * @longest: no key is longer
 * @ranges: for each family, first and last addresses
 * @merged: those ranges, as of keyset_merge()
 * @distinct_ranges: how many that met, before it merged them
 *
 * What returns an int or a pointer has reported any error, and gives -1 or NULL.
 */
struct keyset {
	struct buffer keys[AMQ_MAX_KEY_LEN + 1];
	size_t longest;
	struct buffer ranges[AMQ_FAMILIES];
	struct amq_ranges *merged;
	size_t distinct_ranges;
};

struct keyset *keyset_new(void);
/* The addresses that a table can list. Prefixes end up in @merged. */
struct keyset *keyset_of_table(const struct amq_table *t);
void keyset_free(struct keyset *set);
entry_fn keyset_take;

/* Takes the ranges, and the addresses of an exact table if there is one. */
int keyset_take_contents(struct keyset *set, const struct amq_contents *c);

/* Keeps the first of each key. Without @keep_order, IPv4 ends up sorted. */
int keyset_distinct(struct keyset *set, bool keep_order);
int keyset_copy_to_ranges(struct keyset *set, size_t len);
int keyset_merge(struct keyset *set, const char *name);
/* The same, with each single address as a range too. */
int keyset_merge_all(struct keyset *set, const char *name);

/* Gives the entries the form that @shape takes, makes them distinct, and merges. */
int keyset_suit(struct keyset *set, const char *name, const struct amq_shape *shape,
		bool keep_order);
void keyset_drop_covered(struct keyset *set);
size_t keyset_count(const struct keyset *set);

/* Moves @keys, which starts as zeros, to the next run of one length. */
bool keyset_next(const struct keyset *set, struct amq_keys *keys);

#endif
