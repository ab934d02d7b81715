// SPDX-License-Identifier: GPL-2.0
/* Makes the exported calls, in every context, for programs/race.c; and stalls RCU. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nsproxy.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/uaccess.h>

#include "amq_stress.h"
#include "include/amq.h"

#define KEY_LEN sizeof(__be32)

/* One thread uses a file. */
struct caller {
	struct amq *amq;
	bool writes;
	__be32 held[STRESS_BATCH];
	__be32 own[STRESS_BATCH];
	atomic_t lookups;
	atomic_t missed;
};

static void look_up(void *data)
{
	struct caller *c = data;
	u8 answers[STRESS_BATCH];
	unsigned int i, found;

	found = amq_contains_batch(c->amq, c->held, KEY_LEN, STRESS_BATCH, answers);
	for (i = 0; i < STRESS_BATCH; i++)
		found += amq_contains(c->amq, &c->held[i], KEY_LEN);
	atomic_add(2 * STRESS_BATCH, &c->lookups);
	atomic_add(2 * STRESS_BATCH - found, &c->missed);
}

/* A timed table cannot change while it grows. */
static int delete(struct caller *c, const __be32 *key)
{
	int err;

	while ((err = amq_del(c->amq, key, KEY_LEN)) == -EBUSY)
		schedule_timeout_uninterruptible(1);
	return err;
}

/* The table is nearly full, so the adds move held keys and may be refused. */
static unsigned int add_and_delete(struct caller *c)
{
	unsigned int i, added;

	amq_add_batch(c->amq, c->own, KEY_LEN, STRESS_BATCH, &added);
	for (i = 0; i < added; i++)
		if (!amq_contains(c->amq, &c->own[i], KEY_LEN) || delete(c, &c->own[i]))
			atomic_inc(&c->missed);
	return added;
}

static int run_round(struct caller *c, struct stress_round __user *arg)
{
	struct stress_round round;
	unsigned int i;

	if (copy_from_user(&round, arg, sizeof(round)))
		return -EFAULT;
	for (i = 0; i < STRESS_BATCH; i++) {
		c->held[i] = nth_address((round.held + i) % STRESS_HELD);
		c->own[i] = nth_address(round.own + i);
	}

	look_up(c);
	local_bh_disable();
	look_up(c);
	local_bh_enable();
	round.lookups = atomic_xchg(&c->lookups, 0);
	smp_call_function(look_up, c, true);
	round.interrupt_lookups = atomic_xchg(&c->lookups, 0);
	round.adds = c->writes ? add_and_delete(c) : 0;
	round.missed = atomic_xchg(&c->missed, 0);
	return copy_to_user(arg, &round, sizeof(round)) ? -EFAULT : 0;
}

static int take_hold(struct caller *c, const struct stress_hold __user *arg)
{
	struct stress_hold hold;
	struct amq *amq;

	if (copy_from_user(&hold, arg, sizeof(hold)))
		return -EFAULT;
	hold.name[AMQ_MAX_NAME_LEN] = 0;
	amq = amq_get(current->nsproxy->net_ns, hold.name, AMQ_KEY_IP,
		      hold.writes ? AMQ_WRITE : AMQ_READ);
	if (IS_ERR(amq))
		return PTR_ERR(amq);
	amq_put(c->amq);
	c->amq = amq;
	c->writes = hold.writes;
	return 0;
}

static long stress_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct caller *c = file->private_data;

	if (cmd == STRESS_HOLD)
		return take_hold(c, (void __user *)arg);
	if (cmd == STRESS_ROUND && c->amq)
		return run_round(c, (void __user *)arg);
	return -EINVAL;
}

static bool stalls;
module_param(stalls, bool, 0444);

/* Keeps any grace period from ending, until the reader is killed. */
static ssize_t stress_read(struct file *file, char __user *to, size_t size, loff_t *at)
{
	rcu_read_lock();
	WRITE_ONCE(stalls, true);
	while (!signal_pending(current))
		cpu_relax();
	WRITE_ONCE(stalls, false);
	rcu_read_unlock();
	return -EINTR;
}

static int stress_open(struct inode *inode, struct file *file)
{
	struct caller *caller = kzalloc(sizeof(*caller), GFP_KERNEL);

	file->private_data = caller;
	return caller ? 0 : -ENOMEM;
}

static int stress_release(struct inode *inode, struct file *file)
{
	struct caller *c = file->private_data;

	amq_put(c->amq);
	kfree(c);
	return 0;
}

static const struct file_operations stress_fops = {
	.owner		= THIS_MODULE,
	.open		= stress_open,
	.read		= stress_read,
	.release	= stress_release,
	.unlocked_ioctl	= stress_ioctl,
};

static struct miscdevice stress_device = {
	.minor	= MISC_DYNAMIC_MINOR,
	.name	= KBUILD_MODNAME,
	.fops	= &stress_fops,
};
module_misc_device(stress_device);

MODULE_DESCRIPTION("In-kernel callers for the stress test of amq");
MODULE_LICENSE("GPL");
