// SPDX-License-Identifier: GPL-2.0
/* The verifier goes by these types, and a program's context is really the kernel's own. */
#include <linux/btf.h>
#include <linux/netdevice.h>
#include <net/xdp.h>

#include "core/names.h"
#include "kfuncs.h"
#include "packet/ruleset.h"

#ifndef __bpf_kfunc
#define __bpf_kfunc __used
#endif

/* XDP counts on softirqs being off, and takes no rcu_read_lock() of its own. */
static __always_inline int contains(const struct net_device *dev, u32 id, const void *key, u32 len)
{
	int ret;

	/* The verifier lets a pointer through that may be NULL. */
	if (!key)
		return -EINVAL;
	rcu_read_lock();
	ret = amq_find_by_id(dev_net(dev), id, key, len);
	rcu_read_unlock();
	return ret;
}

__bpf_kfunc int bpf_xdp_amq_contains(struct xdp_md *ctx, u32 id, const void *key, u32 key__sz)
{
	return contains(((struct xdp_buff *)ctx)->rxq->dev, id, key, key__sz);
}

__bpf_kfunc int bpf_skb_amq_contains(struct __sk_buff *ctx, u32 id, const void *key, u32 key__sz)
{
	return contains(((struct sk_buff *)ctx)->dev, id, key, key__sz);
}

__bpf_kfunc int bpf_xdp_amq_run(struct xdp_md *ctx)
{
	const struct xdp_buff *xdp = (struct xdp_buff *)ctx;
	struct amq_cursor frame = { .data = xdp->data, .end = xdp->data_end - xdp->data };
	bool drop;

	rcu_read_lock();
	drop = amq_xdp_drops(xdp->rxq->dev, &frame);
	rcu_read_unlock();
	return drop ? XDP_DROP : XDP_PASS;
}
