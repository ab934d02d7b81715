/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the hashes must give, in the kernel and natively, for as long as
 * snapshots are to be read. No value here came from the code under test:
 *
 *	siphash, and the stretching of each seed: OpenSSL 3.0's SIPHASH
 *	jenkins: jenkins_hashlittle2() of systemd 252
 *	murmur3: lmmh_x86_32() of libmurmurhash 1.5, once for each half
 *	superfast: l_str_hash() of ELL 0.56, which has no seed. It takes an odd
 *	last byte as unsigned, and Hsieh as signed; so lengths 1 and 15 are from
 *	a Python version that agrees with ELL but for that sign.
 *	md5, sha1: Python's hashlib
 *	fast, multiply-shift, null, and the permutations of the exact kind:
 *	their definitions, written a second time in Python's big integers
 */
#ifndef AMQ_KUNIT_VECTORS_H
#define AMQ_KUNIT_VECTORS_H

#include <linux/err.h>

#include "samples.h"
#include "table/buckets.h"

#define SEED 0x0123456789abcdefULL

/* Gives both halves of a doubled 32-bit hash a seed of zero. */
#define NO_SEED 0x9e3779b900000000ULL

/* Byte i of each key is 0x81 + 74 * i, so that signed bytes would show. */
static const struct hash_vector {
	enum amq_hash hash;
	u64 seed;
	size_t len;
	u64 value;
} hash_vectors[] = {
	{ AMQ_HASH_FAST, SEED, 1, 0x9413b51a7689698bULL },
	{ AMQ_HASH_FAST, SEED, 3, 0x2f073dba0ee51e8aULL },
	{ AMQ_HASH_FAST, SEED, 4, 0xa96fa6119f0a8ebcULL },
	{ AMQ_HASH_FAST, SEED, 7, 0xfc31487f6ba69a9fULL },
	{ AMQ_HASH_FAST, SEED, 8, 0xaf979936c5f87f2dULL },
	{ AMQ_HASH_FAST, SEED, 9, 0x016d78c25c080146ULL },
	{ AMQ_HASH_FAST, SEED, 16, 0x57dcceca5f73a7aaULL },
	{ AMQ_HASH_FAST, SEED, 40, 0x88e52b7c05ffaa5bULL },
	{ AMQ_HASH_FAST, SEED, 63, 0x500f1530071edb4cULL },
	{ AMQ_HASH_SIPHASH, SEED, 1, 0x91529b80d68505f4ULL },
	{ AMQ_HASH_SIPHASH, SEED, 4, 0x5fa0020faae317b8ULL },
	{ AMQ_HASH_SIPHASH, SEED, 8, 0xd6e55ed2fea1ce3eULL },
	{ AMQ_HASH_SIPHASH, SEED, 15, 0xae6671cc5d842f70ULL },
	{ AMQ_HASH_SIPHASH, SEED, 40, 0x328550138ab73838ULL },
	{ AMQ_HASH_MULTIPLY_SHIFT, SEED, 8, 0xd73aeb3fb6f5d209ULL },
	{ AMQ_HASH_JENKINS, SEED, 1, 0xcf4e086585c67663ULL },
	{ AMQ_HASH_JENKINS, SEED, 4, 0x31e9795d05d3acb6ULL },
	{ AMQ_HASH_JENKINS, SEED, 11, 0xd9a2bd652c966008ULL },
	{ AMQ_HASH_JENKINS, SEED, 12, 0x4682083f494330b6ULL },
	{ AMQ_HASH_JENKINS, SEED, 13, 0xb03142aeac765cf5ULL },
	{ AMQ_HASH_JENKINS, SEED, 24, 0x189f4fba7f9a300fULL },
	{ AMQ_HASH_JENKINS, SEED, 40, 0x2b44ebfea65e3c95ULL },
	{ AMQ_HASH_MURMUR3, SEED, 1, 0x8af2d12cd453fc02ULL },
	{ AMQ_HASH_MURMUR3, SEED, 2, 0xb9cb3fb976760f2eULL },
	{ AMQ_HASH_MURMUR3, SEED, 3, 0x39866b702efafbe1ULL },
	{ AMQ_HASH_MURMUR3, SEED, 4, 0x4cd202ea37d963a8ULL },
	{ AMQ_HASH_MURMUR3, SEED, 7, 0x099a9a106b8f16fcULL },
	{ AMQ_HASH_MURMUR3, SEED, 40, 0x55eb03a0d6e74883ULL },
	{ AMQ_HASH_SUPERFAST, NO_SEED, 1, 0x62fd3d2e62fd3d2eULL },
	{ AMQ_HASH_SUPERFAST, NO_SEED, 2, 0x16bd099116bd0991ULL },
	{ AMQ_HASH_SUPERFAST, NO_SEED, 3, 0x317fdaba317fdabaULL },
	{ AMQ_HASH_SUPERFAST, NO_SEED, 4, 0xcf2aa5d6cf2aa5d6ULL },
	{ AMQ_HASH_SUPERFAST, NO_SEED, 7, 0x238a9d85238a9d85ULL },
	{ AMQ_HASH_SUPERFAST, NO_SEED, 15, 0x2ecab9322ecab932ULL },
	{ AMQ_HASH_SUPERFAST, NO_SEED, 17, 0x809a599c809a599cULL },
	{ AMQ_HASH_SUPERFAST, NO_SEED, 40, 0x1c5388091c538809ULL },
	{ AMQ_HASH_MD5, SEED, 4, 0xb893433ddc982998ULL },
	{ AMQ_HASH_MD5, SEED, 63, 0x0b19765250237471ULL },
	{ AMQ_HASH_SHA1, SEED, 4, 0x19035fc982b73fe9ULL },
	{ AMQ_HASH_SHA1, SEED, 63, 0x8c3108f4f4a63ba7ULL },
	{ AMQ_HASH_NULL, SEED, 8, 0x873df3a95f15cb81ULL },
};

static const struct permutation_vector {
	enum amq_hash hash;
	u32 addr;
	u32 value;
} permutation_vectors[] = {
	{ AMQ_HASH_FAST, 0x00000000, 0x23537584 },
	{ AMQ_HASH_FAST, 0xc0000201, 0xa0bc6eae },
	{ AMQ_HASH_FAST, 0xffffffff, 0x16e96a3f },
	{ AMQ_HASH_SIPHASH, 0x00000000, 0x81bcf66a },
	{ AMQ_HASH_SIPHASH, 0xc0000201, 0xe2e24756 },
	{ AMQ_HASH_SIPHASH, 0xffffffff, 0x822d5c98 },
};

static inline u64 hash_computed(const struct hash_vector *v)
{
	struct amq_hasher hasher;
	struct amq_why why;
	u8 key[64];
	u64 value;
	size_t i;

	if (amq_hasher_init(&hasher, v->hash, v->seed, &why))
		return 0;
	for (i = 0; i < v->len; i++)
		key[i] = 0x81 + 74 * i;
	value = amq_hash(&hasher, key, v->len);
	amq_hasher_destroy(&hasher);
	return value;
}

/* Reads the permuted address back from a table's bytes, as exact.c explains. */
static inline u32 permutation_computed(const struct permutation_vector *v)
{
	const struct amq_shape shape = {
		.kind		= AMQ_KIND_EXACT,
		.key_type	= AMQ_KEY_IP,
		.hash		= v->hash,
		.width		= 32,
		.cells		= 16,
		.capacity	= 1,
		.seed		= SEED,
	};
	const __be32 addr = cpu_to_be32(v->addr);
	u32 bucket, tag, value = 0;
	struct amq_table *t;
	unsigned int done;
	struct amq_why why;

	t = amq_table_new(&shape, &why);
	if (IS_ERR(t))
		return 0;
	amq_table_add(t, amq_one_key(&addr, sizeof(addr)), &done);
	for (bucket = 0; bucket < shape.cells; bucket++) {
		tag = get_unaligned_le32(t->data + bucket * AMQ_SLOTS * 4);
		if (tag)
			value = bucket << 28 | (tag / 2 - 1);
	}
	amq_table_free(t);
	return value;
}

#endif
