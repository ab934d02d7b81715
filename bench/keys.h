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

/*
 * Each prefix lies at random in a /17 of its own, and has one of the 16
 * lengths from /17 to /32. Returns an address in it, picked by @host.
 */
#define PREFIX_SLOTS 0x20000

static inline u32 nth_prefix_len(u32 n)
{
	return 17 + n % 16;
}

static inline u32 nth_prefix(u32 n, u32 host)
{
	u32 slot = (n + 1) * 0x9e3779b1 << 15;
	u32 hosts = (1U << (32 - nth_prefix_len(n))) - 1;

	slot |= nth_address(n) >> 17;
	return (slot & ~hosts) | (host & hosts);
}

#endif
