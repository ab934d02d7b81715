// SPDX-License-Identifier: GPL-2.0
/* The parts of the shim that are more than a line. */
#include <crypto/hash.h>
#include <linux/math64.h>
#include <linux/slab.h>
#include <math.h>
#include <sys/mman.h>

#include "table/table.h"

#define HUGE_PAGE (2UL << 20)

struct crypto_shash {
	bool sha1;
};

/* Stands for the module's init. */
static void __attribute__((constructor)) start(void)
{
	amq_tables_init();
}

/* Like the kernel's, it uses huge pages where it can. */
void *kvzalloc(size_t size, int flags)
{
	u8 *memory = calloc(1, size);

	if (memory && size >= 2 * HUGE_PAGE) {
		u8 *first = PTR_ALIGN(memory, HUGE_PAGE);

		madvise(first, (memory + size - first) & -HUGE_PAGE,
			MADV_HUGEPAGE);
	}
	return memory;
}

/* Not inline, so that table code can be built without floating point. */
unsigned long int_sqrt(unsigned long n)
{
	return sqrt(n);
}

void *kmemdup(const void *from, size_t size, int flags)
{
	void *copy = malloc(size);

	return copy ? memcpy(copy, from, size) : NULL;
}

struct crypto_shash *crypto_alloc_shash(const char *name, u32 type, u32 mask)
{
	static struct crypto_shash md5 = { false }, sha1 = { true };

	return strcmp(name, "sha1-generic") ? &md5 : &sha1;
}

void crypto_shash_init(struct shash_desc *desc)
{
	if (desc->tfm->sha1)
		SHA1Init(&desc->sha1);
	else
		MD5Init(&desc->md5);
}

void crypto_shash_update(struct shash_desc *desc, const u8 *data, size_t len)
{
	if (desc->tfm->sha1)
		SHA1Update(&desc->sha1, data, len);
	else
		MD5Update(&desc->md5, data, len);
}

void crypto_shash_finup(struct shash_desc *desc, const u8 *data, size_t len,
			u8 *out)
{
	crypto_shash_update(desc, data, len);
	if (desc->tfm->sha1)
		SHA1Final(out, &desc->sha1);
	else
		MD5Final(out, &desc->md5);
}
