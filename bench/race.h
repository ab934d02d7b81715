/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The timing harness, for userspace and the kernel alike. In each round of a
 * race, every contender answers the same fresh queries, and has its answers
 * checked. Each round is recorded, so that ratios can be taken round by round.
 */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include <linux/types.h>

enum accuracy {
	APPROXIMATE,	/* finds every key, and under 5% of the others */
	EXACT,
	BLIND,		/* not a set: its answers mean nothing */
};

/**
 * struct contender - a set under test
 * @name: what the figures call it
 * @state: its own
 * @bytes: its size, or 0 if the figures get that elsewhere
 * @accuracy: what its answers are held to
 * @like_previous: it must answer just as the contender before it does
 * @add: adds keys in order, and returns how many went in
 * @lookup: writes an answer for each key, nonzero if it was found
 * @release: optional; frees @state
 */
struct contender {
	const char *name;
	void *state;
	u64 bytes;
	enum accuracy accuracy;
	bool like_previous;
	u32 (*add)(void *state, const void *keys, u32 count);
	void (*lookup)(void *state, const void *keys, u32 count, u8 *answers);
	void (*release)(void *state);
};

enum key_form { KEYS_U64, KEYS_POOL };

/* A pool has this many addresses that a list covers, and then as many others. */
#define POOL_HALF 2097152U

/**
 * struct race - a workload
 * @name: what the figures call it
 * @form: the keys of keys.h, or those of @pool
 * @keys: how many each contender holds
 * @percent: the share of queries that are among those
 * @queries: how many are timed in a round
 * @rounds: how many rounds
 * @warm: how many untimed queries come first, to win the caches back from the others.
 *	With none the race is cold: before each turn, other work fills the caches.
 * @pool: the addresses to draw from
 * @pool_size: its bytes
 */
struct race {
	const char *name;
	enum key_form form;
	u32 keys;
	u32 percent;
	u32 queries;
	u32 rounds;
	u32 warm;
	const u8 *pool;
	size_t pool_size;
};

static inline size_t race_key_len(const struct race *race)
{
	if (race->form == KEYS_POOL)
		return race->pool_size / POOL_HALF / 2;
	return sizeof(u64);
}

/* Returns 0, -ENOMEM, or -EILSEQ after a wrong answer. */
int race_run(const struct race *race, const struct contender *field,
	     unsigned int count);

/* Whoever links the harness provides these. A figure is @value / @per. */
u64 race_nanoseconds(void);
void race_record(const char *table, const char *row, const char *column,
		 u64 value, u64 per);

#endif
