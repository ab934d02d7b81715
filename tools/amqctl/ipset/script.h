/* SPDX-License-Identifier: GPL-2.0 */
/* Lines of words, from a file or from a pipe that stays open. Nothing is expanded. */
#ifndef AMQCTL_SCRIPT_H
#define AMQCTL_SCRIPT_H

#include <stdbool.h>
#include <sys/types.h>

#include "memory.h"

/**
 * struct script - a script that is being read
 * @name: for messages
 * @line: the number of the latest line
 * @argc: the number of its words, which is 0 for a blank line or a comment
 * @argv: the words, ended by NULL
 * @flaw: why it could not be split, or NULL
 * @like_shell: single quotes, backslashes and a # before any word count too
 * @ended: all input has arrived
 * @fd: the input
 * @text: what has arrived
 * @at: where in @text the next line starts
 * @words: holds @argv
 */
struct script {
	const char *name;
	size_t line;
	int argc;
	char **argv;
	const char *flaw;
	bool like_shell;
	bool ended;
	int fd;
	struct buffer text;
	size_t at;
	struct buffer words;
};

/* NULL and "-" are standard input. Returns 0 or -1, and needs script_close() either way. */
int script_open(struct script *s, const char *path, bool like_shell);
void script_close(struct script *s);

/* Where a regular file stands before anything is read, or -1 for any other input. */
off_t script_start(const struct script *s);
int script_rewind(struct script *s, off_t start);

/* Moves to the next line that has arrived, if there is one. */
bool script_next(struct script *s);

/* Then this waits for more, and ends the life of all words. Returns 1, 0 at the end, or -1. */
int script_wait(struct script *s);

#endif
