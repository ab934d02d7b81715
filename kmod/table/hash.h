/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQ_TABLE_HASH_H
#define AMQ_TABLE_HASH_H

#include <linux/siphash.h>

#include "key.h"

struct crypto_shash;

struct amq_hasher {
	enum amq_hash hash;
	u64 seed;
	union {
		u64 key[4];		/* the seed, stretched */
		siphash_key_t secret;
	};
	struct crypto_shash *digest;	/* of md5 and sha1 */
};

int amq_hash_check(enum amq_hash hash, enum amq_key_type type,
		   struct amq_why *why);
int amq_hasher_init(struct amq_hasher *h, enum amq_hash hash, u64 seed,
		    struct amq_why *why);
void amq_hasher_destroy(struct amq_hasher *h);
u64 amq_hash_other(const struct amq_hasher *h, const void *key, size_t len);
void amq_hash_keys(const struct amq_hasher *h, const u8 *keys, size_t len,
		   size_t count, u64 *hashes);

/* In hash_extra.c, under CONFIG_AMQ_EXTRA_HASHES. */
int amq_hash_extra_init(struct amq_hasher *h, struct amq_why *why);
void amq_hash_extra_destroy(struct amq_hasher *h);
u64 amq_hash_extra(const struct amq_hasher *h, const void *key, size_t len);

#define AMQ_GOLDEN 0x9e3779b97f4a7c15ULL

/*
 * The fast hash XORs each little-endian word of the key into its state, and
 * then stirs the state with this bijection. It takes two multiplications: with
 * one, consecutive keys fill a cuckoo table only halfway. It is a macro so
 * that @x can be a u64 or a vector of them, which @times multiplies.
 */
#define amq_fast_stir_by(times, x, key) ({				\
	typeof(times) *const __times = (times);				\
	typeof(x) __x = (x);						\
									\
	__x = __times(__x ^ __x >> 32, 0xd6e8feb86659fd93ULL);		\
	__x = __times((__x ^ __x >> 29) + (key), 0x9fb21c651e98df25ULL);	\
	__x ^ __x >> 32;						\
})

static __always_inline u64 amq_times(u64 a, u64 b)
{
	return a * b;
}

static __always_inline u64 amq_fast_stir(u64 x, u64 key)
{
	return amq_fast_stir_by(amq_times, x, key);
}

static __always_inline u64 amq_fast_start(const struct amq_hasher *h,
					  size_t len)
{
	return h->key[0] + len * AMQ_GOLDEN;
}

static __always_inline u64 amq_hash_fast(const struct amq_hasher *h,
					 const u8 *key, size_t len)
{
	u64 state = amq_fast_start(h, len), tail = 0;

	if (len == 4)
		return amq_fast_stir(state ^ get_unaligned_le32(key), h->key[1]);

	for (; len >= 8; key += 8, len -= 8)
		state = amq_fast_stir(state ^ get_unaligned_le64(key), h->key[1]);
	if (!len)
		return state;
	while (len--)
		tail = tail << 8 | key[len];
	return amq_fast_stir(state ^ tail, h->key[1]);
}

static __always_inline u64 amq_hash(const struct amq_hasher *h,
				    const void *key, size_t len)
{
	if (likely(h->hash == AMQ_HASH_FAST))
		return amq_hash_fast(h, key, len);
	return amq_hash_other(h, key, len);
}

/* Maps @x evenly onto [0, n), so that no table needs a power of two. */
static __always_inline u32 amq_scale(u32 x, u32 n)
{
	return (u64)x * n >> 32;
}

#endif
