/* SPDX-License-Identifier: GPL-2.0 */
/* Counts each source's packets in a period, in fixed memory and never too high. */
#ifndef AMQ_TABLE_RATE_H
#define AMQ_TABLE_RATE_H

#include "base.h"

struct amq_rate;

struct amq_rate *amq_rate_new(size_t bytes, u64 seed);
void amq_rate_free(struct amq_rate *r);
u32 amq_rate_count(struct amq_rate *r, const void *addr, size_t len, u32 period);
unsigned int amq_rate_top(const struct amq_rate *r, u32 period, struct amq_talker *out,
			  unsigned int most);

#endif
