// SPDX-License-Identifier: GPL-2.0
/*
 * What memory allows: one to three prefetched loads a key, and nothing else.
 * The keys are random already, so it does not even hash them.
 */
#include "bench.h"

/* Of the powers of two, the fastest on a table far beyond the caches. */
#define LOADS_AHEAD 128

struct limit {
	u64 size;
	u8 table[];
};

static __always_inline void load(const struct limit *limit, const u64 *keys,
				 size_t count, u8 *answers, int loads)
{
	const u64 size = limit->size;
	const u8 *table = limit->table;
	size_t i, ahead = LOADS_AHEAD / loads;

	for (i = 0; i < count; i++) {
		u64 soon = keys[i + ahead < count ? i + ahead : i];
		u8 answer = table[(keys[i] >> 32) * size >> 32];

		__builtin_prefetch(&keys[i + KEYS_AHEAD]);
		__builtin_prefetch(&table[(soon >> 32) * size >> 32]);
		if (loads >= 2) {
			__builtin_prefetch(&table[(u32)soon * size >> 32]);
			answer |= table[(u32)keys[i] * size >> 32];
		}
		if (loads == 3) {
			__builtin_prefetch(&table[(u32)(soon >> 16) * size >> 32]);
			answer |= table[(u32)(keys[i] >> 16) * size >> 32];
		}
		answers[i] = answer;
	}
}

static void one_load(void *limit, const void *keys, u32 count, u8 *answers)
{
	load(limit, keys, count, answers, 1);
}

static void two_loads(void *limit, const void *keys, u32 count, u8 *answers)
{
	load(limit, keys, count, answers, 2);
}

static void three_loads(void *limit, const void *keys, u32 count, u8 *answers)
{
	load(limit, keys, count, answers, 3);
}

struct contender limit_contender(const char *name, u64 bytes, int loads)
{
	struct limit *limit = zalloc(sizeof(*limit) + bytes);

	limit->size = bytes;
	return (struct contender){
		.name = name,
		.state = limit,
		.bytes = bytes,
		.accuracy = BLIND,
		.lookup = loads == 3 ? three_loads : loads == 2 ? two_loads : one_load,
		.release = free,
	};
}
