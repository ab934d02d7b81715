/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Downloads. A URL's entry in NOTE_FEEDS has:
 *
 *	asked		when it was last asked
 *	answered	when it last gave its list, or said that nothing had changed
 *	wait		after a failure, the seconds to wait in place of the key refresh
 *	error		what that failure was
 *	trying		when a download began whose end was never noted
 *	etag, modified	what makes the next request conditional
 */
#ifndef AMQCTL_FEEDS_H
#define AMQCTL_FEEDS_H

#include "notes.h"

enum asking {
	ASK_NONE,
	ASK_UNATTENDED,		/* what is due, unless that was interrupted within the hour */
	ASK_DUE,
	ASK_ALL,
};

/* Downloads side by side. A feed that fails has that in its entry, so only we can fail. */
int feeds_download(struct notes *n, const struct config *c, enum asking asking);

json_t *feed_entry(struct notes *n, const struct list *l);

/* The last download, or NULL. */
const char *feed_file(const struct notes *n, const struct list *l, char path[PATH_MAX]);

/* Notes whether that was a good list. */
void feed_judged(struct notes *n, const struct list *l, bool good);

#endif
