/* SPDX-License-Identifier: GPL-2.0 */
/* The vector back ends: for block tables, and on x86 for lookups in cuckoo tables. */
#ifndef AMQ_TABLE_SIMD_H
#define AMQ_TABLE_SIMD_H

#include "table/table.h"

/* Fewer keys than this do not repay saving the user's vector registers. */
#define AMQ_SIMD_MIN_KEYS 16

/* Keys to add, or else to look up; which gives @answers, and their @hits. */
struct amq_vector_job {
	struct amq_keys keys;
	bool adds;
	u8 *answers;
	unsigned int hits;
};

#if defined(CONFIG_AMQ_X86_SIMD) || defined(CONFIG_AMQ_NEON)

enum amq_backend amq_simd_best(void);

/* Returns false, with nothing done, if the scalar path must run. */
bool amq_simd_run(const struct amq_table *t, struct amq_vector_job *job);

/* Only for simd.c, inside its guard. */
void amq_avx2(const struct amq_table *t, struct amq_vector_job *job);
void amq_avx512(const struct amq_table *t, struct amq_vector_job *job);
void amq_neon(const struct amq_table *t, struct amq_vector_job *job);

#else

static inline enum amq_backend amq_simd_best(void)
{
	return AMQ_BACKEND_SCALAR;
}

static inline bool amq_simd_run(const struct amq_table *t, struct amq_vector_job *job)
{
	return false;
}

#endif
#endif
