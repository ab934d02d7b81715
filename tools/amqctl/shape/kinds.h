/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What amqctl knows of each kind, beside its &struct amq_table_ops: its name, and
 * how to get from a rate to a geometry, and from a fill to a rate.
 */
#ifndef AMQCTL_KINDS_H
#define AMQCTL_KINDS_H

#include "table/table.h"

#define KINDS (AMQ_KIND_TIMED + 1)

const char *kind_name(enum amq_kind kind);
bool kind_takes_bounds(enum amq_kind kind);

/* The first choice for keys that age, for exact addresses, and for the rest. */
enum amq_kind kind_by_default(bool ages, bool exact);

/* The rate that a shape's goal asks for, or 0 if it asks for bits or none. */
double sizing_asked(const struct amq_shape *shape);

/* Gives @shape the least geometry for its capacity and goal. Returns 0 or -1. */
int sizing_fit(struct amq_shape *shape);

/* The expected false-positive rate at the present fill, and at capacity. */
double sizing_rate(const struct amq_head *head);
double sizing_rate_when_full(const struct amq_head *head);

static inline double load_factor(const struct amq_head *head)
{
	return (double)head->count[0] / AMQ_SLOTS / head->shape.cells;
}

static inline double bits_per_key(const struct amq_head *head)
{
	return 8.0 * amq_shape_size(&head->shape) / amq_head_count(head);
}

/* Only a table of tags has a load factor. */
static inline bool has_load_factor(const struct amq_shape *shape)
{
	return shape->width && amq_kind_ops(shape->kind)->fills_up;
}

#endif
