/* SPDX-License-Identifier: GPL-2.0 */
/* A whole vector back end, as simd.h describes one. */
#ifndef AMQ_TABLE_VECTOR_BATCH_H
#define AMQ_TABLE_VECTOR_BATCH_H

#include "simd.h"

#ifdef __CHECKER__
/* sparse has no vector types. */
unsigned int vector_batch(const struct amq_table *t, const struct amq_keys *keys,
			  u8 *answers);
#else

#include "block_vector.h"
#include "cuckoo_vector.h"

/* No cuckoo table is given to a back end that has only two lanes. */
static __always_inline unsigned int
vector_batch(const struct amq_table *t, const struct amq_keys *keys, u8 *answers)
{
	if (WIDTH == 2 || t->head.shape.kind == AMQ_KIND_BLOCK)
		block_batch(t, keys, answers);
	else
		cuckoo_batch(t, keys, answers);
	return answers ? count_hits(answers, keys->count) : 0;
}

#endif
#endif
