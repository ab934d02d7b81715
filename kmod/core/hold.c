// SPDX-License-Identifier: GPL-2.0
/* Who holds a filter, and what that forbids. */
#include <linux/export.h>
#include <linux/wait_bit.h>

#include "hold.h"

#define KNOWN_FLAGS (AMQ_WRITE | AMQ_PACKET_WRITE | AMQ_FOR_RULE | AMQ_FOR_HOOK | AMQ_PACKET_ADD)

/* nft_compat lets go of a deleted rule late: from a work item, after RCU. */
#define RULE_PATIENCE (2 * HZ)

static void note_holders(struct amq_filter *f)
{
	unsigned int flags = 0;
	const struct amq *amq;

	lockdep_assert_held(&f->set.lock);
	list_for_each_entry(amq, &f->holds, node)
		flags |= amq->flags;
	WRITE_ONCE(f->holders, flags);
}

/*
 * A hold is made in three steps, so that nobody waits for an edit of the
 * filter under the namespace's mutex. This gives one that has no filter yet.
 */
struct amq *amq_hold_new(unsigned int flags)
{
	struct amq *amq;

	if (flags & ~KNOWN_FLAGS)
		return ERR_PTR(-EINVAL);
	amq = kzalloc(sizeof(*amq), GFP_KERNEL_ACCOUNT);
	if (!amq)
		return ERR_PTR(-ENOMEM);
	if (flags & AMQ_PACKET_WRITE)
		flags |= AMQ_PACKET_ADD;
	amq->flags = flags & AMQ_PACKET_ADD ? flags | AMQ_WRITE : flags;
	return amq;
}

/* The caller keeps the filter from being destroyed or renamed meanwhile. */
int amq_hold_take(struct amq_filter *f, void *hold)
{
	struct amq *amq = hold;

	kref_get(&f->ref);
	amq->filter = f;
	spin_lock_bh(&f->set.lock);
	list_add(&amq->node, &f->holds);
	note_holders(f);
	spin_unlock_bh(&f->set.lock);
	return 0;
}

/* An edit under way may count on there being no writer, so a writer waits. */
static int admit_writer(struct amq_set *set, unsigned int flags)
{
	int err = mutex_lock_killable(&set->mutex);
	const struct amq_table_ops *ops;

	if (err)
		return err;
	ops = amq_set_locked(set)->table->ops;
	if ((flags & AMQ_PACKET_ADD && !ops->takes_floods) ||
	    (flags & AMQ_PACKET_WRITE && ops->fills_up)) {
		err = -EOPNOTSUPP;
	} else {
		WRITE_ONCE(set->has_writer, true);
		if (flags & AMQ_PACKET_ADD)
			WRITE_ONCE(set->has_packet_writer, true);
		if (flags & AMQ_PACKET_WRITE)
			WRITE_ONCE(set->has_sure_writer, true);
	}
	mutex_unlock(&set->mutex);
	return err;
}

/* Returns the hold, ready for use; or releases it, and returns an ERR_PTR(). */
struct amq *amq_hold_finish(struct amq *amq, int err)
{
	if (!err && amq->flags & AMQ_WRITE)
		err = admit_writer(&amq->filter->set, amq->flags);
	if (!err)
		return amq;
	if (amq->filter)
		amq_put(amq);
	else
		kfree(amq);
	return ERR_PTR(err);
}

void amq_put(struct amq *amq)
{
	struct amq_filter *f;

	if (!amq)
		return;
	f = amq->filter;
	spin_lock_bh(&f->set.lock);
	list_del_init(&amq->node);
	note_holders(f);
	if (!(f->holders & AMQ_WRITE))
		WRITE_ONCE(f->set.has_writer, false);
	if (!(f->holders & AMQ_PACKET_ADD))
		WRITE_ONCE(f->set.has_packet_writer, false);
	if (!(f->holders & AMQ_PACKET_WRITE))
		WRITE_ONCE(f->set.has_sure_writer, false);
	spin_unlock_bh(&f->set.lock);
	/* Pairs with the wait in amq_filter_await_rules(), which must see the deletion. */
	smp_mb();
	wake_up_var(&f->holds);
	amq_filter_put(f);
	kfree(amq);
}
EXPORT_SYMBOL_GPL(amq_put);

static bool only_rules_hold(struct amq_filter *f)
{
	const struct amq *amq;
	bool only = true;

	spin_lock_bh(&f->set.lock);
	list_for_each_entry(amq, &f->holds, node)
		only &= !!(amq->flags & AMQ_FOR_RULE);
	spin_unlock_bh(&f->set.lock);
	return only;
}

/* Of the holders, a rule is named last, since it may only be slow to let go. */
int amq_filter_check_unheld(struct amq_filter *f, struct amq_why *why)
{
	if (READ_ONCE(f->holders) & AMQ_FOR_HOOK)
		return amq_refuse_for(why, -EBUSY, AMQ_CAUSE_HELD_BY_ATTACHMENT,
				      "an attachment holds the filter");
	if (!only_rules_hold(f))
		return amq_refuse(why, -EBUSY, "another kernel module holds the filter");
	if (READ_ONCE(f->holders))
		return amq_refuse_for(why, -EBUSY, AMQ_CAUSE_HELD_BY_RULE,
				      "an iptables rule holds the filter");
	return 0;
}

/* Gives rules that were just deleted the time to let go. */
void amq_filter_await_rules(struct amq_filter *f)
{
	if (only_rules_hold(f))
		wait_var_event_timeout(&f->holds, list_empty(&f->holds), RULE_PATIENCE);
}
