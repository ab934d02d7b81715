/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Warnings that a filter cuts off addresses which the host is likely to need. Its
 * contents are @c, which need have no table, and @keys if they are known, since an
 * approximate table cannot list them.
 */
#ifndef AMQCTL_LOCKOUT_H
#define AMQCTL_LOCKOUT_H

#include "entries/keyset.h"
#include "store/store.h"

/* Whether what holds a filter can harm listed packets or, with @invert, the others. */
bool harms(const struct filter_info *info, bool invert);

enum lockout {
	LOCKOUT_LISTED,		/* the contents are in the filter */
	LOCKOUT_UNLISTED,	/* they are all that an allowlist has */
	LOCKOUT_REMOVED,	/* they are leaving an allowlist */
};

/* Returns how many sorts of needed address are cut off, or -1. */
int lockouts(const struct filter_info *info, enum lockout how, const struct amq_contents *c,
	     const struct keyset *keys, bool quietly);

#endif
