// SPDX-License-Identifier: GPL-2.0
/* Two readers of one contender, each with half of the queries. */
#include <omp.h>

#include "bench.h"

static void lookup(void *state, const void *keys, u32 count, u8 *answers)
{
	const struct contender *one = state;

#pragma omp parallel num_threads(2) proc_bind(spread)
	{
		u32 at = omp_get_thread_num() * (count / 2);

		one->lookup(one->state, (const u64 *)keys + at, count / 2,
			    answers + at);
	}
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
