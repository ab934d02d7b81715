/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQCTL_CAPTURE_H
#define AMQCTL_CAPTURE_H

#include "entry.h"

struct capture_stats {
	size_t packets;
	size_t keyless;
};

/*
 * Streams the key of each packet of a pcap or pcapng file, "-" for standard
 * input, to @fn. The entries have no text. Returns 0, or -1 if the capture
 * could not be read to its end.
 */
int capture_read(const char *path, enum amq_match match, entry_fn *fn,
		 void *ctx, struct capture_stats *stats);

#endif
