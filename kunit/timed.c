// SPDX-License-Identifier: GPL-2.0
/* The exported calls of the timed kind. native/timed.c holds the table to a model. */
#include <linux/ktime.h>

#include "fixture.h"

static void entries_are_added_asked_and_deleted(struct kunit *test)
{
	struct amq *amq = create(test, AMQ_KIND_TIMED, 0, 10);
	const __be32 net = cpu_to_be32(TEST_NET), host = cpu_to_be32(TEST_NET + 7);
	const __be32 mapped[] = { 0, 0, cpu_to_be32(0xffff), net };
	const s64 start = ktime_get_real_seconds();

	KUNIT_EXPECT_EQ(test, amq_expiry(amq, &host, 4), -ENOENT);
	ASSERT_OK(test, amq_add_timed(amq, mapped, 16, 120, 600));
	KUNIT_EXPECT_TRUE(test, amq_contains(amq, &host, 4));
	KUNIT_EXPECT_GE(test, amq_expiry(amq, &host, 4), start + 599);
	KUNIT_EXPECT_LE(test, amq_expiry(amq, &host, 4), ktime_get_real_seconds() + 602);
	ASSERT_OK(test, amq_add(amq, &host, 4));
	KUNIT_EXPECT_EQ(test, amq_expiry(amq, &host, 4), 0);

	ASSERT_OK(test, amq_del_timed(amq, &net, 4, 24));
	KUNIT_EXPECT_EQ(test, amq_del_timed(amq, &net, 4, 24), -ENOENT);
	KUNIT_EXPECT_FALSE(test, amq_contains(amq, &net, 4));
	KUNIT_EXPECT_TRUE(test, amq_contains(amq, &host, 4));
}

static void a_call_that_cannot_work_is_refused(struct kunit *test)
{
	struct amq *amq = create(test, AMQ_KIND_TIMED, 0, 10);
	const __be32 host = cpu_to_be32(TEST_NET + 7);

	KUNIT_EXPECT_EQ(test, amq_add_timed(amq, &host, 4, 24, 1), -EINVAL);
	KUNIT_EXPECT_EQ(test, amq_add_timed(amq, &host, 4, 256 + 32, 1), -EINVAL);
	KUNIT_EXPECT_EQ(test, amq_add_timed(amq, &host, 4, 32, AMQ_MAX_LIFETIME + 1), -EINVAL);
	KUNIT_EXPECT_EQ(test, amq_add_timed(hold(test, amq->filter, AMQ_READ), &host, 4, 32, 1),
			-EPERM);
	KUNIT_EXPECT_EQ(test, amq_add_timed(create(test, AMQ_KIND_EXACT, 0, 1), &host, 4, 32, 1),
			-EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, info_of(amq->filter).count, 0);
}

static void only_a_holder_that_takes_refusals_can_have_one(struct kunit *test)
{
	struct amq_filter *timed = release(test, create(test, AMQ_KIND_TIMED, 0, 10));
	struct amq_filter *block = release(test, create(test, AMQ_KIND_BLOCK, 8, 10));
	struct amq_filter *exact = release(test, create(test, AMQ_KIND_EXACT, 0, 10));

	EXPECT_ERR_PTR(test, amq_get(&init_net, timed->name, AMQ_KEY_IP, AMQ_PACKET_WRITE),
		       -EOPNOTSUPP);
	hold(test, timed, AMQ_PACKET_ADD);
	hold(test, block, AMQ_PACKET_WRITE);
	KUNIT_EXPECT_EQ(test, commit_filter(test, block, AMQ_OP_LOAD, timed), -EBUSY);
	KUNIT_EXPECT_EQ(test, commit_filter(test, timed, AMQ_OP_LOAD, exact), -EBUSY);
	KUNIT_EXPECT_EQ(test, commit_filter(test, timed, AMQ_OP_LOAD, block), 0);
}

static struct kunit_case timed_cases[] = {
	KUNIT_CASE(entries_are_added_asked_and_deleted),
	KUNIT_CASE(a_call_that_cannot_work_is_refused),
	KUNIT_CASE(only_a_holder_that_takes_refusals_can_have_one),
	{}
};

static struct kunit_suite timed_suite = {
	.name		= "amq-timed",
	.test_cases	= timed_cases,
};

kunit_test_suite(timed_suite);
