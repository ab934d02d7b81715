/* SPDX-License-Identifier: GPL-2.0 */
/* A range whose first and last address are in two columns. */
#ifndef AMQCTL_PAIR_H
#define AMQCTL_PAIR_H

#include "scan.h"

/* Both are addresses, or both are integers. */
enum verdict pair_scan(const char *first, const char *last,
		       struct scanned *out);

/* Whether the two are more likely an address and its netmask. */
bool pair_is_netmask(const char *first, const char *last);

#endif
