/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_JHASH_H
#define SHIM_LINUX_JHASH_H

#include <linux/bitops.h>

#define JHASH_INITVAL 0xdeadbeef

/* Each step of lookup3 is the one before, with the words turned by one. */
static inline void lookup3_mix(u32 *word[3])
{
	static const u8 turns[] = { 4, 6, 8, 16, 19, 4 };
	int i;

	for (i = 0; i < 6; i++) {
		u32 *x = word[i % 3], *y = word[(i + 1) % 3];
		u32 *z = word[(i + 2) % 3];

		*x = (*x - *z) ^ rol32(*z, turns[i]);
		*z += *y;
	}
}

static inline void lookup3_final(u32 *word[3])
{
	static const u8 turns[] = { 14, 11, 25, 16, 4, 14, 24 };
	int i;

	for (i = 0; i < 7; i++) {
		u32 *x = word[(i + 2) % 3], y = *word[(i + 1) % 3];

		*x = (*x ^ y) - rol32(y, turns[i]);
	}
}

#define __jhash_mix(a, b, c)	lookup3_mix((u32 *[]){ &(a), &(b), &(c) })
#define __jhash_final(a, b, c)	lookup3_final((u32 *[]){ &(a), &(b), &(c) })

#endif
