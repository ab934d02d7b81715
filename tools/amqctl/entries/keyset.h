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
 * What returns an int has reported any error, and gives -1.
 */
struct keyset {
	struct buffer keys[AMQ_MAX_KEY_LEN + 1];
	size_t longest;
	struct buffer ranges[AMQ_FAMILIES];
	struct amq_ranges *merged;
	size_t distinct_ranges;
};

struct keyset *keyset_new(void);
void keyset_free(struct keyset **owner);
entry_fn keyset_take;

/* Takes the addresses and prefixes that a table can list. */
int keyset_take_table(struct keyset *set, const struct amq_table *t);

/* These pass each entry to @fn until that fails. A range that follows its like is left out. */
int keyset_each(const struct keyset *set, entry_fn *fn, void *ctx);
int ranges_each(const struct amq_ranges *ranges, entry_fn *fn, void *ctx);

/* @last is room for the last address. */
static inline struct entry entry_of_prefix(const u8 *key, size_t len, unsigned int bits, u8 *last)
{
	if (bits < 8 * len)
		amq_addr_fill(memcpy(last, key, len), len, bits, 0xff);
	return (struct entry){ key, bits < 8 * len ? last : NULL, len };
}

/* Keeps the first of each key. Without @keep_order, IPv4 ends up sorted. */
void keyset_distinct(struct keyset *set, bool keep_order);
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
