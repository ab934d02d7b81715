/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_MATH64_H
#define SHIM_LINUX_MATH64_H

#include <linux/kernel.h>

#define div_u64(n, d)			((u64)(n) / (d))
#define DIV_ROUND_UP_ULL(n, d)		DIV_ROUND_UP((u64)(n), d)
#define DIV_ROUND_CLOSEST_ULL(n, d)	div_u64((n) + (d) / 2, d)
#define mul_u64_u64_shr(a, b, n)	((u64)((unsigned __int128)(a) * (b) >> (n)))

unsigned long int_sqrt(unsigned long n);

#endif
