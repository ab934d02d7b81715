/* SPDX-License-Identifier: GPL-2.0 */
/*
 * scan_ipv4() again, for lists of millions. That one branches on the length of
 * each octet, and mispredicts; this one finds all four ends at once.
 */
#ifndef AMQCTL_PLAIN_H
#define AMQCTL_PLAIN_H

#include <endian.h>
#include <linux/types.h>
#include <stdint.h>
#include <string.h>

/* How many bytes plain_ipv4() may load, whatever they hold. */
#define PLAIN_REACH 16

#define EACH_BYTE(byte) (0x0101010101010101ULL * (byte))

/* Bit i is set unless p[i] is a digit, for eight bytes. */
static inline unsigned int plain_non_digits(const char *p)
{
	uint64_t x;

	memcpy(&x, p, sizeof(x));
	x = le64toh(x) ^ EACH_BYTE('0');
	x |= (x & EACH_BYTE(0x7f)) + EACH_BYTE(0x80 - 10);
	return (x & EACH_BYTE(0x80)) * 0x0002040810204081ULL >> 56;
}

/* The value of the one to three digits at @p. */
static inline unsigned int plain_number(const char *p, unsigned int len)
{
	uint32_t x;

	memcpy(&x, p, sizeof(x));
	/* Hundreds, tens and units go to bytes 1, 2 and 3. */
	x = (le32toh(x) & 0x0f0f0f0f) << 8 * (4 - len);
	return (x >> 8 & 0xff) * 100 + ((x >> 16) * (10 << 8 | 1) >> 8 & 0xff);
}

/* Returns the end of the address at @p, or NULL. */
static inline const char *plain_ipv4(const char *p, __be32 *address)
{
	unsigned int stops = plain_non_digits(p) | plain_non_digits(p + 8) << 8 |
			     ~0U << PLAIN_REACH;
	unsigned int start = 0;
	uint32_t sum = 0;

#pragma GCC unroll 4
	for (int i = 0; i < 4; i++) {
		unsigned int stop = __builtin_ctz(stops), len = stop - start;
		unsigned int octet;

		if (len < 1 || len > 3 || (i < 3 && p[stop] != '.'))
			return NULL;
		octet = plain_number(p + start, len);
		if (octet > UINT8_MAX)
			return NULL;
		sum = sum << 8 | octet;
		stops &= stops - 1;
		start = stop + 1;
	}
	*address = htobe32(sum);
	return p + start - 1;
}

#endif
