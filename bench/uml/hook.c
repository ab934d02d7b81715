// SPDX-License-Identifier: GPL-2.0
/*
 * The whole prerouting hook, packet by packet. Each contender has a network
 * namespace with one device, and drops the listed sources there. The packet is
 * only shown to the hook, and goes nowhere.
 */
#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/netfilter.h>
#include <linux/udp.h>
#include <net/ip.h>
#include <net/ipv6.h>

#include "races.h"

#define MOST_CONTENDERS 8

static char *contenders[MOST_CONTENDERS];
static int namespaces[MOST_CONTENDERS], names, count;
module_param_array(contenders, charp, &names, 0);
module_param_array(namespaces, int, &count, 0);

struct port {
	struct net *net;
	struct net_device *dev;
	struct sk_buff *skb;
	struct nf_hook_ops ops;	/* has a hook if this module gives the verdicts */
};

static __always_inline void show(const struct port *port, u8 family, void *source,
				 size_t len, const u8 *keys, u32 packets, u8 *dropped)
{
	struct sk_buff *skb = port->skb;

	for (; packets--; keys += len) {
		__builtin_memcpy(source, keys, len);
		/* With a second reference, a drop does not free it. */
		refcount_set(&skb->users, 2);
		*dropped++ = nf_hook(family, NF_INET_PRE_ROUTING, port->net, NULL, skb,
				     port->dev, NULL, NULL) != 1;
	}
	refcount_set(&skb->users, 1);
}

static void show_ipv4(void *state, const void *keys, u32 packets, u8 *dropped)
{
	const struct port *port = state;

	show(port, NFPROTO_IPV4, &ip_hdr(port->skb)->saddr, 4, keys, packets, dropped);
}

static void show_ipv6(void *state, const void *keys, u32 packets, u8 *dropped)
{
	const struct port *port = state;

	show(port, NFPROTO_IPV6, &ipv6_hdr(port->skb)->saddr, 16, keys, packets, dropped);
}

/* This kernel has no JIT, so C stands in for the shortest BPF program. */
static unsigned int ask_trie(void *priv, struct sk_buff *skb,
			     const struct nf_hook_state *state)
{
	bool found = state->pf == NFPROTO_IPV4 ? trie_has(priv, &ip_hdr(skb)->saddr, 4) :
						 trie_has(priv, &ipv6_hdr(skb)->saddr, 16);

	return found ? NF_DROP : NF_ACCEPT;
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

static int port_hook(struct port *port, nf_hookfn *hook, void *priv)
{
	int err;

	port->ops = (struct nf_hook_ops){
		.hook = hook,
		.priv = priv,
		.pf = NFPROTO_INET,
		.hooknum = NF_INET_PRE_ROUTING,
	};
	err = nf_register_net_hook(port->net, &port->ops);
	if (err)
		port->ops.hook = NULL;
	return err;
}

static void port_close(const struct port *port)
{
	if (port->ops.hook)
		nf_unregister_net_hook(port->net, &port->ops);
	consume_skb(port->skb);
	dev_put(port->dev);
	if (port->net)
		put_net(port->net);
}

int race_hook(const struct race *race)
{
	static struct contender field[MOST_CONTENDERS];
	static struct port ports[MOST_CONTENDERS];
	struct bpf_map *map = bpf_map_get(MAP_FD);
	bool ipv6 = race_key_len(race) == 16;
	int i, err;

	if (IS_ERR(map))
		return PTR_ERR(map);
	err = count == names ? 0 : -EINVAL;
	for (i = 0; i < count && !err; i++) {
		bool coin = !strcmp(contenders[i], "coin");

		field[i] = (struct contender){
			.name = contenders[i],
			.state = &ports[i],
			.accuracy = coin || !strcmp(contenders[i], "empty") ? BLIND : EXACT,
			.lookup = ipv6 ? show_ipv6 : show_ipv4,
		};
		err = port_open(&ports[i], namespaces[i], ipv6);
		if (!err && (coin || !strcmp(contenders[i], "trie")))
			err = port_hook(&ports[i], coin ? toss_coin : ask_trie, map);
	}
	err = err ?: race_run(race, field, count);
	while (i--)
		port_close(&ports[i]);
	bpf_map_put(map);
	return err;
}
