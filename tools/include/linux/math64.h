/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_MATH64_H
#define SHIM_LINUX_MATH64_H

#include <linux/kernel.h>

#define div_u64(n, d)			((u64)(n) / (d))
#define DIV_ROUND_UP_ULL(n, d)		DIV_ROUND_UP((u64)(n), d)
#define DIV_ROUND_CLOSEST_ULL(n, d)	div_u64((n) + (d) / 2, d)

/* In halves, since a 32-bit compiler has no wider type. @shift is 64 or more. */
static inline u64 mul_u64_u64_shr(u64 a, u64 b, unsigned int shift)
{
	u64 low = (u64)(u32)a * (u32)b;
	u64 left = (a >> 32) * (u32)b + (low >> 32);
	u64 right = (b >> 32) * (u32)a + (u32)left;

	return ((a >> 32) * (b >> 32) + (left >> 32) + (right >> 32)) >> (shift - 64);
}

unsigned long int_sqrt(unsigned long n);

#endif
