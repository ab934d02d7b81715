// SPDX-License-Identifier: GPL-2.0
/* Lookups, snapshots and writers, on two CPUs at once. */
#include <linux/delay.h>
#include <linux/smp.h>

#include "fixture.h"

/* The most keys that the writer has in the table at a time. */
#define CHURN_KEYS 1024

/* How often a race must have been run. A test that runs out of time is skipped. */
#define STALLS		1000
#define SAVES		10
#define PATIENCE	(30 * HZ)

struct race {
	struct side {
		struct work_struct work;
		struct race *race;
		unsigned int cpu;
		void (*run)(struct race *race);
	} reader, writer;
	struct amq *amq;
	const __be32 *held;
	unsigned int count;
	u8 *answers;
	bool stall_wanted;
	bool over;
	call_single_data_t stall;
	unsigned int stalls, saves, writes;
	atomic_t arrived, meetings, wins, errors;
	unsigned int single_misses, batch_misses, bad_snapshots;
	__be32 churn[CHURN_KEYS];
};

static void run_side(struct work_struct *work)
{
	struct side *side = container_of(work, struct side, work);
	struct race *race = side->race;

	atomic_inc(&race->arrived);
	while (atomic_read(&race->arrived) < 2)
		cond_resched();
	side->run(race);
}

static void start_side(struct race *race, struct side *side, unsigned int cpu,
		       void (*run)(struct race *))
{
	side->race = race;
	side->cpu = cpu;
	side->run = run;
	INIT_WORK(&side->work, run_side);
	queue_work_on(cpu, system_long_wq, &side->work);
}

static struct race *race_new(struct kunit *test, enum amq_kind kind,
			     unsigned int bits, unsigned int count)
{
	struct race *race = zeroed(test, sizeof(*race));

	if (num_online_cpus() < 2)
		kunit_skip(test, "needs two CPUs");
	race->amq = create(test, kind, bits, count);
	race->held = addresses(test, 0, count);
	race->answers = zeroed(test, count);
	race->count = count;
	return race;
}

static void race_run(struct kunit *test, struct race *race,
		     void (*reader)(struct race *), void (*writer)(struct race *))
{
	start_side(race, &race->reader, cpumask_first(cpu_online_mask), reader);
	start_side(race, &race->writer, cpumask_last(cpu_online_mask), writer);
	flush_work(&race->reader.work);
	flush_work(&race->writer.work);
	/* Waits for the last stall, which points into @race. */
	kick_all_cpus_sync();
	KUNIT_EXPECT_EQ(test, atomic_read(&race->errors), 0);
}

/*
 * A lookup is in danger only between its loads of two buckets, which is far
 * less time than a move takes. So the writer interrupts the reader at points
 * of chance, and this holds it there while tags move.
 */
static void stall(void *info)
{
	const unsigned int microseconds = 100;
	struct race *race = info;
	unsigned int writes = READ_ONCE(race->writes);

	udelay(microseconds);
	/* It counts only if the writer ran meanwhile. */
	if (READ_ONCE(race->writes) != writes)
		WRITE_ONCE(race->stalls, race->stalls + 1);
}

static void after_write(struct race *race)
{
	WRITE_ONCE(race->writes, race->writes + 1);
	if (READ_ONCE(race->stall_wanted)) {
		WRITE_ONCE(race->stall_wanted, false);
		smp_call_function_single_async(race->reader.cpu, &race->stall);
	}
	cond_resched();
}

/* Fills the table until it refuses, takes those keys out, and so on. */
static void churn(struct race *race)
{
	u32 n, next = race->count;

	while (!READ_ONCE(race->over)) {
		for (n = 0; n < CHURN_KEYS; n++) {
			race->churn[n] = address(next++);
			if (amq_add(race->amq, &race->churn[n], 4))
				break;
			after_write(race);
		}
		while (n--)
			if (amq_del(race->amq, &race->churn[n], 4))
				atomic_inc(&race->errors);
	}
}

static void look_up(struct race *race)
{
	const unsigned long deadline = jiffies + PATIENCE;
	unsigned int i, count = race->count;

	while (READ_ONCE(race->stalls) < STALLS && time_before(jiffies, deadline)) {
		WRITE_ONCE(race->stall_wanted, true);
		for (i = 0; i < count; i++)
			race->single_misses +=
				!amq_contains(race->amq, race->held + i, 4);
		for (i = 0; i < 2; i++)
			race->batch_misses += count -
				amq_contains_batch(race->amq, race->held, 4,
						   count, race->answers);
		cond_resched();
	}
	WRITE_ONCE(race->over, true);
}

static bool snapshot_has_all(const struct race *race, const void *data,
			     size_t size)
{
	struct amq_contents parts;
	unsigned int i;
	struct amq_why why;

	if (amq_snapshot_decode(data, size, &parts, &why))
		return false;
	for (i = 0; i < race->count; i++)
		if (!amq_table_answer(parts.table, race->held + i, 4))
			break;
	amq_contents_free(&parts);
	return i == race->count;
}

static void save_repeatedly(struct race *race)
{
	const unsigned long deadline = jiffies + PATIENCE;
	struct amq_filter *f = race->amq->filter;
	size_t size = locked(f, amq_snapshot_size(&f->set));
	void *data = kvmalloc(size, GFP_KERNEL);

	if (!data)
		atomic_inc(&race->errors);
	while (data && race->saves < SAVES && time_before(jiffies, deadline)) {
		unsigned int writes = READ_ONCE(race->writes);

		mutex_lock(&f->set.mutex);
		amq_snapshot_encode(&f->set, data);
		mutex_unlock(&f->set.mutex);
		if (writes == READ_ONCE(race->writes))
			continue;
		race->saves++;
		race->bad_snapshots += !snapshot_has_all(race, data, size);
	}
	kvfree(data);
	WRITE_ONCE(race->over, true);
}

static const struct sample_kind tag_kinds[] = {
	{ "cuckoo", AMQ_KIND_CUCKOO, 12 },
	{ "semisort", AMQ_KIND_SEMISORT, 13 },
	{ "exact", AMQ_KIND_EXACT, 0 },
	/* IPv4, the fast hash and no prefix: the lookup that has no loop. */
	{ "timed", AMQ_KIND_TIMED, 0 },
};

KUNIT_ARRAY_PARAM_DESC(tag_kinds, tag_kinds, name);

/* In a table this small, most moves concern a key that the reader asks for. */
static void readers_miss_no_key_in_motion(struct kunit *test)
{
	const struct sample_kind *k = test->param_value;
	struct race *race = race_new(test, k->kind, k->bits, 64);

	fill(test, race->amq, 0, race->count);
	INIT_CSD(&race->stall, stall, race);
	race_run(test, race, look_up, churn);
	kunit_info(test, "%u stalls, %u adds\n", race->stalls, race->writes);
	KUNIT_ASSERT_EQ(test, race->single_misses, 0);
	KUNIT_ASSERT_EQ(test, race->batch_misses, 0);
	if (race->stalls < STALLS)
		kunit_skip(test, "the CPUs too seldom ran together");
}

static void a_snapshot_misses_no_key_in_motion(struct kunit *test)
{
	const struct sample_kind *k = test->param_value;
	struct race *race = race_new(test, k->kind, k->bits, 24000);

	KUNIT_ASSERT_GT(test, info_of(race->amq->filter).bytes, 2 * AMQ_PIECE);
	fill(test, race->amq, 0, race->count);
	race_run(test, race, save_repeatedly, churn);
	KUNIT_ASSERT_EQ(test, race->bad_snapshots, 0);
	if (race->saves < SAVES)
		kunit_skip(test, "the CPUs too seldom ran together");
}

/* Whoever leads has to write, so the other catches up. They also wait to meet. */
static void claim_each_key(struct race *race)
{
	const unsigned int stretch = 100;
	unsigned int i;
	int ret;

	for (i = 0; i < race->count; i++) {
		if (!(i % stretch)) {
			atomic_inc(&race->meetings);
			while (atomic_read(&race->meetings) < 2 * (i / stretch + 1))
				cond_resched();
		}
		ret = amq_test_and_add(race->amq, race->held + i, 4);
		if (ret <= 0)
			atomic_inc(ret ? &race->errors : &race->wins);
		cond_resched();
	}
}

static void one_racer_finds_a_key_new(struct kunit *test)
{
	/* Wide enough that none of these keys is a false positive. */
	static const struct sample_kind kinds[] = {
		{ "cuckoo", AMQ_KIND_CUCKOO, 32 },
		{ "window", AMQ_KIND_WINDOW, 128 },
		{ "timed", AMQ_KIND_TIMED, 0 },
	};

	for_each_item(k, kinds) {
		struct race *race = race_new(test, k->kind, k->bits, 10000);

		race_run(test, race, claim_each_key, claim_each_key);
		KUNIT_EXPECT_EQ_MSG(test, atomic_read(&race->wins), race->count,
				    "%s", k->name);
		KUNIT_EXPECT_EQ(test, info_of(race->amq->filter).count, race->count);
		KUNIT_EXPECT_EQ(test, info_of(race->amq->filter).hits, race->count);
	}
}

static struct kunit_case races_cases[] = {
	KUNIT_CASE_PARAM_ATTR(readers_miss_no_key_in_motion, tag_kinds_gen_params,
			      { .speed = KUNIT_SPEED_SLOW }),
	KUNIT_CASE_PARAM_ATTR(a_snapshot_misses_no_key_in_motion,
			      tag_kinds_gen_params, { .speed = KUNIT_SPEED_SLOW }),
	KUNIT_CASE_SLOW(one_racer_finds_a_key_new),
	{}
};

static struct kunit_suite races_suite = {
	.name		= "amq-races",
	.test_cases	= races_cases,
};

kunit_test_suite(races_suite);
