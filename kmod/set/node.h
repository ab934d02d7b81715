/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A node of the B+ tree of ranges.
 *
 * An edge is an address after which the answer changes: 192.0.2.0/24 has the edges
 * 192.0.1.255 and 192.0.2.255. So an address is inside or not by whether an odd
 * number of edges lie below it. A leaf has edges, and knows the answer at its
 * start. An inner node has the last edge of each of its children.
 *
 * A node is up to 15 groups of edges, each a cache line. Before those comes an
 * index, of the last edge of each group, whose first place holds the header. So a
 * search reads two lines of a node, however the addresses cluster. Unused places
 * have the greatest value, which is below no address.
 *
 * For IPv6, those lines have the high halves, and the low halves follow them; a
 * search needs one only on a tie. The edges of prefixes up to /64 have low halves of
 * all ones, and a leaf of only such leaves them out. An inner node's children come last.
 */
#ifndef AMQ_SET_NODE_H
#define AMQ_SET_NODE_H

#include "table/key.h"

#define AMQ_INDEX	16

struct amq_node {
	u8 count;
	u8 groups;
	u8 height;		/* 0 for a leaf */
	bool inside:1;		/* in a leaf: up to its first edge */
	bool has_lows:1;
};

/* An address of either family, as a number. IPv4 has only @high. */
struct amq_point {
	u64 high;
	u64 low;
};

static __always_inline struct amq_point amq_point_read(const u8 *addr, bool wide)
{
	if (!wide)
		return (struct amq_point){ get_unaligned_be32(addr) };
	return (struct amq_point){ get_unaligned_be64(addr), get_unaligned_be64(addr + 8) };
}

static inline void amq_point_write(u8 *addr, struct amq_point p, bool wide)
{
	if (wide) {
		put_unaligned_be64(p.high, addr);
		put_unaligned_be64(p.low, addr + 8);
	} else {
		put_unaligned_be32(p.high, addr);
	}
}

static __always_inline bool amq_below(struct amq_point a, struct amq_point b)
{
	return (a.high < b.high) | ((a.high == b.high) & (a.low < b.low));
}

/* Adds 1 or -1. */
static inline struct amq_point amq_point_step(struct amq_point p, int by, bool wide)
{
	if (!wide || p.low == (by > 0 ? U64_MAX : 0))
		p.high += by;
	p.low += wide ? by : 0;
	return p;
}

static inline struct amq_point amq_point_top(bool wide)
{
	return wide ? (struct amq_point){ U64_MAX, U64_MAX } : (struct amq_point){ U32_MAX };
}

/* The edges in a group. */
static __always_inline u32 amq_group_size(bool wide)
{
	return wide ? 8 : 16;
}

/* A node is a row of places: the index, the high halves, and the low halves. */
static __always_inline void *amq_place(const struct amq_node *n, size_t i, bool wide)
{
	return (void *)n + i * (wide ? sizeof(u64) : sizeof(u32));
}

static __always_inline u64 amq_place_read(const struct amq_node *n, size_t i, bool wide)
{
	return wide ? *(u64 *)amq_place(n, i, true) : *(u32 *)amq_place(n, i, false);
}

static __always_inline u32 amq_lows_at(const struct amq_node *n)
{
	return AMQ_INDEX + n->groups * amq_group_size(true);
}

static __always_inline struct amq_point amq_edge(const struct amq_node *n, u32 i, bool wide)
{
	struct amq_point edge = { amq_place_read(n, AMQ_INDEX + i, wide) };

	if (wide)
		edge.low = n->has_lows ? amq_place_read(n, amq_lows_at(n) + i, true) : U64_MAX;
	return edge;
}

/* In an inner node of either family, a group takes 16 places. */
static __always_inline struct amq_node **amq_children(const struct amq_node *n, bool wide)
{
	return amq_place(n, AMQ_INDEX + 16 * n->groups, wide);
}

#endif
