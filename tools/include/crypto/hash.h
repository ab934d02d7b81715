/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_CRYPTO_HASH_H
#define SHIM_CRYPTO_HASH_H

#include <linux/types.h>
#include <md5.h>
#include <sha1.h>

#define HASH_MAX_DIGESTSIZE SHA1_DIGEST_LENGTH

struct crypto_shash;

struct shash_desc {
	struct crypto_shash *tfm;
	union {
		MD5_CTX md5;
		SHA1_CTX sha1;
	};
};

#define SHASH_DESC_ON_STACK(name, tfm)	struct shash_desc name[1]
#define crypto_free_shash(tfm)		((void)(tfm))

struct crypto_shash *crypto_alloc_shash(const char *name, u32 type, u32 mask);
void crypto_shash_init(struct shash_desc *desc);
void crypto_shash_update(struct shash_desc *desc, const u8 *data, size_t len);
void crypto_shash_finup(struct shash_desc *desc, const u8 *data, size_t len,
			u8 *out);

#endif
