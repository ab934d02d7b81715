// SPDX-License-Identifier: GPL-2.0
/* Ranges and exemptions, beside a table. */
#include "fixture.h"

/* Bit i says whether TEST_NET + i is found. Checks a batch against it. */
static u32 covered(struct kunit *test, const struct amq *amq)
{
	__be32 addrs[32];
	u8 answers[32];
	u32 i, bits = 0;

	for (i = 0; i < 32; i++)
		addrs[i] = htonl(TEST_NET + i);
	amq_contains_batch(amq, addrs, 4, 32, answers);
	for (i = 0; i < 32; i++) {
		KUNIT_ASSERT_EQ(test, answers[i],
				sample_ask_ipv4(&amq->filter->set, TEST_NET + i));
		bits |= (u32)!!answers[i] << i;
	}
	return bits;
}

static void edit(struct kunit *test, const struct amq *amq, enum amq_op op,
		 u32 first, u32 last)
{
	ASSERT_OK(test, commit_ipv4(amq->filter, op, TEST_NET + first,
				    TEST_NET + last));
}

static void add(struct kunit *test, struct amq *amq, u32 host)
{
	const __be32 addr = htonl(TEST_NET + host);

	ASSERT_OK(test, amq_add(amq, &addr, 4));
}

static void ranges_merge_and_split(struct kunit *test)
{
	struct amq *amq = create(test, AMQ_KIND_BLOCK, 16, 100);

	edit(test, amq, AMQ_OP_ADD_RANGES, 4, 7);
	edit(test, amq, AMQ_OP_ADD_RANGES, 12, 15);
	KUNIT_EXPECT_EQ(test, covered(test, amq), 0xf0f0);
	edit(test, amq, AMQ_OP_ADD_RANGES, 8, 11);
	KUNIT_EXPECT_EQ(test, info_of(amq->filter).ranges, 1);
	edit(test, amq, AMQ_OP_DEL_RANGES, 8, 8);
	KUNIT_EXPECT_EQ(test, covered(test, amq), 0xfef0);
	KUNIT_EXPECT_EQ(test, info_of(amq->filter).ranges, 2);
	KUNIT_EXPECT_EQ(test, sample_ask_ipv4(&amq->filter->set, TEST_NET + 4),
			AMQ_YES);
}

static void all_of_ipv6_is_none_of_ipv4(struct kunit *test)
{
	const __be32 mapped[] = { 0, 0, htonl(0xffff), htonl(TEST_NET) };
	struct amq *amq = create(test, AMQ_KIND_EXACT, 0, 100);
	struct amq_filter *f = amq->filter;
	u8 ends[2][16] = {};

	memset(ends[1], 0xff, 16);
	ASSERT_OK(test, locked(f, sample_commit_range(&f->set, AMQ_OP_ADD_RANGES,
						      ends[0], ends[1], 16)));
	KUNIT_EXPECT_TRUE(test, amq_contains_all(amq, ends, 16, 2, NULL));
	KUNIT_EXPECT_FALSE(test, amq_contains(amq, mapped, 16));
	KUNIT_EXPECT_EQ(test, covered(test, amq), 0);
}

static void an_exact_table_gives_its_addresses_to_a_range(struct kunit *test)
{
	struct amq *amq = create(test, AMQ_KIND_EXACT, 0, 100);
	const __be32 inside = htonl(TEST_NET + 5);

	add(test, amq, 0);
	add(test, amq, 5);
	edit(test, amq, AMQ_OP_ADD_RANGES, 4, 7);
	add(test, amq, 6);
	KUNIT_EXPECT_EQ(test, info_of(amq->filter).count, 1);
	KUNIT_EXPECT_EQ(test, amq_del(amq, &inside, 4), -ERANGE);
	KUNIT_EXPECT_EQ(test, covered(test, amq), 0xf1);
	edit(test, amq, AMQ_OP_DEL_RANGES, 0, 5);
	KUNIT_EXPECT_EQ(test, covered(test, amq), 0xc0);
}

static void a_writer_forbids_deleting_a_wide_range(struct kunit *test)
{
	struct amq *amq = fill(test, create(test, AMQ_KIND_EXACT, 0, 100), 0, 100);
	struct amq_filter *f = amq->filter;

	ASSERT_OK(test, commit_ipv4(f, AMQ_OP_ADD_RANGES, 0, U32_MAX));
	KUNIT_EXPECT_EQ(test, commit_ipv4(f, AMQ_OP_DEL_RANGES, 0, U32_MAX), -EBUSY);
	KUNIT_EXPECT_EQ(test, covered(test, amq), U32_MAX);
	release(test, amq);
	ASSERT_OK(test, commit_ipv4(f, AMQ_OP_DEL_RANGES, 0, U32_MAX));
	KUNIT_EXPECT_EQ(test, found(test, f, 0, 100), 0);
}

static void an_exempt_address_never_matches(struct kunit *test)
{
	const __be32 absent = htonl(TEST_NET + 2), prefix = htonl(TEST_NET + 4);

	for_each_kind_that_adds(k) {
		struct amq *amq = create(test, k->kind, k->bits, 1000);
		bool expires = amq_kind_ops(k->kind)->expires;

		add(test, amq, 0);
		add(test, amq, 1);
		if (expires)
			ASSERT_OK(test, amq_add_timed(amq, &prefix, 4, 30, 0));
		else
			edit(test, amq, AMQ_OP_ADD_RANGES, 4, 7);
		edit(test, amq, AMQ_OP_EXEMPT, 1, 5);
		KUNIT_EXPECT_EQ_MSG(test, covered(test, amq), 0xc1, "%s", k->name);
		KUNIT_EXPECT_EQ(test, amq_test_and_add(amq, &absent, 4), 1);
		KUNIT_EXPECT_EQ(test, info_of(amq->filter).count, 2 + expires);
	}
}

static void exemptions_stay_with_the_name_until_a_restore(struct kunit *test)
{
	struct amq *amq = create(test, AMQ_KIND_EXACT, 0, 100);
	struct amq *other = create(test, AMQ_KIND_EXACT, 0, 100);
	struct amq_filter *f = amq->filter;
	struct amq_why why;

	edit(test, amq, AMQ_OP_EXEMPT, 0, 3);
	edit(test, other, AMQ_OP_EXEMPT, 4, 7);
	edit(test, other, AMQ_OP_ADD_RANGES, 0, 11);
	ASSERT_OK(test, commit_filter(test, f, AMQ_OP_LOAD, other->filter));
	KUNIT_EXPECT_EQ(test, covered(test, amq), 0xff0);
	ASSERT_OK(test, amq_filter_swap(f, other->filter, &why));
	KUNIT_EXPECT_EQ(test, covered(test, amq), 0xff0);
	ASSERT_OK(test, amq_clear(amq));
	add(test, amq, 0);
	KUNIT_EXPECT_EQ(test, covered(test, amq), 0);
	ASSERT_OK(test, commit_filter(test, f, AMQ_OP_RESTORE, other->filter));
	KUNIT_EXPECT_EQ(test, covered(test, amq), 0xf0f);
}

static struct kunit_case ranges_cases[] = {
	KUNIT_CASE(ranges_merge_and_split),
	KUNIT_CASE(all_of_ipv6_is_none_of_ipv4),
	KUNIT_CASE(an_exact_table_gives_its_addresses_to_a_range),
	KUNIT_CASE(a_writer_forbids_deleting_a_wide_range),
	KUNIT_CASE_SLOW(an_exempt_address_never_matches),
	KUNIT_CASE(exemptions_stay_with_the_name_until_a_restore),
	{}
};

static struct kunit_suite ranges_suite = {
	.name		= "amq-ranges",
	.test_cases	= ranges_cases,
};

kunit_test_suite(ranges_suite);
