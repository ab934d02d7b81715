/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What apply remembers, in the folder "apply" of the state directory:
 *
 *	last.conf	the file as it was last applied, below a line with its path
 *	DIGEST.feed	what a URL last gave, good or bad
 *	DIGEST.amq	a list's last good copy, as a snapshot, named after its addresses
 *	*.json		the notes of enum topic
 *
 * Each is only ever replaced whole, and is written before any other that names it.
 */
#ifndef AMQCTL_NOTES_H
#define AMQCTL_NOTES_H

#include <jansson.h>
#include <limits.h>

#include "config.h"
#include "store/disk.h"

enum topic {
	NOTE_FEEDS,	/* for each URL's digest: when it was asked, and how that went */
	NOTE_LISTS,	/* for each list's key: its copy, and what is wrong with its source */
	NOTE_FILTERS,	/* for each filter that apply made: what it was made of */
	NOTE_HOST,	/* the networks that the host last had */
	NOTES
};

/**
 * struct notes - the folder, and its notes
 * @folder: its path
 * @scratch: where new files go: the same, or a temporary folder in a dry run
 * @use: why it is open
 * @lock: keeps applies apart, or is -1
 * @of: each note, as an object to be changed at will
 * @saved: each as it is on the disk
 */
struct notes {
	char folder[PATH_MAX / 2];
	char scratch[PATH_MAX / 2];
	enum notes_use { NOTES_READ, NOTES_TRY, NOTES_WRITE } use;
	int lock;
	json_t *of[NOTES];
	json_t *saved[NOTES];
};

/* These return 0 or -1. Even after a failure, @n needs notes_close(). */
int notes_open(struct notes *n, const char *state, enum notes_use use);
void notes_close(struct notes *n);

/* Does nothing if the note is as it was, or in a dry run. */
int notes_save(struct notes *n, enum topic note);
int notes_write(const struct notes *n, const char *digest, const char *suffix,
		const struct buffer *contents);

/* Removes the files that no note names. */
void notes_sweep(const struct notes *n);

/* Gives the path of a file that exists, and returns it; or else returns NULL. */
const char *notes_find(const struct notes *n, const char *digest, const char *suffix,
		       char path[PATH_MAX]);

/* The object for @key in a note, which is made if need be. */
json_t *notes_entry(struct notes *n, enum topic note, const char *key);

static inline const char *noted_text(const json_t *entry, const char *member)
{
	return json_string_value(json_object_get(entry, member));
}

static inline json_int_t noted_number(const json_t *entry, const char *member)
{
	return json_integer_value(json_object_get(entry, member));
}

/* NULL and 0 remove the member. */
void note_text(json_t *entry, const char *member, const char *text);
void note_number(json_t *entry, const char *member, json_int_t number);

void digest_bytes(char digest[DIGEST_SIZE], const void *data, size_t size);
__attribute__((format(printf, 2, 3)))
void digest_text(char digest[DIGEST_SIZE], const char *fmt, ...);

/* In last.c. They return 0 or -1, and last_read() 1 if no file has been applied. */
int config_read(const char *path, struct config *c);
int last_read(const struct notes *n, struct config *c);
int last_stage(const struct notes *n, const struct config *c, struct disk_file *file);
bool last_is(const struct notes *n, const struct config *c);

/* Whether apply --off holds. */
bool off_is_set(const struct notes *n);
int off_set(const struct notes *n, bool off);

/* The filters that hold new contents for a moment start so. No section's name can. */
#define STAND_IN ".apply-"

static inline bool is_stand_in(const char *filter)
{
	return !strncmp(filter, STAND_IN, strlen(STAND_IN));
}

static inline bool notes_own(const struct notes *n, const char *filter)
{
	return json_object_get(n->of[NOTE_FILTERS], filter) || is_stand_in(filter);
}

#endif
