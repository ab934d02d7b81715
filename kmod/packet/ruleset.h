/* SPDX-License-Identifier: GPL-2.0 */
/* Changing a namespace's list of rules. */
#ifndef AMQ_PACKET_RULESET_H
#define AMQ_PACKET_RULESET_H

#include "list.h"

int amq_ruleset_init(void);
void amq_ruleset_exit(void);

/* Needs rcu_read_lock(). */
const struct amq_list *amq_ruleset_list(const struct net *net);

/* Whether a rule of the present list is to go. */
typedef bool amq_select_fn(const struct amq_attachment *a, const void *ctx);

/**
 * struct amq_change - one change of the list
 * @removes: optional; picks rules to take out, of which there must be some
 * @ctx: for @removes
 * @added: each takes the place of a rule like it, or goes to the end
 * @count: their number
 * @is_whole: they replace the list, in their own order
 * @generation: optional; which list this is meant for
 */
struct amq_change {
	amq_select_fn *removes;
	const void *ctx;
	const struct amq_attachment *added;
	u32 count;
	bool is_whole;
	const u32 *generation;
};

int amq_ruleset_change(struct net *net, const struct amq_change *change, struct amq_why *why);

/* Calls @visit, which may sleep, for each rule. */
void amq_ruleset_walk(struct net *net, void (*visit)(const struct amq_rule *r, void *ctx),
		      void *ctx);

/* For amq_bpf, under rcu_read_lock(). @frame is at the Ethernet header. */
bool amq_xdp_drops(struct net_device *dev, struct amq_cursor *frame);

#endif
