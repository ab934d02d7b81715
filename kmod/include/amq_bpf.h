/* SPDX-License-Identifier: GPL-2.0 */
/*
 * amq for BPF programs. Include this after <linux/bpf.h> or "vmlinux.h", and load
 * the module amq_bpf before the program.
 */
#ifndef AMQ_BPF_H
#define AMQ_BPF_H

#include <bpf/bpf_helpers.h>

/**
 * bpf_xdp_amq_contains() - look a key up, from an XDP program
 * @ctx: the packet, whose network namespace has the filter
 * @id: the number that "amqctl id NAME" prints. It lasts through every load,
 *	swap and rename. No later filter gets it until the module amq is unloaded.
 * @key: as uapi/amq_key.h has it, except that an address of 16 bytes is always IPv6
 * @key__sz: its length
 *
 * It takes no lock. The program does not hold the filter, which can be destroyed
 * under it.
 *
 * Return: 1 if the filter has the key and does not exempt it, 0 if not, -ENOENT if
 * there is no such filter, or -EINVAL if @key is NULL or of a length that it cannot have.
 */
int bpf_xdp_amq_contains(struct xdp_md *ctx, __u32 id, const void *key, __u32 key__sz) __ksym;

/**
 * bpf_skb_amq_contains() - look a key up, from a tc program
 * @ctx: the packet
 * @id: the filter
 * @key: the key
 * @key__sz: its length
 *
 * Return: as for bpf_xdp_amq_contains().
 */
int bpf_skb_amq_contains(struct __sk_buff *ctx, __u32 id, const void *key, __u32 key__sz) __ksym;

#endif
