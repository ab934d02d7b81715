// SPDX-License-Identifier: GPL-2.0
/* One race runs as the module loads, on the sets that a script of jobs/ has made. */
#include <linux/ktime.h>
#include <linux/module.h>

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

static int __init bench_init(void)
{
	if (!name)
		return -EINVAL;
	return pool ? race_hook(name, pool) : race_keys(name);
}
module_init(bench_init);

static void __exit bench_exit(void)
{
}
module_exit(bench_exit);

MODULE_DESCRIPTION("Benchmark of amq, nftables, ipset and BPF maps");
MODULE_IMPORT_NS(BPF_INTERNAL);
MODULE_LICENSE("GPL");
