// SPDX-License-Identifier: GPL-2.0
/* How large a table is for a capacity and a rate. */
#include "fixture.h"

static double bits_a_key(struct amq_shape shape)
{
	return 8.0 * amq_shape_size(&shape) / shape.capacity;
}

static double rate_at_capacity(struct amq_shape shape)
{
	return sizing_rate_when_full(&(struct amq_head){ .shape = shape });
}

static struct amq_shape bloom_within(struct amq_goal bounds)
{
	struct amq_shape shape = sample_shape(AMQ_KIND_BLOOM, 10000);

	shape.goal = bounds;
	return sized(shape, 0.005);
}

static void bloom_has_the_size_of_partows_example(void **state)
{
	struct amq_shape shape = bloom_within((struct amq_goal){});

	assert_in_range(amq_shape_size(&shape), 13794 - 8, 13794 + 8);
	assert_int_equal(shape.probes, 8);
}

static void bounds_on_hashes_hold_and_cost_bytes(void **state)
{
	struct amq_shape best = bloom_within((struct amq_goal){}), shape;
	u8 bound;

	for (bound = 1; bound <= AMQ_MAX_PROBES; bound++) {
		shape = bloom_within((struct amq_goal){ .max_probes = bound });
		assert_int_equal(shape.probes, min(bound, best.probes));
		assert_true(rate_at_capacity(shape) <= 0.005);
		assert_int_equal(shape.cells > best.cells, bound < best.probes);

		shape = bloom_within((struct amq_goal){ .min_probes = bound });
		assert_int_equal(shape.probes, max(bound, best.probes));
		assert_true(rate_at_capacity(shape) <= 0.005);
	}
}

static void bounds_on_bytes_hold(void **state)
{
	struct amq_goal least = { .min_bytes = cpu_to_le32(20001) };
	struct amq_goal most = { .max_bytes = cpu_to_le32(10007) };
	struct amq_shape shape = bloom_within(least);

	assert_int_equal(amq_shape_size(&shape), 20008);
	assert_true(rate_at_capacity(shape) <= 0.005);

	/* At 8 bits a key, 6 hashes come nearest. */
	shape = bloom_within(most);
	assert_int_equal(amq_shape_size(&shape), 10000);
	assert_int_equal(shape.probes, 6);
}

static void bounds_that_cross_are_refused(void **state)
{
	const struct amq_goal crossed[] = {
		{ .min_probes = 5, .max_probes = 4 },
		{ .min_bytes = cpu_to_le32(9), .max_bytes = cpu_to_le32(15) },
		{ .max_bytes = cpu_to_le32(7) },
	};
	struct amq_shape shape = sample_shape(AMQ_KIND_BLOOM, 100);

	for_each_item(goal, crossed) {
		shape.goal = *goal;
		assert_int_equal(sizing_fit(&shape), -1);
	}
}

static void no_smaller_table_meets_the_rate(void **state)
{
	static const double rates[] = { 0.2, 0.01, 0.001, 0.00001 };

	for_each_item(k, sample_kinds) {
		if (amq_kind_ops(k->kind)->fills_up || !amq_kind_ops(k->kind)->add)
			continue;
		for_each_item(rate, rates) {
			struct amq_shape s = sized(sample_shape(k->kind, 123456), *rate);

			assert_true(rate_at_capacity(s) <= *rate);
			s.cells--;
			assert_true(rate_at_capacity(s) > *rate);
		}
	}
}

/* Every capacity where rounding weighs most, and then steps of 0.01%. */
static void cuckoo_12_takes_at_most_12_8_bits_a_key(void **state)
{
	u32 n;

	for (n = 100000; n <= 670000000; n += n < 300000 ? 1 : n / 10000)
		check(bits_a_key(shape_of(AMQ_KIND_CUCKOO, 12, n)) <= 12.8,
		      "capacity %u", n);
}

static void exact_takes_fewer_bits_the_more_it_holds(void **state)
{
	assert_true(bits_a_key(shape_of(AMQ_KIND_EXACT, 0, 10000)) <= 35);
	assert_true(bits_a_key(shape_of(AMQ_KIND_EXACT, 0, 1000000)) <= 17);
	assert_true(bits_a_key(shape_of(AMQ_KIND_EXACT, 0, 10000000)) <= 12.8);
}

/* The margin for chance shrinks with size, and few tags mean few partners. */
static void a_million_keys_fit_in_the_narrowest_tags(void **state)
{
	for_each_item(k, sample_kinds) {
		struct amq_set *set;

		if (k->bits > 12)
			continue;
		set = fill(set_new(shape_of(k->kind, k->bits, 1000000)), 0, 1000000);
		assert_int_equal(found(set, 0, 1000000), 1000000);
		set_free(set);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bloom_has_the_size_of_partows_example),
		cmocka_unit_test(bounds_on_hashes_hold_and_cost_bytes),
		cmocka_unit_test(bounds_on_bytes_hold),
		cmocka_unit_test(bounds_that_cross_are_refused),
		cmocka_unit_test(no_smaller_table_meets_the_rate),
		cmocka_unit_test(cuckoo_12_takes_at_most_12_8_bits_a_key),
		cmocka_unit_test(exact_takes_fewer_bits_the_more_it_holds),
		cmocka_unit_test(a_million_keys_fit_in_the_narrowest_tags),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
