// SPDX-License-Identifier: GPL-2.0
/* The hashes, on the kernel's own SipHash and digests. */
#include <kunit/test.h>

#include "vectors.h"

static void expect_vectors(struct kunit *test, enum amq_hash first,
			   enum amq_hash last)
{
	for_each_item(v, hash_vectors)
		if (v->hash >= first && v->hash <= last)
			KUNIT_EXPECT_EQ_MSG(test, hash_computed(v), v->value,
					    "hash %d of %zu bytes", v->hash, v->len);
}

static void fast_and_siphash_give_their_vectors(struct kunit *test)
{
	expect_vectors(test, AMQ_HASH_FAST, AMQ_HASH_SIPHASH);
}

static void the_extra_hashes_give_their_vectors(struct kunit *test)
{
	if (!IS_ENABLED(CONFIG_AMQ_EXTRA_HASHES))
		kunit_skip(test, "needs CONFIG_AMQ_EXTRA_HASHES");
	expect_vectors(test, AMQ_HASH_MULTIPLY_SHIFT, AMQ_HASH_NULL);
}

static void the_permutations_give_their_vectors(struct kunit *test)
{
	for_each_item(v, permutation_vectors)
		KUNIT_EXPECT_EQ(test, permutation_computed(v), v->value);
}

static struct kunit_case hash_cases[] = {
	KUNIT_CASE(fast_and_siphash_give_their_vectors),
	KUNIT_CASE(the_extra_hashes_give_their_vectors),
	KUNIT_CASE(the_permutations_give_their_vectors),
	{}
};

static struct kunit_suite hash_suite = {
	.name		= "amq-hash",
	.test_cases	= hash_cases,
};

kunit_test_suite(hash_suite);
