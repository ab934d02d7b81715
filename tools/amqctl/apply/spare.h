/* SPDX-License-Identifier: GPL-2.0 */
/* What a section never drops or bans. */
#ifndef AMQCTL_SPARE_H
#define AMQCTL_SPARE_H

#include "lists.h"

/* Puts the host's networks, gateways and resolvers into NOTE_HOST. Returns 0 or -1. */
int spare_survey(struct run *r);

/* Whether the section meets the packets of that device. */
bool section_covers(const struct section *s, const char *name);

/* Makes @exempt, which is NULL, of those and of @allowed. Returns 0 or -1. */
int spare_choose(struct run *r, const struct section *s, const struct amq_ranges *allowed,
		 struct amq_ranges **exempt);

#endif
