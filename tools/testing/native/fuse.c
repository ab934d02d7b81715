// SPDX-License-Identifier: GPL-2.0
/* Fuse filters of every small size, and the size and rate of a large one. */
#include "shape/fuse.h"

/* After that, since cmocka has a fail() of its own. */
#include "fixture.h"

static struct amq_set *fuse_of(u32 count, u8 width)
{
	struct amq_shape shape = sample_shape(AMQ_KIND_FUSE, 1);
	struct amq_set *set = malloc(sizeof(*set));
	struct keyset *keys = keyset_new();
	struct amq_contents parts = {};
	u8 key[4];
	u32 i;

	for (i = 0; i < count; i++)
		assert_ok(keyset_take(&(struct entry){ key, NULL, random_ipv4(key, i) }, keys));
	shape.width = width;
	assert_ok(fuse_build("fuse", shape, keys, &parts.table));
	assert_ok(amq_set_init(set, &parts));
	keyset_free(&keys);
	return set;
}

static void every_small_list_builds(void **state)
{
	u32 count;

	for (count = 0; count < 20000; count += 1 + count / 100) {
		struct amq_set *set = fuse_of(count, count % 2 ? 8 : 16);

		check(found(set, 0, count) == count, "%u keys", count);
		if (!count)
			assert_int_equal(found(set, 0, 10000), 0);
		set_free(set);
	}
}

static void a_large_one_has_its_size_and_rate(void **state)
{
	const u32 count = 1000000;
	struct amq_set *set = fuse_of(count, 8);
	u32 i, hits = 0;
	u8 key[4];

	assert_in_range(8 * table_of(set)->size, 9 * count, 91 * count / 10);
	assert_int_equal(found(set, 0, count), count);
	for (i = 0; i < count; i++)
		hits += !!amq_set_lookup(set, key, random_ipv4(key, SAMPLE_ABSENT + i));
	assert_int_equal(found(set, SAMPLE_ABSENT, count), hits);
	assert_true(is_near(hits, count * expected_rate(set), 0));
	set_free(set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_small_list_builds),
		cmocka_unit_test(a_large_one_has_its_size_and_rate),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
