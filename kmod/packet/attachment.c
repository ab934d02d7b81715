// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "attachment.h"

static int explain_hold(int err, const struct amq_attach_params *p, struct amq_why *why)
{
	if (err == -EOPNOTSUPP && p->first_seen)
		return amq_refuse_for(why, err, AMQ_CAUSE_NO_FIRST_SEEN,
				      "first-seen needs a window, block or bloom filter");
	if (err == -EOPNOTSUPP)
		return amq_refuse_for(why, err, AMQ_CAUSE_NO_PACKET_ADD,
				      "packets can add only to a timed, window, block or bloom filter");
	if (err == -EPROTOTYPE)
		return amq_refuse(why, err, p->match == AMQ_MATCH_FLOW ?
				  "a flow needs a filter of flow keys" :
				  "src and dst need a filter of ip keys");
	return amq_refuse(why, err, err == -ENOENT ? "no such filter" : "the request was killed");
}

/* Returns an attachment that is in no list yet, or an ERR_PTR(). */
struct amq_attachment *amq_attachment_new(struct net *net, const char *name,
					  const struct amq_attach_params *params,
					  struct amq_why *why)
{
	unsigned int flags = params->first_seen ? AMQ_PACKET_WRITE :
			     params->action == AMQ_ACTION_ADD ? AMQ_PACKET_ADD : AMQ_READ;
	struct amq *amq = amq_get(net, name,
				  params->match == AMQ_MATCH_FLOW ? AMQ_KEY_FLOW : AMQ_KEY_IP,
				  AMQ_FOR_HOOK | flags);
	struct amq_attachment *a;
	int err = -ENOMEM;

	if (IS_ERR(amq))
		return ERR_PTR(explain_hold(PTR_ERR(amq), params, why));
	a = kzalloc(sizeof(*a), GFP_KERNEL_ACCOUNT);
	if (!a)
		goto put_filter;
	a->amq = amq;
	a->filter = amq->filter;
	a->params = *params;
	a->is_plain = flags == AMQ_READ && params->match <= AMQ_MATCH_DST &&
		      !params->invert && !params->log;
	a->verdict = params->action == AMQ_ACTION_DROP ? AMQ_DROP :
		     params->action == AMQ_ACTION_PASS ? AMQ_PASS : AMQ_GO_ON;
	a->outcomes = alloc_percpu_gfp(struct amq_outcomes, GFP_KERNEL_ACCOUNT);
	if (!a->outcomes)
		goto free;

	/* Unloading the module would let the traffic through without a word. */
	if (!try_module_get(THIS_MODULE)) {
		err = amq_refuse(why, -ENODEV, "the module is being unloaded");
		goto free;
	}
	err = params->log ? amq_log_start(a, why) : 0;
	if (!err)
		return a;

	module_put(THIS_MODULE);
free:
	free_percpu(a->outcomes);
	kfree(a);
put_filter:
	amq_put(amq);
	return ERR_PTR(err);
}

void amq_attachment_free(struct amq_attachment *a)
{
	if (a->params.log)
		amq_log_stop();
	amq_put(a->amq);
	free_percpu(a->outcomes);
	kfree(a);
	module_put(THIS_MODULE);
}

struct amq_attach_counts amq_attachment_counts(const struct amq_attachment *a)
{
	u64 sum[AMQ_OUTCOMES] = {};
	int cpu, i;

	for_each_possible_cpu(cpu)
		for (i = 0; i < AMQ_OUTCOMES; i++)
			sum[i] += READ_ONCE(per_cpu_ptr(a->outcomes, cpu)->count[i]);
	return (struct amq_attach_counts){
		.packets = sum[AMQ_UNMATCHED] + sum[AMQ_MATCHED] + sum[AMQ_KEYLESS],
		.matched = sum[AMQ_MATCHED],
		.keyless = sum[AMQ_KEYLESS],
	};
}

/* Points @key at the packet's first key. Returns its length, or as amq_skb_key() does. */
static int take_key(const struct amq_attachment *a, const struct amq_packet *p,
		    union amq_packet_key *room, const u8 **key)
{
	*key = (const u8 *)room;
	if (!p->len)
		return -ENODATA;
	if (a->params.match == AMQ_MATCH_FLOW)
		return amq_cursor_flow(p->frame ? *p->frame : amq_cursor_of(p->skb), p->len, room);
	*key = p->addresses + (a->params.match == AMQ_MATCH_DST ? p->len : 0);
	return p->len;
}

/* One view of the contents gives both answers, since a load may change both. */
static bool is_listed(const struct amq_attachment *a, const u8 *key, size_t len, bool *exempt)
{
	const struct amq_contents *c = rcu_dereference(a->filter->set.contents);
	bool either = a->params.match == AMQ_MATCH_EITHER;
	const u8 *end = key + (either ? 2 * len : len);

	*exempt = false;
	if (a->params.match == AMQ_MATCH_FLOW)
		return amq_set_find(&a->filter->set, key, len);
	for (; key < end; key += len) {
		if (amq_contents_find(c, key, len))
			return true;
		*exempt |= a->params.invert && amq_ranges_contain(c->exempt, key, len);
	}
	return false;
}

static bool matches(const struct amq_attachment *a, bool listed, bool exempt)
{
	return a->params.invert ? !listed && !exempt : listed;
}

/* Counts nothing, and adds nothing. So a first-seen attachment cannot be asked. */
bool amq_attachment_would_match(const struct amq_attachment *a, struct amq_packet p)
{
	union amq_packet_key room;
	bool listed, exempt;
	const u8 *key;
	int len = take_key(a, &p, &room, &key);

	if (len < 0 || a->params.first_seen)
		return false;
	listed = is_listed(a, key, len, &exempt);
	return matches(a, listed, exempt);
}

static bool take(struct amq_attachment *a, const u8 *key, size_t len)
{
	bool listed, exempt;

	if (a->params.first_seen)
		return !amq_filter_test_and_add(a->filter, key, len);
	if (a->params.action == AMQ_ACTION_ADD)
		return amq_filter_test_and_add(a->filter, key, len) >= 0;
	listed = is_listed(a, key, len, &exempt);
	this_cpu_inc(a->filter->counters->answers[listed]);
	return matches(a, listed, exempt);
}

enum amq_verdict amq_attachment_run_any(struct amq_attachment *a, struct amq_packet p)
{
	const struct amq_attach_params *params = &a->params;
	union amq_packet_key room;
	const u8 *key;
	int len = take_key(a, &p, &room, &key);
	bool matched;

	if (len < 0) {
		raw_cpu_inc(a->outcomes->count[AMQ_KEYLESS]);
		/* Reassembly would deliver a flow that we never saw. */
		if (len == -EPROTO && !params->invert &&
		    (params->action == AMQ_ACTION_DROP || params->action == AMQ_ACTION_MARK))
			return AMQ_DROP;
		return AMQ_GO_ON;
	}
	matched = take(a, key, len);
	if (matched && params->log)
		amq_log(a, &p);
	return amq_attachment_act(a, p.skb, matched);
}
