// SPDX-License-Identifier: GPL-2.0
#define WIDTH 8
#define BACK_END amq_avx512
#include "vector_batch.h"
