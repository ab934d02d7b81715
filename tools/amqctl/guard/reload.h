/* SPDX-License-Identifier: GPL-2.0 */
/* Refusing new contents that are seldom meant. Each returns 0, or -1 with the refusal reported. */
#ifndef AMQCTL_RELOAD_H
#define AMQCTL_RELOAD_H

#include "entries/keyset.h"
#include "store/store.h"

/* How many addresses of each family, or else in the first how many keys. */
struct cover {
	double addresses[AMQ_FAMILIES];
};

/* An approximate table's keys all count as IPv4. */
int cover_of(const struct amq_contents *c, struct cover *cover);

/* This is only for what is in use. @name is for the message. */
int reload_check_growth(const char *name, struct cover before, struct cover after);

enum reload {
	RELOAD_SETS_EXEMPTIONS	= 1 << 0,
	RELOAD_MUST_NOT_SHRINK	= 1 << 1,
	RELOAD_SETS_CAPACITY	= 1 << 2,	/* as the user asked */
};

/*
 * All guards of contents that are to replace those of @f, the one against a lock-out too.
 * With MUST_NOT_SHRINK, @entries is how many they were made of, before any were merged.
 */
int reload_guard(struct filter *f, const struct amq_contents *c, u64 entries, unsigned int how);

/* Likewise for both of a swap. It takes the turn, if they are in the kernel. */
int reload_guard_swap(struct filter *a, struct filter *b);

#endif
