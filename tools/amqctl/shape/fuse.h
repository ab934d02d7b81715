/* SPDX-License-Identifier: GPL-2.0 */
/* Building a fuse filter, which needs all of its keys at once. */
#ifndef AMQCTL_FUSE_H
#define AMQCTL_FUSE_H

#include "entries/keyset.h"

/* Gives @shape the segments for its capacity. */
void fuse_size(struct amq_shape *shape);

/* Sizes @shape to the distinct keys of @set, and changes its seed if it must. */
int fuse_build(const char *name, struct amq_shape shape, const struct keyset *set,
	       struct amq_table **table);

#endif
