// SPDX-License-Identifier: GPL-2.0
/* The size and rate of a fuse filter, and its batches beside the limit. */
#include <stdio.h>

#include "amq.h"
#include "entries/keyset.h"
#include "shape/fuse.h"

static struct amq_table *build(const char *name, u32 keys)
{
	const struct amq_shape shape = {
		.kind = AMQ_KIND_FUSE,
		.key_type = AMQ_KEY_U64,
		.hash = AMQ_HASH_FAST,
		.width = 8,
		.seed = 1,
	};
	struct keyset *set = keyset_new();
	struct amq_table *table;
	u64 start;

	if (!set)
		exit(2);
	for (u32 i = 0; i < keys; i++) {
		__le64 key = cpu_to_le64(nth_u64(i));
		struct entry entry = { .key = &key, .len = sizeof(key) };

		if (keyset_take(&entry, set))
			exit(2);
	}
	start = race_nanoseconds();
	if (fuse_build(name, shape, set, &table))
		exit(1);
	record(name, "fuse-8", "built, M/s", 1e3 * keys / (race_nanoseconds() - start));
	keyset_free(set);
	return table;
}

void bench_fuse(u32 keys)
{
	char name[32];
	struct race race = { name, KEYS_U64, keys, 50, 1 << 20, 21 };
	struct contender field[2];

	snprintf(name, sizeof(name), "Fuse/%u", keys);
	field[0] = table_contender("fuse-8", build(name, keys));
	field[1] = limit_contender("three-load limit", field[0].bytes, 3);
	run(&race, field, ARRAY_SIZE(field));
	release(field, ARRAY_SIZE(field));
}
