/* SPDX-License-Identifier: GPL-2.0 */
/* A whole vector back end, as simd.h describes one. The includer names it. */
#include "simd.h"

/* sparse has no vector types. */
#ifndef __CHECKER__

#include "block_vector.h"
#include "cuckoo_vector.h"

void BACK_END(const struct amq_table *t, struct amq_vector_job *job)
{
	/* No cuckoo table is given to a back end that has only two lanes. */
	if (WIDTH == 2 || t->vectors == AMQ_BLOCK_VECTORS)
		block_batch(t, job);
	else
		cuckoo_batch(t, &job->keys, job->answers);
	if (!job->adds)
		job->hits = count_hits(job->answers, job->keys.count);
}

#endif
