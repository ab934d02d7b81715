/* SPDX-License-Identifier: GPL-2.0 */
/* Warnings for a filter that drops packets. */
#ifndef AMQCTL_HAZARDS_H
#define AMQCTL_HAZARDS_H

#include "keyset.h"
#include "store/store.h"

/* Whether an attachment drops the packets whose source the filter holds. */
bool drops_sources(const struct filter_info *info);

/*
 * Warns if @c holds addresses that the host is likely to need. An approximate
 * table cannot be listed, so pass its @keys where they are known.
 */
void hazards_warn(const char *name, const struct amq_contents *c,
		  const struct keyset *keys);

/* Warns if a filter that drops goes from exact to approximate. */
void hazards_warn_kind(const struct filter_info *old, const struct amq_head *new);

#endif
