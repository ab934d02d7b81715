// SPDX-License-Identifier: GPL-2.0
/*
 * Reading ranges, and their form as a list. A prefix is kept as the range that it
 * covers, so a lookup is one search, however many prefix lengths a list has.
 * node.h has the tree, and ranges_edit.c builds it.
 */
#include "node.h"
#include "ranges.h"

/* The addresses whose misses overlap in a batch. */
#define TOGETHER 16

/* Adds to @count how many of @n places, each @step after the last, from @from on, are below @x. */
static __always_inline size_t count_below(size_t count, const void *from, size_t step, size_t n,
					  u64 x, bool wide)
{
	size_t i;

#pragma GCC unroll 4
	for (i = 0; i < n; i++)
		count += wide ? ((const u64 *)from)[i * step] < x :
				((const u32 *)from)[i * step] < (u32)x;
	return count;
}

/* The number of the first edge of the group that has the answer. */
static __always_inline size_t find_group(const struct amq_node *n, u64 high, bool wide)
{
	size_t group;

	if (n->groups == 1)
		return 0;
	group = 4 * count_below(0, amq_place(n, 4, wide), 4, 3, high, wide);
	return count_below(group, amq_place(n, group + 1, wide), 1, 3, high, wide) *
	       amq_group_size(wide);
}

/* An address and its neighbour tie, and so may a whole node inside one /64. */
static noinline u32 break_tie(const struct amq_node *n, u32 at, struct amq_point p)
{
	u32 span, end = n->count;

	for (span = 1; at < end; span = DIV_ROUND_UP(end - at, 2)) {
		if (amq_below(amq_edge(n, at + span - 1, true), p))
			at += span;
		else
			end = at + span - 1;
		if (at < end && !amq_below(amq_edge(n, at, true), p))
			break;
	}
	return at;
}

/* How many edges of the node are below @p. */
static __always_inline size_t rank_in(const struct amq_node *n, size_t at, struct amq_point p,
				      bool wide)
{
	const size_t quarter = amq_group_size(wide) / 4;

	at += quarter * count_below(0, amq_place(n, AMQ_INDEX + at + quarter - 1, wide), quarter, 3,
				    p.high, wide);
	at = count_below(at, amq_place(n, AMQ_INDEX + at, wide), 1, quarter, p.high, wide);
	if (wide && n->has_lows && at < n->count &&
	    amq_place_read(n, AMQ_INDEX + at, true) == p.high)
		return break_tie(n, at, p);
	return at;
}

static __always_inline u32 rank_of(const struct amq_node *n, struct amq_point p, bool wide)
{
	return rank_in(n, find_group(n, p.high, wide), p, wide);
}

static __always_inline struct amq_node *child_at(const struct amq_node *n, size_t rank, bool wide)
{
	return amq_children(n, wide)[min_t(size_t, rank, n->count - 1)];
}

static __always_inline bool search(const struct amq_tree *tree, const u8 *addr, bool wide)
{
	struct amq_point p = amq_point_read(addr, wide);
	const struct amq_node *n = tree->root;
	size_t at, height;

	if (!n)
		return tree->inside;
	/* What may be read after a group is fetched beside it. */
	for (height = n->height; height; height--) {
		at = find_group(n, p.high, wide);
		amq_prefetch(amq_children(n, wide) + at);
		n = child_at(n, rank_in(n, at, p, wide), wide);
	}
	at = find_group(n, p.high, wide);
	if (wide && n->has_lows)
		amq_prefetch(amq_place(n, amq_lows_at(n) + at, true));
	return n->inside ^ (rank_in(n, at, p, wide) & 1);
}

bool amq_ranges_search_ipv4(const struct amq_ranges *r, const void *addr)
{
	return search(&r->tree[AMQ_IPV4], addr, false);
}

bool amq_ranges_search_ipv6(const struct amq_ranges *r, const void *addr)
{
	return search(&r->tree[AMQ_IPV6], addr, true);
}

/* All go down together, and each line is prefetched a pass before it is read. */
static __always_inline void mark_some(const struct amq_node *root, struct amq_keys addrs,
				      u8 *answers, u8 answer, bool wide)
{
	const struct amq_node *n[TOGETHER];
	u32 i, at[TOGETHER];
	int height;

	for (i = 0; i < addrs.count; i++)
		n[i] = root;
	for (height = root->height; height >= 0; height--) {
		for (i = 0; i < addrs.count; i++) {
			at[i] = find_group(n[i], amq_point_read(amq_key_at(addrs, i), wide).high,
					   wide);
			amq_prefetch(amq_place(n[i], AMQ_INDEX + at[i], wide));
			if (height)
				amq_prefetch(amq_children(n[i], wide) + at[i]);
		}
		for (i = 0; i < addrs.count; i++) {
			u32 rank = rank_in(n[i], at[i], amq_point_read(amq_key_at(addrs, i), wide),
					   wide);

			if (height) {
				n[i] = child_at(n[i], rank, wide);
				amq_prefetch(n[i]);
				amq_prefetch(amq_place(n[i], AMQ_INDEX - 1, wide));
			} else if (n[i]->inside ^ (rank & 1)) {
				answers[i] = answer;
			}
		}
	}
}

void amq_ranges_mark(const struct amq_ranges *r, struct amq_keys addrs, u8 *answers, u8 answer)
{
	const struct amq_tree *tree = &r->tree[amq_family_of(addrs.len)];
	unsigned int i;

	if (!tree->root && tree->inside)
		memset(answers, answer, addrs.count);
	for (i = 0; tree->root && i < addrs.count; i += TOGETHER) {
		struct amq_keys some = amq_keys_at(addrs, i, TOGETHER);

		if (addrs.len == 4)
			mark_some(tree->root, some, answers + i, answer, false);
		else
			mark_some(tree->root, some, answers + i, answer, true);
	}
}

/* Gives the stretch around @p in which the answer holds, and returns that answer. */
static bool find_stretch(const struct amq_tree *tree, struct amq_point p, bool wide,
			 struct amq_point *first, struct amq_point *last)
{
	const struct amq_node *n = tree->root;
	u32 rank;

	*first = (struct amq_point){};
	*last = amq_point_top(wide);
	for (; n; n = amq_children(n, wide)[rank]) {
		rank = min_t(u32, rank_of(n, p, wide), n->count - !!n->height);
		if (rank)
			*first = amq_point_step(amq_edge(n, rank - 1, wide), 1, wide);
		if (n->height)
			continue;
		if (rank < n->count)
			*last = amq_edge(n, rank, wide);
		return n->inside ^ (rank & 1);
	}
	return tree->inside;
}

bool amq_ranges_from(const struct amq_ranges *r, const u8 *addr, size_t len,
		     struct amq_range *range)
{
	const struct amq_tree *tree;
	struct amq_point first, last;
	bool wide = len == 16;

	if (!r)
		return false;
	tree = &r->tree[wide ? AMQ_IPV6 : AMQ_IPV4];
	if (!find_stretch(tree, amq_point_read(addr, wide), wide, &first, &last)) {
		if (!amq_below(last, amq_point_top(wide)))
			return false;
		find_stretch(tree, amq_point_step(last, 1, wide), wide, &first, &last);
	}
	amq_point_write(range->first, first, wide);
	amq_point_write(range->last, last, wide);
	return true;
}

bool amq_ranges_equal(const struct amq_ranges *a, const struct amq_ranges *b)
{
	enum amq_family family;

	for (family = 0; family < AMQ_FAMILIES; family++) {
		size_t len = amq_addr_len(family);
		struct amq_range x = {}, y = {};

		if (amq_family_count(a, family) != amq_family_count(b, family))
			return false;
		while (amq_ranges_next(a, len, &x)) {
			if (!amq_ranges_next(b, len, &y) || memcmp(&x, &y, sizeof(x)))
				return false;
			cond_resched();
		}
	}
	return true;
}

static size_t bounds_size(enum amq_family family, u32 count)
{
	return 2 * amq_addr_len(family) * count;
}

static bool is_merged(const u8 *bounds, size_t len, u32 count)
{
	struct amq_point first, last = {};
	bool wide = len == 16;
	u32 i;

	for (i = 0; i < count; i++, bounds += 2 * len) {
		first = amq_point_read(bounds, wide);
		if (i && (!amq_below(last, first) ||
			  !amq_below(amq_point_step(last, 1, wide), first)))
			return false;
		last = amq_point_read(bounds + len, wide);
		if (amq_below(last, first))
			return false;
		if (!((i + 1) % AMQ_PIECE))
			cond_resched();
	}
	return true;
}

/* Returns the size of the range list at @list, which must fit in @room. */
ssize_t amq_range_list_check(const void *list, size_t room, struct amq_why *why)
{
	size_t size = sizeof(struct amq_range_list);
	enum amq_family family;

	if (room < size)
		return amq_refuse(why, -EBADMSG, "the range list is cut short");
	if ((u64)amq_range_list_count(list, AMQ_IPV4) + amq_range_list_count(list, AMQ_IPV6) >
	    AMQ_MAX_RANGES)
		return amq_refuse(why, -E2BIG, "the ranges are past the limit of "
				  __stringify(AMQ_MAX_RANGES));

	for (family = 0; family < AMQ_FAMILIES; family++) {
		u32 count = amq_range_list_count(list, family);

		if (room - size < bounds_size(family, count))
			return amq_refuse(why, -EBADMSG,
					  "the range list is cut short");
		if (!is_merged(list + size, amq_addr_len(family), count))
			return amq_refuse(why, -EBADMSG,
					  "the ranges are not sorted and merged");
		size += bounds_size(family, count);
	}
	return size;
}

size_t amq_range_list_size(const struct amq_ranges *r)
{
	return sizeof(struct amq_range_list) +
	       bounds_size(AMQ_IPV4, amq_family_count(r, AMQ_IPV4)) +
	       bounds_size(AMQ_IPV6, amq_family_count(r, AMQ_IPV6));
}

static u8 *encode_node(const struct amq_node *n, u8 *at, bool wide)
{
	u32 i;

	for (i = 0; i < n->count && n->height; i++)
		at = encode_node(amq_children(n, wide)[i], at, wide);
	for (i = 0; i < n->count && !n->height; i++, at += wide ? 16 : 4) {
		struct amq_point p = amq_edge(n, i, wide);

		amq_point_write(at, n->inside ^ (i & 1) ? p : amq_point_step(p, 1, wide), wide);
	}
	cond_resched();
	return at;
}

/* Returns the end of what it wrote. */
void *amq_range_list_encode(const struct amq_ranges *r, void *list)
{
	u8 *at = list + sizeof(struct amq_range_list);
	enum amq_family family;

	for (family = 0; family < AMQ_FAMILIES; family++) {
		u32 count = amq_family_count(r, family);
		size_t len = amq_addr_len(family);
		u8 *end = at + bounds_size(family, count);

		put_unaligned_le32(count, list + family * sizeof(__le32));
		if (!count)
			continue;
		/* The first and the last address of all have no edge. */
		memset(at, 0, len);
		memset(end - len, 0xff, len);
		at += r->tree[family].inside * len;
		if (r->tree[family].root)
			encode_node(r->tree[family].root, at, len == 16);
		at = end;
	}
	return at;
}
