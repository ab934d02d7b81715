// SPDX-License-Identifier: GPL-2.0
/*
 * The hooks in the IP layer. The stack has checked the IP header, and made it linear.
 * It also keeps an arriving packet on one CPU, except after a queue, where the worst
 * outcome is a lost count.
 */
#include <linux/netfilter_ipv4.h>
#include <linux/netfilter_ipv6.h>

#include "routed.h"
#include "vrf.h"

static __always_inline struct amq_packet packet_in(u8 family, struct sk_buff *skb,
						   const struct nf_hook_state *state)
{
	if (family == NFPROTO_IPV4)
		return (struct amq_packet){ skb, state, skb_network_header(skb) +
					    offsetof(struct iphdr, saddr), 4 };
	return (struct amq_packet){ skb, state, skb_network_header(skb) +
				    offsetof(struct ipv6hdr, saddr), 16 };
}

static __always_inline struct amq_packet packet_of(struct sk_buff *skb,
						   const struct nf_hook_state *state)
{
	return packet_in(state->pf, skb, state);
}

/* @earlier is the device from which the hook has seen this packet, or NULL. */
static __always_inline bool takes_packet(const struct amq_slot *s, const struct net_device *dev,
					 const struct net_device *earlier)
{
	if (likely(READ_ONCE(s->ifindex) == AMQ_ANY_DEVICE))
		return !earlier;
	return dev != earlier && amq_slot_names(s, dev);
}

/* Whether the rule is for the device or its VRF. */
static bool covers(const struct amq_slot *s, const struct net_device *dev)
{
	return READ_ONCE(s->ifindex) == AMQ_ANY_DEVICE || amq_slot_names(s, dev) ||
	       amq_slot_names(s, l3mdev_master_dev_rcu(dev));
}

/*
 * A pass holds for all of a packet's time in a hook: for each stage, and for both of its
 * showings in a VRF. It is counted in just one, and asked again in the others.
 */
static noinline bool passes_again(const struct amq_slot *s, struct amq_packet p,
				  const struct net_device *dev, const struct net_device *earlier)
{
	return (covers(s, dev) || amq_slot_names(s, earlier)) && !s->rule->is.first_seen &&
	       amq_rule_would_match(s->rule, p);
}

static noinline bool is_passed(const struct amq_list *list, struct amq_packet p)
{
	bool arrives = p.state->hook == NF_INET_PRE_ROUTING;
	const struct net_device *earlier = arrives ? amq_seen_from(p.skb, p.state) : NULL;
	const struct net_device *dev = arrives ? p.state->in : p.state->out;
	enum amq_stage stage = arrives ? AMQ_PREROUTING : AMQ_OUTPUT;
	const struct amq_slot *s;

	amq_for_each_slot(s, list, stage)
		if (s->verdict == AMQ_PASS && passes_again(s, p, dev, earlier))
			return true;
	return false;
}

static bool is_loopback(const struct sk_buff *skb, const struct nf_hook_state *state)
{
	return state->in->flags & IFF_LOOPBACK || skb->pkt_type == PACKET_LOOPBACK;
}

static noinline enum amq_verdict finish_arriving(const struct amq_list *list, enum amq_stage stage,
						 const struct amq_slot *s, struct sk_buff *skb,
						 const struct nf_hook_state *state)
{
	return amq_slot_finish(list, s, packet_of(skb, state),
			       stage == AMQ_PREROUTING ? NULL : is_passed);
}

/*
 * A &struct amq_packet that is passed to any call lives in memory throughout. So each
 * call gets one of its own, and with a constant @family the usual path needs none.
 */
static __always_inline unsigned int run_arriving(const struct amq_list *list, enum amq_stage stage,
						 u8 family, struct sk_buff *skb,
						 const struct nf_hook_state *state)
{
	const struct amq_packet p = packet_in(family, skb, state);
	const struct net_device *earlier;
	enum amq_verdict verdict;
	const struct amq_slot *s;

	if (unlikely(is_loopback(skb, state)))
		return NF_ACCEPT;
	earlier = amq_seen_from(skb, state);
	if (stage == AMQ_PREROUTING && unlikely(skb->mark & list->marks) && !earlier)
		amq_list_clear_marks(list, AMQ_HOOK_PREROUTING, packet_of(skb, state));

	amq_for_each_slot(s, list, stage) {
		if (likely(takes_packet(s, state->in, earlier))) {
			if (!amq_slot_settle(s, p, &verdict))
				verdict = finish_arriving(list, stage, s, skb, state);
			if (verdict != AMQ_GO_ON)
				return verdict == AMQ_DROP ? NF_DROP : NF_ACCEPT;
		} else if (s->verdict == AMQ_PASS &&
			   passes_again(s, packet_of(skb, state), state->in, earlier)) {
			break;
		}
	}
	return NF_ACCEPT;
}

static unsigned int run_prerouting(void *priv, struct sk_buff *skb,
				   const struct nf_hook_state *state)
{
	if (state->pf == NFPROTO_IPV4)
		return run_arriving(amq_list_of(priv), AMQ_PREROUTING, NFPROTO_IPV4, skb, state);
	return run_arriving(amq_list_of(priv), AMQ_PREROUTING, NFPROTO_IPV6, skb, state);
}

static unsigned int run_prerouting_tracked(void *priv, struct sk_buff *skb,
					   const struct nf_hook_state *state)
{
	return run_arriving(amq_list_of(priv), AMQ_PREROUTING_TRACKED, state->pf, skb, state);
}

/*
 * In a VRF a rule may set the mark on either showing, so this takes both. But a rate
 * must not count a packet twice.
 */
static unsigned int run_prerouting_marked(void *priv, struct sk_buff *skb,
					  const struct nf_hook_state *state)
{
	const struct amq_list *list = amq_list_of(priv);
	struct amq_packet p = packet_of(skb, state);
	const struct amq_slot *s;

	amq_for_each_slot(s, list, AMQ_PREROUTING_MARKED)
		if ((skb->mark & s->rule->is.if_mask) == s->rule->is.if_mark &&
		    !is_loopback(skb, state) && takes_packet(s, state->in, NULL) &&
		    !(s->rule->rate && amq_seen_from(skb, state)) && !is_passed(list, p))
			amq_rule_act(s->rule, p, amq_rule_judge(s->rule, p, true));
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

static unsigned int run_leaving(const struct amq_list *list, enum amq_stage stage,
				struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct amq_packet p = packet_of(skb, state);
	enum amq_verdict verdict = AMQ_GO_ON;
	const struct amq_slot *s;
	u32 mark = skb->mark;

	/* What leaves through a VRF comes by again, with its real device. */
	if (state->out->flags & IFF_LOOPBACK || netif_is_l3_master(state->out))
		return NF_ACCEPT;

	local_bh_disable();
	if (unlikely(mark & list->marks) && stage != AMQ_OUTPUT_TRACKED)
		amq_list_clear_marks(list, stage == AMQ_OUTPUT ? AMQ_HOOK_OUTPUT :
								 AMQ_HOOK_POSTROUTING, p);
	amq_for_each_slot(s, list, stage) {
		if (covers(s, state->out))
			verdict = amq_slot_run(list, s, p,
					       stage == AMQ_OUTPUT_TRACKED ? is_passed : NULL);
		if (verdict != AMQ_GO_ON)
			break;
	}
	local_bh_enable();

	if (verdict == AMQ_DROP)
		return NF_DROP;
	return skb->mark == mark || stage == AMQ_POSTROUTING ? NF_ACCEPT : reroute(skb, state);
}

static unsigned int run_output(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	return run_leaving(amq_list_of(priv), AMQ_OUTPUT, skb, state);
}

static unsigned int run_output_tracked(void *priv, struct sk_buff *skb,
				       const struct nf_hook_state *state)
{
	return run_leaving(amq_list_of(priv), AMQ_OUTPUT_TRACKED, skb, state);
}

static unsigned int run_postrouting(void *priv, struct sk_buff *skb,
				    const struct nf_hook_state *state)
{
	return run_leaving(amq_list_of(priv), AMQ_POSTROUTING, skb, state);
}

/* This is after defragmentation, and before the raw table, which can read the mark. */
#define BEFORE_RAW	(NF_IP_PRI_RAW - 1)
#define AFTER_CONNTRACK	(NF_IP_PRI_CONNTRACK + 1)
#define BEFORE_SNAT	(NF_IP_PRI_NAT_SRC - 1)

static const struct {
	nf_hookfn *run;
	enum nf_inet_hooks hook;
	int priority;
} stages[AMQ_INGRESS] = {
	[AMQ_PREROUTING]	 = { run_prerouting, NF_INET_PRE_ROUTING, BEFORE_RAW },
	[AMQ_PREROUTING_TRACKED] = { run_prerouting_tracked, NF_INET_PRE_ROUTING, AFTER_CONNTRACK },
	[AMQ_PREROUTING_MARKED]	 = { run_prerouting_marked, NF_INET_PRE_ROUTING, NF_IP_PRI_LAST },
	[AMQ_OUTPUT]		 = { run_output, NF_INET_LOCAL_OUT, BEFORE_RAW },
	[AMQ_OUTPUT_TRACKED]	 = { run_output_tracked, NF_INET_LOCAL_OUT, AFTER_CONNTRACK },
	[AMQ_POSTROUTING]	 = { run_postrouting, NF_INET_POST_ROUTING, BEFORE_SNAT },
};

/* The first stage in each direction also clears the marks of the others. */
static bool is_needed(const struct amq_list *list, enum amq_stage stage)
{
	const struct amq_slot *s;

	if (list->first[stage] < list->first[stage + 1])
		return true;
	amq_for_all_slots(s, list)
		if (s->rule->is.mark &&
		    stage == (amq_hook_is_outbound(s->rule->is.hook) ? AMQ_OUTPUT : AMQ_PREROUTING))
			return true;
	return false;
}

int amq_routed_open(struct net *net, struct amq_hooks *hooks, const struct amq_list *list)
{
	struct nf_hook_ops *ops;
	enum amq_stage stage;
	int err;

	for (stage = 0; stage < AMQ_INGRESS; stage++) {
		ops = &hooks->stages[stage];
		if (ops->hook || !is_needed(list, stage))
			continue;
		*ops = (struct nf_hook_ops){
			.hook		= stages[stage].run,
			.priv		= hooks,
			.pf		= NFPROTO_INET,
			.hooknum	= stages[stage].hook,
			.priority	= stages[stage].priority,
		};
		err = nf_register_net_hook(net, ops);
		if (err) {
			ops->hook = NULL;
			return err;
		}
	}
	return 0;
}

void amq_routed_prune(struct net *net, struct amq_hooks *hooks)
{
	enum amq_stage stage;

	for (stage = 0; stage < AMQ_INGRESS; stage++) {
		if (!hooks->stages[stage].hook || is_needed(rtnl_dereference(hooks->list), stage))
			continue;
		nf_unregister_net_hook(net, &hooks->stages[stage]);
		hooks->stages[stage].hook = NULL;
	}
}
