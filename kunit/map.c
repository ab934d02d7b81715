// SPDX-License-Identifier: GPL-2.0
/* Lookups in a map on one CPU, while edits on another blank it, replace it and free it. */
#include <linux/workqueue.h>

#include "fixture.h"

/* Each /23 starts with a range that stays. Edits come and go in its second half. */
#define RANGES	32768
#define STRIDE	512
#define HELD	100

#define MAPS	6
#define EDITS	100

struct reader {
	struct work_struct work;
	struct amq_set *set;
	u32 added;	/* one more than the number of a /23 whose edit is in force, or 0 */
	bool over;
	unsigned int laps, wrong;
};

static void look_up(struct work_struct *work)
{
	struct reader *r = container_of(work, struct reader, work);
	u32 i, first, added;

	for (i = 0; !READ_ONCE(r->over); i++) {
		first = sample_scatter(i) % RANGES * STRIDE;
		r->wrong += !sample_ask_ipv4(r->set, first + HELD - 1);
		r->wrong += !!sample_ask_ipv4(r->set, first + HELD);

		/* Pairs with the release in lookups_stay_right_while_maps_change(). */
		added = smp_load_acquire(&r->added);
		if (added && !sample_ask_ipv4(r->set, added * STRIDE - 2)) {
			/* Pairs with the publishing of the delete, which follows the next store. */
			smp_rmb();
			r->wrong += READ_ONCE(r->added) == added;
		}
		WRITE_ONCE(r->laps, r->laps + 1);
		cond_resched();
	}
}

static int commit_all(struct amq_filter *f, __be32 *list, enum amq_op op, u32 first, u32 last)
{
	struct amq_why why;
	u32 i;

	put_unaligned_le32(RANGES, list);
	for (i = 0; i < RANGES; i++) {
		list[2 * i + 2] = htonl(i * STRIDE + first);
		list[2 * i + 3] = htonl(i * STRIDE + last);
	}
	return amq_filter_commit(f, op, list, (RANGES + 1) * 2 * sizeof(*list), &why);
}

static void await_a_whole_lap(const struct reader *r)
{
	const unsigned int laps = READ_ONCE(r->laps);

	while (READ_ONCE(r->laps) - laps < 2)
		cond_resched();
}

/* Nothing may assert while the reader runs, since that would end the test under it. */
static void lookups_stay_right_while_maps_change(struct kunit *test)
{
	struct amq_filter *f = create(test, AMQ_KIND_EXACT, 0, 100)->filter;
	__be32 *list = zeroed(test, (RANGES + 1) * 2 * sizeof(*list));
	struct reader *r = zeroed(test, sizeof(*r));
	u32 i, end;

	if (num_online_cpus() < 2)
		kunit_skip(test, "needs two CPUs");
	ASSERT_OK(test, commit_all(f, list, AMQ_OP_ADD_RANGES, 0, HELD - 1));
	r->set = &f->set;
	INIT_WORK(&r->work, look_up);
	migrate_disable();
	queue_work_on(cpumask_any_but(cpu_online_mask, smp_processor_id()), system_long_wq,
		      &r->work);

	for (i = 0; i < MAPS * EDITS; i++) {
		/* To delete what is not there changes nothing, but wears the map out. */
		if (!(i % EDITS)) {
			KUNIT_EXPECT_EQ(test, commit_all(f, list, AMQ_OP_DEL_RANGES, 300, 301), 0);
			KUNIT_EXPECT_NOT_NULL(test,
					      locked(f, amq_set_locked(&f->set))->ranges->map);
		}
		end = (1 + sample_scatter(i) % RANGES) * STRIDE;
		KUNIT_EXPECT_EQ(test, commit_ipv4(f, AMQ_OP_ADD_RANGES, end - 9, end - 2), 0);
		/* Pairs with the acquire in look_up(). */
		smp_store_release(&r->added, end / STRIDE);
		await_a_whole_lap(r);
		WRITE_ONCE(r->added, 0);
		KUNIT_EXPECT_EQ(test, commit_ipv4(f, AMQ_OP_DEL_RANGES, end - 9, end - 2), 0);
	}

	migrate_enable();
	WRITE_ONCE(r->over, true);
	flush_work(&r->work);
	KUNIT_EXPECT_EQ(test, r->wrong, 0);
}

static struct kunit_case map_cases[] = {
	KUNIT_CASE_SLOW(lookups_stay_right_while_maps_change),
	{}
};

static struct kunit_suite map_suite = {
	.name		= "amq-map",
	.test_cases	= map_cases,
};

kunit_test_suite(map_suite);
