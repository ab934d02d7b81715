/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQCTL_COVERAGE_H
#define AMQCTL_COVERAGE_H

#include "input/entry.h"
#include "set/edit.h"

/* The first and last address of the first range that ends at @addr or later. */
const u8 *range_from(const struct amq_ranges *r, const u8 *addr, size_t len);

double addresses_in(const struct amq_ranges *r, enum amq_family family);

/* The weakest answer that @set gives for any address of a range. */
enum amq_answer range_answer(const struct amq_set *set, const struct entry *range);

#endif
