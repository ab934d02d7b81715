/* SPDX-License-Identifier: GPL-2.0 */
/* Entries of ip keys: addresses, prefixes and ranges. */
#ifndef AMQCTL_IP_H
#define AMQCTL_IP_H

#include "address.h"

enum verdict ip_scan(const char *p, struct scanned *out);

/* Checks the range between two addresses, and sets all but its text. */
enum verdict ip_range(const struct address *first, const struct address *last,
		      struct scanned *out);

/* The length of a netmask, or -1 if its ones are not contiguous. */
int ip_mask_len(const uint8_t *mask, size_t len);

/* Widens the single address in @out to its prefix of @bits. */
void ip_widen(struct scanned *out, unsigned int bits);

/* The length of the prefix that a range is, or -1. */
int ip_prefix_len(const struct entry *entry);

void ip_format(const struct entry *entry, char buf[ENTRY_TEXT_SIZE]);

#endif
