/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQCTL_CAPTURE_H
#define AMQCTL_CAPTURE_H

#include "entry.h"

struct capture_stats {
	size_t packets, keyless;
};

/* Streams the key of each packet, without text, to @fn. Returns 0, or -1 if it stops short. */
int capture_read(const char *path, enum amq_match match, entry_fn *fn, void *ctx,
		 struct capture_stats *stats);

#endif
