// SPDX-License-Identifier: GPL-2.0
/*
 * Hashes that are here for comparison with other filter libraries. Capacity
 * and rate are not promised for them. Each gives 64 bits, because 32 would cap
 * the useful size of a table; a 32-bit function runs twice, with two seeds.
 */
#include <crypto/hash.h>
#include <linux/bitops.h>
#include <linux/err.h>
#include <linux/jhash.h>
#include <linux/math64.h>

#include "hash.h"

/* Dietzfelbinger's (a * x + b) mod 2^128 >> 64, with a and b from the key. */
static u64 multiply_shift(const u64 *key, u64 x)
{
	u64 low = key[0] * x;

	return mul_u64_u64_shr(key[0], x, 64) + key[1] * x + key[3] +
	       (low + key[2] < low);
}

/*
 * Bob Jenkins's hashlittle2(). jhash() is the same function, but reads words
 * in host order and drops half of the result.
 */
static u64 jenkins(const u8 *key, size_t len, u64 seed)
{
	u32 a = JHASH_INITVAL + len + lower_32_bits(seed);
	u32 b = a, c = a + upper_32_bits(seed);

	while (len) {
		__le32 words[3] = {};
		size_t n = min(len, sizeof(words));

		memcpy(words, key, n);
		key += n;
		len -= n;
		a += le32_to_cpu(words[0]);
		b += le32_to_cpu(words[1]);
		c += le32_to_cpu(words[2]);
		if (!len) {
			__jhash_final(a, b, c);
			break;
		}
		__jhash_mix(a, b, c);
	}
	return (u64)b << 32 | c;
}

/* Austin Appleby's MurmurHash3_x86_32. */
static u32 murmur3(const u8 *key, size_t len, u32 state)
{
	size_t at;

	for (at = 0; at < len; at += 4) {
		size_t n = min_t(size_t, len - at, 4);
		__le32 word = 0;

		memcpy(&word, key + at, n);
		state ^= rol32(le32_to_cpu(word) * 0xcc9e2d51, 15) * 0x1b873593;
		if (n == 4)
			state = rol32(state, 13) * 5 + 0xe6546b64;
	}
	state ^= len;
	state = (state ^ state >> 16) * 0x85ebca6b;
	state = (state ^ state >> 13) * 0xc2b2ae35;
	return state ^ state >> 16;
}

/* Paul Hsieh's SuperFastHash, which is this with a seed of zero. */
static u32 superfast(const u8 *key, size_t len, u32 seed)
{
	u32 state = len + seed;

	for (; len >= 4; key += 4, len -= 4) {
		state += get_unaligned_le16(key);
		state ^= state << 16 ^ (u32)get_unaligned_le16(key + 2) << 11;
		state += state >> 11;
	}
	if (len == 3) {
		state += get_unaligned_le16(key);
		state ^= state << 16 ^ (u32)(s8)key[2] << 18;
		state += state >> 11;
	} else if (len == 2) {
		state += get_unaligned_le16(key);
		state ^= state << 11;
		state += state >> 17;
	} else if (len == 1) {
		state += (s8)key[0];
		state ^= state << 10;
		state += state >> 1;
	}
	state ^= state << 3;
	state += state >> 5;
	state ^= state << 4;
	state += state >> 17;
	state ^= state << 25;
	return state + (state >> 6);
}

static __always_inline u64 twice(u32 (*hash)(const u8 *, size_t, u32),
				 const u8 *key, size_t len, u64 seed)
{
	/* A small seed, or one with equal halves, must still give two seeds. */
	u32 second = upper_32_bits(seed ^ AMQ_GOLDEN);

	return (u64)hash(key, len, second) << 32 |
	       hash(key, len, lower_32_bits(seed));
}

/* The first eight bytes of the digest of the seed and then the key. */
static u64 digest(const struct amq_hasher *h, const u8 *key, size_t len)
{
	const __le64 seed = cpu_to_le64(h->seed);
	SHASH_DESC_ON_STACK(desc, h->digest);
	u8 out[HASH_MAX_DIGESTSIZE];

	/* The software drivers never sleep or fail. */
	desc->tfm = h->digest;
	crypto_shash_init(desc);
	crypto_shash_update(desc, (const u8 *)&seed, sizeof(seed));
	crypto_shash_finup(desc, key, len, out);
	return get_unaligned_le64(out);
}

int amq_hash_extra_init(struct amq_hasher *h, struct amq_why *why)
{
	bool md5 = h->hash == AMQ_HASH_MD5;
	struct crypto_shash *tfm;

	if (!md5 && h->hash != AMQ_HASH_SHA1)
		return 0;

	/* A kernel has its software driver under one of two names. */
	tfm = crypto_alloc_shash(md5 ? "md5-generic" : "sha1-generic", 0, 0);
	if (tfm == ERR_PTR(-ENOENT))
		tfm = crypto_alloc_shash(md5 ? "md5-lib" : "sha1-lib", 0, 0);
	if (tfm == ERR_PTR(-ENOMEM))
		return -ENOMEM;
	if (IS_ERR(tfm))
		return amq_refuse(why, -EOPNOTSUPP,
				  "the kernel's crypto API lacks this hash");
	h->digest = tfm;
	return 0;
}

void amq_hash_extra_destroy(struct amq_hasher *h)
{
	crypto_free_shash(h->digest);
}

u64 amq_hash_extra(const struct amq_hasher *h, const void *key, size_t len)
{
	switch (h->hash) {
	case AMQ_HASH_MULTIPLY_SHIFT:
		return multiply_shift(h->key, get_unaligned_le64(key));
	case AMQ_HASH_JENKINS:
		return jenkins(key, len, h->seed);
	case AMQ_HASH_MURMUR3:
		return twice(murmur3, key, len, h->seed);
	case AMQ_HASH_SUPERFAST:
		return twice(superfast, key, len, h->seed);
	case AMQ_HASH_MD5:
	case AMQ_HASH_SHA1:
		return digest(h, key, len);
	default:
		return get_unaligned_le64(key);
	}
}
