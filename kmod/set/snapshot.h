/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQ_SET_SNAPSHOT_H
#define AMQ_SET_SNAPSHOT_H

#include "set.h"

/* The encoded structures need no alignment. */
void amq_shape_encode(const struct amq_shape *shape, void *out);
int amq_shape_decode(const void *in, struct amq_shape *shape, struct amq_why *why);
void amq_head_encode(const struct amq_head *head, void *out);
int amq_head_decode(const void *in, struct amq_head *head, struct amq_why *why);

bool amq_snapshot_has_magic(const void *data, size_t size);
int amq_snapshot_decode(const void *data, size_t size,
			struct amq_contents *parts, struct amq_why *why);

/* The caller holds the set's mutex across both. */
size_t amq_snapshot_size(const struct amq_set *set);
void amq_snapshot_encode(struct amq_set *set, void *out);

#endif
