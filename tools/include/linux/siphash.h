/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_SIPHASH_H
#define SHIM_LINUX_SIPHASH_H

#include <linux/unaligned.h>
#include <sodium/crypto_shorthash_siphash24.h>

typedef struct {
	u64 key[2];
} siphash_key_t;

static inline u64 siphash(const void *data, size_t len, const siphash_key_t *key)
{
	u8 secret[16], out[8];

	put_unaligned_le64(key->key[0], secret);
	put_unaligned_le64(key->key[1], secret + 8);
	crypto_shorthash_siphash24(out, data, len, secret);
	return get_unaligned_le64(out);
}

#endif
