/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A map of IPv4 ranges, which answers in two loads what their tree takes six for.
 *
 * An index gives each /16 a cache line, with two bits for each of its /24s. All the
 * /16s that are wholly outside share one line, and so do those wholly inside. A /24
 * that a range begins or ends in is split, and has a bit for each address. Those
 * bitmaps follow their line, in order. So with 10.1.2.0/24, 10.1.5.0/25 and 10.1.9.9,
 * the line of 10.1 has bit 2 of @inside, bits 5 and 9 of @split, and two bitmaps.
 *
 * The tree is the truth, and a map may always decline to answer: a /16 then has a
 * third shared line, which is all split and has no bitmaps. That bounds the map's size.
 * It is also the only change that a map ever sees. An edit blanks the /16s that it
 * touches, which is right for the ranges both before it and after, so all of their
 * versions can share one map while lookups run.
 */
#ifndef AMQ_SET_MAP_H
#define AMQ_SET_MAP_H

#include "table/base.h"

#define AMQ_MAP_BLOCKS 65536

struct amq_line {
	u64 inside[4];
	u64 split[4];
};

enum { AMQ_LINE_OUTSIDE, AMQ_LINE_INSIDE, AMQ_LINE_BLANK, AMQ_SHARED_LINES };

struct amq_map {
	u16 index[AMQ_MAP_BLOCKS];
	struct amq_line lines[];
};

static __always_inline bool amq_map_bit(const u64 *bits, u8 i)
{
	return bits[i / 64] >> i % 64 & 1;
}

/* Publishing a version of the ranges orders amq_map_blank() before this. */
static __always_inline const struct amq_line *amq_map_line(const struct amq_map *map, u32 addr)
{
	return &map->lines[READ_ONCE(map->index[addr >> 16])];
}

bool amq_line_has_split(const struct amq_line *line, u32 addr);

/* @bounds are the first and last addresses of @count sorted, merged ranges. */
size_t amq_map_room(u32 count);
struct amq_map *amq_map_new(const u8 *bounds, u32 count, size_t *size);
u32 amq_map_blank(struct amq_map *map, const u8 *bounds, u32 count);

#endif
