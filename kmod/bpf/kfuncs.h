/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's side of include/amq_bpf.h, which documents the first two. */
#ifndef AMQ_BPF_KFUNCS_H
#define AMQ_BPF_KFUNCS_H

#include <linux/bpf.h>

int bpf_xdp_amq_contains(struct xdp_md *ctx, u32 id, const void *key, u32 key__sz);
int bpf_skb_amq_contains(struct __sk_buff *ctx, u32 id, const void *key, u32 key__sz);

/* Only for amqctl's own program. Runs the attachments, and returns XDP_DROP or XDP_PASS. */
int bpf_xdp_amq_run(struct xdp_md *ctx);

#endif
