/* SPDX-License-Identifier: GPL-2.0 */
/* Entries of ip keys: addresses, prefixes and ranges. */
#ifndef AMQCTL_IP_H
#define AMQCTL_IP_H

#include "scan.h"

enum verdict ip_scan(const char *p, struct scanned *out);

/* The range between two columns, which hold addresses or integers. */
enum verdict ip_scan_pair(const char *first, const char *last,
			  struct scanned *out);

/* Whether a range is more likely an address and its netmask. */
bool ip_pair_is_netmask(const char *first, const char *last);

/* Widens the single address in @out to its prefix of @bits. */
void ip_widen(struct scanned *out, unsigned int bits);

/* The length of the prefix that a range is, or -1. */
int ip_prefix_len(const struct entry *entry);

void ip_format(const struct entry *entry, char buf[ENTRY_TEXT_SIZE]);

#endif
