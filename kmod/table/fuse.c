// SPDX-License-Identifier: GPL-2.0
/* The fuse kind, which can only be looked up in. fuse.h has the theory. */
#include "fuse.h"
#include "lookup.h"

/* The keys between a prefetch and its probe. */
#define AHEAD (4 * sizeof(long))

static int fuse_check(const struct amq_shape *shape, struct amq_why *why)
{
	if (shape->hash > AMQ_HASH_SIPHASH)
		return amq_refuse(why, -EINVAL,
				  "the fuse kind takes the hashes fast and siphash only");
	return 0;
}

/* This is an empty table. Whoever builds one sizes it. */
static void fuse_fit(struct amq_shape *shape, unsigned int bits)
{
	shape->width = min_t(unsigned int, bits, U8_MAX);
	shape->cells = 1;
	shape->cells2 = 4;
}

static bool fuse_valid(const struct amq_shape *shape)
{
	u32 segment = shape->cells2;

	return (shape->width == 8 || shape->width == 16) && !shape->probes &&
	       !shape->prefix[AMQ_IPV4] && !shape->prefix[AMQ_IPV6] &&
	       segment && segment <= AMQ_FUSE_MAX_SEGMENT && !(segment & (segment - 1));
}

static u64 fuse_size(const struct amq_shape *shape)
{
	return (shape->cells + 2ULL) * shape->cells2 * (shape->width / 8);
}

bool amq_fuse_contains(const struct amq_table *t, const void *key, size_t len)
{
	u64 hash = amq_hash(&t->hasher, key, len);
	u32 cell[3];

	amq_fuse_cells(&t->head.shape, hash, cell);
	return t->head.count[0] && !amq_fuse_lack(t->data, t->head.shape.width, hash, cell);
}

/* As in batch.h, but a key has three places. */
static __always_inline void look_up(const struct amq_table *t, struct amq_keys keys,
				    u8 *answers, u32 width)
{
	const struct amq_shape shape = { .cells = t->head.shape.cells,
					 .cells2 = t->head.shape.cells2 };
	u64 hashes[2][AHEAD];
	u32 cells[AHEAD][3];
	const u8 *data = t->data;
	size_t at, i, j, count, waiting = 0;

	for (at = 0; at < keys.count || waiting; at += AHEAD, waiting = count) {
		u64 *now = hashes[at / AHEAD % 2], *before = hashes[!(at / AHEAD % 2)];

		count = at < keys.count ? min_t(size_t, keys.count - at, AHEAD) : 0;
		if (count)
			amq_hash_keys(&t->hasher, amq_key_at(keys, at), keys.len, count, now);
		for (i = 0; i < max(count, waiting); i++) {
			if (i < waiting)
				answers[at - AHEAD + i] =
					!amq_fuse_lack(data, width, before[i], cells[i]);
			if (i >= count)
				continue;
			amq_fuse_cells(&shape, now[i], cells[i]);
#pragma GCC unroll 3
			for (j = 0; j < 3; j++)
				amq_prefetch(data + cells[i][j] * (width / 8));
		}
	}
}

static void fuse_contains(const struct amq_table *t, struct amq_keys keys, u8 *answers)
{
	if (!t->head.count[0])
		memset(answers, AMQ_NO, keys.count);
	else if (t->head.shape.width == 8)
		look_up(t, keys, answers, 8);
	else
		look_up(t, keys, answers, 16);
}

const struct amq_table_ops amq_fuse_ops = {
	.check		= fuse_check,
	.fit		= fuse_fit,
	.valid		= fuse_valid,
	.size		= fuse_size,
	.contains	= fuse_contains,
};
