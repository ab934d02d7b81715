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

/* Runs a rule in place of its own hook. If that may have counted the frame, only asks it. */
static enum amq_verdict stand_in(const struct amq_slot *s, struct amq_packet p, bool may_have_run)
{
	struct amq_rule *r = s->rule;

	if (r->is.hook == AMQ_HOOK_XDP && jiffies - READ_ONCE(r->xdp_ran) < HZ)
		may_have_run = true;
	if (!may_have_run)
		return amq_rule_act(r, p, amq_rule_judge(r, p, true));
	if (s->verdict == AMQ_GO_ON || r->is.first_seen || !amq_rule_would_match(r, p))
		return AMQ_GO_ON;
	return s->verdict == AMQ_PASS ? AMQ_PASS : amq_rule_act(r, p, AMQ_MATCHED);
}

/* A device that is made again has no program, and a driver may keep a header from XDP. */
static noinline bool drops_for_xdp(const struct amq_list *list, struct amq_packet p)
{
	enum amq_verdict verdict = AMQ_GO_ON;
	const struct amq_slot *s;

	amq_for_each_slot(s, list, AMQ_XDP)
		if (verdict == AMQ_GO_ON && amq_slot_names(s, p.state->in))
			verdict = stand_in(s, p, false);
	return verdict == AMQ_DROP;
}

unsigned int amq_run_ingress(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	const struct amq_list *list = amq_list_of(priv);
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
	if (list->first[AMQ_XDP] < list->first[AMQ_STAGES] && p.len && drops_for_xdp(list, p))
		return NF_DROP;
	if (unlikely(skb->mark & list->marks))
		amq_list_clear_marks(list, AMQ_HOOK_INGRESS, p);

	amq_for_each_slot(s, list, AMQ_INGRESS) {
		if (!amq_slot_names(s, state->in))
			continue;
		verdict = amq_slot_run(list, s, p, NULL);
		if (verdict != AMQ_GO_ON)
			return verdict == AMQ_DROP ? NF_DROP : NF_ACCEPT;
	}
	return NF_ACCEPT;
}

/* Says yes only once for a frame, since it may come by a bridge and then by the IP layer. */
static bool was_redirected(struct sk_buff *skb)
{
#ifdef CONFIG_NET_REDIRECT
	if (skb->from_ingress) {
		skb->from_ingress = 0;
		return true;
	}
#endif
	return false;
}

static bool may_redirect(const struct net_device *dev)
{
	return rcu_access_pointer(dev->ingress_queue);
}

/* The frame does not say on which of the devices that it came up through tc took it. */
static bool drops_redirected(const struct amq_list *list, enum amq_stage stage, struct amq_packet p)
{
	enum amq_verdict verdict = AMQ_GO_ON;
	struct net_device *lower, *in = p.state->in;
	const struct amq_slot *s;

	amq_for_each_slot(s, list, stage) {
		lower = verdict == AMQ_GO_ON ? amq_slot_under(s, in) : NULL;
		if (lower && may_redirect(lower) && (lower == in || !netif_is_bridge_port(lower)))
			verdict = stand_in(s, p, lower != in && may_redirect(in));
	}
	return verdict == AMQ_DROP;
}

unsigned int amq_run_redirected(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	const struct amq_list *list = amq_list_of(priv);
	struct amq_cursor c = amq_cursor_of(skb);
	struct amq_packet p;
	struct ipv6hdr room;

	if (!was_redirected(skb))
		return NF_ACCEPT;
	p = packet_at(&c, skb->protocol, &room);
	p.skb = skb;
	p.state = state;
	if (drops_redirected(list, AMQ_XDP, p) || drops_redirected(list, AMQ_INGRESS, p))
		return NF_DROP;
	return NF_ACCEPT;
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
