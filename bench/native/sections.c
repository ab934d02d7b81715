// SPDX-License-Identifier: GPL-2.0
/*
 * How long one chunk takes, which is how long the FPU guard or the writers'
 * lock keeps other work off a CPU. Every key misses the caches.
 */
#include "amq.h"

#define CHUNKS 2000

/* Returns microseconds, or a negative number once the table is full. */
static double time_chunk(struct amq_set *set, size_t len, bool add)
{
	static u64 words[AMQ_LOOKUP_CHUNK * sizeof(struct amq_flow) / 8], drawn;
	struct amq_keys keys = { (u8 *)words, len, AMQ_LOOKUP_CHUNK };
	u8 answers[AMQ_LOOKUP_CHUNK];
	u64 start;
	size_t i;

	keys = add ? amq_chunk_at(keys, 0) : amq_lookup_chunk_at(keys, 0);
	for (i = 0; i < keys.count * len / 8; i++)
		words[i] = nth_u64(~drawn++);
	start = race_nanoseconds();
	if (!add)
		amq_set_lookup_batch(set, keys, answers);
	else if (set_add(set, keys) != keys.count)
		return -1;
	return (race_nanoseconds() - start) / 1e3;
}

static void time_chunks(const char *row, struct amq_set *set, size_t len,
			bool add)
{
	int i;

	for (i = 0; i < CHUNKS; i++)
		record("Chunk", row, "us", time_chunk(set, len, add));
}

/* The shortest keys come in the largest chunks. */
static void time_lookups(const char *row, enum amq_kind kind, u32 keys,
			 unsigned int bits)
{
	struct amq_set *set = set_new(shape_for(kind, AMQ_KEY_U64, keys, bits));

	time_chunks(row, set, sizeof(__le64), false);
	set_free(set);
}

/* The search for room is longest just before the first refusal. */
static void time_filling(u32 keys)
{
	struct amq_shape shape = shape_for(AMQ_KIND_SEMISORT, AMQ_KEY_U64, keys, 13);
	struct contender c = amq_contender("semisort-13", shape);
	double us, last[CHUNKS];
	u32 i, count = 0;

	fill_all(&c, keys - CHUNKS * AMQ_CHUNK);
	time_chunks("lock: semisort, at capacity", c.state, 8, true);
	while ((us = time_chunk(c.state, 8, true)) >= 0)
		last[count++ % CHUNKS] = us;
	for (i = 0; i < min(count, CHUNKS); i++)
		record("Chunk", "lock: semisort, overfull", "us", last[i]);
	release(&c, 1);
}

void bench_sections(u32 mebibytes)
{
	const size_t longest = sizeof(struct amq_flow);
	u32 bytes = mebibytes << 20;
	struct amq_set *set;

	set = set_new(shape_for(AMQ_KIND_BLOCK, AMQ_KEY_FLOW, bytes / 2, 16));
	time_chunks("guard and lock: block, add", set, longest, true);
	set_free(set);

	time_lookups("guard: block, lookup", AMQ_KIND_BLOCK, bytes / 2, 16);
	time_lookups("guard: semisort, lookup", AMQ_KIND_SEMISORT, bytes / 9 * 4, 17);

	set = set_new(shape_for(AMQ_KIND_BLOOM, AMQ_KEY_FLOW, bytes / 16, 128));
	time_chunks("lock: bloom, 64 hashes", set, longest, true);
	set_free(set);

	time_filling(bytes / 16);
}
