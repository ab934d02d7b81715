/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQCTL_PRINT_H
#define AMQCTL_PRINT_H

#include "table/ranges.h"

/* Prints ranges and sorted IPv4 addresses as one ascending list, for load. */
void print_entries(const struct amq_ranges *ranges, const __be32 *addrs,
		   size_t count);

#endif
