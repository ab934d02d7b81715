// SPDX-License-Identifier: GPL-2.0
/* The exported calls that take keys. hold.c has the others. */
#include "fixture.h"

/* More than two chunks, and not a whole number of them. */
#define KEYS 600

static void every_kind_finds_what_was_added(struct kunit *test)
{
	const __be32 *addrs = addresses(test, 0, 2 * KEYS);
	u8 *answers = zeroed(test, 2 * KEYS);
	unsigned int i, hits;

	for_each_kind_that_adds(k) {
		struct amq *amq = create(test, k->kind, k->bits, KEYS);
		u8 hit = amq_kind_ops(k->kind)->exact ? AMQ_YES : AMQ_MAYBE;

		ASSERT_OK(test, amq_add(amq, addrs, 4));
		ASSERT_OK(test, amq_add_batch(amq, addrs + 1, 4, KEYS - 1, &i));
		KUNIT_EXPECT_EQ(test, i, KEYS - 1);
		hits = amq_contains_batch(amq, addrs, 4, 2 * KEYS, answers);
		KUNIT_EXPECT_LT_MSG(test, hits, KEYS + KEYS / 16, "%s", k->name);
		for (i = 0; i < 2 * KEYS; i++) {
			bool single = amq_contains(amq, addrs + i, 4);

			KUNIT_ASSERT_TRUE_MSG(test, single || i >= KEYS,
					      "%s misses key %u", k->name, i);
			KUNIT_ASSERT_EQ_MSG(test, answers[i], single * hit,
					    "%s, key %u", k->name, i);
			hits -= single;
		}
		KUNIT_EXPECT_EQ_MSG(test, hits, 0, "%s", k->name);
	}
}

static void all_and_none_say_which_key_decided(struct kunit *test)
{
	static const unsigned int places[] = { 0, 255, 256, 257, KEYS - 1 };
	struct amq *amq = fill(test, create(test, AMQ_KIND_EXACT, 0, KEYS), 0,
			       KEYS);
	__be32 *in = addresses(test, 0, KEYS);
	__be32 *out = addresses(test, SAMPLE_ABSENT, KEYS);
	unsigned int which;
	int i;

	KUNIT_EXPECT_TRUE(test, amq_contains_all(amq, in, 4, KEYS, &which));
	KUNIT_EXPECT_EQ(test, which, KEYS);
	KUNIT_EXPECT_TRUE(test, amq_contains_none(amq, out, 4, KEYS, NULL));
	KUNIT_EXPECT_TRUE(test, amq_contains_all(amq, out, 4, 0, &which));
	KUNIT_EXPECT_EQ(test, which, 0);

	/* From the end, so that the first of several must be named. */
	for (i = ARRAY_SIZE(places) - 1; i >= 0; i--) {
		swap(in[places[i]], out[places[i]]);
		KUNIT_EXPECT_FALSE(test, amq_contains_all(amq, in, 4, KEYS, &which));
		KUNIT_EXPECT_EQ(test, which, places[i]);
		KUNIT_EXPECT_FALSE(test,
				   amq_contains_none(amq, out, 4, KEYS, &which));
		KUNIT_EXPECT_EQ(test, which, places[i]);
	}
}

static void a_key_of_a_wrong_length_is_in_no_filter(struct kunit *test)
{
	static const struct {
		enum amq_key_type type;
		size_t len;
	} wrong[] = {
		{ AMQ_KEY_IP, 0 }, { AMQ_KEY_IP, 8 }, { AMQ_KEY_U64, 4 },
		{ AMQ_KEY_FLOW, 39 }, { AMQ_KEY_BYTES, 0 },
		{ AMQ_KEY_BYTES, AMQ_MAX_KEY_LEN + 1 },
	};
	struct amq_params params = params_of(AMQ_KIND_BLOOM, 1, 1);
	const u8 *key = zeroed(test, AMQ_MAX_KEY_LEN + 1);

	for_each_item(w, wrong) {
		u8 answer = AMQ_YES;
		struct amq *amq;

		/* This table would find any key that reached it. */
		params.key_type = w->type;
		amq = create_from(test, &params);
		memset(table_of(amq->filter)->data, 0xff, sizeof(__le64));

		KUNIT_EXPECT_FALSE(test, amq_contains(amq, key, w->len));
		KUNIT_EXPECT_EQ(test,
				amq_contains_batch(amq, key, w->len, 1, &answer), 0);
		KUNIT_EXPECT_EQ(test, answer, AMQ_NO);
		KUNIT_EXPECT_EQ(test, amq_add(amq, key, w->len), -EINVAL);
		KUNIT_EXPECT_EQ(test, amq_test_and_add(amq, key, w->len), -EINVAL);
		KUNIT_EXPECT_EQ(test, amq_del(amq, key, w->len), -EINVAL);
	}
}

static void every_byte_of_the_longest_key_counts(struct kunit *test)
{
	struct amq_params params = params_of(AMQ_KIND_CUCKOO, 32, 20);
	const size_t len = AMQ_MAX_KEY_LEN;
	u8 *keys = zeroed(test, 20 * len);
	struct amq *amq;
	unsigned int i;

	for (i = 0; i < 20; i++)
		keys[i * len + len - 1] = i;
	params.key_type = AMQ_KEY_BYTES;
	amq = create_from(test, &params);
	ASSERT_OK(test, amq_add_batch(amq, keys, len, 19, NULL));
	KUNIT_EXPECT_FALSE(test, amq_contains_all(amq, keys, len, 20, &i));
	KUNIT_EXPECT_EQ(test, i, 19);
	KUNIT_EXPECT_FALSE(test, amq_contains(amq, keys, len - 1));
}

static void a_mapped_address_is_its_ipv4_address(struct kunit *test)
{
	const __be32 mapped[] = { 0, 0, htonl(0xffff), htonl(TEST_NET) };
	const __be32 other[] = { 0, 0, 0, htonl(TEST_NET) };

	for_each_kind_that_adds(k) {
		struct amq *amq = create(test, k->kind, k->bits, 100);

		ASSERT_OK(test, amq_add(amq, mapped, 16));
		KUNIT_EXPECT_TRUE(test, amq_contains(amq, mapped + 3, 4));
		KUNIT_EXPECT_TRUE(test, amq_contains(amq, mapped, 16));
		KUNIT_EXPECT_TRUE(test, amq_contains_all(amq, mapped, 16, 1, NULL));
		KUNIT_EXPECT_FALSE(test, amq_contains(amq, other, 16));
		KUNIT_EXPECT_EQ(test, amq_add(amq, other, 16),
				k->kind == AMQ_KIND_EXACT ? -EAFNOSUPPORT : 0);
	}
}

static void only_a_symmetric_filter_finds_the_reply(struct kunit *test)
{
	struct amq_params params = params_of(AMQ_KIND_CUCKOO, 32, 10);
	struct amq_flow flow, reply;
	int i;

	params.key_type = AMQ_KEY_FLOW;
	for (i = 0; i < 4; i++) {
		struct amq *amq;

		params.symmetric = i & 1;
		amq = create_from(test, &params);
		sample_keys((u8 *)&flow, sizeof(flow), i, 1);
		/* Between two ports of one host, the ports set the order. */
		if (i & 2)
			memcpy(flow.dst, flow.src, sizeof(flow.dst));
		reply = flow;
		memcpy(reply.src, flow.dst, sizeof(flow.dst));
		memcpy(reply.dst, flow.src, sizeof(flow.src));
		swap(reply.sport, reply.dport);

		ASSERT_OK(test, amq_add(amq, &flow, sizeof(flow)));
		KUNIT_EXPECT_TRUE(test, amq_contains(amq, &flow, sizeof(flow)));
		KUNIT_EXPECT_EQ(test,
				amq_contains_all(amq, &reply, sizeof(reply), 1, NULL),
				params.symmetric);
	}
}

static void a_delete_takes_one_copy(struct kunit *test)
{
	const __be32 addr = address(0);

	for_each_kind_that_adds(k) {
		struct amq *amq = create(test, k->kind, k->bits, 100);

		fill(test, fill(test, amq, 0, 1), 0, 1);
		if (!amq_kind_ops(k->kind)->fills_up) {
			KUNIT_EXPECT_EQ(test, amq_del(amq, &addr, 4), -EOPNOTSUPP);
			continue;
		}
		if (!amq_kind_ops(k->kind)->exact)
			ASSERT_OK(test, amq_del(amq, &addr, 4));
		KUNIT_EXPECT_TRUE(test, amq_contains(amq, &addr, 4));
		ASSERT_OK(test, amq_del(amq, &addr, 4));
		KUNIT_EXPECT_FALSE(test, amq_contains(amq, &addr, 4));
		KUNIT_EXPECT_EQ(test, amq_del(amq, &addr, 4), -ENOENT);
		KUNIT_EXPECT_EQ(test, info_of(amq->filter).count, 0);
	}
}

static void a_batch_stops_at_a_full_table(struct kunit *test)
{
	const __be32 *addrs = addresses(test, 0, KEYS);
	unsigned int done;

	for_each_kind_that_adds(k) {
		struct amq *amq;

		if (!amq_kind_ops(k->kind)->fills_up)
			continue;
		amq = create(test, k->kind, k->bits, 300);
		KUNIT_EXPECT_EQ(test, amq_add_batch(amq, addrs, 4, KEYS, &done),
				-ENOSPC);
		KUNIT_EXPECT_GE(test, done, 300);
		KUNIT_EXPECT_EQ(test, info_of(amq->filter).count, done);
		KUNIT_EXPECT_TRUE(test, amq_contains_all(amq, addrs, 4, done, NULL));
	}
}

static void a_fuse_filter_takes_no_key(struct kunit *test)
{
	struct amq *amq = create(test, AMQ_KIND_FUSE, 16, 100);
	const __be32 addr = address(0);

	KUNIT_EXPECT_EQ(test, amq_add(amq, &addr, 4), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, amq_test_and_add(amq, &addr, 4), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, amq_del(amq, &addr, 4), -EOPNOTSUPP);
	KUNIT_EXPECT_FALSE(test, amq_contains(amq, &addr, 4));
}

static void a_ninth_copy_is_refused(struct kunit *test)
{
	struct amq *amq = create(test, AMQ_KIND_CUCKOO, 12, 100);
	unsigned int done;

	KUNIT_EXPECT_EQ(test, amq_add_batch(amq, zeroed(test, 40), 4, 10, &done),
			-EMLINK);
	KUNIT_EXPECT_EQ(test, done, 8);
}

static void test_and_add_adds_once(struct kunit *test)
{
	const __be32 addr = address(0);

	for_each_kind_that_adds(k) {
		struct amq *amq = create(test, k->kind, k->bits, 100);

		KUNIT_EXPECT_EQ(test, amq_test_and_add(amq, &addr, 4), 0);
		KUNIT_EXPECT_EQ(test, amq_test_and_add(amq, &addr, 4), 1);
		KUNIT_EXPECT_TRUE(test, amq_contains(amq, &addr, 4));
		KUNIT_EXPECT_EQ(test, info_of(amq->filter).count, 1);
	}
}

static void every_lookup_is_counted(struct kunit *test)
{
	struct amq *amq = fill(test, create(test, AMQ_KIND_EXACT, 0, KEYS), 0, 10);
	const __be32 *addrs = addresses(test, 0, KEYS);
	struct amq_info info;

	amq_contains(amq, addrs, 4);
	amq_contains(amq, addrs + 10, 4);
	amq_contains_batch(amq, addrs, 4, KEYS, zeroed(test, KEYS));
	amq_contains_all(amq, addrs, 4, 5, NULL);
	amq_test_and_add(amq, addrs, 4);
	amq_test_and_add(amq, addrs + 10, 4);
	amq_info(amq, &info);
	KUNIT_EXPECT_EQ(test, info.lookups, 2 + KEYS + 5 + 2);
	KUNIT_EXPECT_EQ(test, info.hits, 1 + 10 + 5 + 1);
}

static void info_describes_the_filter(struct kunit *test)
{
	struct amq *amq = fill(test, create(test, AMQ_KIND_BLOCK, 16, 160), 0, 7);
	struct amq *window = create(test, AMQ_KIND_WINDOW, 16, 160);
	struct amq_info info;

	amq_info(amq, &info);
	KUNIT_EXPECT_EQ(test, info.kind, AMQ_KIND_BLOCK);
	KUNIT_EXPECT_EQ(test, info.key_type, AMQ_KEY_IP);
	KUNIT_EXPECT_EQ(test, info.hash, AMQ_HASH_FAST);
	KUNIT_EXPECT_EQ(test, info.capacity, 160);
	KUNIT_EXPECT_EQ(test, info.count, 7);
	KUNIT_EXPECT_EQ(test, info.bytes, 320);
	KUNIT_EXPECT_EQ(test, info_of(window->filter).hash, AMQ_HASH_SIPHASH);
}

static struct kunit_case api_cases[] = {
	KUNIT_CASE(every_kind_finds_what_was_added),
	KUNIT_CASE(all_and_none_say_which_key_decided),
	KUNIT_CASE(a_key_of_a_wrong_length_is_in_no_filter),
	KUNIT_CASE(every_byte_of_the_longest_key_counts),
	KUNIT_CASE(a_mapped_address_is_its_ipv4_address),
	KUNIT_CASE(only_a_symmetric_filter_finds_the_reply),
	KUNIT_CASE(a_delete_takes_one_copy),
	KUNIT_CASE(a_batch_stops_at_a_full_table),
	KUNIT_CASE(a_fuse_filter_takes_no_key),
	KUNIT_CASE(a_ninth_copy_is_refused),
	KUNIT_CASE(test_and_add_adds_once),
	KUNIT_CASE(every_lookup_is_counted),
	KUNIT_CASE(info_describes_the_filter),
	{}
};

static struct kunit_suite api_suite = {
	.name		= "amq-api",
	.test_cases	= api_cases,
};

kunit_test_suite(api_suite);
