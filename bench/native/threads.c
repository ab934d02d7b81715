// SPDX-License-Identifier: GPL-2.0
/*
 * Two readers of one contender. Each takes the next piece of the queries when
 * it is free, so that neither waits while the other's CPU is slow.
 */
#include "bench.h"
#include "table/base.h"

#define PIECE 65536U

static void lookup(void *state, const void *keys, u32 count, u8 *answers)
{
	const struct contender *one = state;

#pragma omp parallel for num_threads(2) proc_bind(spread) schedule(dynamic)
	for (u32 at = 0; at < count; at += PIECE)
		one->lookup(one->state, (const u64 *)keys + at,
			    min(count - at, PIECE), answers + at);
}

/* It must run straight after @one. */
struct contender two_threads(const char *name, const struct contender *one)
{
	return (struct contender){
		.name = name,
		.state = (void *)one,
		.accuracy = one->accuracy,
		.like_previous = true,
		.lookup = lookup,
	};
}
