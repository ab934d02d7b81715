// SPDX-License-Identifier: GPL-2.0
/*
 * The prerouting and output hooks. The stack has checked the IP header, and made
 * it linear. It also keeps an arriving packet on one CPU, except after a queue,
 * where the worst outcome is a lost count.
 */
#include <linux/netfilter_ipv4.h>
#include <linux/netfilter_ipv6.h>

#include "hooks.h"
#include "vrf.h"

static __always_inline struct amq_packet packet_of(struct sk_buff *skb,
						   const struct nf_hook_state *state)
{
	if (state->pf == NFPROTO_IPV4)
		return (struct amq_packet){ skb, state, skb_network_header(skb) +
					    offsetof(struct iphdr, saddr), 4 };
	return (struct amq_packet){ skb, state, skb_network_header(skb) +
				    offsetof(struct ipv6hdr, saddr), 16 };
}

/* @earlier is the device from which the hook has seen this packet, or NULL. */
static __always_inline bool takes_packet(const struct amq_attachment *a,
					 const struct net_device *dev,
					 const struct net_device *earlier)
{
	if (likely(!a->params.dev[0]))
		return !earlier;
	return dev != earlier && amq_attachment_names(a, dev);
}

/* Whether the attachment is for the device or its VRF. */
static bool covers(const struct amq_attachment *a, const struct net_device *dev)
{
	return !a->params.dev[0] || amq_attachment_names(a, dev) ||
	       amq_attachment_names(a, l3mdev_master_dev_rcu(dev));
}

/*
 * A pass holds for all of a packet's time in prerouting: for both of its showings in
 * a VRF, and for the late stage. It is counted in just one, and asked again in the others.
 */
static noinline bool passes_elsewhere(const struct amq_attachment *a, struct amq_packet p,
				      const struct net_device *earlier)
{
	return (covers(a, p.state->in) || amq_attachment_names(a, earlier)) &&
	       amq_attachment_would_match(a, p);
}

static bool is_loopback(const struct sk_buff *skb, const struct nf_hook_state *state)
{
	return state->in->flags & IFF_LOOPBACK || skb->pkt_type == PACKET_LOOPBACK;
}

static unsigned int run_early(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct amq_packet p = packet_of(skb, state);
	const struct amq_hooks *hooks = priv;
	const struct net_device *earlier;
	struct amq_attachment *a;
	enum amq_verdict verdict;

	if (is_loopback(skb, state))
		return NF_ACCEPT;
	earlier = amq_seen_from(skb, state);
	if (unlikely(skb->mark & READ_ONCE(hooks->marks_in)) && !earlier)
		amq_clear_stale_marks(hooks, p);

	list_for_each_entry_rcu(a, &hooks->lists[AMQ_HOOK_PREROUTING], node) {
		if (likely(!a->params.if_mask && takes_packet(a, state->in, earlier))) {
			verdict = amq_attachment_run(a, p);
			if (verdict != AMQ_GO_ON)
				return verdict == AMQ_DROP ? NF_DROP : NF_ACCEPT;
		} else if (a->verdict == AMQ_PASS && passes_elsewhere(a, p, earlier)) {
			break;
		}
	}
	return NF_ACCEPT;
}

static bool is_passed(const struct list_head *list, struct amq_packet p)
{
	const struct net_device *earlier = amq_seen_from(p.skb, p.state);
	const struct amq_attachment *a;

	list_for_each_entry_rcu(a, list, node)
		if (a->verdict == AMQ_PASS && passes_elsewhere(a, p, earlier))
			return true;
	return false;
}

/* In a VRF a rule may set the mark on either showing, so this takes both. */
static unsigned int run_late(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	const struct amq_hooks *hooks = priv;
	const struct list_head *list = &hooks->lists[AMQ_HOOK_PREROUTING];
	struct amq_packet p = packet_of(skb, state);
	struct amq_attachment *a;

	list_for_each_entry_rcu(a, list, node)
		if (a->params.if_mask && (skb->mark & a->params.if_mask) == a->params.if_mark &&
		    !is_loopback(skb, state) && takes_packet(a, state->in, NULL) &&
		    !is_passed(list, p))
			amq_attachment_run_any(a, p);
	return NF_ACCEPT;
}

/* The route was chosen by the mark that the packet had before. */
static unsigned int reroute(struct sk_buff *skb, const struct nf_hook_state *state)
{
	int err = state->pf == NFPROTO_IPV4 ?
		  ip_route_me_harder(state->net, state->sk, skb, RTN_UNSPEC) :
		  nf_ip6_route_me_harder(state->net, state->sk, skb);

	return err ? NF_DROP_ERR(err) : NF_ACCEPT;
}

static unsigned int run_output(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct amq_packet p = packet_of(skb, state);
	enum amq_verdict verdict = AMQ_GO_ON;
	const struct amq_hooks *hooks = priv;
	struct amq_attachment *a;
	u32 mark = skb->mark;

	/* What leaves through a VRF comes by again, with its real device. */
	if (state->out->flags & IFF_LOOPBACK || netif_is_l3_master(state->out))
		return NF_ACCEPT;
	/* The outer packet of a tunnel inherits the mark of the inner one. */
	skb->mark &= ~READ_ONCE(hooks->marks_out);

	local_bh_disable();
	list_for_each_entry_rcu(a, &hooks->lists[AMQ_HOOK_OUTPUT], node) {
		if (covers(a, state->out))
			verdict = amq_attachment_run(a, p);
		if (verdict != AMQ_GO_ON)
			break;
	}
	local_bh_enable();

	if (verdict == AMQ_DROP)
		return NF_DROP;
	return skb->mark == mark ? NF_ACCEPT : reroute(skb, state);
}

/* This is after defragmentation, and before the raw table, which can read the mark. */
#define BEFORE_RAW (NF_IP_PRI_RAW - 1)

const struct nf_hook_ops amq_stages[AMQ_STAGES] = {
	[AMQ_STAGE_EARLY] = {
		.hook		= run_early,
		.pf		= NFPROTO_INET,
		.hooknum	= NF_INET_PRE_ROUTING,
		.priority	= BEFORE_RAW,
	},
	[AMQ_STAGE_LATE] = {
		.hook		= run_late,
		.pf		= NFPROTO_INET,
		.hooknum	= NF_INET_PRE_ROUTING,
		.priority	= NF_IP_PRI_LAST,
	},
	[AMQ_STAGE_OUTPUT] = {
		.hook		= run_output,
		.pf		= NFPROTO_INET,
		.hooknum	= NF_INET_LOCAL_OUT,
		.priority	= BEFORE_RAW,
	},
};
