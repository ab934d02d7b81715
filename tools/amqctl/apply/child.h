/* SPDX-License-Identifier: GPL-2.0 */
/* Running curl and location, which as libraries would slow the start of every command. */
#ifndef AMQCTL_CHILD_H
#define AMQCTL_CHILD_H

#include <sys/types.h>

#define CHILD_MAX_MIB	256	/* of any file that it writes */
#define CHILD_MISSING	127	/* its status, if the program is not installed */

/**
 * struct child - a program that runs
 * @pid: its process
 * @streams: its input, output and errors, as files in memory
 * @out: the start of what it printed, as of child_wait()
 * @error: its first line of errors, likewise
 */
struct child {
	pid_t pid;
	int streams[3];
	char out[4096];
	char error[4096];
};

/* Returns 0, after which @c needs child_wait(); or -1. */
int child_start(struct child *c, const char *const *argv, const char *input);

/* Returns its status, which is not 0 if it was killed. */
int child_wait(struct child *c);

#endif
