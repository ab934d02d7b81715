/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_BITOPS_H
#define SHIM_LINUX_BITOPS_H

#include <linux/bits.h>
#include <linux/types.h>

#define hweight32 __builtin_popcount
#define hweight64 __builtin_popcountll
#define __ffs64 __builtin_ctzll
#define fls(x) ((x) ? 32 - __builtin_clz(x) : 0)

static inline u32 rol32(u32 x, unsigned int n)
{
	return x << n | x >> (32 - n);
}

#endif
