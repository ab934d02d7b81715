// SPDX-License-Identifier: GPL-2.0
/*
 * The whole prerouting hook, packet by packet. Each contender has a network
 * namespace with one device, and drops the listed sources there. The packet is
 * only shown to the hook, and goes nowhere.
 */
#include <linux/netdevice.h>
#include <linux/netfilter.h>
#include <linux/udp.h>
#include <net/ip.h>
#include <net/ipv6.h>

#include "races.h"

struct port {
	struct net *net;
	struct net_device *dev;
	struct sk_buff *skb;
	struct nf_hook_ops ops;	/* has a hook if this module gives the verdicts */
};

static __always_inline void show(const struct port *port, u8 family, void *source,
				 size_t len, const u8 *keys, u32 packets, u8 *dropped,
				 bool tracked)
{
	struct sk_buff *skb = port->skb;

	for (; packets--; keys += len) {
		__builtin_memcpy(source, keys, len);
		/* With a second reference, a drop does not free it. */
		refcount_set(&skb->users, 2);
		*dropped++ = nf_hook(family, NF_INET_PRE_ROUTING, port->net, NULL, skb,
				     port->dev, NULL, NULL) != 1;
		if (tracked)
			nf_reset_ct(skb);
	}
	refcount_set(&skb->users, 1);
}

static void show_ipv4(void *state, const void *keys, u32 packets, u8 *dropped)
{
	const struct port *port = state;

	show(port, NFPROTO_IPV4, &ip_hdr(port->skb)->saddr, 4, keys, packets, dropped, false);
}

static void show_ipv6(void *state, const void *keys, u32 packets, u8 *dropped)
{
	const struct port *port = state;

	show(port, NFPROTO_IPV6, &ipv6_hdr(port->skb)->saddr, 16, keys, packets, dropped, false);
}

/* No connection is ever confirmed, so each packet opens one. */
static void show_tracked(void *state, const void *keys, u32 packets, u8 *dropped)
{
	const struct port *port = state;

	show(port, NFPROTO_IPV4, &ip_hdr(port->skb)->saddr, 4, keys, packets, dropped, true);
}

/* The least that a set could cost: half of the packets go, and nothing is looked up. */
static unsigned int toss_coin(void *priv, struct sk_buff *skb,
			      const struct nf_hook_state *state)
{
	u8 last = state->pf == NFPROTO_IPV4 ? ntohl(ip_hdr(skb)->saddr) :
					      ipv6_hdr(skb)->saddr.s6_addr[15];

	return last & 1 ? NF_DROP : NF_ACCEPT;
}

/* An empty UDP datagram, as the IP layer hands it to the hook. */
static void write_packet(struct sk_buff *skb, bool ipv6)
{
	const struct udphdr udp = { htons(1024), htons(9), htons(sizeof(udp)) };
	const struct iphdr v4 = {
		.version = 4, .ihl = 5, .ttl = 64, .protocol = IPPROTO_UDP,
		.tot_len = htons(sizeof(v4) + sizeof(udp)),
		.daddr = htonl(0xc0000201),
	};
	const struct ipv6hdr v6 = {
		.version = 6, .hop_limit = 64, .nexthdr = IPPROTO_UDP,
		.payload_len = udp.len,
	};

	skb->protocol = htons(ipv6 ? ETH_P_IPV6 : ETH_P_IP);
	skb_reset_network_header(skb);
	if (ipv6)
		skb_put_data(skb, &v6, sizeof(v6));
	else
		skb_put_data(skb, &v4, sizeof(v4));
	skb_set_transport_header(skb, skb->len);
	skb_put_data(skb, &udp, sizeof(udp));
}

static int port_open(struct port *port, int fd, bool ipv6)
{
	struct net *net = get_net_ns_by_fd(fd);

	if (IS_ERR(net))
		return PTR_ERR(net);
	port->net = net;
	port->dev = dev_get_by_name(net, "in");
	if (!port->dev)
		return -ENODEV;
	port->skb = netdev_alloc_skb(port->dev, ETH_ZLEN);
	if (!port->skb)
		return -ENOMEM;
	port->skb->skb_iif = port->dev->ifindex;
	write_packet(port->skb, ipv6);
	return 0;
}

static int hook_coin(struct port *port)
{
	int err;

	port->ops = (struct nf_hook_ops){
		.hook = toss_coin,
		.pf = NFPROTO_INET,
		.hooknum = NF_INET_PRE_ROUTING,
	};
	err = nf_register_net_hook(port->net, &port->ops);
	if (err)
		port->ops.hook = NULL;
	return err;
}

static void port_close(void *state)
{
	struct port *port = state;

	if (port->ops.hook)
		nf_unregister_net_hook(port->net, &port->ops);
	consume_skb(port->skb);
	dev_put(port->dev);
	if (port->net)
		put_net(port->net);
	kfree(port);
}

/* Even if this fails, @c may need its release. */
int hook_open(struct contender *c, const char *name, int namespace_fd, bool ipv6, bool tracked)
{
	struct port *port = kzalloc(sizeof(*port), GFP_KERNEL);
	bool coin = str_has_prefix(name, "coin");
	int err;

	if (!port)
		return -ENOMEM;
	*c = (struct contender){
		.name = name,
		.state = port,
		.accuracy = coin ? BLIND : EXACT,
		.lookup = ipv6 ? show_ipv6 : tracked ? show_tracked : show_ipv4,
		.release = port_close,
	};
	err = port_open(port, namespace_fd, ipv6);
	return err || !coin ? err : hook_coin(port);
}
