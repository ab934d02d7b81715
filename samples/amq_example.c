// SPDX-License-Identifier: GPL-2.0
/*
 * How a module uses amq. It checks visitors against a blocklist that the
 * operator keeps, and remembers the others in a filter of its own:
 *
 *	amqctl load blocked list.txt
 *	insmod amq_example.ko
 *	amqctl keys admitted
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/err.h>
#include <linux/module.h>
#include <net/net_namespace.h>

#include <amq.h>

/* An IPv4 key is four bytes in network order. */
static const u8 visitors[][4] = {
	{ 192, 0, 2, 1 }, { 198, 51, 100, 7 }, { 192, 0, 2, 2 },
	{ 192, 0, 2, 1 }, { 192, 0, 2, 3 },
};

static struct amq *blocked, *admitted;

/* A filter outlives the module that made it, so it may be there already. */
static struct amq *get_admitted(void)
{
	static const struct amq_params params = {
		.kind		= AMQ_KIND_EXACT,
		.key_type	= AMQ_KEY_IP,
		.capacity	= 1000,
	};
	struct amq *amq = amq_create(&init_net, "admitted", &params, AMQ_WRITE);

	if (amq == ERR_PTR(-EEXIST))
		return amq_get(&init_net, "admitted", AMQ_KEY_IP, AMQ_WRITE);
	return amq;
}

/* Neither call sleeps or allocates, so this could run for each packet. */
static int visit(const u8 *addr)
{
	int ret;

	if (amq_contains(blocked, addr, 4))
		return 0;
	ret = amq_test_and_add(admitted, addr, 4);
	if (!ret)
		pr_info("%pI4 is new\n", addr);
	return min(ret, 0);
}

static int receive_visitors(void)
{
	struct amq_info info;
	unsigned int i;
	int err;

	/* A batch is faster than its keys one by one. */
	if (!amq_contains_none(blocked, visitors, 4, ARRAY_SIZE(visitors), &i))
		pr_info("%pI4 is the first to be blocked\n", visitors[i]);

	err = amq_clear(admitted);
	for (i = 0; i < ARRAY_SIZE(visitors) && !err; i++)
		err = visit(visitors[i]);
	if (err)
		return err;

	/* The last one leaves, if it ever came in. */
	err = amq_del(admitted, visitors[i - 1], 4);
	if (err && err != -ENOENT)
		return err;
	amq_info(admitted, &info);
	pr_info("%llu visitors stay\n", info.count);
	return 0;
}

static int __init example_init(void)
{
	int err;

	/* The hold sees each reload, and keeps the filter from being destroyed. */
	blocked = amq_get(&init_net, "blocked", AMQ_KEY_IP, AMQ_READ);
	if (IS_ERR(blocked))
		return PTR_ERR(blocked);
	admitted = get_admitted();
	err = PTR_ERR_OR_ZERO(admitted);
	if (err)
		goto put_blocked;
	err = receive_visitors();
	if (!err)
		return 0;

	amq_put(admitted);
put_blocked:
	amq_put(blocked);
	return err;
}

static void __exit example_exit(void)
{
	amq_put(admitted);
	amq_put(blocked);
}

module_init(example_init);
module_exit(example_exit);

MODULE_DESCRIPTION("An example of amq's exported calls");
MODULE_LICENSE("GPL");
