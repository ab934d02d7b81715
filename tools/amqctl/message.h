/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Everything that amqctl says on standard error. Whichever function meets an
 * error reports it and returns -1; its callers only pass the -1 on.
 */
#ifndef AMQCTL_MESSAGE_H
#define AMQCTL_MESSAGE_H

#include <stddef.h>
#include <stdio.h>

/* Both escape what they print, so their arguments may be users' text. */
__attribute__((format(printf, 1, 2))) int fail(const char *fmt, ...);
__attribute__((format(printf, 1, 2))) void warning(const char *fmt, ...);
__attribute__((noreturn)) void out_of_memory(void);

/*
 * Has fail() put the first error into @room, which it empties, and print none; or with NULL,
 * print them again. Returns the room that it had.
 */
#define MESSAGE_SIZE_MAX 4096
char *message_catch(char *room);

/* Writes text with \xNN for control characters and for what is not UTF-8. */
void put_escaped(FILE *out, const char *text, size_t len);

/* The same as a string for free(). */
char *escaped(const char *text);

/*
 * Shows how far long work has come, if standard error is a terminal. It is
 * cheap enough to call once a buffer. @total is 0 when it is not known.
 */
void progress(const char *what, size_t done, size_t total);
void progress_end(void);

#endif
