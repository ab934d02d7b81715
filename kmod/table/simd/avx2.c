// SPDX-License-Identifier: GPL-2.0
#define WIDTH 4
#define BACK_END amq_avx2
#include "vector_batch.h"
