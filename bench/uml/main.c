// SPDX-License-Identifier: GPL-2.0
/* One race runs as the module loads, on the sets that a script of jobs/ has made. */
#include <linux/kernel_read_file.h>
#include <linux/ktime.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "races.h"

static char *name, *pool;
module_param(name, charp, 0);
module_param(pool, charp, 0);

u64 race_nanoseconds(void)
{
	return ktime_get_ns();
}

void race_record(const char *table, const char *row, const char *column,
		 u64 value, u64 per)
{
	u64 millionths = value * 1000000 / per;

	pr_info("figure: %s|%s|%s|%llu.%06llu\n", table, row, column,
		millionths / 1000000, millionths % 1000000);
}

static int race_pool(void)
{
	struct race race = {
		.name = name,
		.form = KEYS_POOL,
		.percent = 50,
		.queries = 40000,
		.rounds = 21,
	};
	void *addresses = NULL;
	ssize_t ret;

	ret = kernel_read_file_from_path(pool, 0, &addresses, INT_MAX, &race.pool_size,
					 READING_UNKNOWN);
	if (ret < 0)
		return ret;
	race.pool = addresses;
	ret = str_has_prefix(name, "Hook") ? race_hook(&race) : race_kfunc(&race);
	vfree(addresses);
	return ret;
}

static int __init bench_init(void)
{
	if (!name)
		return -EINVAL;
	return pool ? race_pool() : race_keys(name);
}
module_init(bench_init);

static void __exit bench_exit(void)
{
}
module_exit(bench_exit);

MODULE_DESCRIPTION("Benchmark of amq, nftables, ipset and BPF maps");
MODULE_IMPORT_NS(BPF_INTERNAL);
MODULE_LICENSE("GPL");
