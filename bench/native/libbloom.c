// SPDX-License-Identifier: GPL-2.0
/* libbloom: a classic Bloom filter, with no bulk call. */
#include <bloom.h>

#include "bench.h"

static u32 add(void *bloom, const void *keys, u32 count)
{
	u32 i;

	for (i = 0; i < count; i++)
		bloom_add(bloom, (const u64 *)keys + i, sizeof(u64));
	return count;
}

static void lookup(void *bloom, const void *keys, u32 count, u8 *answers)
{
	u32 i;

	for (i = 0; i < count; i++)
		answers[i] = bloom_check(bloom, (const u64 *)keys + i, sizeof(u64));
}

static void destroy(void *bloom)
{
	bloom_free(bloom);
	free(bloom);
}

struct contender libbloom_contender(const char *name, u32 keys, double rate)
{
	struct bloom *bloom = zalloc(sizeof(*bloom));

	if (bloom_init(bloom, keys, rate))
		errx(2, "libbloom refuses %u keys", keys);
	/* It has no other way to take the pages that the rest get. */
	free(bloom->bf);
	bloom->bf = zalloc(bloom->bytes);
	return (struct contender){
		.name = name,
		.state = bloom,
		.bytes = bloom->bytes,
		.add = add,
		.lookup = lookup,
		.release = destroy,
	};
}
