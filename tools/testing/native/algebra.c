// SPDX-License-Identifier: GPL-2.0
/* Union, intersection and xor. */
#include "fixture.h"

#define CAPACITY 40000

static const enum amq_kind kinds[] = { AMQ_KIND_BLOCK, AMQ_KIND_BLOOM };

static struct amq_set *filled(enum amq_kind kind, u32 first, u32 count)
{
	return fill(set_new(shape_of(kind, 12, CAPACITY)), first, count);
}

/* Frees @b, and returns @a. */
static struct amq_set *combine(struct amq_set *a, enum amq_op op,
			       struct amq_set *b)
{
	assert_ok(commit_set(a, op, b));
	set_free(b);
	return a;
}

static void assert_count_near(const struct amq_set *set, u32 count)
{
	assert_in_range(count_of(set), count * 0.99 - 1, count * 1.01 + 1);
}

static void a_union_is_the_filter_of_all_the_keys(void **state)
{
	for_each_item(kind, kinds) {
		struct amq_set *all = filled(*kind, 0, 30000);
		struct amq_set *set = combine(filled(*kind, 0, 20000), AMQ_OP_UNION,
					      filled(*kind, 10000, 20000));

		assert_memory_equal(table_of(set)->data, table_of(all)->data,
				    table_of(all)->size);
		set_free(all);
		set_free(set);
	}
}

static void a_union_counts_shared_keys_once_at_any_fill(void **state)
{
	u32 n;

	for_each_item(kind, kinds) {
		for (n = 4; n <= CAPACITY; n *= 10) {
			struct amq_set *set = filled(*kind, 0, n);

			combine(set, AMQ_OP_UNION, filled(*kind, n / 2, n));
			assert_count_near(set, n * 3 / 2);
			set_free(set);
		}
	}
}

static void a_union_of_compressed_filters_is_counted(void **state)
{
	struct amq_set *a = filled(AMQ_KIND_BLOOM, 0, 10000);
	struct amq_set *b = filled(AMQ_KIND_BLOOM, 10000, 10000);

	assert_ok(amq_set_compress(a, 30, &why));
	assert_ok(amq_set_compress(b, 30, &why));
	assert_int_equal(found(combine(a, AMQ_OP_UNION, b), 0, 20000), 20000);
	assert_count_near(a, 20000);
	set_free(a);
}

/* Two filters of 2n keys, which share keys n to 2n - 1. */
static struct amq_set *intersection(enum amq_kind kind, u32 n)
{
	return combine(filled(kind, 0, 2 * n), AMQ_OP_INTERSECT,
		       filled(kind, n, 2 * n));
}

static void an_intersection_has_and_counts_the_shared_keys(void **state)
{
	for_each_item(kind, kinds) {
		struct amq_set *set = intersection(*kind, 1000);

		assert_int_equal(found(set, 1000, 1000), 1000);
		assert_int_equal(found(set, 0, 3000), 1000);
		assert_in_range(count_of(set), 990, 1030);
		set_free(set);
	}
}

/* Bits that both sides have by chance count too, since they raise the rate. */
static void the_count_of_a_dense_intersection_gives_its_rate(void **state)
{
	const u32 n = CAPACITY / 2, queries = 1000000;

	for_each_item(kind, kinds) {
		struct amq_set *set = intersection(*kind, n);
		double expected = expected_rate(set) * queries;
		u32 observed = found(set, SAMPLE_ABSENT, queries);

		assert_in_range(count_of(set), n, 1.3 * n);
		check(is_near(observed, expected, 0.1), "%u, not %.0f", observed,
		      expected);
		set_free(set);
	}
}

/* Clearing a bit that both sides have is what makes it lose keys. */
static void xor_is_the_difference_of_the_bits(void **state)
{
	for_each_item(kind, kinds) {
		struct amq_set *a = filled(*kind, 0, 400);
		struct amq_set *b = filled(*kind, 200, 400);
		struct amq_set *set = filled(*kind, 0, 400);
		size_t i;

		assert_ok(commit_set(set, AMQ_OP_XOR, b));
		for (i = 0; i < table_of(set)->size; i++)
			assert_int_equal(table_of(set)->data[i],
					 table_of(a)->data[i] ^ table_of(b)->data[i]);
		assert_int_equal(found(set, 200, 200), 0);
		assert_in_range(count_of(set), 390, 404);
		set_free(a);
		set_free(b);
		set_free(set);
	}
}

/* Frees both. */
static void assert_not_combined(struct amq_set *a, enum amq_op op,
				struct amq_set *b, int err, const char *words)
{
	size_t size;
	u8 *before = save(a, &size);

	assert_refused(commit_set(a, op, b), err, words);
	assert_unchanged(a, before, size);
	set_free(a);
	set_free(b);
}

static struct amq_set *patterned(struct amq_shape shape)
{
	struct amq_set *set = set_new(shape);

	memset(table_of(set)->data, 0x55, table_of(set)->size);
	return set;
}

static void each_unlike_field_is_named(void **state)
{
	static const char *const fields[] = {
		"in kind", "in key type", "symmetric", "in hash", "in size",
		"number of hashes", "in seed", "compressed",
	};
	struct amq_shape base = shape_of(AMQ_KIND_BLOOM, 8, 800), unlike[8];
	enum amq_op op;
	size_t i;

	base.key_type = AMQ_KEY_FLOW;
	for (i = 0; i < ARRAY_SIZE(unlike); i++)
		unlike[i] = base;
	unlike[0].kind = AMQ_KIND_BLOCK;
	unlike[0].probes = 0;
	unlike[1].key_type = AMQ_KEY_U64;
	unlike[2].symmetric = true;
	unlike[3].hash = AMQ_HASH_SIPHASH;
	unlike[4].cells++;
	unlike[5].probes++;
	unlike[6].seed++;
	unlike[7].cells *= 2;

	for (op = AMQ_OP_UNION; op <= AMQ_OP_XOR; op++) {
		for (i = 0; i < ARRAY_SIZE(unlike); i++) {
			struct amq_set *b = set_new(unlike[i]);

			if (i == 7)
				assert_ok(amq_set_compress(b, 50, &why));
			assert_not_combined(patterned(base), op, b, -EINVAL,
					    fields[i]);
		}
	}
}

static void other_kinds_have_no_algebra(void **state)
{
	for_each_item(k, sample_kinds) {
		struct amq_shape shape = shape_of(k->kind, k->bits, 100);

		if (k->kind != AMQ_KIND_BLOCK && k->kind != AMQ_KIND_BLOOM)
			assert_not_combined(set_new(shape), AMQ_OP_UNION,
					    set_new(shape),
					    -EOPNOTSUPP, "block and bloom only");
	}
}

static struct amq_set *with_range(enum amq_op op, u32 first, u32 last)
{
	struct amq_set *set = filled(AMQ_KIND_BLOCK, first, 10);

	assert_ok(sample_commit_ipv4(set, op, first, last));
	return set;
}

static void only_a_union_takes_ranges(void **state)
{
	const enum amq_op add = AMQ_OP_ADD_RANGES;
	struct amq_set *set = combine(with_range(add, 10, 19), AMQ_OP_UNION,
				      with_range(add, 20, 29));

	assert_int_equal(sample_ask_ipv4(set, 10), AMQ_YES);
	assert_int_equal(sample_ask_ipv4(set, 29), AMQ_YES);
	assert_not_combined(set, AMQ_OP_INTERSECT, filled(AMQ_KIND_BLOCK, 0, 1),
			    -EOPNOTSUPP, "ranges");
	assert_not_combined(filled(AMQ_KIND_BLOCK, 0, 1), AMQ_OP_XOR,
			    with_range(add, 1, 2), -EOPNOTSUPP, "ranges");
}

static void a_source_brings_no_exemptions_of_its_own(void **state)
{
	struct amq_set *set = with_range(AMQ_OP_EXEMPT, 10, 19);

	combine(set, AMQ_OP_UNION, with_range(AMQ_OP_EXEMPT, 10, 19));
	combine(set, AMQ_OP_UNION, with_range(AMQ_OP_ADD_RANGES, 0, 99));
	assert_int_equal(sample_ask_ipv4(set, 19), AMQ_NO);
	assert_not_combined(set, AMQ_OP_UNION, with_range(AMQ_OP_EXEMPT, 10, 20),
			    -EINVAL, "exemptions");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_union_is_the_filter_of_all_the_keys),
		cmocka_unit_test(a_union_counts_shared_keys_once_at_any_fill),
		cmocka_unit_test(a_union_of_compressed_filters_is_counted),
		cmocka_unit_test(an_intersection_has_and_counts_the_shared_keys),
		cmocka_unit_test(the_count_of_a_dense_intersection_gives_its_rate),
		cmocka_unit_test(xor_is_the_difference_of_the_bits),
		cmocka_unit_test(each_unlike_field_is_named),
		cmocka_unit_test(other_kinds_have_no_algebra),
		cmocka_unit_test(only_a_union_takes_ranges),
		cmocka_unit_test(a_source_brings_no_exemptions_of_its_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
