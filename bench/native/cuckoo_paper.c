// SPDX-License-Identifier: GPL-2.0
/*
 * The experiments of "Cuckoo Filter: Practically Better Than Bloom" and of its
 * library: the bulk insert and query, Table 3 and Figure 5.
 */
#include <stdio.h>

#include "amq.h"

struct entrant {
	const char *name;
	enum amq_kind kind;
	unsigned int bits;
};

/* One race for each share of present keys. */
static void run_shares(const char *table, u32 keys,
		       const struct contender *field, unsigned int count)
{
	char name[64];
	struct race race = { name, KEYS_U64, keys, 0, 1 << 20, 7, 1 << 19 };

	for (; race.percent <= 100; race.percent += 25) {
		snprintf(name, sizeof(name), "%s/%u%%", table, race.percent);
		run(&race, field, count);
	}
}

void bench_bulk(u32 keys)
{
	static const struct entrant entrants[] = {
		{ "cuckoo-12", AMQ_KIND_CUCKOO, 12 },
		{ "semisort-13", AMQ_KIND_SEMISORT, 13 },
		{ "cuckoo-8", AMQ_KIND_CUCKOO, 8 },
		{ "semisort-9", AMQ_KIND_SEMISORT, 9 },
		{ "cuckoo-16", AMQ_KIND_CUCKOO, 16 },
		{ "semisort-17", AMQ_KIND_SEMISORT, 17 },
		{ "block", AMQ_KIND_BLOCK, 12 },
	};
	struct contender field[ARRAY_SIZE(entrants)];
	unsigned int i;
	double speed;

	for (i = 0; i < ARRAY_SIZE(field); i++) {
		const struct entrant *e = &entrants[i];

		field[i] = amq_contender(e->name, shape_for(e->kind, AMQ_KEY_U64,
							    keys, e->bits));
		if (fill(&field[i], keys, &speed) != keys)
			errx(1, "%s is full before its capacity", e->name);
		record("Bulk", e->name, "adds, M/s", speed);
	}
	run_shares("Bulk", keys, field, ARRAY_SIZE(field));
	release(field, ARRAY_SIZE(field));
}

/* A Bloom filter never refuses, so it gets the paper's 13 bits a key. */
void bench_full(u32 mebibytes)
{
	static const struct entrant entrants[] = {
		{ "cuckoo-12", AMQ_KIND_CUCKOO, 12 },
		{ "semisort-13", AMQ_KIND_SEMISORT, 13 },
		{ "bloom", AMQ_KIND_BLOOM, 13 },
	};
	const u64 bytes = (u64)mebibytes << 20;
	const struct entrant *e;

	for (e = entrants; e < entrants + ARRAY_SIZE(entrants); e++) {
		struct amq_shape shape = shape_for(e->kind, AMQ_KEY_U64, 1, e->bits);
		bool tags = amq_kind_ops(e->kind)->fills_up;
		struct contender c;
		double speed;
		u32 keys;

		shape.cells = bytes / (amq_shape_size(&shape) / shape.cells);
		c = amq_contender(e->name, shape);
		keys = fill(&c, tags ? U32_MAX : 8 * bytes / e->bits, &speed);
		record("Full", e->name, "keys", keys);
		record("Full", e->name, "adds, M/s", speed);
		run_shares("Full", keys, &c, 1);
		release(&c, 1);
	}
}
