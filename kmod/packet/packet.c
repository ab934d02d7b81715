// SPDX-License-Identifier: GPL-2.0
#include <linux/icmpv6.h>
#include <net/ipv6.h>
#include <net/ndisc.h>
#include <net/netfilter/nf_conntrack.h>
#include <net/tcp.h>

#include "packet.h"

#define DHCP_SERVER	67
#define DHCP_CLIENT	68
#define DHCPV6_CLIENT	546
#define DHCPV6_SERVER	547

#define TCP_FLAGS_AT	13

/* Returns as amq_skb_key() does, and leaves @c at the transport header. */
static int read_flow(struct amq_packet p, struct amq_cursor *c, union amq_packet_key *key)
{
	*c = p.frame ? *p.frame : amq_cursor_of(p.skb);
	return amq_cursor_flow(c, p.len, key);
}

/* Returns -1 if the packet ends before it. */
static int byte_at(struct amq_cursor *c, int offset)
{
	const u8 *byte;
	u8 room;

	c->at += offset;
	byte = amq_peek(c, 1, &room);
	return byte ? *byte : -1;
}

/* The addresses and ports that a packet came with, if NAT may have changed them; or NULL. */
static const struct nf_conntrack_tuple *before_nat(struct amq_packet p)
{
	enum ip_conntrack_info info;
	const struct nf_conn *ct = p.skb ? nf_ct_get(p.skb, &info) : NULL;

	if (!ct || !(READ_ONCE(ct->status) & IPS_NAT_MASK))
		return NULL;
	return &ct->tuplehash[CTINFO2DIR(info)].tuple;
}

static __be16 port_before_nat(struct amq_packet p, const struct amq_flow *flow)
{
	const struct nf_conntrack_tuple *tuple = before_nat(p);

	if (tuple && tuple->dst.protonum == flow->proto && amq_proto_has_ports(flow->proto))
		return tuple->dst.u.all;
	return flow->dport;
}

/* Points @key at the packet's first key. Returns its length, or as amq_skb_key() does. */
int amq_packet_key(struct amq_packet p, const struct amq_attachment *a,
		   union amq_packet_key *room, const u8 **key)
{
	/* What waits for a mark comes after DNAT, and must add what a lookup will ask for. */
	const struct nf_conntrack_tuple *tuple = a->if_mask ? before_nat(p) : NULL;
	struct amq_cursor c;
	int len;

	if (!p.len)
		return -ENODATA;
	if (a->match == AMQ_MATCH_DST)
		*key = tuple ? (const u8 *)&tuple->dst.u3 : p.addresses + p.len;
	else
		*key = p.addresses;
	if (a->match != AMQ_MATCH_FLOW)
		return p.len;

	*key = (const u8 *)room;
	len = read_flow(p, &c, room);
	if (len > 0 && tuple) {
		memcpy((u8 *)room->flow.dst + sizeof(room->flow.dst) - p.len, &tuple->dst.u3,
		       p.len);
		room->flow.dport = port_before_nat(p, &room->flow);
	}
	return len;
}

/*
 * The first fragment decides the fate of a datagram. So a later one is let through,
 * and a first one that hides its ports or flags is taken to have the worst.
 */
bool amq_packet_has_port(struct amq_packet p, const struct amq_attachment *a)
{
	const struct amq_port_range *range;
	union amq_packet_key key;
	struct amq_cursor c;
	int flags, len = read_flow(p, &c, &key);
	u16 port;

	if (len < 0)
		return (len == -EPROTO) != (a->action == AMQ_ACTION_PASS);
	if (a->action == AMQ_ACTION_ADD && key.flow.proto == IPPROTO_TCP) {
		flags = byte_at(&c, TCP_FLAGS_AT);
		if (flags >= 0 && (flags & (TCPHDR_SYN | TCPHDR_ACK)) != TCPHDR_SYN)
			return false;
	}
	port = ntohs(port_before_nat(p, &key.flow));
	amq_for_each_port_range(range, a->ports)
		if (range->proto == key.flow.proto && port >= range->first && port <= range->last)
			return true;
	return false;
}

/* A connection that a helper expected is related as well, and is no reply. */
bool amq_packet_is_reply(struct amq_packet p)
{
	enum ip_conntrack_info info;
	union amq_packet_key key;
	struct amq_cursor c;

	if (!nf_ct_get(p.skb, &info))
		return false;
	if (info != IP_CT_RELATED)
		return CTINFO2DIR(info) == IP_CT_DIR_REPLY;
	return read_flow(p, &c, &key) > 0 &&
	       key.flow.proto == (p.len == 4 ? IPPROTO_ICMP : IPPROTO_ICMPV6);
}

/* Neighbour discovery, MLD and DHCP, in the forms that no router would have forwarded. */
bool amq_packet_keeps_link(struct amq_packet p)
{
	union amq_packet_key key;
	struct amq_cursor c;
	bool is_local;
	u16 port;
	int type;

	if (!amq_packet_may_keep_link(p) || read_flow(p, &c, &key) < 0)
		return false;
	port = key.flow.proto == IPPROTO_UDP ? ntohs(key.flow.dport) : 0;
	if (p.len == 4)
		return port == DHCP_SERVER || port == DHCP_CLIENT;

	type = key.flow.proto == IPPROTO_ICMPV6 ? byte_at(&c, 0) : -1;
	if (type >= NDISC_ROUTER_SOLICITATION && type <= NDISC_REDIRECT)
		return p.addresses[-1] == U8_MAX;
	is_local = (ntohl(key.flow.src[0]) & 0xffc00000) == 0xfe800000 ||
		   !memchr_inv(key.flow.src, 0, sizeof(key.flow.src));
	return is_local && (port == DHCPV6_SERVER || port == DHCPV6_CLIENT ||
			    (type >= ICMPV6_MGM_QUERY && type <= ICMPV6_MGM_REDUCTION) ||
			    type == ICMPV6_MLD2_REPORT);
}
