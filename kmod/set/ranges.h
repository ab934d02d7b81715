/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An immutable set of sorted, merged address ranges. NULL is the empty one, and
 * every function takes it. ranges.c has the structure.
 */
#ifndef AMQ_SET_RANGES_H
#define AMQ_SET_RANGES_H

#include "map.h"
#include "table/table.h"

struct amq_node;

struct amq_nodes {
	struct amq_node **node;
	u32 count;
	u32 room;
};

/**
 * struct amq_ranges - one version of a set of ranges
 * @map: optional; a quicker way to most answers for IPv4
 * @tree: for each family: its root, its edges, and whether address 0 is inside
 * @size: the bytes of its nodes
 * @map_size: and those of @map
 * @wear: how much IPv4 has changed since a map was last drawn, or found not to pay
 * @owns_map: no other version will free @map
 * @shares: it shares nodes with another version, and frees only @own
 * @own: see @shares
 * @replaced: the nodes of the version that it was made from which it does not use
 */
struct amq_ranges {
	struct amq_map *map;
	struct amq_tree {
		struct amq_node *root;
		u32 edges;
		bool inside;
	} tree[AMQ_FAMILIES];
	size_t size;
	size_t map_size;
	u32 wear;
	bool owns_map;
	bool shares;
	struct amq_nodes own;
	struct amq_nodes replaced;
};

struct amq_range {
	u8 first[16];
	u8 last[16];
	bool started;
};

static inline u32 amq_family_count(const struct amq_ranges *r, enum amq_family family)
{
	return r ? (r->tree[family].edges + r->tree[family].inside + 1) / 2 : 0;
}

static inline u32 amq_ranges_count(const struct amq_ranges *r)
{
	return amq_family_count(r, AMQ_IPV4) + amq_family_count(r, AMQ_IPV6);
}

static inline size_t amq_ranges_size(const struct amq_ranges *r)
{
	return r ? r->size + r->map_size : 0;
}

bool amq_ranges_search_ipv4(const struct amq_ranges *r, const void *addr);
bool amq_ranges_search_ipv6(const struct amq_ranges *r, const void *addr);

static __always_inline bool amq_ranges_have_ipv4(const struct amq_ranges *r, const void *addr)
{
	const u32 number = get_unaligned_be32(addr);
	const struct amq_line *line;

	if (r->map) {
		line = amq_map_line(r->map, number);
		if (likely(!amq_map_bit(line->split, number >> 8)))
			return amq_map_bit(line->inside, number >> 8);
		if (line != &r->map->lines[AMQ_LINE_BLANK])
			return amq_line_has_split(line, number);
	}
	return amq_ranges_search_ipv4(r, addr);
}

static __always_inline bool amq_ranges_contain(const struct amq_ranges *r,
					       const void *addr, size_t len)
{
	return r && (len == 4 ? amq_ranges_have_ipv4(r, addr) : amq_ranges_search_ipv6(r, addr));
}

/* Gives each of @addrs that @r holds the answer @answer. */
void amq_ranges_mark(const struct amq_ranges *r, struct amq_keys addrs, u8 *answers, u8 answer);

/* Gives the first range that ends at @addr or later, if there is one. */
bool amq_ranges_from(const struct amq_ranges *r, const u8 *addr, size_t len,
		     struct amq_range *range);

/* Moves @range on to the next one; or to the first, if it is all zeros. */
static inline bool amq_ranges_next(const struct amq_ranges *r, size_t len,
				   struct amq_range *range)
{
	if (range->started && !amq_addr_next(range->last, len))
		return false;
	range->started = true;
	return amq_ranges_from(r, range->last, len, range);
}

bool amq_ranges_equal(const struct amq_ranges *a, const struct amq_ranges *b);

/*
 * Returns @old with or without the addresses of a checked range list, or an
 * ERR_PTR(). The result shares nodes with @old, and so must be freed first; unless
 * amq_ranges_succeed() makes it their owner, after which @old must be.
 */
struct amq_ranges *amq_ranges_edit(const struct amq_ranges *old, const void *list,
				   bool subtract, struct amq_why *why);
void amq_ranges_succeed(struct amq_ranges *new, struct amq_ranges *old);
size_t amq_ranges_owned(const struct amq_ranges *r);
void amq_ranges_free(struct amq_ranges *r);

static inline struct amq_ranges *amq_range_list_decode(const void *list)
{
	struct amq_why why;

	return amq_ranges_edit(NULL, list, false, &why);
}

static inline u32 amq_range_list_count(const void *list, enum amq_family family)
{
	return get_unaligned_le32(list + family * sizeof(__le32));
}

ssize_t amq_range_list_check(const void *list, size_t room, struct amq_why *why);
size_t amq_range_list_size(const struct amq_ranges *r);
void *amq_range_list_encode(const struct amq_ranges *r, void *list);

#endif
