// SPDX-License-Identifier: GPL-2.0
/* Compressing a bloom filter. */
#include "fixture.h"

#define KEYS	20000
#define QUERIES	50000

static struct amq_set *bloom_new(unsigned int bits, u32 keys)
{
	return fill(set_new(shape_of(AMQ_KIND_BLOOM, bits, keys)), 0, keys);
}

static void compress(struct amq_set *set, unsigned int percent)
{
	size_t size = table_of(set)->size * (100 - percent) / 100;
	u32 keys = count_of(set);

	assert_ok(amq_set_compress(set, percent, &why));
	assert_in_range(table_of(set)->size, size - 7, size);
	assert_int_equal(count_of(set), keys);
	assert_int_equal(found(set, 0, keys), keys);
}

static void assert_predicted(const struct amq_set *set)
{
	double expected = expected_rate(set) * QUERIES;
	u32 observed = found(set, SAMPLE_ABSENT, QUERIES);

	check(is_near(observed, expected, 0.03),
	      "%u false positives, not %.0f, in %zu bytes after %u folds",
	      observed, expected, table_of(set)->size, table_of(set)->head.folds);
}

static void every_percentage_keeps_every_key(void **state)
{
	unsigned int percent;

	for (percent = 1; percent <= 99; percent++) {
		struct amq_set *set = bloom_new(12, KEYS);

		compress(set, percent);
		assert_predicted(set);
		set_free(set);
	}
}

static void one_filter_can_be_compressed_64_times(void **state)
{
	struct amq_set *set = bloom_new(16, KEYS);
	int i;

	for (i = 1; i <= 64; i++) {
		compress(set, 1 + random_below(3));
		if (!(i % 8))
			assert_predicted(set);
	}
	set_free(set);
}

static void a_compressed_filter_takes_adds_and_snapshots(void **state)
{
	struct amq_set *set = bloom_new(16, KEYS), *copy = bloom_new(1, 1);

	compress(set, 30);
	compress(set, 10);
	assert_ok(commit_set(copy, AMQ_OP_RESTORE, fill(set, KEYS, KEYS)));
	assert_int_equal(found(copy, 0, 2 * KEYS), 2 * KEYS);
	assert_predicted(copy);
	set_free(set);
	set_free(copy);
}

static void assert_not_compressed(struct amq_set *set, unsigned int percent,
				  int err, const char *words)
{
	size_t size;
	u8 *before = save(set, &size);

	assert_refused(amq_set_compress(set, percent, &why), err, words);
	assert_unchanged(set, before, size);
	set_free(set);
}

static void what_cannot_be_compressed_is_refused(void **state)
{
	struct amq_set *set = bloom_new(1024, 100);
	int i;

	for (i = 0; i < AMQ_MAX_FOLDS; i++)
		compress(set, 1);
	assert_not_compressed(set, 1, -E2BIG, "limit of 128");
	assert_not_compressed(bloom_new(8, 100), 0, -EINVAL, "1 to 99");
	assert_not_compressed(bloom_new(8, 100), 100, -EINVAL, "1 to 99");
	assert_not_compressed(bloom_new(8, 1), 50, -EINVAL, "least size");
	assert_not_compressed(set_new(shape_of(AMQ_KIND_BLOCK, 8, 100)), 50,
			      -EOPNOTSUPP, "only a bloom");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_percentage_keeps_every_key),
		cmocka_unit_test(one_filter_can_be_compressed_64_times),
		cmocka_unit_test(a_compressed_filter_takes_adds_and_snapshots),
		cmocka_unit_test(what_cannot_be_compressed_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
