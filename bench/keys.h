/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The keys of every benchmark. Each is a bijection of its number, so a set of
 * n keys holds those numbered below n, and any other is known to be absent.
 */
#ifndef BENCH_KEYS_H
#define BENCH_KEYS_H

#include <linux/types.h>

/* Vigna's SplitMix64, which also serves as the random numbers. */
static inline u64 nth_u64(u64 n)
{
	n = (n + 1) * 0x9e3779b97f4a7c15ULL;
	n = (n ^ n >> 30) * 0xbf58476d1ce4e5b9ULL;
	n = (n ^ n >> 27) * 0x94d049bb133111ebULL;
	return n ^ n >> 31;
}

/* Only the last is 0.0.0.0, which ipset refuses. */
static inline u32 nth_address(u32 n)
{
	n = (n + 1) * 0x9e3779b1;
	n = (n ^ n >> 16) * 0x85ebca6b;
	n = (n ^ n >> 13) * 0xc2b2ae35;
	return n ^ n >> 16;
}

/* Under 2001:db8::/32. */
static inline void nth_address6(u32 n, u8 addr[16])
{
	u64 high = 0x20010db8ULL << 32 | nth_address(n), low = nth_u64(n);
	int i;

	for (i = 0; i < 8; i++) {
		addr[i] = high >> (56 - 8 * i);
		addr[8 + i] = low >> (56 - 8 * i);
	}
}

/* The start of a /28. These alone are no bijection: a few in a thousand repeat. */
static inline u32 nth_subnet(u32 n)
{
	return nth_address(n) & ~15U;
}

#endif
