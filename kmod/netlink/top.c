// SPDX-License-Identifier: GPL-2.0
/* AMQ_CMD_TOP. */
#include <linux/sort.h>

#include "commands.h"
#include "packet/ruleset.h"

/* The busiest so far come first in @talkers, and the next rule's after them. */
struct ranking {
	const struct amq_filter *filter;
	struct amq_talker talkers[2 * AMQ_MAX_TALKERS];
	unsigned int count;
	bool has_rule;
};

static int by_packets(const void *x, const void *y)
{
	const struct amq_talker *a = x, *b = y;

	if (a->packets != b->packets)
		return a->packets < b->packets ? 1 : -1;
	return memcmp(a, b, sizeof(*a));
}

static bool is_ranked(const struct ranking *r, const struct amq_talker *t)
{
	unsigned int i;

	for (i = 0; i < r->count; i++)
		if (r->talkers[i].len == t->len && !memcmp(r->talkers[i].addr, t->addr, t->len))
			return true;
	return false;
}

/* Two rules may have seen the same packets, so their counts are not added. */
static void rank(const struct amq_rule *rule, void *ctx)
{
	struct ranking *r = ctx;
	unsigned int i, all;

	if (rule->filter != r->filter || !rule->rate)
		return;
	r->has_rule = true;
	all = r->count + amq_rate_top(rule->rate, amq_rule_period(rule), r->talkers + r->count,
				      AMQ_MAX_TALKERS);
	sort(r->talkers, all, sizeof(*r->talkers), by_packets, NULL);
	for (i = 0, r->count = 0; i < all && r->count < AMQ_MAX_TALKERS; i++)
		if (!is_ranked(r, &r->talkers[i]))
			r->talkers[r->count++] = r->talkers[i];
}

int amq_nl_top(struct amq_request *req)
{
	struct ranking *r = kzalloc(sizeof(*r), GFP_KERNEL);
	struct sk_buff *reply = NULL;
	int err = -ENOMEM;

	if (!r)
		return -ENOMEM;
	r->filter = req->filter;
	amq_ruleset_walk(req->net, rank, r);
	if (r->has_rule)
		reply = amq_reply_new(req, nla_total_size(r->count * sizeof(*r->talkers)), 0);
	else
		err = amq_refuse_for(&req->why, -ENOENT, AMQ_CAUSE_NOT_ATTACHED,
				     "the filter has no attachment with --over");
	if (reply) {
		__nla_put(reply, AMQ_A_TALKERS, r->count * sizeof(*r->talkers), r->talkers);
		err = amq_reply_send(req, reply);
	}
	kfree(r);
	return err;
}
