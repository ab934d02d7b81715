// SPDX-License-Identifier: GPL-2.0
/* Names and holds, and what a holder forbids. */
#include "fixture.h"

static struct amq_filter *unheld(struct kunit *test, enum amq_kind kind,
				 unsigned int bits)
{
	return release(test, fill(test, create(test, kind, bits, 100), 0, 100));
}

static int try_create(const char *name, struct amq_params params,
		      unsigned int flags)
{
	struct amq *amq = amq_create(&init_net, name, &params, flags);
	struct amq_why why;

	if (IS_ERR(amq))
		return PTR_ERR(amq);
	amq_put(amq);
	return amq_names_change(&init_net, name, NULL, &why);
}

static void create_refuses_an_impossible_filter(struct kunit *test)
{
	static const struct {
		int err;
		struct amq_params params;
		unsigned int flags;
	} bad[] = {
		{ -EINVAL, { 0, AMQ_KEY_IP, 0, 10, 8 } },
		{ -EINVAL, { AMQ_KIND_BLOCK, 0, 0, 10, 8 } },
		{ -EINVAL, { AMQ_KIND_BLOCK, AMQ_KEY_IP, 0, 0, 8 } },
		{ -EINVAL, { AMQ_KIND_BLOCK, AMQ_KEY_IP, 0, 10, 0 } },
		{ -EINVAL, { AMQ_KIND_BLOCK, AMQ_KEY_IP, 0, 10, 8, 60 } },
		{ -EINVAL, { AMQ_KIND_BLOCK, AMQ_KEY_IP, 0, 10, 8, 0, true } },
		{ -EINVAL, { AMQ_KIND_BLOCK, AMQ_KEY_IP, 0, 10, 8 }, BIT(20) },
		{ -EINVAL, { AMQ_KIND_WINDOW, AMQ_KEY_IP, 0, 10, 8 } },
		{ -EINVAL, { AMQ_KIND_CUCKOO, AMQ_KEY_IP, 0, 10, 13 } },
		{ -EINVAL, { AMQ_KIND_CUCKOO, AMQ_KEY_IP, 0, 10, 256 + 8 } },
		{ -EINVAL, { AMQ_KIND_SEMISORT, AMQ_KEY_IP, 0, 10, 12 } },
		{ -EINVAL, { AMQ_KIND_EXACT, AMQ_KEY_U64, 0, 10 } },
		{ -E2BIG, { AMQ_KIND_EXACT, AMQ_KEY_IP, 0, U32_MAX } },
		{ -E2BIG, { AMQ_KIND_BLOOM, AMQ_KEY_IP, 0, 10, AMQ_MAX_BITS + 1 } },
		{ -E2BIG, { AMQ_KIND_BLOOM, AMQ_KEY_IP, 0, AMQ_MAX_CAPACITY, 1024 } },
		{ -E2BIG, { AMQ_KIND_BLOCK, AMQ_KEY_IP, 0, AMQ_MAX_CAPACITY, 1024 } },
		{ -E2BIG, { AMQ_KIND_WINDOW, AMQ_KEY_IP, 0, 10, 8, U32_MAX } },
		{ -EOPNOTSUPP, { AMQ_KIND_EXACT, AMQ_KEY_IP, 0, 10 },
		  AMQ_PACKET_WRITE },
	};

	for_each_item(b, bad)
		KUNIT_EXPECT_EQ_MSG(test, try_create("kunit", b->params, b->flags),
				    b->err, "row %td", b - bad);
	EXPECT_ERR_PTR(test, amq_get(&init_net, "kunit", AMQ_KEY_IP, 0), -ENOENT);
}

static void a_name_is_short_printable_and_unique(struct kunit *test)
{
	static const char *const bad[] = { "", "a b", "a/b", "a\n", "\x7f", "\xe9" };
	const struct amq_params params = params_of(AMQ_KIND_BLOCK, 8, 10);
	char name[AMQ_MAX_NAME_LEN + 2] = {};

	for_each_item(b, bad)
		KUNIT_EXPECT_EQ(test, try_create(*b, params, 0), -EINVAL);
	memset(name, '~', AMQ_MAX_NAME_LEN);
	KUNIT_EXPECT_EQ(test, try_create(name, params, 0), 0);
	name[AMQ_MAX_NAME_LEN] = '~';
	KUNIT_EXPECT_EQ(test, try_create(name, params, 0), -E2BIG);
	KUNIT_EXPECT_EQ(test, try_create(unheld(test, AMQ_KIND_BLOCK, 8)->name,
					 params, 0), -EEXIST);
}

static void no_seed_means_a_random_one(struct kunit *test)
{
	struct amq_params params = params_of(AMQ_KIND_BLOCK, 8, 10);
	const struct amq_table *a, *b;

	params.seed = 0;
	a = table_of(create_from(test, &params)->filter);
	b = table_of(create_from(test, &params)->filter);
	KUNIT_EXPECT_NE(test, a->head.shape.seed, b->head.shape.seed);
}

static void get_refuses_a_filter_that_does_not_suit(struct kunit *test)
{
	const char *name = unheld(test, AMQ_KIND_CUCKOO, 12)->name;

	EXPECT_ERR_PTR(test, amq_get(&init_net, name, AMQ_KEY_U64, 0), -EPROTOTYPE);
	EXPECT_ERR_PTR(test, amq_get(&init_net, name, AMQ_KEY_IP, BIT(20)), -EINVAL);
	EXPECT_ERR_PTR(test, amq_get(&init_net, name, AMQ_KEY_IP, AMQ_PACKET_WRITE),
		       -EOPNOTSUPP);
}

static void a_reader_cannot_write(struct kunit *test)
{
	struct amq *amq = hold(test, unheld(test, AMQ_KIND_EXACT, 0), AMQ_READ);
	const __be32 in = address(0), out = address(SAMPLE_ABSENT);
	unsigned int done = 1;

	KUNIT_EXPECT_EQ(test, amq_add(amq, &out, 4), -EPERM);
	KUNIT_EXPECT_EQ(test, amq_add_batch(amq, &out, 4, 1, &done), -EPERM);
	KUNIT_EXPECT_EQ(test, done, 0);
	KUNIT_EXPECT_EQ(test, amq_test_and_add(amq, &out, 4), -EPERM);
	KUNIT_EXPECT_EQ(test, amq_del(amq, &in, 4), -EPERM);
	KUNIT_EXPECT_EQ(test, amq_clear(amq), -EPERM);
	KUNIT_EXPECT_TRUE(test, amq_contains(amq, &in, 4));
	KUNIT_EXPECT_FALSE(test, amq_contains(amq, &out, 4));
}

static void a_held_filter_keeps_its_name(struct kunit *test)
{
	struct amq_filter *f = unheld(test, AMQ_KIND_BLOCK, 8);
	struct amq *amq = hold(test, f, AMQ_READ);
	struct amq_why why;

	KUNIT_EXPECT_EQ(test, amq_names_change(&init_net, f->name, NULL, &why),
			-EBUSY);
	KUNIT_EXPECT_EQ(test, amq_names_change(&init_net, f->name, "kunit", &why),
			-EBUSY);
	release(test, amq);
	ASSERT_OK(test, amq_names_change(&init_net, f->name, "kunit", &why));
	ASSERT_OK(test, amq_names_change(&init_net, "kunit", NULL, &why));
	EXPECT_ERR_PTR(test, amq_get(&init_net, "kunit", AMQ_KEY_IP, 0), -ENOENT);
}

static void a_refusal_names_the_holder(struct kunit *test)
{
	static const struct {
		unsigned int flags;
		const char *word;
	} holders[] = {
		{ AMQ_READ, "module" },
		{ AMQ_FOR_RULE, "rule" },
		{ AMQ_FOR_HOOK, "attachment" },
	};
	struct amq_filter *f = unheld(test, AMQ_KIND_BLOCK, 8);
	struct amq_why why;

	for_each_item(h, holders) {
		struct amq *amq = hold(test, f, h->flags);

		KUNIT_ASSERT_EQ(test, amq_filter_check_unheld(f, &why), -EBUSY);
		KUNIT_EXPECT_NOT_NULL_MSG(test, strstr(why.text, h->word), "%s", why.text);
		release(test, amq);
	}
}

static void a_writer_forbids_compressing(struct kunit *test)
{
	struct amq_filter *f = unheld(test, AMQ_KIND_BLOOM, 16);
	struct amq *first = hold(test, f, AMQ_WRITE);
	struct amq *second = hold(test, f, AMQ_PACKET_WRITE);
	struct amq_why why;

	hold(test, f, AMQ_READ);
	release(test, first);
	KUNIT_EXPECT_EQ(test, locked(f, amq_set_compress(&f->set, 50, &why)),
			-EBUSY);
	release(test, second);
	KUNIT_EXPECT_EQ(test, locked(f, amq_set_compress(&f->set, 50, &why)), 0);
}

static void a_packet_writer_forbids_a_kind_that_fills_up(struct kunit *test)
{
	struct amq_filter *cuckoo = unheld(test, AMQ_KIND_CUCKOO, 12);
	struct amq_filter *bloom = unheld(test, AMQ_KIND_BLOOM, 8);
	struct amq_filter *f = unheld(test, AMQ_KIND_BLOCK, 8);
	struct amq_why why;

	fill(test, hold(test, f, AMQ_PACKET_WRITE), 0, 1);
	KUNIT_EXPECT_EQ(test, commit_filter(test, f, AMQ_OP_LOAD, cuckoo), -EBUSY);
	KUNIT_EXPECT_EQ(test, amq_filter_swap(f, cuckoo, &why), -EBUSY);
	KUNIT_EXPECT_EQ(test, amq_filter_swap(cuckoo, f, &why), -EBUSY);
	KUNIT_EXPECT_EQ(test, info_of(f).kind, AMQ_KIND_BLOCK);
	KUNIT_EXPECT_EQ(test, commit_filter(test, f, AMQ_OP_LOAD, bloom), 0);
}

static void the_key_type_never_changes(struct kunit *test)
{
	struct amq_params params = params_of(AMQ_KIND_BLOCK, 8, 10);
	struct amq_filter *other, *f = unheld(test, AMQ_KIND_BLOCK, 8);
	struct amq_why why;

	params.key_type = AMQ_KEY_U64;
	other = create_from(test, &params)->filter;
	KUNIT_EXPECT_EQ(test, commit_filter(test, f, AMQ_OP_RESTORE, other), -EINVAL);
	KUNIT_EXPECT_EQ(test, amq_filter_swap(f, other, &why), -EINVAL);
	KUNIT_EXPECT_EQ(test, found(test, f, 0, 100), 100);
}

static void a_holder_sees_each_replacement(struct kunit *test)
{
	struct amq_filter *full = unheld(test, AMQ_KIND_CUCKOO, 32);
	struct amq *amq = create(test, AMQ_KIND_EXACT, 0, 10);
	const __be32 addr = address(0);
	struct amq_why why;

	ASSERT_OK(test, commit_filter(test, amq->filter, AMQ_OP_LOAD, full));
	KUNIT_EXPECT_TRUE(test, amq_contains(amq, &addr, 4));
	ASSERT_OK(test, amq_clear(amq));
	KUNIT_EXPECT_FALSE(test, amq_contains(amq, &addr, 4));
	ASSERT_OK(test, amq_filter_swap(amq->filter, full, &why));
	KUNIT_EXPECT_TRUE(test, amq_contains(amq, &addr, 4));
	KUNIT_EXPECT_EQ(test, found(test, full, 0, 100), 0);
}

struct waiter {
	struct work_struct work;
	const char *name;
	struct amq *amq;
};

static void get_writer(struct work_struct *work)
{
	struct waiter *w = container_of(work, struct waiter, work);

	w->amq = amq_get(&init_net, w->name, AMQ_KEY_IP, AMQ_WRITE);
}

/* If any of these waits for the mutex, the test hangs and lockdep says why. */
static void a_long_edit_holds_up_only_the_writers_of_its_filter(struct kunit *test)
{
	struct amq_filter *f = unheld(test, AMQ_KIND_BLOCK, 8);
	struct waiter *w = zeroed(test, sizeof(*w));
	struct amq_why why;

	w->name = f->name;
	INIT_WORK(&w->work, get_writer);
	mutex_lock(&f->set.mutex);
	amq_put(amq_get(&init_net, f->name, AMQ_KEY_IP, AMQ_FOR_HOOK));
	queue_work(system_long_wq, &w->work);
	while (!amq_filter_check_unheld(f, &why))
		schedule_timeout_uninterruptible(1);
	KUNIT_EXPECT_EQ(test, amq_names_change(&init_net, f->name, NULL, &why), -EBUSY);
	KUNIT_EXPECT_NULL(test, READ_ONCE(w->amq));
	mutex_unlock(&f->set.mutex);

	flush_work(&w->work);
	keep(test, w->amq);
	KUNIT_EXPECT_TRUE(test, f->set.has_writer);
}

static struct kunit_case hold_cases[] = {
	KUNIT_CASE(create_refuses_an_impossible_filter),
	KUNIT_CASE(a_name_is_short_printable_and_unique),
	KUNIT_CASE(no_seed_means_a_random_one),
	KUNIT_CASE(get_refuses_a_filter_that_does_not_suit),
	KUNIT_CASE(a_reader_cannot_write),
	KUNIT_CASE(a_held_filter_keeps_its_name),
	KUNIT_CASE(a_refusal_names_the_holder),
	KUNIT_CASE(a_writer_forbids_compressing),
	KUNIT_CASE(a_packet_writer_forbids_a_kind_that_fills_up),
	KUNIT_CASE(the_key_type_never_changes),
	KUNIT_CASE(a_holder_sees_each_replacement),
	KUNIT_CASE(a_long_edit_holds_up_only_the_writers_of_its_filter),
	{}
};

static struct kunit_suite hold_suite = {
	.name		= "amq-hold",
	.test_cases	= hold_cases,
};

kunit_test_suite(hold_suite);
