/* SPDX-License-Identifier: GPL-2.0 */
/* The entries of one command, gathered before anything is changed. */
#ifndef AMQCTL_KEYSET_H
#define AMQCTL_KEYSET_H

#include "input/entry.h"
#include "memory.h"
#include "table/ranges.h"
#include "table/table.h"

/**
 * struct keyset - single keys and ranges
 * @keys: for each length, the keys of that length end to end
 * @ranges: for each family, first and last addresses
 * @distinct_ranges: how many keyset_ranges() met, before it merged them
 */
struct keyset {
	struct buffer keys[AMQ_MAX_KEY_LEN + 1];
	struct buffer ranges[AMQ_FAMILIES];
	size_t distinct_ranges;
};

struct keyset *keyset_new(void);
void keyset_free(struct keyset *set);
entry_fn keyset_take;
void keyset_append(struct keyset *set, const struct keyset *addresses);
void keyset_list_exact(struct keyset *set, const struct amq_table *t);

/* Puts flows in order if @shape is symmetric, and IPv6 in ranges if it is exact. */
void keyset_suit(struct keyset *set, const struct amq_shape *shape);

/* Keeps the first of each key. Without @keep_order, IPv4 ends up sorted. */
void keyset_distinct(struct keyset *set, bool keep_order);
void keyset_drop_covered(struct keyset *set, const struct amq_ranges *ranges);
void keyset_keys_to_ranges(struct keyset *set);

size_t keyset_count(const struct keyset *set);

/* Moves @keys, which starts as zeros, to the next run of one length. */
bool keyset_next(const struct keyset *set, struct amq_keys *keys);

/* Sorts and merges the ranges into a table for free(). Returns 0 or -1. */
int keyset_ranges(struct keyset *set, const char *name, struct amq_ranges **ranges);

/* Adds one to an address, and returns false if it wraps round. */
bool address_next(u8 *addr, size_t len);

#endif
