/* SPDX-License-Identifier: GPL-2.0 */
/* Keys as text. Scanners report nothing; those that return a pointer return the end, or NULL. */
#ifndef AMQCTL_ADDRESS_H
#define AMQCTL_ADDRESS_H

#include <arpa/inet.h>
#include <stdbool.h>

#include "entry.h"

#define IPV4_LEN 4
#define IPV6_LEN 16
#define IPV4_OFFSET (IPV6_LEN - IPV4_LEN)
#define address_is_mapped(bytes) (!memcmp(bytes, "\0\0\0\0\0\0\0\0\0\0\xff\xff", IPV4_OFFSET))

struct address {
	uint8_t bytes[IPV6_LEN];	/* with IPv4 as ::ffff:a.b.c.d */
	bool colons, dots;		/* how it was written */
};

/* Text is broken if it was meant as an entry, but is wrong. */
enum verdict { SCAN_NONE, SCAN_FOUND, SCAN_BROKEN };
#define scan_broken(out, cause) ((out)->why = (cause), SCAN_BROKEN)

struct scanned {
	struct entry entry;	/* points to the key below; has its text even if broken */
	const char *why;
	bool bare, port;	/* it has no length or last address; a port followed it */
	uint8_t ends[2][IPV6_LEN];
	struct amq_flow flow;
	__le64 number;
};

const char *scan_decimal(const char *p, unsigned int max, unsigned int *value);
const char *scan_ipv4(const char *p, __be32 *address);
const char *scan_address(const char *p, struct address *address);
enum verdict scan_ip(const char *p, struct scanned *out);
enum verdict scan_pair(const char *first, const char *last, struct scanned *out);
enum verdict scan_entry(enum amq_key_type type, const char *p, struct scanned *out);
extern const char *const scan_expected[];
bool ip_starts_prefix(const struct entry *address, unsigned int bits);
bool ip_widen(struct scanned *ip, unsigned int bits);

/* The prefix length that a netmask, a wildcard mask or a range stands for, or -1. */
int ip_mask_len(const char *p);
int ip_prefix_len(const struct entry *entry);

#endif
