// SPDX-License-Identifier: GPL-2.0
/* The ingress and xdp hooks. Nothing has checked the frame, so no length is trusted. */
#include <linux/if_vlan.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/ppp_defs.h>

#include "frame.h"

#define PPPOE_HEADER 6

/* Moves @c past PPPoE, and returns the type of what is inside. */
static noinline __be16 skip_pppoe(struct amq_cursor *c)
{
	const u8 *proto;
	u8 room[2];
	u16 number;

	c->at += PPPOE_HEADER;
	proto = amq_peek(c, sizeof(room), room);
	if (!proto)
		return 0;
	/* A number whose first byte is zero may come without it. Only its last byte is odd. */
	number = proto[0] & 1 ? proto[0] : get_unaligned_be16(proto);
	c->at += proto[0] & 1 ? 1 : 2;
	return htons(number == PPP_IP ? ETH_P_IP : number == PPP_IPV6 ? ETH_P_IPV6 : 0);
}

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
	if (unlikely(type == htons(ETH_P_PPP_SES)))
		type = skip_pppoe(c);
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

/*
 * A device that is made again has no program, and a driver may keep a frame's header out of
 * XDP's reach. So ingress stands in. If XDP is running, it may have counted this frame, and
 * then a rule is only asked again for its verdict.
 */
static noinline bool drops_for_xdp(const struct amq_list *list, int ifindex, struct amq_packet p)
{
	enum amq_verdict verdict = AMQ_GO_ON;
	const struct amq_slot *s;

	amq_for_each_slot(s, list, AMQ_XDP) {
		if (READ_ONCE(s->ifindex) != ifindex)
			continue;
		if (jiffies - READ_ONCE(s->rule->xdp_ran) >= HZ)
			verdict = amq_rule_act(s->rule, p, amq_rule_judge(s->rule, p, true));
		else if (s->verdict != AMQ_GO_ON && amq_rule_would_match(s->rule, p))
			verdict = s->verdict == AMQ_PASS ? AMQ_PASS :
				  amq_rule_act(s->rule, p, AMQ_MATCHED);
		if (verdict != AMQ_GO_ON)
			break;
	}
	return verdict == AMQ_DROP;
}

static unsigned int run_frame(const struct amq_hooks *hooks, struct sk_buff *skb,
			      const struct nf_hook_state *state, int ifindex)
{
	const struct amq_list *list = rcu_dereference_check(hooks->list, rcu_read_lock_bh_held());
	struct amq_cursor c = amq_cursor_of(skb);
	enum amq_verdict verdict;
	const struct amq_slot *s;
	struct amq_packet p;
	struct ipv6hdr room;

	/* The host's own multicast comes back through its device. */
	if (skb->pkt_type == PACKET_LOOPBACK)
		return NF_ACCEPT;
	p = packet_at(&c, skb->protocol, &room);
	p.skb = skb;
	p.state = state;
	if (list->first[AMQ_XDP] < list->first[AMQ_STAGES] && p.len &&
	    drops_for_xdp(list, ifindex, p))
		return NF_DROP;
	if (unlikely(skb->mark & list->marks))
		amq_list_clear_marks(list, AMQ_HOOK_INGRESS, p);

	amq_for_each_slot(s, list, AMQ_INGRESS) {
		if (READ_ONCE(s->ifindex) != ifindex)
			continue;
		verdict = amq_slot_run(list, s, p, NULL);
		if (verdict != AMQ_GO_ON)
			return verdict == AMQ_DROP ? NF_DROP : NF_ACCEPT;
	}
	return NF_ACCEPT;
}

unsigned int amq_run_ingress(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	return run_frame(priv, skb, state, state->in->ifindex);
}

unsigned int amq_run_redirected(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	unsigned int verdict = NF_ACCEPT;

#ifdef CONFIG_NET_REDIRECT
	/* The way out has only softirqs off. */
	rcu_read_lock();
	if (skb->from_ingress)
		verdict = run_frame(priv, skb, state, skb->skb_iif);
	rcu_read_unlock();
#endif
	return verdict;
}

/* A bond's program runs on its ports, and sees only those. */
bool amq_run_xdp(const struct amq_list *list, struct net_device *dev, struct amq_cursor *frame)
{
	const struct net_device *bond = NULL;
	const struct ethhdr *eth = amq_peek(frame, ETH_HLEN, NULL);
	unsigned long now = jiffies;
	enum amq_verdict verdict;
	const struct amq_slot *s;
	struct amq_packet p;

	if (dev->flags & IFF_SLAVE)
		bond = netdev_master_upper_dev_get_rcu(dev);
	frame->at = ETH_HLEN;
	p = packet_at(frame, eth ? eth->h_proto : 0, NULL);

	amq_for_each_slot(s, list, AMQ_XDP) {
		if (!amq_slot_names(s, dev) && !amq_slot_names(s, bond))
			continue;
		if (p.len && READ_ONCE(s->rule->xdp_ran) != now)
			WRITE_ONCE(s->rule->xdp_ran, now);
		verdict = amq_slot_run(list, s, p, NULL);
		if (verdict != AMQ_GO_ON)
			return verdict == AMQ_DROP;
	}
	return false;
}
