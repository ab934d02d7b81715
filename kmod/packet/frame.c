// SPDX-License-Identifier: GPL-2.0
/* The ingress and xdp hooks. Nothing has checked the frame, so no length is trusted. */
#include <linux/export.h>
#include <linux/if_vlan.h>
#include <linux/ip.h>
#include <linux/ipv6.h>

#include "hooks.h"

/* Moves @c, which starts at something of @type, to the IP header, if there is one. */
static __always_inline struct amq_packet packet_at(struct amq_cursor *c, __be16 type,
						   struct ipv6hdr *room)
{
	struct amq_packet p = { .frame = c };
	const struct vlan_hdr *tag;
	const u8 *header;

	/* Only the end bounds this, since a sender could get past any lower limit. */
	while (eth_type_vlan(type) && (tag = amq_peek(c, sizeof(*tag), room))) {
		type = tag->h_vlan_encapsulated_proto;
		c->at += sizeof(*tag);
	}
	if (type == htons(ETH_P_IP)) {
		header = amq_peek(c, sizeof(struct iphdr), room);
		p.addresses = header ? header + offsetof(struct iphdr, saddr) : NULL;
		p.len = header ? 4 : 0;
	} else if (type == htons(ETH_P_IPV6)) {
		header = amq_peek(c, sizeof(struct ipv6hdr), room);
		p.addresses = header ? header + offsetof(struct ipv6hdr, saddr) : NULL;
		p.len = header ? 16 : 0;
	}
	return p;
}

/* Runs the attachments that name @dev or @master. */
static __always_inline bool drops(const struct list_head *list, struct amq_packet p,
				  const struct net_device *dev, const struct net_device *master)
{
	struct amq_attachment *a;
	enum amq_verdict verdict;

	list_for_each_entry_rcu(a, list, node) {
		if (!amq_attachment_names(a, dev) && !amq_attachment_names(a, master))
			continue;
		verdict = amq_attachment_run(a, p);
		if (verdict != AMQ_GO_ON)
			return verdict == AMQ_DROP;
	}
	return false;
}

/*
 * A packet out of a tunnel still has the mark that the outer one got, and must lose
 * it. But a mark from ingress must last, through any bridge, bond or VLAN. The packet
 * does not say which it has, so it keeps the bits that it would get at ingress.
 */
void amq_clear_stale_marks(const struct amq_hooks *hooks, struct amq_packet p)
{
	u32 stale = p.skb->mark & READ_ONCE(hooks->marks_in);
	const struct amq_attachment *a;

	list_for_each_entry_rcu(a, &hooks->lists[AMQ_HOOK_INGRESS], node)
		if (a->params.mark & stale &&
		    (a->params.first_seen || amq_attachment_would_match(a, p)))
			stale &= ~a->params.mark;
	p.skb->mark &= ~stale;
}

unsigned int amq_run_ingress(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct amq_cursor c = amq_cursor_of(skb);
	const struct amq_hooks *hooks = priv;
	struct amq_packet p;
	struct ipv6hdr room;

	/* The host's own multicast comes back through its device. */
	if (skb->pkt_type == PACKET_LOOPBACK)
		return NF_ACCEPT;
	p = packet_at(&c, skb->protocol, &room);
	p.skb = skb;
	p.state = state;
	if (unlikely(skb->mark & READ_ONCE(hooks->marks_in)))
		amq_clear_stale_marks(hooks, p);
	return drops(&hooks->lists[AMQ_HOOK_INGRESS], p, state->in, NULL) ? NF_DROP : NF_ACCEPT;
}

/* For bpf_xdp_amq_run(). A bond's program runs on its ports, and sees only those. */
bool amq_xdp_drops(struct net_device *dev, const u8 *frame, unsigned int len)
{
	struct amq_cursor c = { .data = frame, .at = ETH_HLEN, .end = len };
	__be16 type = len >= ETH_HLEN ? ((const struct ethhdr *)frame)->h_proto : 0;

	return drops(&amq_hooks_of(dev_net(dev))->lists[AMQ_HOOK_XDP], packet_at(&c, type, NULL),
		     dev, dev->flags & IFF_SLAVE ? netdev_master_upper_dev_get_rcu(dev) : NULL);
}
EXPORT_SYMBOL_GPL(amq_xdp_drops);
