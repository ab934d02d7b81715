// SPDX-License-Identifier: GPL-2.0
/*
 * An XDP program and a tc program that drop the packets from listed sources.
 * Compile it with -DFILTER=ID, as docs/kernel-api.md shows.
 */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/pkt_cls.h>
#include <bpf/bpf_endian.h>

#include <amq_bpf.h>

/* A kfunc takes its key from the stack. */
struct key {
	__u8 bytes[16];
	__u32 len;
};

/* Where the source lies in an untagged frame of this type, or 0. */
static __u32 locate_source(__be16 type, struct key *key)
{
	key->len = type == bpf_htons(ETH_P_IP) ? 4 : 16;
	if (type == bpf_htons(ETH_P_IP))
		return ETH_HLEN + offsetof(struct iphdr, saddr);
	if (type == bpf_htons(ETH_P_IPV6))
		return ETH_HLEN + offsetof(struct ipv6hdr, saddr);
	return 0;
}

SEC("xdp")
int drop_early(struct xdp_md *ctx)
{
	struct key key = {};
	__be16 type = 0;
	__u32 at;

	bpf_xdp_load_bytes(ctx, offsetof(struct ethhdr, h_proto), &type, sizeof(type));
	at = locate_source(type, &key);
	if (!at || bpf_xdp_load_bytes(ctx, at, key.bytes, key.len))
		return XDP_PASS;
	/* An error is negative: once the filter has gone, everything passes. */
	return bpf_xdp_amq_contains(ctx, FILTER, key.bytes, key.len) > 0 ? XDP_DROP : XDP_PASS;
}

SEC("tc")
int drop_later(struct __sk_buff *ctx)
{
	struct key key = {};
	__u32 at = locate_source(ctx->protocol, &key);

	if (!at || bpf_skb_load_bytes(ctx, at, key.bytes, key.len))
		return TC_ACT_OK;
	return bpf_skb_amq_contains(ctx, FILTER, key.bytes, key.len) > 0 ? TC_ACT_SHOT : TC_ACT_OK;
}

char _license[] SEC("license") = "GPL";
