/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The binary fuse filter of Graf and Lemire. A key's tag is the XOR of three
 * cells, one in each of three consecutive segments. That takes 1.125 cells a key,
 * but the cells can only be worked out from all keys at once: amqctl does that.
 */
#ifndef AMQ_TABLE_FUSE_H
#define AMQ_TABLE_FUSE_H

#include "table.h"

#define AMQ_FUSE_MAX_SEGMENT 262144U

/* The top of the hash picks the first cell, so keys in that order are near. */
static __always_inline void amq_fuse_cells(const struct amq_shape *shape, u64 hash, u32 cell[3])
{
	u32 segment = shape->cells2, starts = shape->cells * segment;

	cell[0] = ((hash >> 32) * starts + amq_scale(hash, starts)) >> 32;
	cell[1] = (cell[0] + segment) ^ (hash >> 18 & (segment - 1));
	cell[2] = (cell[0] + 2 * segment) ^ (hash & (segment - 1));
}

/* Zero if the key is in the table; and otherwise what one of its cells lacks. */
static __always_inline u32 amq_fuse_lack(const u8 *data, u32 width, u64 hash,
					 const u32 cell[3])
{
	const __le16 *wide = (const __le16 *)data;
	u32 tag = hash * AMQ_GOLDEN >> (64 - width);

	if (width == 8)
		return tag ^ data[cell[0]] ^ data[cell[1]] ^ data[cell[2]];
	return tag ^ le16_to_cpu(wide[cell[0]] ^ wide[cell[1]] ^ wide[cell[2]]);
}

#endif
