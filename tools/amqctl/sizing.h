/* SPDX-License-Identifier: GPL-2.0 */
/* From a capacity and a rate to a geometry, and from a fill to a rate. */
#ifndef AMQCTL_SIZING_H
#define AMQCTL_SIZING_H

#include "table/table.h"

/* The rate that a shape's goal asks for, or 0 if it asks for bits or none. */
double sizing_asked(const struct amq_shape *shape);

/* Gives @shape the least geometry for its capacity and goal. Returns 0 or -1. */
int sizing_fit(struct amq_shape *shape);

/* The expected false-positive rate at the present fill, and at capacity. */
double sizing_rate(const struct amq_head *head);
double sizing_rate_when_full(const struct amq_head *head);

#endif
