// SPDX-License-Identifier: GPL-2.0
/*
 * The hash table of DPDK's rte_member. Only that one file of DPDK is linked,
 * and the few services that it needs are here. So DPDK's runtime, which probes
 * devices, never starts, and the table gets the same pages as the others.
 */
#include <rte_cpuflags.h>
#include <rte_errno.h>
#include <rte_log.h>
#include <rte_malloc.h>
#include <rte_member.h>
#include <rte_member_ht.h>
#include <rte_random.h>
#include <rte_vect.h>

#include "bench.h"

#define BULK RTE_MEMBER_LOOKUP_BULK_MAX

RTE_DEFINE_PER_LCORE(int, _rte_errno);
int librte_member_logtype;

int rte_log(uint32_t level, uint32_t type, const char *format, ...)
{
	return 0;
}

void *rte_zmalloc_socket(const char *type, size_t size, unsigned int align,
			 int socket)
{
	return zalloc(size);
}

void rte_free(void *memory)
{
	free(memory);
}

uint64_t rte_rand(void)
{
	return random();
}

/* It asks only about what -march=native has already compiled in. */
int rte_cpu_get_flag_enabled(enum rte_cpu_flag_t feature)
{
	return 1;
}

uint16_t rte_vect_get_max_simd_bitwidth(void)
{
	return RTE_VECT_SIMD_MAX;
}

static u32 add(void *set, const void *keys, u32 count)
{
	u32 i;

	for (i = 0; i < count; i++)
		if (rte_member_add_ht(set, (const u64 *)keys + i, 1) < 0)
			break;
	return i;
}

static void lookup(void *set, const void *keys, u32 count, u8 *answers)
{
	member_set_t found[BULK];
	const void *each[BULK];
	u32 at, i, some;

	for (at = 0; at < count; at += some) {
		some = RTE_MIN(count - at, (u32)BULK);
		for (i = 0; i < some; i++)
			each[i] = (const u64 *)keys + at + i;
		rte_member_lookup_bulk_ht(set, each, some, found);
		for (i = 0; i < some; i++)
			answers[at + i] = found[i];
	}
}

static void destroy(void *set)
{
	rte_member_free_ht(set);
	free(set);
}

struct contender dpdk_contender(const char *name, u32 keys)
{
	/* It rounds up to a power of two, and cannot fill its last slots. */
	struct rte_member_parameters params = { .num_keys = keys + keys / 16 };
	struct rte_member_setsum *set = zalloc(sizeof(*set));

	set->key_len = sizeof(u64);
	set->prim_hash_seed = 1;
	set->sec_hash_seed = 11;
	if (rte_member_create_ht(set, &params))
		errx(2, "rte_member refuses %u keys", keys);
	return (struct contender){
		.name = name,
		.state = set,
		.bytes = set->bucket_cnt * sizeof(struct member_ht_bucket),
		.add = add,
		.lookup = lookup,
		.release = destroy,
	};
}
