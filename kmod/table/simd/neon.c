// SPDX-License-Identifier: GPL-2.0
#define WIDTH 2
#define BACK_END amq_neon
#include "vector_batch.h"
