/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Warnings of changes that are allowed, but seldom meant. Each comes before its
 * change, and returns 0, or -1 if the filter could not be read.
 */
#ifndef AMQCTL_HAZARDS_H
#define AMQCTL_HAZARDS_H

#include "entries/keyset.h"
#include "store/store.h"

static inline bool is_in_use(const struct filter_info *info)
{
	return info->attachment_count || info->has_rule || info->has_writer;
}

double addresses_in(const struct amq_ranges *r, enum amq_family family);

void warn_of_lasting_ranges(const char *name, const struct amq_shape *shape,
			    const struct amq_ranges *ranges);

/* Of an attachment that @f is to get. */
int warn_of_attachment(struct filter *f, struct attachment *a);

/*
 * Of entries that @f is to gain: @c, which need have no table, and @keys if
 * they are known, since an approximate table cannot list them.
 */
int warn_of_entries(struct filter *f, const struct amq_contents *c,
		    const struct keyset *keys);

/* Of entries that @f is to lose, which matters if it is an allowlist. */
int warn_of_deletion(struct filter *f, const struct keyset *keys);
int warn_of_flush(struct filter *f);

/* Of exemptions that are to replace those of @f. */
int warn_of_exemptions(struct filter *f, struct amq_ranges *exempt);

/* Of addresses that are to be exempt no longer. */
int warn_of_unexempting(struct filter *f, const struct amq_ranges *gone);

enum replacement {
	KEEPS_EXEMPTIONS	= 1 << 0,
	MUST_NOT_SHRINK		= 1 << 1,
};

/* Of contents that are to replace those of @f. */
int warn_of_replacement(struct filter *f, const struct amq_contents *c,
			const struct keyset *keys, unsigned int how);

#endif
