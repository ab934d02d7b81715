// SPDX-License-Identifier: GPL-2.0
/* How a window ages: step by step, and then by the clock. */
#include <linux/delay.h>

#include "fixture.h"

#define KEYS 100
#define LIFETIME 4

static struct amq *window_new(struct kunit *test, u32 lifetime)
{
	struct amq_params params = params_of(AMQ_KIND_WINDOW, 64, KEYS);

	params.lifetime = lifetime;
	return create_from(test, &params);
}

static void age(struct amq *amq)
{
	mutex_lock(&amq->filter->set.mutex);
	amq_set_age(&amq->filter->set);
	mutex_unlock(&amq->filter->set.mutex);
}

/* Twice round the ring, so that a table that was not cleared would show. */
static void a_key_lasts_for_the_live_generations(struct kunit *test)
{
	struct amq *amq = window_new(test, 3600);
	u32 now, then;

	for (now = 0; now < 2 * (AMQ_GENERATIONS + 1); now++) {
		fill(test, amq, now * KEYS, KEYS);
		for (then = 0; then <= now; then++)
			KUNIT_EXPECT_EQ(test,
					found(test, amq->filter, then * KEYS, KEYS),
					now - then < AMQ_GENERATIONS ? KEYS : 0);
		KUNIT_EXPECT_EQ(test, info_of(amq->filter).count,
				KEYS * min_t(u32, now + 1, AMQ_GENERATIONS));
		age(amq);
	}
}

static void test_and_add_starts_a_new_lifetime(struct kunit *test)
{
	struct amq *amq = window_new(test, 3600);
	const __be32 addr = address(0);
	int i;

	for (i = 0; i < 3; i++) {
		KUNIT_EXPECT_EQ(test, amq_test_and_add(amq, &addr, 4), i > 0);
		age(amq);
		age(amq);
	}
	/* A plain lookup does not. */
	KUNIT_EXPECT_TRUE(test, amq_contains(amq, &addr, 4));
	age(amq);
	KUNIT_EXPECT_EQ(test, amq_test_and_add(amq, &addr, 4), 0);
}

static void a_snapshot_keeps_the_order_of_generations(struct kunit *test)
{
	struct amq *amq = window_new(test, 3600), *copy = window_new(test, 3600);
	u32 i;

	for (i = 0; i < AMQ_GENERATIONS; i++) {
		age(amq);
		fill(test, amq, i * KEYS, KEYS);
	}
	ASSERT_OK(test, commit_filter(test, copy->filter, AMQ_OP_RESTORE,
				      amq->filter));
	for (i = 0; i < AMQ_GENERATIONS; i++) {
		KUNIT_EXPECT_EQ(test, found(test, copy->filter, i * KEYS, KEYS), KEYS);
		age(copy);
		KUNIT_EXPECT_EQ(test, found(test, copy->filter, i * KEYS, KEYS), 0);
	}
}

/*
 * Adds a key every tick, and so in every phase of a generation. Each clock is
 * read on the side of the call that makes a slow test lenient, not wrong.
 */
static void keys_are_forgotten_late_enough_and_soon_enough(struct kunit *test)
{
	struct stamp {
		unsigned long before, after;
	} *added = zeroed(test, KEYS * sizeof(*added));
	struct amq *amq = window_new(test, LIFETIME);
	const __be32 *addrs = addresses(test, 0, KEYS);
	const unsigned int tick = 50, count = LIFETIME * 600 / tick;
	unsigned int next = 0, oldest = 0;

	while (oldest < count) {
		unsigned long asked;

		if (next < count) {
			added[next].before = jiffies;
			ASSERT_OK(test, amq_add(amq, addrs + next, 4));
			added[next++].after = jiffies;
		}
		asked = jiffies;
		if (!amq_contains(amq, addrs + oldest, 4)) {
			KUNIT_ASSERT_GE(test, jiffies - added[oldest++].before,
					LIFETIME * HZ);
			continue;
		}
		KUNIT_ASSERT_LE(test, asked - added[oldest].after,
				LIFETIME * HZ * 7 / 4);
		msleep(tick);
	}
}

static void a_window_ages_under_any_name(struct kunit *test)
{
	struct amq_filter *a = create(test, AMQ_KIND_BLOCK, 8, KEYS)->filter;
	struct amq_filter *b = fill(test, create(test, AMQ_KIND_BLOCK, 8, KEYS),
				    0, 1)->filter;
	struct amq_filter *window = fill(test, window_new(test, 1), 0, 1)->filter;
	const unsigned long deadline = jiffies + 10 * HZ;
	struct amq_why why;

	ASSERT_OK(test, commit_filter(test, a, AMQ_OP_LOAD, window));
	ASSERT_OK(test, amq_filter_swap(b, window, &why));
	while (found(test, a, 0, 1) || found(test, b, 0, 1)) {
		KUNIT_ASSERT_TRUE(test, time_before(jiffies, deadline));
		msleep(100);
	}
	/* The block table that took the window's place does not. */
	KUNIT_EXPECT_EQ(test, found(test, window, 0, 1), 1);
	KUNIT_EXPECT_EQ(test, info_of(window).count, 1);
}

static struct kunit_case window_cases[] = {
	KUNIT_CASE(a_key_lasts_for_the_live_generations),
	KUNIT_CASE(test_and_add_starts_a_new_lifetime),
	KUNIT_CASE(a_snapshot_keeps_the_order_of_generations),
	KUNIT_CASE_SLOW(keys_are_forgotten_late_enough_and_soon_enough),
	KUNIT_CASE_SLOW(a_window_ages_under_any_name),
	{}
};

static struct kunit_suite window_suite = {
	.name		= "amq-window",
	.test_cases	= window_cases,
};

kunit_test_suite(window_suite);
