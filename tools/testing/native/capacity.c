// SPDX-License-Identifier: GPL-2.0
/* The promise of a filter: its capacity fits, at the rate that was asked for. */
#include "fixture.h"

#define LARGE 20000

static size_t consecutive_ipv4(u8 *key, u32 number)
{
	put_unaligned_be32(0x0a000000 + number, key);
	return 4;
}

static size_t strided_ipv4(u8 *key, u32 number)
{
	put_unaligned_be32(number << 12 | 1, key);
	return 4;
}

static size_t consecutive_u64(u8 *key, u32 number)
{
	put_unaligned_le64(number, key);
	return 8;
}

static size_t strided_u64(u8 *key, u32 number)
{
	put_unaligned_le64((u64)number << 44, key);
	return 8;
}

static size_t one_ipv6_subnet(u8 *key, u32 number)
{
	put_unaligned_be64(0x20010db800000001, key);
	put_unaligned_be64(number, key + 8);
	return 16;
}

static size_t one_site_urls(u8 *key, u32 number)
{
	static const char prefix[] = "https://www.example.org/archive/items?id=";
	size_t i, len = strlen(prefix) + 6;

	memcpy(key, prefix, strlen(prefix));
	for (i = len; i > strlen(prefix); number /= 10)
		key[--i] = '0' + number % 10;
	return len;
}

/* Keys that were not added go on in the same pattern, below a million. */
static const struct pattern {
	const char *name;
	key_fn *make;
	enum amq_key_type type;
	bool ipv4;
} patterns[] = {
	{ "random", random_ipv4, AMQ_KEY_IP, true },
	{ "consecutive", consecutive_ipv4, AMQ_KEY_IP, true },
	{ "strided", strided_ipv4, AMQ_KEY_IP, true },
	{ "consecutive u64", consecutive_u64, AMQ_KEY_U64 },
	{ "strided u64", strided_u64, AMQ_KEY_U64 },
	{ "IPv6", one_ipv6_subnet, AMQ_KEY_IP },
	{ "URL", one_site_urls, AMQ_KEY_BYTES },
};

/* @width is the narrowest tag that meets @rate in a large table. */
static const struct goal {
	const char *name;
	enum amq_kind kind;
	double rate;
	u8 width;
} goals[] = {
	{ "block_at_5_percent", AMQ_KIND_BLOCK, 0.05 },
	{ "block_at_0.2_percent", AMQ_KIND_BLOCK, 0.002 },
	{ "bloom_at_5_percent", AMQ_KIND_BLOOM, 0.05 },
	{ "bloom_at_0.2_percent", AMQ_KIND_BLOOM, 0.002 },
	{ "window_at_1_percent", AMQ_KIND_WINDOW, 0.01 },
	{ "cuckoo_8", AMQ_KIND_CUCKOO, 0.03, 8 },
	{ "cuckoo_12", AMQ_KIND_CUCKOO, 0.002, 12 },
	{ "cuckoo_16", AMQ_KIND_CUCKOO, 0.00012, 16 },
	{ "cuckoo_32", AMQ_KIND_CUCKOO, 0.00000001, 32 },
	{ "semisort_9", AMQ_KIND_SEMISORT, 0.015, 9 },
	{ "semisort_13", AMQ_KIND_SEMISORT, 0.001, 13 },
	{ "semisort_17", AMQ_KIND_SEMISORT, 0.00006, 17 },
	{ "exact", AMQ_KIND_EXACT, 0, 24 },
};

struct trial {
	double observed;
	double expected;
};

/* Fills a table with a new seed, and counts false positives in @queries. */
static struct trial run_trial(const struct goal *goal, const struct pattern *p,
			      struct amq_shape shape, u32 queries)
{
	int generations = goal->kind == AMQ_KIND_WINDOW ? AMQ_GENERATIONS : 1;
	struct trial trial;
	struct amq_set *set;
	u32 held = 0;

	shape.key_type = p->type;
	shape.seed = random_below(U32_MAX);
	set = set_new(shape);
	while (generations--) {
		held += shape.capacity;
		check(add_keys(set, p->make, held - shape.capacity,
			       shape.capacity) == shape.capacity,
		      "%u %s keys do not fit, hash %d", held, p->name, shape.hash);
		if (generations)
			amq_set_age(set);
	}
	assert_int_equal(find_keys(set, p->make, 0, held), held);
	check(expected_rate(set) <= goal->rate, "%g expected at capacity %u",
	      expected_rate(set), shape.capacity);

	trial.observed = find_keys(set, p->make, held, queries);
	trial.expected = expected_rate(set) * queries;
	set_free(set);
	return trial;
}

/*
 * The rate of one small table is mostly luck. So the excess over all sizes is
 * judged, against the spread that the trials themselves show.
 */
static void try_small(const struct goal *goal, const struct pattern *p,
		      const struct amq_shape *shapes, size_t count)
{
	double excess = 0, variance = 0;
	size_t i;

	for (i = 0; i < count; i++) {
		struct trial t = run_trial(goal, p, shapes[i], 2 * AMQ_CHUNK);

		excess += t.observed - t.expected;
		variance += pow(t.observed - t.expected, 2);
		check(t.expected || !t.observed, "a false positive in exact");
	}
	check(excess <= 4 * sqrt(variance),
	      "%s keys, hash %d: %.0f false positives too many", p->name,
	      shapes->hash, excess);
}

static void try_large(const struct goal *goal, const struct pattern *p,
		      struct amq_shape shape)
{
	struct trial t = run_trial(goal, p, shape, 200000);

	check(is_near(t.observed, t.expected, 0.05),
	      "%s keys, hash %d: %.0f false positives, not %.1f", p->name,
	      shape.hash, t.observed, t.expected);
}

static void keeps_its_promise(const struct goal *goal, enum amq_hash hash)
{
	struct amq_shape small[100], shape = sample_shape(goal->kind, 0);
	size_t i;

	/* Every capacity up to 50, and then steps of 7%. */
	shape.hash = hash;
	for (i = 0; i < ARRAY_SIZE(small); i++) {
		shape.capacity += i < 50 ? 1 : shape.capacity / 14;
		small[i] = sized(shape, goal->rate);
	}
	shape.capacity = LARGE;
	shape = sized(shape, goal->rate);
	assert_int_equal(shape.width, goal->width);

	for_each_item(p, patterns) {
		if (goal->kind == AMQ_KIND_EXACT && !p->ipv4)
			continue;
		try_small(goal, p, small, ARRAY_SIZE(small));
		try_large(goal, p, shape);
	}
}

static void capacity_fits_at_the_rate_asked(void **state)
{
	keeps_its_promise(*state, AMQ_HASH_FAST);
	keeps_its_promise(*state, AMQ_HASH_SIPHASH);
}

int main(void)
{
	struct CMUnitTest tests[ARRAY_SIZE(goals)];

	for_each_item(goal, goals)
		tests[goal - goals] = (struct CMUnitTest){
			.name		= goal->name,
			.test_func	= capacity_fits_at_the_rate_asked,
			.initial_state	= (void *)goal,
		};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
