/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An immutable table of sorted, merged address ranges. NULL is the empty one,
 * and every function takes it.
 */
#ifndef AMQ_SET_RANGES_H
#define AMQ_SET_RANGES_H

#include "table/key.h"

/**
 * struct amq_family_ranges - the ranges of one address family
 * @bounds: the first and last address of each range, as in a range list
 * @index: for each value of an address's top bits, the first range that ends
 *	there or later; and then @count
 * @count: the number of ranges
 * @index_bits: how many top bits
 */
struct amq_family_ranges {
	u8 *bounds;
	u32 *index;
	u32 count;
	u32 index_bits;
};

struct amq_ranges {
	struct amq_family_ranges family[AMQ_FAMILIES];
	size_t size;
	u64 memory[];
};

static inline u32 amq_ranges_count(const struct amq_ranges *r)
{
	return r ? r->family[AMQ_IPV4].count + r->family[AMQ_IPV6].count : 0;
}

static inline size_t amq_ranges_size(const struct amq_ranges *r)
{
	return r ? r->size : 0;
}

bool amq_ranges_search(const struct amq_ranges *r, const void *addr, size_t len);

static __always_inline bool amq_ranges_contain(const struct amq_ranges *r,
					       const void *addr, size_t len)
{
	return r && amq_ranges_search(r, addr, len);
}

bool amq_ranges_equal(const struct amq_ranges *a, const struct amq_ranges *b);

/* These return a new table for kvfree(), or an ERR_PTR(). */
struct amq_ranges *amq_ranges_merge(const struct amq_ranges *a,
				    const struct amq_ranges *b, bool subtract,
				    const char **why);
struct amq_ranges *amq_range_list_decode(const void *list);

ssize_t amq_range_list_check(const void *list, size_t room, const char **why);
size_t amq_range_list_size(const struct amq_ranges *r);
void *amq_range_list_encode(const struct amq_ranges *r, void *list);

#endif
