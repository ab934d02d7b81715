// SPDX-License-Identifier: GPL-2.0
/* Who holds a filter, and what that forbids. */
#include <linux/export.h>
#include <linux/wait_bit.h>

#include "filter.h"

#define KNOWN_FLAGS (AMQ_WRITE | AMQ_PACKET_WRITE | AMQ_FOR_RULE | AMQ_FOR_HOOK)

/* nft_compat lets go of a deleted rule from a work item, a grace period on. */
#define RULE_PATIENCE (2 * HZ)

static void note_holds(struct amq_filter *f)
{
	unsigned int flags = 0;
	const struct amq *amq;

	list_for_each_entry(amq, &f->holds, node)
		flags |= amq->flags;
	f->set.has_writer = flags & AMQ_WRITE;
	f->set.has_packet_writer = flags & AMQ_PACKET_WRITE;
}

/* The caller keeps the filter from being destroyed or renamed meanwhile. */
struct amq *amq_hold_new(struct amq_filter *f, unsigned int flags)
{
	struct amq *amq;

	if (flags & ~KNOWN_FLAGS)
		return ERR_PTR(-EINVAL);
	amq = kmalloc(sizeof(*amq), GFP_KERNEL_ACCOUNT);
	if (!amq)
		return ERR_PTR(-ENOMEM);
	amq->filter = f;
	amq->flags = flags & AMQ_PACKET_WRITE ? flags | AMQ_WRITE : flags;

	mutex_lock(&f->set.mutex);
	if (flags & AMQ_PACKET_WRITE &&
	    amq_kind_has_tags(amq_set_locked(&f->set)->table->head.shape.kind)) {
		kfree(amq);
		amq = ERR_PTR(-EOPNOTSUPP);
	} else {
		kref_get(&f->ref);
		list_add(&amq->node, &f->holds);
		note_holds(f);
	}
	mutex_unlock(&f->set.mutex);
	return amq;
}

void amq_put(struct amq *amq)
{
	struct amq_filter *f;

	if (!amq)
		return;
	f = amq->filter;
	mutex_lock(&f->set.mutex);
	list_del_init(&amq->node);
	note_holds(f);
	mutex_unlock(&f->set.mutex);
	/* Orders the deletion before the look for amq_filter_await_rules(). */
	smp_mb();
	wake_up_var(&f->holds);
	amq_filter_put(f);
	kfree(amq);
}
EXPORT_SYMBOL_GPL(amq_put);

/* The hold to blame: a rule only if nothing else holds the filter. */
static const struct amq *firmest_hold(const struct amq_filter *f)
{
	const struct amq *amq, *firmest = NULL;

	list_for_each_entry(amq, &f->holds, node)
		if (!firmest || !(amq->flags & AMQ_FOR_RULE))
			firmest = amq;
	return firmest;
}

int amq_filter_check_unheld(struct amq_filter *f, const char **why)
{
	const struct amq *amq;

	mutex_lock(&f->set.mutex);
	amq = firmest_hold(f);
	if (amq && amq->flags & AMQ_FOR_HOOK)
		*why = "an attachment holds the filter; detach it first";
	else if (amq && amq->flags & AMQ_FOR_RULE)
		*why = "an iptables rule holds the filter; delete the rule first";
	else if (amq)
		*why = "another kernel module holds the filter";
	mutex_unlock(&f->set.mutex);
	return amq ? -EBUSY : 0;
}

/* Gives rules that were just deleted the time to let go. */
void amq_filter_await_rules(struct amq_filter *f)
{
	const struct amq *amq;
	bool only_rules;

	mutex_lock(&f->set.mutex);
	amq = firmest_hold(f);
	only_rules = amq && amq->flags & AMQ_FOR_RULE;
	mutex_unlock(&f->set.mutex);
	if (only_rules)
		wait_var_event_timeout(&f->holds, list_empty(&f->holds),
				       RULE_PATIENCE);
}
