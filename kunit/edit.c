// SPDX-License-Identifier: GPL-2.0
/* Work on whole tables: snapshots, algebra, compressing and growing. */
#include "fixture.h"

#define KEYS 1000

static void expect_same(struct kunit *test, struct saved a, struct saved b)
{
	KUNIT_ASSERT_EQ(test, a.size, b.size);
	KUNIT_EXPECT_TRUE(test, sample_snapshots_agree(a.data, b.data, a.size));
}

static void a_snapshot_of_each_kind_comes_back_the_same(struct kunit *test)
{
	struct amq_filter *copy = create(test, AMQ_KIND_BLOCK, 8, 1)->filter;

	for_each_kind_that_adds(k) {
		struct amq *amq = create(test, k->kind, k->bits, 10 * KEYS);
		struct amq_filter *f = fill(test, amq, 0, KEYS)->filter;
		bool has_ranges = !amq_kind_ops(k->kind)->expires;

		KUNIT_ASSERT_EQ(test, commit_ipv4(f, AMQ_OP_ADD_RANGES, 1, 9),
				has_ranges ? 0 : -EOPNOTSUPP);
		ASSERT_OK(test, commit_filter(test, copy, AMQ_OP_RESTORE, f));
		expect_same(test, save(test, copy), save(test, f));
		KUNIT_EXPECT_EQ_MSG(test, found(test, copy, 0, KEYS), KEYS, "%s",
				    k->name);
		KUNIT_EXPECT_EQ(test, sample_ask_ipv4(&copy->set, 9), AMQ_YES * has_ranges);
	}
}

static void a_damaged_snapshot_leaves_the_old_contents(struct kunit *test)
{
	struct amq *amq = create(test, AMQ_KIND_CUCKOO, 12, KEYS);
	struct saved empty = save(test, amq->filter);
	struct saved full = save(test, fill(test, amq, 0, KEYS)->filter);
	struct amq_why why;

	empty.data[empty.size / 2] ^= 1;
	KUNIT_EXPECT_EQ(test, amq_filter_commit(amq->filter, AMQ_OP_RESTORE,
						empty.data, empty.size, &why),
			-EBADMSG);
	expect_same(test, save(test, amq->filter), full);
}

static struct amq_filter *bits_of(struct kunit *test, enum amq_kind kind,
				  u32 first, u32 count)
{
	/* Over one piece, and so sparse that no key is found by chance. */
	struct amq *amq = create(test, kind, 32, 5 * KEYS);

	return release(test, fill(test, amq, first, count));
}

static void algebra_on(struct kunit *test, enum amq_kind kind)
{
	struct amq_filter *other = bits_of(test, kind, KEYS / 2, KEYS);
	struct amq_filter *f = bits_of(test, kind, 0, KEYS);

	ASSERT_OK(test, commit_filter(test, f, AMQ_OP_UNION, other));
	KUNIT_EXPECT_EQ(test, found(test, f, 0, 2 * KEYS), KEYS * 3 / 2);
	KUNIT_EXPECT_LE(test, abs((int)info_of(f).count - KEYS * 3 / 2), KEYS / 50);

	ASSERT_OK(test, commit_filter(test, f, AMQ_OP_INTERSECT, other));
	KUNIT_EXPECT_EQ(test, found(test, f, 0, KEYS / 2), 0);
	KUNIT_EXPECT_EQ(test, found(test, f, KEYS / 2, KEYS), KEYS);

	ASSERT_OK(test, commit_filter(test, f, AMQ_OP_XOR, other));
	KUNIT_EXPECT_NULL(test, memchr_inv(table_of(f)->data, 0, table_of(f)->size));
	KUNIT_EXPECT_EQ(test, info_of(f).count, 0);
}

static void block_filters_combine(struct kunit *test)
{
	algebra_on(test, AMQ_KIND_BLOCK);
}

static void bloom_filters_combine(struct kunit *test)
{
	algebra_on(test, AMQ_KIND_BLOOM);
}

static void compressing_keeps_every_key(struct kunit *test)
{
	static const unsigned int percents[] = { 1, 5, 50, 75 };
	struct amq_filter *f = bits_of(test, AMQ_KIND_BLOOM, 0, KEYS);
	struct amq_why why;

	for_each_item(p, percents) {
		u64 before = info_of(f).bytes;

		ASSERT_OK(test, locked(f, amq_set_compress(&f->set, *p, &why)));
		KUNIT_EXPECT_LE(test, info_of(f).bytes * 100, before * (100 - *p));
		KUNIT_EXPECT_EQ(test, found(test, f, 0, KEYS), KEYS);
	}
	KUNIT_EXPECT_LT(test, found(test, f, SAMPLE_ABSENT, KEYS), KEYS / 20);
}

static void an_exact_table_grows_unless_it_has_a_writer(struct kunit *test)
{
	const struct amq_keys keys = { (u8 *)addresses(test, 0, KEYS), 4, KEYS };
	struct amq *amq = create(test, AMQ_KIND_EXACT, 0, 1);
	struct amq_filter *f = amq->filter;
	unsigned int done;
	struct amq_why why;

	KUNIT_EXPECT_EQ(test, locked(f, amq_set_insert(&f->set, keys, &done, &why)),
			-ENOSPC);
	KUNIT_EXPECT_EQ(test, found(test, f, 0, KEYS), done);
	release(test, amq);
	ASSERT_OK(test, locked(f, amq_set_insert(&f->set, keys, &done, &why)));
	KUNIT_EXPECT_EQ(test, done, KEYS);
	KUNIT_EXPECT_EQ(test, info_of(f).count, KEYS);
	KUNIT_EXPECT_EQ(test, found(test, f, 0, KEYS), KEYS);
	KUNIT_EXPECT_EQ(test, found(test, f, SAMPLE_ABSENT, KEYS), 0);
}

static struct kunit_case edit_cases[] = {
	KUNIT_CASE_SLOW(a_snapshot_of_each_kind_comes_back_the_same),
	KUNIT_CASE(a_damaged_snapshot_leaves_the_old_contents),
	KUNIT_CASE(block_filters_combine),
	KUNIT_CASE(bloom_filters_combine),
	KUNIT_CASE(compressing_keeps_every_key),
	KUNIT_CASE(an_exact_table_grows_unless_it_has_a_writer),
	{}
};

static struct kunit_suite edit_suite = {
	.name		= "amq-edit",
	.test_cases	= edit_cases,
};

kunit_test_suite(edit_suite);
