/* SPDX-License-Identifier: GPL-2.0 */
/* Refusing a change that would cut the host off from what it needs. */
#ifndef AMQCTL_LOCKOUT_H
#define AMQCTL_LOCKOUT_H

#include "view.h"

/*
 * Returns 0, or -1 with each need reported that the @count @proposals would newly cut off.
 * @attachments, if given, has each &struct amq_attachment that the namespace is to have.
 * @file, if given, is the one that is being applied, and to which the advice refers.
 * The caller has the turn: see kernel_lock(). A @kernel of NULL is one without filters.
 */
int lockout_check(struct kernel *kernel, const struct proposal *proposals, size_t count,
		  const struct buffer *attachments, const char *file);

/* The same for one open filter, unless it has --force. It costs little where it cannot matter. */
int lockout_guard(struct filter *f, struct proposal p);

static inline int lockout_guard_edit(struct filter *f, const struct keyset *set, bool subtracts)
{
	return lockout_guard(f, (struct proposal){ .edit = set, .subtracts = subtracts });
}

static inline int lockout_guard_flush(struct filter *f)
{
	return lockout_guard(f, (struct proposal){ .contents = &(struct amq_contents){} });
}

/* Likewise, if @f is to get the attachment @a, or to lose those that @gone has. */
int lockout_guard_attach(struct filter *f, const struct amq_attachment *a);
int lockout_guard_detach(struct filter *f, const struct buffer *gone);

/* Whether adding that to @f, or taking it away, calls for lockout_guard(). */
bool lockout_may_concern(const struct filter *f, const struct entry *entry, bool subtracts);

#endif
