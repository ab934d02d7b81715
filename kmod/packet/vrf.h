/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A packet in a VRF comes by prerouting twice: from its own device, and then
 * from the VRF's. An attachment must take it once. But some packets come by
 * only as from the VRF's device, and an attachment must not miss those.
 */
#ifndef AMQ_PACKET_VRF_H
#define AMQ_PACKET_VRF_H

#include <linux/ipv6.h>
#include <linux/netfilter_bridge.h>
#include <net/dst_metadata.h>
#include <net/ip.h>
#include <net/l3mdev.h>

/* The device from which prerouting has already seen this packet, or NULL. */
static inline const struct net_device *
amq_seen_from(const struct sk_buff *skb, const struct nf_hook_state *state)
{
	const struct net_device *dev = state->in, *first;
	bool ipv4 = state->pf == NFPROTO_IPV4;

#if IS_ENABLED(CONFIG_BRIDGE_NETFILTER)
	/* In a VRF, br_netfilter does not spare a bridge's packet a second pass. */
	if (netif_is_l3_slave(dev) && netif_is_bridge_master(dev) &&
	    nf_bridge_info_exists(skb) && !nf_bridge_info_get(skb)->in_prerouting)
		return dev;
#endif
	if (likely(!netif_is_l3_master(dev)))
		return NULL;

	/* Neighbour discovery keeps its own device. */
	if (skb->dev != dev)
		return skb->dev;
	/* IPsec hands a packet back anew, or in transport mode with its route. */
	if (!(ipv4 ? ipv4_l3mdev_skb(IPCB(skb)->flags) :
		     ipv6_l3mdev_skb(IP6CB(skb)->flags)) || skb_valid_dst(skb))
		return NULL;
	/*
	 * SRv6 hands one straight to the VRF. It came in elsewhere, and has no
	 * link header unless a capture on the VRF has given it one.
	 */
	first = dev_get_by_index_rcu(state->net,
				     ipv4 ? IPCB(skb)->iif : IP6CB(skb)->iif);
	if (l3mdev_master_ifindex_rcu(first) != dev->ifindex ||
	    !skb_mac_header_was_set(skb))
		return NULL;
	return first;
}

#endif
