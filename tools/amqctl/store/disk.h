/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQCTL_DISK_H
#define AMQCTL_DISK_H

#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

#include "memory.h"

/**
 * struct disk_file - a file that is only ever replaced whole
 * @name: as the user gave it
 * @path: with links resolved, so that a link to a snapshot stays a link
 * @fd: -1 if there is no such file
 * @stat: of @fd
 * @staged: the path of its next contents
 * @next: those contents, open and locked; or NULL
 * @signals: those that were blocked to begin with
 */
struct disk_file {
	const char *name;
	char *path;
	int fd;
	struct stat stat;
	char staged[PATH_MAX + 1];
	FILE *next;
	sigset_t signals;
};

void disk_init(struct disk_file *file, const char *name);
void disk_close(struct disk_file *file);

/*
 * These return -1 with the error reported. This one returns 0 if the name still
 * has the file that was open, and otherwise 1. A missing file opens.
 */
int disk_open(struct disk_file *file, bool lock);

/* Writes the next contents beside the file, and syncs them. */
int disk_stage(struct disk_file *file, const struct buffer *contents);

/* Puts them in place, or returns 1 if a file that was missing has appeared. */
int disk_publish(struct disk_file *file);

/* All of that in one. */
int disk_replace(const char *name, const struct buffer *contents);

static inline const char *state_directory(void)
{
	const char *named = getenv("STATE_DIRECTORY");

	return named && *named ? named : "/var/lib/amq";
}

#endif
