// SPDX-License-Identifier: GPL-2.0
/*
 * A module that is built against an installed amq. It loads if the filter
 * "bad" has 192.0.2.1.
 */
#include <linux/err.h>
#include <linux/module.h>
#include <net/net_namespace.h>

#include <amq.h>

static int __init caller_init(void)
{
	struct amq *amq = amq_get(&init_net, "bad", AMQ_KEY_IP, AMQ_READ);
	const __be32 address = htonl(0xc0000201);
	bool found;

	if (IS_ERR(amq))
		return PTR_ERR(amq);
	found = amq_contains(amq, &address, sizeof(address));
	amq_put(amq);
	return found ? 0 : -ENOKEY;
}

module_init(caller_init);

MODULE_DESCRIPTION("Asks an amq filter for one address");
MODULE_LICENSE("GPL");
