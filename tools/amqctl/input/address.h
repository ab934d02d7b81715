/* SPDX-License-Identifier: GPL-2.0 */
/* Single addresses as text. */
#ifndef AMQCTL_ADDRESS_H
#define AMQCTL_ADDRESS_H

#include <netinet/in.h>

#include "scan.h"

#define IPV4_LEN 4
#define IPV6_LEN 16
#define IPV4_OFFSET (IPV6_LEN - IPV4_LEN)

/**
 * struct address - an address, and how it was written
 * @bytes: with IPv4 as ::ffff:a.b.c.d
 * @colons: in IPv6 notation
 * @dots: as a dotted quad, or ending in one
 */
struct address {
	uint8_t bytes[IPV6_LEN];
	bool colons;
	bool dots;
};

/* Like inet_pton(), but zero-padded octets are decimal. Returns the end. */
static inline const char *scan_ipv4(const char *p, __be32 *address)
{
	uint32_t sum = 0;

#pragma GCC unroll 4
	for (int i = 0; i < IPV4_LEN; i++) {
		unsigned int octet;

		if ((i && *p++ != '.') || !is_digit(*p))
			return NULL;
		octet = *p++ - '0';
		if (is_digit(*p)) {
			octet = octet * 10 + (*p++ - '0');
			if (is_digit(*p))
				octet = octet * 10 + (*p++ - '0');
		}
		if (octet > UINT8_MAX)
			return NULL;
		sum = sum << 8 | octet;
	}
	*address = htonl(sum);
	return p;
}

/* Both return the end, or NULL. What follows is for the caller to judge. */
const char *scan_address(const char *p, struct address *address);
const char *scan_port(const char *p, __be16 *port);

/* Whether an address lies in ::ffff:0:0/96. */
bool address_is_mapped(const void *bytes);

/* Spells 4 or 16 bytes; the latter without dots if mapped. Returns @buf. */
const char *address_format(const void *bytes, size_t len,
			   char buf[INET6_ADDRSTRLEN]);

#endif
