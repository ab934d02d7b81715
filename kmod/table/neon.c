// SPDX-License-Identifier: GPL-2.0
#define WIDTH 2
#include "vector_batch.h"

unsigned int amq_neon(const struct amq_table *t, const struct amq_keys *keys,
		      u8 *answers)
{
	return vector_batch(t, keys, answers);
}
