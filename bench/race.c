// SPDX-License-Identifier: GPL-2.0
#include "keys.h"
#include "race.h"
#include "table/base.h"

/* Twice the last cache of most processors. */
#define OTHER_WORK (64 << 20)

struct queries {
	u8 *keys;
	u8 *present;
	u8 *answers;
	u8 *previous;
	u8 *other_work;
	size_t len;
	u32 count;
};

static void draw(const struct race *race, u64 random, bool present, u8 *key)
{
	u32 first = present ? 0 : race->keys, end = present ? race->keys : U32_MAX;
	u32 n = first + ((random >> 32) * (end - first) >> 32);
	size_t len = race_key_len(race);

	if (race->form == KEYS_POOL)
		memcpy(key, race->pool + (random % POOL_HALF + !present * POOL_HALF) * len, len);
	else
		put_unaligned_le64(nth_u64(n), key);
}

static void draw_all(const struct race *race, struct queries *q, u64 round)
{
	u32 i;

	for (i = 0; i < q->count; i++) {
		u64 random = nth_u64((round + 1) << 32 | i);

		q->present[i] = (u32)nth_u64(random) % 100 < race->percent;
		draw(race, random, q->present[i], q->keys + i * q->len);
	}
}

static int check(const struct race *race, const struct contender *c,
		 const struct queries *q, u64 *absent, u64 *mistaken)
{
	u32 i, missed = 0, extra = 0, others = 0;

	if (c->accuracy == BLIND)
		return 0;
	for (i = 0; i < q->count; i++) {
		missed += q->present[i] & !q->answers[i];
		extra += !q->present[i] & !!q->answers[i];
		others += !q->present[i];
	}
	*absent += others;
	*mistaken += extra;
	if (!missed && extra <= (c->accuracy == EXACT ? 0 : others / 20) &&
	    !(c->like_previous && memcmp(q->answers, q->previous, q->count)))
		return 0;
	race_record(race->name, c->name, "WRONG: missed", missed, 1);
	race_record(race->name, c->name, "WRONG: extra", extra, 1);
	return -EILSEQ;
}

static void touch(const u8 *memory, size_t size)
{
	size_t at;

	for (at = 0; at < size; at += 64)
		(void)READ_ONCE(memory[at]);
}

static void time_one(const struct race *race, const struct contender *c,
		     struct queries *q)
{
	u64 start;

	swap(q->answers, q->previous);
	if (!race->warm) {
		touch(q->other_work, OTHER_WORK);
		touch(q->keys, q->count * q->len);
		race_nanoseconds();
	}
	memset(q->answers, 0, q->count);
	c->lookup(c->state, q->keys, race->warm, q->answers);
	start = race_nanoseconds();
	c->lookup(c->state, q->keys + race->warm * q->len, race->queries,
		  q->answers + race->warm);
	race_record(race->name, c->name, "M/s", 1000ULL * race->queries,
		    race_nanoseconds() - start);
}

int race_run(const struct race *race, const struct contender *field,
	     unsigned int count)
{
	struct queries q = {
		.len = race_key_len(race),
		.count = race->warm + race->queries,
	};
	struct { u64 absent, mistaken; } *totals;
	unsigned int round, i;
	int err = 0;

	totals = amq_alloc(count * sizeof(*totals) + q.count * (q.len + 3) +
			   (race->warm ? 0 : OTHER_WORK));
	if (!totals)
		return -ENOMEM;
	q.keys = (u8 *)(totals + count);
	q.present = q.keys + q.count * q.len;
	q.answers = q.present + q.count;
	q.previous = q.answers + q.count;
	q.other_work = q.previous + q.count;

	for (round = 0; round < race->rounds && !err; round++) {
		draw_all(race, &q, round);
		for (i = 0; i < count && !err; i++) {
			time_one(race, &field[i], &q);
			err = check(race, &field[i], &q, &totals[i].absent,
				    &totals[i].mistaken);
			cond_resched();
		}
	}
	for (i = 0; i < count; i++) {
		if (totals[i].absent)
			race_record(race->name, field[i].name, "false, %",
				    100 * totals[i].mistaken, totals[i].absent);
		if (field[i].bytes)
			race_record(race->name, field[i].name, "bits/key",
				    8 * field[i].bytes, race->keys);
	}
	kvfree(totals);
	return err;
}
