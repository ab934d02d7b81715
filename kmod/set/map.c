// SPDX-License-Identifier: GPL-2.0
/* Drawing a map of IPv4 ranges. map.h has the theory. */
#include <linux/bitops.h>

#include "map.h"

/* With its 8 bytes in the tree, a range then takes under a quarter of nftables' 128. */
#define BYTES_A_RANGE	22
#define MOST_BYTES	(AMQ_MAP_BLOCKS * sizeof(struct amq_line))

/* With cold caches, a smaller tree is faster alone, and so is one with a blanker map. */
#define LEAST_BYTES	(512 << 10)
#define MOST_BLANK	4096

#define BITMAP_WORDS	4

/**
 * struct pen - a walk along the ranges
 * @bounds: their first and last addresses, in turn
 * @end: the number of those
 * @at: the next one, so the walk is inside a range if this is odd
 */
struct pen {
	const u8 *bounds;
	u32 end;
	u32 at;
};

static u64 *bitmap_of(const struct amq_line *line, u32 rank)
{
	return (u64 *)(line + 1) + BITMAP_WORDS * rank;
}

/* The answer for an address whose /24 is split, in a line that is not the blank one. */
bool amq_line_has_split(const struct amq_line *line, u32 addr)
{
	const u8 subnet = addr >> 8;
	u32 i, rank = 0;

	/* Masks, since a loop that stopped at the word would be mispredicted. */
	for (i = 0; i < BITMAP_WORDS - 1; i++)
		rank += hweight64(line->split[i]) & -(i < subnet / 64U);
	rank += hweight64(line->split[subnet / 64] & (BIT_ULL(subnet % 64) - 1));
	return amq_map_bit(bitmap_of(line, rank), addr);
}

/* The next address whose answer differs from that of the one before it. */
static u64 next_turn(const struct pen *pen)
{
	if (pen->at == pen->end)
		return U64_MAX;
	return (u64)get_unaligned_be32(pen->bounds + 4 * pen->at) + pen->at % 2;
}

static void flip_from(u64 *bits, u32 first)
{
	u64 mask = U64_MAX << first % 64;
	u32 i;

	for (i = first / 64; i < BITMAP_WORDS; i++, mask = U64_MAX)
		bits[i] ^= mask;
}

/* Walks through a /16, and returns the lines that it needs. @line is zeroed, or NULL. */
static u32 draw_block(struct pen *pen, u32 block, struct amq_line *line)
{
	u32 bitmaps = 0, last_split = U32_MAX;

	if (line && pen->at % 2)
		flip_from(line->inside, 0);
	for (; next_turn(pen) >> 16 == block; pen->at++) {
		const u8 subnet = next_turn(pen) >> 8, host = next_turn(pen);

		if (line)
			flip_from(line->inside, subnet + !!host);
		if (!host)
			continue;
		bitmaps += subnet != last_split;
		last_split = subnet;
		if (!line)
			continue;
		if (!amq_map_bit(line->split, subnet) && pen->at % 2)
			flip_from(bitmap_of(line, bitmaps - 1), 0);
		line->split[subnet / 64] |= BIT_ULL(subnet % 64);
		flip_from(bitmap_of(line, bitmaps - 1), host);
	}
	return 1 + DIV_ROUND_UP(bitmaps, 2);
}

/* Returns how many of @room lines the map takes, or 0 if too much is blank. @map may be NULL. */
static u32 draw(struct pen pen, u32 room, struct amq_map *map)
{
	u32 block, line, used = AMQ_SHARED_LINES, blank = 0;

	for (block = 0; block < AMQ_MAP_BLOCKS && blank <= MOST_BLANK; block++) {
		pen.at += next_turn(&pen) == block << 16;
		line = pen.at % 2 ? AMQ_LINE_INSIDE : AMQ_LINE_OUTSIDE;
		if (next_turn(&pen) >> 16 == block) {
			struct pen start = pen;
			u32 lines = draw_block(&pen, block, NULL);

			if (used + lines > room) {
				line = AMQ_LINE_BLANK;
				blank++;
			} else {
				line = used;
				used += lines;
				if (map)
					draw_block(&start, block, &map->lines[line]);
			}
			cond_resched();
		}
		if (map)
			map->index[block] = line;
	}
	return blank <= MOST_BLANK ? used : 0;
}

/* The bytes that the map of @count ranges may take: a power of two, as the allocator gives. */
size_t amq_map_room(u32 count)
{
	u32 bytes = min_t(u64, (u64)count * BYTES_A_RANGE, MOST_BYTES);

	return bytes < LEAST_BYTES ? 0 : 1U << (fls(bytes) - 1);
}

/*
 * Returns a map for kvfree(), and gives its @size; or NULL if the ranges are too scattered
 * for one, or memory is short. amq_map_room() must not be 0.
 */
struct amq_map *amq_map_new(const u8 *bounds, u32 count, size_t *size)
{
	const u32 room = (amq_map_room(count) - sizeof(struct amq_map)) / sizeof(struct amq_line);
	const struct pen pen = { bounds, 2 * count };
	const u32 lines = draw(pen, room, NULL);
	const size_t bytes = sizeof(struct amq_map) + lines * sizeof(struct amq_line);
	struct amq_map *map = lines ? amq_alloc(bytes) : NULL;

	if (!map)
		return NULL;
	flip_from(map->lines[AMQ_LINE_INSIDE].inside, 0);
	flip_from(map->lines[AMQ_LINE_BLANK].split, 0);
	draw(pen, room, map);
	*size = bytes;
	return map;
}

/* Leaves each /16 that the ranges touch to the tree, and returns the number of stores. */
u32 amq_map_blank(struct amq_map *map, const u8 *bounds, u32 count)
{
	u32 block, last, stores = 0;

	for (; count--; bounds += 8) {
		last = get_unaligned_be32(bounds + 4) >> 16;
		for (block = get_unaligned_be32(bounds) >> 16; block <= last; block++, stores++)
			WRITE_ONCE(map->index[block], AMQ_LINE_BLANK);
	}
	return stores;
}
