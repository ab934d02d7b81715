/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An attachment, and what it does with a packet that a hook has given it. All
 * of that happens under rcu_read_lock(), and on one CPU.
 */
#ifndef AMQ_PACKET_ATTACHMENT_H
#define AMQ_PACKET_ATTACHMENT_H

#include <linux/netdevice.h>
#include <linux/netfilter.h>
#include <linux/ratelimit.h>

#include "attach.h"
#include "key.h"

/**
 * struct amq_packet - what a hook knows of a packet
 * @skb: NULL in XDP
 * @state: likewise
 * @addresses: the source, and straight after it the destination
 * @len: of each; 0 if the packet is not IP, or is cut short
 * @frame: the IP header, where that may not be the network header of @skb
 *
 * It is passed by value, so that the usual path keeps it in registers.
 */
struct amq_packet {
	struct sk_buff *skb;
	const struct nf_hook_state *state;
	const u8 *addresses;
	size_t len;
	const struct amq_cursor *frame;
};

enum amq_verdict { AMQ_GO_ON, AMQ_PASS, AMQ_DROP };

/* A packet adds to exactly one of these. */
enum amq_outcome { AMQ_UNMATCHED, AMQ_MATCHED, AMQ_KEYLESS, AMQ_OUTCOMES };

struct amq_outcomes {
	u64 count[AMQ_OUTCOMES];
};

struct amq_attachment {
	struct list_head node;
	struct amq_filter *filter;
	struct amq_outcomes __percpu *outcomes;
	bool is_plain;			/* it only looks one address up */
	enum amq_verdict verdict;	/* for a match */
	struct amq_attach_params params;
	struct amq *amq;
	struct ratelimit_state log_rate;
	/* Packets may still follow @node after its removal. */
	struct list_head retired;
};

struct amq_attachment *amq_attachment_new(struct net *net, const char *name,
					  const struct amq_attach_params *params,
					  struct amq_why *why);
void amq_attachment_free(struct amq_attachment *a);
struct amq_attach_counts amq_attachment_counts(const struct amq_attachment *a);

bool amq_attachment_would_match(const struct amq_attachment *a, struct amq_packet p);
enum amq_verdict amq_attachment_run_any(struct amq_attachment *a, struct amq_packet p);

/* In log.c. */
int amq_log_start(struct amq_attachment *a, struct amq_why *why);
void amq_log_stop(void);
void amq_log(struct amq_attachment *a, const struct amq_packet *p);

static inline bool amq_attachment_names(const struct amq_attachment *a,
					const struct net_device *dev)
{
	return dev && !strncmp(a->params.dev, dev->name, IFNAMSIZ);
}

static __always_inline enum amq_verdict amq_attachment_act(const struct amq_attachment *a,
							   struct sk_buff *skb, bool matched)
{
	raw_cpu_inc(a->outcomes->count[matched ? AMQ_MATCHED : AMQ_UNMATCHED]);
	if (a->params.action == AMQ_ACTION_MARK && matched)
		skb->mark = (skb->mark & ~a->params.mask) | a->params.mark;
	return matched ? a->verdict : AMQ_GO_ON;
}

static __always_inline enum amq_verdict amq_attachment_run(struct amq_attachment *a,
							   struct amq_packet p)
{
	const struct amq_contents *c = rcu_dereference(a->filter->set.contents);
	const u8 *address = p.addresses;
	bool found;

	if (unlikely(!a->is_plain || !p.len))
		return amq_attachment_run_any(a, p);
	if (a->params.match == AMQ_MATCH_DST)
		address += p.len;
	found = p.len == 4 ? amq_contents_find(c, address, 4) : amq_contents_find(c, address, 16);
	raw_cpu_inc(a->filter->counters->answers[found]);
	return amq_attachment_act(a, p.skb, found);
}

#endif
