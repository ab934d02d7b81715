/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The lookup of one key, which is what a packet costs. The usual kinds are inline,
 * so that a caller with a constant length gets straight code for it.
 */
#ifndef AMQ_TABLE_LOOKUP_H
#define AMQ_TABLE_LOOKUP_H

#include "block.h"
#include "cuckoo.h"
#include "exact.h"

bool amq_bloom_contains(const struct amq_table *t, const void *key, size_t len);
bool amq_fuse_contains(const struct amq_table *t, const void *key, size_t len);
bool amq_semisort_contains(const struct amq_table *t, const void *key, size_t len);
bool amq_timed_contains(const struct amq_table *t, const void *key, size_t len);
bool amq_window_contains(const struct amq_table *t, const void *key, size_t len);

static __always_inline enum amq_answer
amq_table_answer(const struct amq_table *t, const void *key, size_t len)
{
	if (likely(t->head.shape.kind == AMQ_KIND_EXACT))
		return AMQ_YES * amq_exact_contains(t, key, len);
	switch (t->head.shape.kind) {
	case AMQ_KIND_BLOCK:
		return AMQ_MAYBE * amq_block_contains(t, key, len);
	case AMQ_KIND_CUCKOO:
		return AMQ_MAYBE * amq_cuckoo_contains(t, key, len);
	case AMQ_KIND_TIMED:
		return AMQ_YES * amq_timed_contains(t, key, len);
	case AMQ_KIND_FUSE:
		return AMQ_MAYBE * amq_fuse_contains(t, key, len);
	case AMQ_KIND_SEMISORT:
		return AMQ_MAYBE * amq_semisort_contains(t, key, len);
	case AMQ_KIND_BLOOM:
		return AMQ_MAYBE * amq_bloom_contains(t, key, len);
	default:
		return AMQ_MAYBE * amq_window_contains(t, key, len);
	}
}

#endif
