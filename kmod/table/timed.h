/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQ_TABLE_TIMED_H
#define AMQ_TABLE_TIMED_H

#include "table.h"

/* Gives the live entries one by one, with their Unix times. @cursor starts at 0. */
bool amq_timed_next(const struct amq_table *t, u64 *cursor, struct amq_entry *entry);

/* The Unix time at which the table's clock read zero, for a snapshot. */
s64 amq_timed_epoch(const struct amq_table *t);
void amq_timed_set_epoch(struct amq_table *t, s64 epoch);

#endif
