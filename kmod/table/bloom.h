/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQ_TABLE_BLOOM_H
#define AMQ_TABLE_BLOOM_H

#include "table.h"

struct amq_table *amq_bloom_compress(const struct amq_table *t,
				     unsigned int percent, const char **why);

#endif
