/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each list's last good copy. Its entry in NOTE_LISTS has:
 *
 *	copy		the digest of its addresses
 *	stamp		the state of the source from which that was read
 *	entries		how many that had
 *	changed		when the addresses last differed
 *	error		why the source as it is now gave no copy
 *	refused		the state of a source that only a person's apply tries again
 */
#ifndef AMQCTL_LISTS_H
#define AMQCTL_LISTS_H

#include "feeds.h"
#include "options.h"
#include "store/store.h"

/**
 * struct run - one apply
 * @kernel: the way to the module
 * @notes: what earlier ones left
 * @config: the file
 * @asking: what to download
 * @force: the guards are off
 * @is_last: it has --last, and so may have nobody watching
 * @has_trouble: its status is to be 1
 */
struct run {
	struct kernel *kernel;
	struct notes notes;
	struct config config;
	enum asking asking;
	bool force;
	bool is_last;
	bool has_trouble;
};

void run_take_options(struct run *r, const struct options *opts);

/* Brings the copies up to date, and reports those that fail. Returns -1 if that bars the apply. */
int lists_update(struct run *r);

/* Adds the addresses of the copy, if there is one. Returns 0 or -1, likewise. */
int list_gather(struct run *r, const struct section *s, const struct list *l, struct keyset *set);

/* Takes back the new copies, since they would cut the host off, and keeps the timer from them. */
void lists_withdraw(struct run *r);

/* Forgets what the file no longer names. */
void lists_prune(struct run *r);

/* The path of the copy, or NULL. */
const char *list_copy(const struct notes *n, const struct list *l, char path[PATH_MAX]);

/* What is wrong with the list or its download, or NULL. */
const char *list_error(struct notes *n, const struct list *l);

/* Turns @set, which it uses up, into an exact table and ranges. Returns 0 or -1. */
int contents_build(const char *name, struct keyset *set, struct amq_contents *parts);

/* In location.c. The database, or NULL; and the reading of one country or AS from it. */
const char *location_database(void);
int location_read(struct run *r, const struct list *l, struct keyset *set, size_t *entries);

/* Whether the copy is missing, or is to be made again. */
bool list_is_behind(struct run *r, const struct list *l);

#endif
