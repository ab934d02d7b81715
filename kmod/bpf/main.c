// SPDX-License-Identifier: GPL-2.0
/* The amq_bpf module. A program that calls one of its functions keeps it loaded. */
#include <linux/btf.h>
#include <linux/btf_ids.h>
#include <linux/module.h>
#include <net/genetlink.h>

#include "compat.h"
#include "kfuncs.h"
#include "version.h"

#ifdef BTF_ID_FLAGS
BTF_KFUNCS_START(xdp_ids)
BTF_ID_FLAGS(func, bpf_xdp_amq_contains)
BTF_ID_FLAGS(func, bpf_xdp_amq_run)
BTF_KFUNCS_END(xdp_ids)

BTF_KFUNCS_START(skb_ids)
BTF_ID_FLAGS(func, bpf_skb_amq_contains)
BTF_KFUNCS_END(skb_ids)

static const struct btf_kfunc_id_set xdp_set = { .owner = THIS_MODULE, .set = &xdp_ids };
static const struct btf_kfunc_id_set skb_set = { .owner = THIS_MODULE, .set = &skb_ids };

static int __init amq_bpf_init(void)
{
	return register_btf_kfunc_id_set(BPF_PROG_TYPE_XDP, &xdp_set) ?:
	       register_btf_kfunc_id_set(BPF_PROG_TYPE_SCHED_CLS, &skb_set);
}
#else
/* This kernel takes no kfuncs from modules. */
static int __init amq_bpf_init(void)
{
	return -EOPNOTSUPP;
}
#endif

/* The kfuncs go with the module's BTF. */
static void __exit amq_bpf_exit(void)
{
}

module_init(amq_bpf_init);
module_exit(amq_bpf_exit);

MODULE_DESCRIPTION("amq's filters for XDP and tc programs");
MODULE_VERSION(AMQ_VERSION);
MODULE_LICENSE("GPL");
/* It has no family. This lets amqctl have it loaded, with no more right than to attach. */
MODULE_ALIAS_GENL_FAMILY("amq_bpf");
