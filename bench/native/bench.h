/* SPDX-License-Identifier: GPL-2.0 */
/* The native benchmarks. Any failure, a wrong answer included, ends them. */
#ifndef BENCH_NATIVE_BENCH_H
#define BENCH_NATIVE_BENCH_H

#include <err.h>
#include <stdlib.h>

#include "bench/keys.h"
#include "bench/race.h"

/* In support.c. */
/* amq prefetches the keys themselves, so the loops that we write for others do. */
#define KEYS_AHEAD 384

void *zalloc(size_t size);
void record(const char *table, const char *row, const char *column,
	    double value);
u32 fill(const struct contender *c, u32 keys, double *million_a_second);
void fill_all(const struct contender *c, u32 keys);
void run(const struct race *race, const struct contender *field,
	 unsigned int count);
void release(const struct contender *field, unsigned int count);

/* Empty contenders for u64 keys. amq.h has ours. */
struct contender boost_contender(const char *name, u64 bytes, bool bulk);

/* The commands. */
void bench_lookups(u32 keys);
void bench_bulk(u32 keys);
void bench_full(u32 mebibytes);
void bench_partow(u32 seeds);

#endif
