/* SPDX-License-Identifier: GPL-2.0 */
/* The module's sets, called as kmod/core calls them. */
#ifndef BENCH_NATIVE_AMQ_H
#define BENCH_NATIVE_AMQ_H

#include "bench.h"
#include "set/edit.h"

struct amq_shape shape_for(enum amq_kind kind, enum amq_key_type key_type,
			   u32 keys, unsigned int bits);
struct amq_set *set_new(struct amq_shape shape);
void set_free(void *set);
u32 set_add(struct amq_set *set, struct amq_keys keys);

/* Its state is a set. It looks up in batches. */
struct contender amq_contender(const char *name, struct amq_shape shape);

static inline struct amq_table *table_of(const struct amq_set *set)
{
	return amq_set_locked(set)->table;
}

#endif
