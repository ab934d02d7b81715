/* SPDX-License-Identifier: GPL-2.0 */
/* From the SHAPE options to a shape. */
#ifndef AMQCTL_SHAPE_H
#define AMQCTL_SHAPE_H

#include "options.h"
#include "set/ranges.h"

#define DEFAULT_CAPACITY 10000

/*
 * Settles all but the geometry. What the options do not name comes from @old,
 * or if that is NULL from the defaults. The capacity is 0 unless they name it.
 */
int shape_choose(const struct options *opts, const struct amq_shape *old,
		 struct amq_shape *shape);

/* Refuses ranges in a table that forgets, since they would stay for ever. */
int shape_check_ranges(const char *name, const struct amq_shape *shape,
		       const struct amq_ranges *ranges);

/* The first option, but for the capacity, that @shape goes against, or NULL. */
const char *shape_conflict(const struct options *opts,
			   const struct amq_shape *shape);

#endif
