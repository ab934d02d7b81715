/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQ_TABLE_EXACT_H
#define AMQ_TABLE_EXACT_H

#include "buckets.h"

/* Both need a table that nobody else is writing. */
unsigned int amq_exact_list(const struct amq_table *t, u32 bucket,
			    __be32 addrs[AMQ_SLOTS]);
struct amq_table *amq_exact_grow(const struct amq_table *t, const char **why);

#endif
