// SPDX-License-Identifier: GPL-2.0
/* One filter: its life, its replacements, its upkeep and its counters. */
#include <linux/jiffies.h>
#include <linux/ktime.h>
#include <linux/sizes.h>

#include "filter.h"

/* The bytes of a timed table. A larger one's count lags, until its next sweep. */
#define SWEPT_WHEN_ASKED	SZ_512K
#define SWEPT_EACH_SECOND	SZ_8M

static const struct amq_table *table_of(const struct amq_filter *f)
{
	lockdep_assert_held(&f->set.mutex);
	return amq_set_locked(&f->set)->table;
}

/*
 * A key must last for its lifetime although it came at the very end of its own
 * generation. The jiffy under way may be nearly over, so it does not count.
 */
static void start_generation(struct amq_filter *f)
{
	u32 ms = DIV_ROUND_UP(table_of(f)->head.shape.lifetime * 1000U, AMQ_GENERATIONS - 1);
	unsigned long period = msecs_to_jiffies(ms) + 1;

	f->due = jiffies + period;
	mod_delayed_work(system_dfl_wq, &f->upkeep, period);
}

/* Rotates a window, if it is time. A very long timer fires early, and a reload may have come. */
static void age(struct amq_filter *f)
{
	unsigned long now = jiffies;

	if (time_before(now, f->due)) {
		mod_delayed_work(system_dfl_wq, &f->upkeep, f->due - now);
		return;
	}
	amq_set_age(&f->set);
	start_generation(f);
}

/* A second apart, and more for a large table, so that a sweep takes little of a CPU. */
static void await_sweep(struct amq_filter *f)
{
	mod_delayed_work(system_dfl_wq, &f->upkeep,
			 round_jiffies_relative(HZ * (1 + table_of(f)->size / SWEPT_EACH_SECOND)));
}

static void keep_up(struct work_struct *work)
{
	struct amq_filter *f = container_of(work, typeof(*f), upkeep.work);

	/* Outside the mutex, so that no edit waits for it. */
	amq_set_sweep(&f->set, SIZE_MAX);
	mutex_lock(&f->set.mutex);
	if (table_of(f)->ops->ages)
		age(f);
	if (table_of(f)->ops->expires) {
		amq_set_shrink(&f->set);
		await_sweep(f);
	}
	mutex_unlock(&f->set.mutex);
}

static void note_new_table(struct amq_filter *f)
{
	WRITE_ONCE(f->loaded, ktime_get_real_seconds());
	if (table_of(f)->ops->ages)
		start_generation(f);
	if (table_of(f)->ops->expires)
		await_sweep(f);
}

/* Takes over @parts. Returns a filter with no name yet, or an ERR_PTR(). */
struct amq_filter *amq_filter_new(const struct amq_contents *parts)
{
	struct amq_filter *f = kzalloc(sizeof(*f), GFP_KERNEL_ACCOUNT);

	if (!f) {
		amq_contents_free(parts);
		return ERR_PTR(-ENOMEM);
	}
	if (amq_set_init(&f->set, parts)) {
		kfree(f);
		return ERR_PTR(-ENOMEM);
	}
	kref_init(&f->ref);
	INIT_LIST_HEAD(&f->holds);
	INIT_DELAYED_WORK(&f->upkeep, keep_up);
	f->counters = alloc_percpu_gfp(struct amq_counters, GFP_KERNEL_ACCOUNT);
	if (!f->counters) {
		amq_filter_put(f);
		return ERR_PTR(-ENOMEM);
	}

	mutex_lock(&f->set.mutex);
	note_new_table(f);
	mutex_unlock(&f->set.mutex);
	return f;
}

struct amq_filter *amq_filter_new_empty(const struct amq_shape *shape,
					struct amq_why *why)
{
	struct amq_contents parts = { .table = amq_table_new(shape, why) };

	if (IS_ERR(parts.table))
		return ERR_CAST(parts.table);
	return amq_filter_new(&parts);
}

static void release(struct kref *ref)
{
	struct amq_filter *f = container_of(ref, struct amq_filter, ref);

	cancel_delayed_work_sync(&f->upkeep);
	amq_set_destroy(&f->set);
	free_percpu(f->counters);
	kfree(f);
}

/* May sleep. Whoever looks keys up has a reference, so no reader remains. */
void amq_filter_put(struct amq_filter *f)
{
	kref_put(&f->ref, release);
}

int amq_filter_flush(struct amq_filter *f, struct amq_why *why)
{
	int err = mutex_lock_killable(&f->set.mutex);

	if (err)
		return err;
	err = amq_set_flush(&f->set, why);
	if (!err)
		note_new_table(f);
	mutex_unlock(&f->set.mutex);
	return err;
}

int amq_filter_commit(struct amq_filter *f, enum amq_op op, const void *data,
		      size_t size, struct amq_why *why)
{
	int err = mutex_lock_killable(&f->set.mutex);

	if (err)
		return err;
	err = amq_set_commit(&f->set, op, data, size, why);
	if (!err && (op == AMQ_OP_RESTORE || op == AMQ_OP_LOAD))
		note_new_table(f);
	mutex_unlock(&f->set.mutex);
	return err;
}

int amq_filter_swap(struct amq_filter *a, struct amq_filter *b, struct amq_why *why)
{
	int err;

	if (a == b)
		return 0;
	if (a > b)
		swap(a, b);
	err = mutex_lock_killable(&a->set.mutex);
	if (err)
		return err;
	err = mutex_lock_killable_nested(&b->set.mutex, SINGLE_DEPTH_NESTING);
	if (err)
		goto out;
	err = amq_set_swap(&a->set, &b->set, why);
	if (!err) {
		note_new_table(a);
		note_new_table(b);
	}
	mutex_unlock(&b->set.mutex);
out:
	mutex_unlock(&a->set.mutex);
	return err;
}

static __always_inline bool counted(const struct amq_filter *f, bool found)
{
	this_cpu_inc(f->counters->answers[found]);
	return found;
}

/* An IPv4 address is looked up and counted in one stack frame. */
bool amq_filter_find_4(const struct amq_filter *f, const void *key)
{
	return counted(f, __amq_set_find(&f->set, key, 4));
}

bool amq_filter_find_any(const struct amq_filter *f, const void *key, size_t len)
{
	return counted(f, amq_set_find(&f->set, key, len));
}

/* Answers and counts keys of a valid length. Returns how many were found. */
unsigned int amq_filter_lookup(struct amq_filter *f, struct amq_keys keys,
			       u8 *answers)
{
	struct amq_totals totals = amq_set_lookup_batch(&f->set, keys, answers);

	this_cpu_add(f->counters->answers[false], keys.count - totals.hits);
	this_cpu_add(f->counters->answers[true], totals.hits);
	this_cpu_add(f->counters->vectored, totals.vectored);
	return totals.hits;
}

/* Waits for no edit, so listing stays quick. Without @details, it never sleeps. */
void amq_filter_describe(struct amq_filter *f, struct amq_info *info,
			 struct amq_details *details)
{
	const struct amq_contents *c;
	const struct amq_table *t;
	u64 vectored = 0, refused = 0;
	int cpu;

	if (details)
		amq_set_sweep(&f->set, SWEPT_WHEN_ASKED);
	*info = (struct amq_info){};
	for_each_possible_cpu(cpu) {
		const struct amq_counters *n = per_cpu_ptr(f->counters, cpu);
		u64 hits = READ_ONCE(n->answers[true]);

		info->hits += hits;
		info->lookups += hits + READ_ONCE(n->answers[false]);
		vectored += READ_ONCE(n->vectored);
		refused += READ_ONCE(n->refused);
	}

	spin_lock_bh(&f->set.lock);
	c = amq_set_locked(&f->set);
	t = c->table;
	info->kind = t->head.shape.kind;
	info->key_type = t->head.shape.key_type;
	info->hash = t->head.shape.hash;
	info->backend = t->backend;
	info->capacity = t->head.shape.capacity;
	info->ranges = amq_ranges_count(c->ranges);
	info->count = amq_head_count(&t->head);
	info->bytes = t->size + amq_ranges_size(c->ranges);
	if (details) {
		details->head = t->head;
		details->exemptions = amq_ranges_count(c->exempt);
		details->vectored = vectored;
		details->refused = refused;
	}
	spin_unlock_bh(&f->set.lock);

	if (details) {
		rcu_read_lock();
		t = rcu_dereference(f->set.contents)->table;
		details->strangers = amq_table_try_strangers(t);
		rcu_read_unlock();
	}
}
