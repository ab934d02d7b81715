/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQCTL_COVERAGE_H
#define AMQCTL_COVERAGE_H

#include "input/entry.h"
#include "table/set.h"

/* The weakest answer that @set gives for any address of a range. */
enum amq_answer range_answer(const struct amq_set *set, const struct entry *range);

#endif
