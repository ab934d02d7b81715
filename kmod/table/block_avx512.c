// SPDX-License-Identifier: GPL-2.0
#define WIDTH 8
#include "block_vector.h"

void amq_block_avx512(const struct amq_table *t, const struct amq_keys *keys,
		      u8 *answers)
{
	vector_run(t, keys, answers);
}
