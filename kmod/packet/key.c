// SPDX-License-Identifier: GPL-2.0
/*
 * The one place that takes a key from a packet. It trusts nothing that the
 * stack has worked out, and reads through amq_peek() alone.
 */
#include <linux/errno.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "key.h"
#include "table/key.h"

#define IPV4_FRAGMENT_OFFSET	0x1fff
#define IPV6_FRAGMENT_OFFSET	0xfff8
#define IPV6_MORE_FRAGMENTS	0x0001

/* The least that any IPv6 extension header has. */
struct extension {
	u8 next;
	u8 length;
	__be16 fragment;
	u8 rest[4];
};

/* Bytes past the length that the IP header states are the link's padding. */
static void limit(struct amq_cursor *c, int len)
{
	c->end = min(c->end, c->at + len);
}

static int read_ports(const struct amq_cursor *c, struct amq_flow *flow)
{
	const __be16 *ports;
	__be16 room[2];

	if (amq_proto_has_ports(flow->proto)) {
		ports = amq_peek(c, sizeof(room), room);
		if (!ports)
			return -ENODATA;
		flow->sport = ports[0];
		flow->dport = ports[1];
	}
	return sizeof(*flow);
}

static int ipv4_key(struct amq_cursor *c, const struct iphdr *ip,
		    enum amq_match match, union amq_packet_key *key)
{
	const __be32 mapped = cpu_to_be32(0xffff);
	int header_len = ip->ihl * 4;

	if (match != AMQ_MATCH_FLOW) {
		key->addr[0] = match == AMQ_MATCH_SRC ? ip->saddr : ip->daddr;
		return sizeof(ip->saddr);
	}
	if (header_len < (int)sizeof(*ip))
		return -ENODATA;
	if (be16_to_cpu(ip->frag_off) & IPV4_FRAGMENT_OFFSET &&
	    amq_proto_has_ports(ip->protocol))
		return -ENODATA;

	key->flow = (struct amq_flow){
		.src	= { 0, 0, mapped, ip->saddr },
		.dst	= { 0, 0, mapped, ip->daddr },
		.proto	= ip->protocol,
	};
	/* Segmentation offload and BIG TCP leave the length at zero. */
	if (ip->tot_len)
		limit(c, be16_to_cpu(ip->tot_len));
	c->at += header_len;
	return read_ports(c, &key->flow);
}

static bool is_extension(u8 proto)
{
	return proto == IPPROTO_HOPOPTS || proto == IPPROTO_ROUTING ||
	       proto == IPPROTO_FRAGMENT || proto == IPPROTO_DSTOPTS ||
	       proto == IPPROTO_AH;
}

static int extension_len(u8 proto, const struct extension *ext)
{
	if (proto == IPPROTO_FRAGMENT)
		return sizeof(*ext);
	return proto == IPPROTO_AH ? (ext->length + 2) * 4 : (ext->length + 1) * 8;
}

/*
 * Only the packet's end bounds the walk, since a sender could get past any
 * lower limit by adding headers.
 */
static int walk_extensions(struct amq_cursor *c, struct amq_flow *flow)
{
	const struct extension *ext;
	struct extension room;
	int cut = -ENODATA;
	u16 fragment;

	while (is_extension(flow->proto)) {
		ext = amq_peek(c, sizeof(room), &room);
		if (!ext)
			return cut;
		fragment = flow->proto == IPPROTO_FRAGMENT ?
			   be16_to_cpu(ext->fragment) : 0;
		c->at += extension_len(flow->proto, ext);
		flow->proto = ext->next;

		if (fragment & IPV6_FRAGMENT_OFFSET &&
		    (is_extension(flow->proto) || amq_proto_has_ports(flow->proto)))
			return -ENODATA;
		if (fragment & IPV6_MORE_FRAGMENTS)
			cut = -EPROTO;
	}
	return read_ports(c, flow) < 0 ? cut : (int)sizeof(*flow);
}

static int ipv6_key(struct amq_cursor *c, enum amq_match match,
		    union amq_packet_key *key)
{
	const struct ipv6hdr *ip;
	struct ipv6hdr room;

	ip = amq_peek(c, sizeof(room), &room);
	if (!ip)
		return -ENODATA;
	if (match != AMQ_MATCH_FLOW) {
		memcpy(key->addr, match == AMQ_MATCH_SRC ? &ip->saddr : &ip->daddr,
		       sizeof(key->addr));
		return sizeof(key->addr);
	}

	key->flow = (struct amq_flow){ .proto = ip->nexthdr };
	memcpy(key->flow.src, &ip->saddr, sizeof(key->flow.src));
	memcpy(key->flow.dst, &ip->daddr, sizeof(key->flow.dst));
	/* Without this, it would have the key of an IPv4 flow. */
	key->flow.zero[0] = amq_is_mapped(key->flow.src) && amq_is_mapped(key->flow.dst);
	/*
	 * A jumbogram and BIG TCP leave the length at zero. So does an empty
	 * packet, but padding takes that no further than the shortest frame.
	 */
	if (ip->payload_len || c->end - c->at <= ETH_ZLEN - ETH_HLEN)
		limit(c, sizeof(*ip) + be16_to_cpu(ip->payload_len));
	c->at += sizeof(*ip);
	return walk_extensions(c, &key->flow);
}

/* Returns the length of @key, or -ENODATA or -EPROTO: see amq_contains_skb(). */
int amq_skb_key(const struct sk_buff *skb, enum amq_match match,
		union amq_packet_key *key)
{
	struct amq_cursor c = amq_cursor_of(skb);
	const struct iphdr *ip;
	struct iphdr room;

	/* Not skb->protocol, which on a bridge may name a VLAN tag or PPPoE. */
	ip = amq_peek(&c, sizeof(room), &room);
	if (ip && ip->version == 4)
		return ipv4_key(&c, ip, match, key);
	if (ip && ip->version == 6)
		return ipv6_key(&c, match, key);
	return -ENODATA;
}

/* Likewise for the packet at @c, whose addresses have @len bytes. @c ends up at its ports. */
int amq_cursor_flow(struct amq_cursor *c, size_t len, union amq_packet_key *key)
{
	const struct iphdr *ip;
	struct iphdr room;

	if (len == 16)
		return ipv6_key(c, AMQ_MATCH_FLOW, key);
	ip = amq_peek(c, sizeof(room), &room);
	return ip ? ipv4_key(c, ip, AMQ_MATCH_FLOW, key) : -ENODATA;
}
