// SPDX-License-Identifier: GPL-2.0
/* The kinds that store tags, against a naive multiset. */
#include "fixture.h"
#include "table/buckets.h"

#define UNIVERSE 600

static int del(struct amq_set *set, u32 number)
{
	u8 key[4];

	return amq_set_del(set, key, random_ipv4(key, number));
}

/* The table spends long stretches full, and now and then drains. */
static void run_multiset(struct amq_shape shape, const char *name)
{
	const bool exact = amq_kind_ops(shape.kind)->exact;
	struct amq_set *set = set_new(shape);
	u32 step, i, total = 0, refusals = 0;
	u8 copies[UNIVERSE] = {};

	for (step = 0; step < 20000; step++) {
		u32 n = random_below(UNIVERSE);

		if (random_below(100) < (step / 2500 % 2 ? 5 : 70)) {
			if (!add_keys(set, random_ipv4, n, 1)) {
				refusals++;
			} else if (!exact || !copies[n]) {
				copies[n]++;
				total++;
			}
		} else if (copies[n]) {
			assert_ok(del(set, n));
			copies[n]--;
			total--;
		} else if (exact) {
			assert_int_equal(del(set, n), -ENOENT);
		}
		assert_int_equal(count_of(set), total);
		for (i = 0; i < UNIVERSE && !(step % 50); i++)
			check(copies[i] ? found(set, i, 1) :
			      !exact || !found(set, i, 1),
			      "%s, step %u: key %u has %u copies", name, step, i,
			      copies[i]);
	}
	assert_true(refusals > 0);

	for (i = 0; i < UNIVERSE; i++)
		while (copies[i]--)
			assert_ok(del(set, i));
	assert_int_equal(found(set, 0, UNIVERSE), 0);
	set_free(set);
}

static void adds_and_deletes_agree_with_a_multiset(void **state)
{
	for_each_item(k, sample_kinds) {
		struct amq_shape shape = shape_of(k->kind, k->bits, 250);

		if (!amq_kind_ops(k->kind)->fills_up)
			continue;
		run_multiset(shape, k->name);
		shape.hash = AMQ_HASH_SIPHASH;
		run_multiset(shape, k->name);
	}
}

static void an_add_to_a_full_table_changes_nothing(void **state)
{
	for_each_item(k, sample_kinds) {
		u32 next = 0, refusals;
		struct amq_set *set;

		/* A timed table grows whoever writes to it. */
		if (!amq_kind_ops(k->kind)->fills_up || amq_kind_ops(k->kind)->expires)
			continue;
		set = set_new(shape_of(k->kind, k->bits, 5000));
		/* Otherwise an exact table would grow. */
		set->has_writer = true;
		for (refusals = 0; refusals < 20; refusals++, next++) {
			unsigned int done;
			size_t size;
			u8 *before;

			next += add_keys(set, random_ipv4, next, SAMPLE_ABSENT);
			before = save(set, &size);
			assert_refused(amq_set_insert(set,
						      chunk_of(random_ipv4, next, 1),
						      &done, &why),
				       -ENOSPC, "full");
			assert_int_equal(done, 0);
			assert_unchanged(set, before, size);
		}
		set_free(set);
	}
}

static bool keeps_copies(enum amq_kind kind)
{
	return kind == AMQ_KIND_CUCKOO || kind == AMQ_KIND_SEMISORT;
}

static void a_ninth_copy_is_refused_and_jams_nothing(void **state)
{
	static const u8 same[9][4];

	for_each_item(k, sample_kinds) {
		const struct amq_keys nine = { *same, sizeof(*same), 9 };
		struct amq_set *set;
		unsigned int done;
		size_t size;
		u8 *before;

		if (!keeps_copies(k->kind))
			continue;
		set = fill(set_new(shape_of(k->kind, k->bits, 1000)), 0, 500);
		assert_refused(amq_set_insert(set, nine, &done, &why), -EMLINK,
			       "too many copies");
		assert_int_equal(done, 8);
		before = save(set, &size);
		assert_int_equal(amq_set_insert(set, nine, &done, &why), -EMLINK);
		assert_unchanged(set, before, size);

		assert_int_equal(found(fill(set, 500, 492), 0, 992), 992);
		assert_ok(amq_set_remove(set, nine, &done, &why));
		assert_int_equal(done, 8);
		set_free(set);
	}
}

/* Copies crowd their two buckets long before the table is full. */
static void repeating_every_key_is_not_called_a_full_table(void **state)
{
	for_each_item(k, sample_kinds) {
		struct amq_set *set;
		unsigned int done;
		int err = 0;

		if (!keeps_copies(k->kind))
			continue;
		set = set_new(shape_of(k->kind, k->bits, 4000));
		while (!err)
			err = amq_set_insert(set, chunk_of(random_ipv4, 0, AMQ_CHUNK),
					     &done, &why);
		assert_refused(err, -EMLINK, "too many copies");
		assert_true(count_of(set) < 8 * AMQ_CHUNK);
		set_free(set);
	}
}

/* The table lists keys 0 to @count - 1, each once, and no others. */
static void assert_lists(const struct amq_set *set, u32 count)
{
	struct amq_set *model = set_new(shape_of(AMQ_KIND_CUCKOO, 32, count));
	const struct amq_table *t = table_of(set);
	__be32 addrs[AMQ_SLOTS];
	u32 bucket, i;

	fill(model, 0, count);
	for (bucket = 0; bucket < t->head.shape.cells; bucket++)
		for (i = amq_exact_ops.list(t, bucket, addrs); i--;)
			assert_ok(amq_set_del(model, &addrs[i], 4));
	assert_int_equal(count_of(model), 0);
	assert_int_equal(found(set, 0, 2 * count), count);
	set_free(model);
}

static void exact_lists_its_addresses_at_every_width(void **state)
{
	static const u8 widths[] = { 10, 12, 14, 16, 20, 24, 28, 32 };
	struct amq_shape shape = sample_shape(AMQ_KIND_EXACT, 1);

	for_each_item(width, widths) {
		struct amq_set *set;
		u32 count;

		/* The fewest buckets, where a tag needs all of its bits. */
		shape.width = *width;
		shape.cells = (U32_MAX / ((1U << (*width - 1)) - 1) + 2) & ~1;
		shape.hash = *width % 8 ? AMQ_HASH_FAST : AMQ_HASH_SIPHASH;
		set = set_new(shape);
		count = add_keys(set, random_ipv4, 0, 40000);
		assert_lists(set, count);
		set_free(set);
	}
}

static void exact_grows_from_one_address(void **state)
{
	struct amq_set *set = set_new(shape_of(AMQ_KIND_EXACT, 0, 1));
	unsigned int i, done;

	for (i = 0; i < 1000 * AMQ_CHUNK; i += done)
		assert_ok(amq_set_insert(set, chunk_of(random_ipv4, i, AMQ_CHUNK),
					 &done, &why));
	assert_int_equal(count_of(set), i);
	assert_lists(set, i);
	set_free(set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(adds_and_deletes_agree_with_a_multiset),
		cmocka_unit_test(an_add_to_a_full_table_changes_nothing),
		cmocka_unit_test(a_ninth_copy_is_refused_and_jams_nothing),
		cmocka_unit_test(repeating_every_key_is_not_called_a_full_table),
		cmocka_unit_test(exact_lists_its_addresses_at_every_width),
		cmocka_unit_test(exact_grows_from_one_address),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
