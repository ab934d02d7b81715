/* SPDX-License-Identifier: GPL-2.0 */
/* What other commands need to know of the file that was last applied. */
#ifndef AMQCTL_APPLIED_H
#define AMQCTL_APPLIED_H

#include "notes.h"
#include "store/store.h"

/**
 * struct applied - that file
 * @notes: its notes
 * @config: its sections, and no path if there is no such file
 */
struct applied {
	struct notes notes;
	struct config config;
};

/* @a starts as zeros, and needs applied_close() in any case. Returns 0 or -1. */
int applied_open(struct applied *a);

/* For a command that can do without it: opens it if it can, unless all of @infos are files. */
void applied_open_for(struct applied *a, const struct buffer *infos);
void applied_close(struct applied *a);

/*
 * Appends each of @infos that amq-state is to save in the working directory. Of the file's
 * filters those are the bans, without their attachments, since apply puts back the rest.
 */
int applied_leave_out(struct buffer *infos, struct buffer *kept);

/* An array with an object for each section, as status --json prints it. */
json_t *applied_json(struct applied *a, const struct buffer *infos);

/* An array that names each list of the section which has the address. */
json_t *applied_lists_with(struct applied *a, const struct section *s, const u8 *address,
			   size_t len);

#endif
