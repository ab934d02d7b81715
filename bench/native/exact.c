// SPDX-License-Identifier: GPL-2.0
/* The size of an exact filter, and its answer for every IPv4 address. */
#include <stdio.h>

#include "amq.h"

#define STRETCH 4096

static struct amq_set *exact_of(u32 keys)
{
	struct amq_set *set = set_new(shape_for(AMQ_KIND_EXACT, AMQ_KEY_IP,
						keys, 0));
	char row[16];
	u32 i;

	for (i = 0; i < keys; i++) {
		__be32 addr = cpu_to_be32(nth_address(i));

		if (!set_add(set, amq_one_key(&addr, sizeof(addr))))
			errx(1, "exact is full at %u of %u addresses", i, keys);
	}
	snprintf(row, sizeof(row), "%u", keys);
	record("Exact", row, "bits/address", 8.0 * table_of(set)->size / keys);
	return set;
}

/* nth_address() is a bijection, so this asks about each address once. */
static void sweep(const struct amq_set *set, u32 keys)
{
	u64 first, asked = 0, missed = 0, extra = 0;

	_Pragma("omp parallel for reduction(+ : asked, missed, extra)")
	for (first = 0; first < 1ULL << 32; first += STRETCH) {
		__be32 addrs[STRETCH];
		u8 answers[STRETCH];
		struct amq_keys all = { (u8 *)addrs, sizeof(*addrs), STRETCH };
		u32 i;

		for (i = 0; i < STRETCH; i++)
			addrs[i] = cpu_to_be32(nth_address(first + i));
		amq_set_lookup_batch(set, all, answers);
		for (i = 0; i < STRETCH; i++) {
			missed += first + i < keys && answers[i] != AMQ_YES;
			extra += first + i >= keys && answers[i] != AMQ_NO;
		}
		asked += STRETCH;
	}
	record("Every address", "exact", "held", keys);
	record("Every address", "exact", "asked", asked);
	record("Every address", "exact", "false negatives", missed);
	record("Every address", "exact", "false positives", extra);
	if (missed || extra)
		errx(1, "exact gave a wrong answer");
}

void bench_exact(u32 keys)
{
	struct amq_set *set;

	set_free(exact_of(keys / 100));
	set = exact_of(keys);
	sweep(set, keys);
	set_free(set);
	set_free(exact_of(keys * 10));
}
