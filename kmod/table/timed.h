/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQ_TABLE_TIMED_H
#define AMQ_TABLE_TIMED_H

#include "table.h"

/* Gives the live entries one by one, with their Unix times. @cursor starts at 0. */
bool amq_timed_next(const struct amq_table *t, u64 *cursor, struct amq_entry *entry);

static inline size_t amq_timed_buckets(const struct amq_shape *shape)
{
	return (size_t)shape->cells + shape->cells2;
}

/*
 * For each bucket, a bit for each entry that a sender made. A copy that is taken beside a
 * writer errs only for the slots that changed meanwhile, and so only in the room that is left.
 */
static inline u8 *amq_timed_senders(const struct amq_table *t)
{
	return t->data + t->size - amq_timed_buckets(&t->head.shape);
}

/* The Unix time at which the table's clock read zero. */
s64 amq_timed_epoch(const struct amq_table *t);

/* What a snapshot keeps of a table's clock: see uapi/amq_snapshot.h. */
struct amq_timed_clock {
	s64 epoch;
	u32 reading;
	bool is_behind;
};

/* The second is for a table that has its entries, and no reader yet. */
struct amq_timed_clock amq_timed_clock(const struct amq_table *t);
void amq_timed_set_clock(struct amq_table *t, struct amq_timed_clock saved);

#endif
