/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQCTL_DISK_H
#define AMQCTL_DISK_H

#include <stdbool.h>
#include <sys/stat.h>

#include "memory.h"

/**
 * struct disk_file - a file that is only ever replaced whole
 * @name: as the user gave it
 * @path: with links resolved, so that a link to a snapshot stays a link
 * @fd: -1 if there is no such file
 * @stat: of @fd
 * @staged: the path of its next contents, or NULL
 */
struct disk_file {
	const char *name;
	char *path;
	int fd;
	struct stat stat;
	char *staged;
};

/* Each returns 0, or -1 with the error reported. A missing file opens. */
int disk_open(struct disk_file *file, const char *name, bool lock);
void disk_close(struct disk_file *file);

/* Writes the next contents beside the file, and syncs them. */
int disk_stage(struct disk_file *file, const struct buffer *contents);

/* Puts them in place. Without @replace, returns 1 if the file has appeared. */
int disk_publish(struct disk_file *file, bool replace);

#endif
