// SPDX-License-Identifier: GPL-2.0
/* The choice and the keying of a table's hash. */
#include "hash.h"

static bool is_extra(enum amq_hash hash)
{
	return hash > AMQ_HASH_SIPHASH;
}

int amq_hash_check(enum amq_hash hash, enum amq_key_type type, struct amq_why *why)
{
	if (hash < AMQ_HASH_FAST || hash > AMQ_HASH_NULL)
		return amq_refuse(why, -EINVAL, "unknown hash");
	if (is_extra(hash) && !IS_ENABLED(CONFIG_AMQ_EXTRA_HASHES))
		return amq_refuse(why, -EOPNOTSUPP,
				  "this hash needs a module built with CONFIG_AMQ_EXTRA_HASHES");
	if (hash == AMQ_HASH_MULTIPLY_SHIFT && type != AMQ_KEY_U64)
		return amq_refuse(why, -EINVAL,
				  "the multiply-shift hash takes u64 keys only");
	if (hash == AMQ_HASH_NULL && type != AMQ_KEY_U64)
		return amq_refuse(why, -EINVAL,
				  "the null hash takes u64 keys only");
	return 0;
}

int amq_hasher_init(struct amq_hasher *h, enum amq_hash hash, u64 seed,
		    struct amq_why *why)
{
	const siphash_key_t master = { { seed, 0 } };
	u8 i;

	*h = (struct amq_hasher){ .hash = hash, .seed = seed };
	for (i = 0; i < ARRAY_SIZE(h->key); i++)
		h->key[i] = siphash(&i, 1, &master);

	if (IS_ENABLED(CONFIG_AMQ_EXTRA_HASHES) && is_extra(hash))
		return amq_hash_extra_init(h, why);
	return 0;
}

void amq_hasher_destroy(struct amq_hasher *h)
{
	if (IS_ENABLED(CONFIG_AMQ_EXTRA_HASHES) && is_extra(h->hash))
		amq_hash_extra_destroy(h);
}

u64 amq_hash_other(const struct amq_hasher *h, const void *key, size_t len)
{
	if (IS_ENABLED(CONFIG_AMQ_EXTRA_HASHES) && is_extra(h->hash))
		return amq_hash_extra(h, key, len);
	return siphash(key, len, &h->secret);
}

static __always_inline void hash_fast_keys(const struct amq_hasher *h,
					   const u8 *keys, size_t len,
					   size_t count, u64 *__restrict hashes)
{
	size_t i;

	for (i = 0; i < count; i++) {
		amq_prefetch_keys(keys + i * len);
		hashes[i] = amq_hash_fast(h, keys + i * len, len);
	}
}

/* Hashes keys that lie end to end. */
void amq_hash_keys(const struct amq_hasher *h, const u8 *keys, size_t len,
		   size_t count, u64 *hashes)
{
	if (h->hash == AMQ_HASH_FAST && len == 4)
		hash_fast_keys(h, keys, 4, count, hashes);
	else if (h->hash == AMQ_HASH_FAST && len == 8)
		hash_fast_keys(h, keys, 8, count, hashes);
	else
		for (; count; count--, keys += len)
			*hashes++ = amq_hash(h, keys, len);
}
