/* SPDX-License-Identifier: GPL-2.0 */
/* Single addresses as text. */
#ifndef AMQCTL_ADDRESS_H
#define AMQCTL_ADDRESS_H

#include <netinet/in.h>

#include "scan.h"

#define IPV4_LEN 4
#define IPV6_LEN 16
#define IPV4_OFFSET (IPV6_LEN - IPV4_LEN)

#define IPV4_BITS 32
#define IPV6_BITS 128
#define MAPPED_BITS (IPV6_BITS - IPV4_BITS)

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

/*
 * These return the end, or NULL. What follows is for the caller to judge.
 * Unlike inet_pton(), they take zero-padded octets, as decimal.
 */
const char *scan_ipv4(const char *p, __be32 *address);
const char *scan_address(const char *p, struct address *address);
const char *scan_port(const char *p, __be16 *port);

/* Whether an address lies in ::ffff:0:0/96. */
bool address_is_mapped(const void *bytes);

/* Spells 4 or 16 bytes; the latter without dots if mapped. Returns @buf. */
const char *address_format(const void *bytes, size_t len,
			   char buf[INET6_ADDRSTRLEN]);

#endif
