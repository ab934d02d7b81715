// SPDX-License-Identifier: GPL-2.0
/* The hashes, on the shim's libraries. */
#include "fixture.h"
#include "kunit/vectors.h"

static void every_hash_gives_its_vectors(void **state)
{
	unsigned int seen = 0;

	for_each_item(v, hash_vectors) {
		check(hash_computed(v) == v->value, "hash %d of %zu bytes",
		      v->hash, v->len);
		seen |= 1 << v->hash;
	}
	assert_int_equal(seen, (2 << AMQ_HASH_NULL) - (1 << AMQ_HASH_FAST));
}

static void the_permutations_give_their_vectors(void **state)
{
	for_each_item(v, permutation_vectors)
		assert_int_equal(permutation_computed(v), v->value);
}

static size_t random_u64(u8 *key, u32 number)
{
	return sample_keys(key, 8, number, 1).len;
}

/* Among these many keys, 32 bits of hash would give 46 false positives. */
static void no_hash_caps_a_filter_at_32_bits(void **state)
{
	struct amq_shape shape = shape_of(AMQ_KIND_BLOOM, 64, 200000);

	shape.key_type = AMQ_KEY_U64;
	shape.probes = 12;
	for (shape.hash = AMQ_HASH_FAST; shape.hash <= AMQ_HASH_NULL; shape.hash++) {
		struct amq_set *set = set_new(shape);
		u32 hits;

		add_keys(set, random_u64, 0, shape.capacity);
		assert_int_equal(find_keys(set, random_u64, 0, 1000), 1000);
		hits = find_keys(set, random_u64, SAMPLE_ABSENT, 1000000);
		check(hits < 10, "hash %d: %u false positives", shape.hash, hits);
		set_free(set);
	}
}

static void a_hash_that_cannot_serve_a_key_type_is_named(void **state)
{
	static const char *const refused[AMQ_HASH_NULL + 1] = {
		[AMQ_HASH_MULTIPLY_SHIFT]	= "multiply-shift",
		[AMQ_HASH_NULL]			= "null",
	};
	struct amq_shape s = sample_shape(AMQ_KIND_CUCKOO, 10);

	for (s.hash = AMQ_HASH_FAST; s.hash <= AMQ_HASH_NULL; s.hash++) {
		for (s.key_type = AMQ_KEY_IP; s.key_type <= AMQ_KEY_BYTES;
		     s.key_type++) {
			int err = amq_shape_fit(&s, 12, &why);

			if (refused[s.hash] && s.key_type != AMQ_KEY_U64)
				assert_refused(err, -EINVAL, refused[s.hash]);
			else
				assert_ok(err);
		}
	}
}

static void exact_takes_only_hashes_that_make_a_permutation(void **state)
{
	struct amq_shape shape = sample_shape(AMQ_KIND_EXACT, 10);

	shape.hash = AMQ_HASH_MURMUR3;
	assert_refused(amq_shape_fit(&shape, 0, &why), -EINVAL, "fast and siphash");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_hash_gives_its_vectors),
		cmocka_unit_test(the_permutations_give_their_vectors),
		cmocka_unit_test(no_hash_caps_a_filter_at_32_bits),
		cmocka_unit_test(a_hash_that_cannot_serve_a_key_type_is_named),
		cmocka_unit_test(exact_takes_only_hashes_that_make_a_permutation),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
