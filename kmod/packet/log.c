// SPDX-License-Identifier: GPL-2.0
/*
 * An entry goes to the kernel's log, and to NFLOG's group 0 if someone listens
 * there. The logger that net.netfilter.nf_log names would not do: tcpdump changes
 * it for IPv4 alone, and does not change it back.
 */
#include <linux/kmod.h>
#include <net/netfilter/nf_log.h>

#include "log.h"

static const struct nf_loginfo loggers[] = {
	{ .type = NF_LOG_TYPE_LOG, .u.log.level = LOGLEVEL_INFO },
	{ .type = NF_LOG_TYPE_ULOG },
};

int amq_log_start(struct amq_log *log, const struct amq_attachment *a, struct amq_why *why)
{
	/* Bans come in bursts and each is wanted, so their limit is on a longer time. */
	int seconds = a->over ? 100 : 1;

	ratelimit_state_init(&log->rate, seconds * HZ, seconds * AMQ_LOGS_PER_SECOND);
	/* Or each second of a flood would also say how much was left out. */
	ratelimit_set_flags(&log->rate, RATELIMIT_MSG_ON_RELEASE);

	if (nf_logger_find_get(NFPROTO_IPV4, NF_LOG_TYPE_LOG)) {
		request_module("nf-logger-%u-%u", NFPROTO_IPV4, NF_LOG_TYPE_LOG);
		request_module("nf-logger-%u-%u", NFPROTO_IPV6, NF_LOG_TYPE_LOG);
		if (nf_logger_find_get(NFPROTO_IPV4, NF_LOG_TYPE_LOG))
			return amq_refuse(why, -EOPNOTSUPP, "the kernel has no packet logging");
	}
	log->started = true;
	return 0;
}

void amq_log_stop(struct amq_log *log)
{
	if (log->started)
		nf_logger_put(NFPROTO_IPV4, NF_LOG_TYPE_LOG);
}

void amq_log(struct amq_log *log, const struct amq_attachment *a, struct amq_packet p)
{
	const struct nf_hook_state *state = p.state;
	struct sk_buff *skb = p.skb, *clone = NULL;
	int i, tags = p.frame ? p.frame->at : 0;

	if (!__ratelimit(&log->rate))
		return;
	/* The loggers need an skb, which XDP has not. */
	if (!skb) {
		if (p.len == 4)
			pr_info("amq %s: IN=%s SRC=%pI4 DST=%pI4\n", a->filter, a->dev,
				p.addresses, p.addresses + p.len);
		else
			pr_info("amq %s: IN=%s SRC=%pI6 DST=%pI6\n", a->filter, a->dev,
				p.addresses, p.addresses + p.len);
		return;
	}
	/* The loggers expect a packet to start at its IP header. */
	if (tags) {
		clone = skb_clone(skb, GFP_ATOMIC);
		if (!clone || !pskb_pull(clone, tags))
			goto out;
		skb = clone;
		skb_reset_network_header(skb);
		skb->protocol = htons(p.len == 4 ? ETH_P_IP : ETH_P_IPV6);
	}
	for (i = 0; i < ARRAY_SIZE(loggers); i++)
		nf_log_packet(state->net, p.len == 4 ? NFPROTO_IPV4 : NFPROTO_IPV6, state->hook,
			      skb, state->in, state->out, &loggers[i], "amq %s: ", a->filter);
out:
	consume_skb(clone);
}
