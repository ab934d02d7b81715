// SPDX-License-Identifier: GPL-2.0
/* One race runs as the module loads, among the namespaces that a script of jobs/ has made. */
#include <linux/kernel_read_file.h>
#include <linux/ktime.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "races.h"

#define MOST_CONTENDERS 8

static char *name, *pool, *contenders[MOST_CONTENDERS];
static int namespaces[MOST_CONTENDERS], names, count;
static unsigned int percent = 50, flood_rate;
static bool ipv6, tracked;
module_param(name, charp, 0);
module_param(pool, charp, 0);
module_param_array(contenders, charp, &names, 0);
module_param_array(namespaces, int, &count, 0);
module_param(percent, uint, 0);
module_param(flood_rate, uint, 0);
module_param(ipv6, bool, 0);
module_param(tracked, bool, 0);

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

static int race_pool(const struct contender *field)
{
	/* Turns are short, so that the host interrupts few of them. */
	struct race race = {
		.name = name,
		.form = KEYS_POOL,
		.percent = percent,
		.queries = 5000,
		.rounds = 51,
		.warm = 20000,
	};
	void *addresses = NULL;
	char cold_name[32];
	ssize_t ret;

	ret = kernel_read_file_from_path(pool, 0, &addresses, INT_MAX, &race.pool_size,
					 READING_UNKNOWN);
	if (ret < 0)
		return ret;
	race.pool = addresses;
	ret = race_run(&race, field, count);
	if (!ret) {
		snprintf(cold_name, sizeof(cold_name), "%s, cold", name);
		race.name = cold_name;
		race.warm = 0;
		race.queries = 1000;
		ret = race_run(&race, field, count);
	}
	vfree(addresses);
	return ret;
}

static int __init bench_init(void)
{
	struct contender field[MOST_CONTENDERS] = {};
	int i, err = name && count == names ? 0 : -EINVAL;

	for (i = 0; i < count && !err; i++)
		err = hook_open(&field[i], contenders[i], namespaces[i], ipv6, tracked);
	if (!err)
		err = pool ? race_pool(field) : race_flood(name, flood_rate, field, count);
	while (i--)
		if (field[i].release)
			field[i].release(field[i].state);
	return err;
}
module_init(bench_init);

static void __exit bench_exit(void)
{
}
module_exit(bench_exit);

MODULE_DESCRIPTION("Benchmark of amq, nftables and ipset");
MODULE_LICENSE("GPL");
