/* SPDX-License-Identifier: GPL-2.0 */
/* The vector back ends: for block tables, and on x86 for lookups in cuckoo tables. */
#ifndef AMQ_TABLE_SIMD_H
#define AMQ_TABLE_SIMD_H

#include "table.h"

/* Fewer keys than this do not repay saving the user's vector registers. */
#define AMQ_SIMD_MIN_KEYS 16

#if defined(CONFIG_AMQ_X86_SIMD) || defined(CONFIG_AMQ_NEON)

enum amq_backend amq_simd_best(void);

/* Both return false, with nothing done, if the scalar path must run. */
bool amq_simd_contains(const struct amq_table *t, struct amq_keys keys,
		       u8 *answers, unsigned int *hits);
bool amq_simd_add(struct amq_table *t, struct amq_keys keys);

/*
 * Only for simd.c, inside its guard. They return how many keys they found or,
 * without @answers, add the keys.
 */
unsigned int amq_avx2(const struct amq_table *t, const struct amq_keys *keys,
		      u8 *answers);
unsigned int amq_avx512(const struct amq_table *t, const struct amq_keys *keys,
			u8 *answers);
unsigned int amq_neon(const struct amq_table *t, const struct amq_keys *keys,
		      u8 *answers);

#else

static inline enum amq_backend amq_simd_best(void)
{
	return AMQ_BACKEND_SCALAR;
}

static inline bool amq_simd_contains(const struct amq_table *t,
				     struct amq_keys keys, u8 *answers,
				     unsigned int *hits)
{
	return false;
}

static inline bool amq_simd_add(struct amq_table *t, struct amq_keys keys)
{
	return false;
}

#endif
#endif
