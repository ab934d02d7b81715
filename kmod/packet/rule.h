/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A rule is an attachment at work: it holds its filter, and has counters. What it does
 * with a packet happens under rcu_read_lock(), and on one CPU.
 */
#ifndef AMQ_PACKET_RULE_H
#define AMQ_PACKET_RULE_H

#include "core/hold.h"
#include "log.h"
#include "table/rate.h"

enum amq_verdict { AMQ_GO_ON, AMQ_PASS, AMQ_DROP };

/* A packet adds to exactly one of these. A hidden flow is in a later fragment. */
enum amq_outcome { AMQ_UNMATCHED, AMQ_MATCHED, AMQ_KEYLESS, AMQ_HIDDEN, AMQ_OUTCOMES };

struct amq_outcomes {
	u64 count[AMQ_OUTCOMES];
};

struct amq_rule {
	struct amq_filter *filter;
	struct amq_outcomes __percpu *outcomes;
	struct amq_rate *rate;	/* if it adds only past a rate */
	u64 made;		/* the jiffy in which its first period began */
	struct amq *hold;
	struct net *net;
	unsigned long xdp_ran;	/* the jiffy in which XDP last gave it an IP packet */
	struct amq_attachment is;
	struct amq_log log;
};

struct amq_rule *amq_rule_new(struct net *net, const struct amq_attachment *a,
			      struct amq_why *why);
void amq_rule_free(struct amq_rule *r);
struct amq_outcomes amq_rule_outcomes(const struct amq_rule *r);

/*
 * The first two change nothing, and to a rule that adds, any key matches.
 * amq_rule_applies() is for a packet whose key has matched.
 */
bool amq_rule_applies(const struct amq_rule *r, struct amq_packet p);
enum amq_outcome amq_rule_judge(const struct amq_rule *r, struct amq_packet p, bool counts);
enum amq_verdict amq_rule_act(struct amq_rule *r, struct amq_packet p, enum amq_outcome outcome);
void amq_rule_meter(struct amq_rule *r, const u8 *key, size_t len);

static inline bool amq_rule_would_match(const struct amq_rule *r, struct amq_packet p)
{
	return amq_rule_judge(r, p, false) == AMQ_MATCHED;
}

static inline u32 amq_rule_period(const struct amq_rule *r)
{
	return div_u64(get_jiffies_64() - r->made, r->is.period * HZ);
}

static inline enum amq_verdict amq_verdict_of(enum amq_action action)
{
	return action == AMQ_ACTION_DROP ? AMQ_DROP :
	       action == AMQ_ACTION_PASS ? AMQ_PASS : AMQ_GO_ON;
}

#endif
