/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of a file or pipe, which may be packed with gzip. */
#ifndef AMQCTL_LINES_H
#define AMQCTL_LINES_H

#include <stdbool.h>
#include <stdio.h>
#include <zlib.h>

#include "entry.h"

#ifndef LINES_MAX_MIB
#define LINES_MAX_MIB 64
#endif

/* A message quotes at most so many bytes of a line. */
#define LINES_MAX_SHOWN 100

/* So many bytes may be loaded from anywhere up to the end of what is read. */
#define LINES_SLACK 16

struct lines {
	const char *name;

	/* The current line, terminated, without its line end. */
	const char *text;
	size_t len;
	size_t number;
	bool has_nul;
	bool unfinished;	/* the input ends without a line end */

	/* What has been read beyond it. *end is always NUL. */
	char *next;
	char *end;
	char *buf;
	bool eof;

	FILE *file;
	size_t done;
	size_t size;
	bool limited;		/* gzip or a pipe, whose size nobody has seen */
	size_t unpacked;
	size_t held;

	unsigned char *packed;	/* NULL unless the input is gzip */
	z_stream gzip;
	bool in_member;
};

/* Returns 0 or -1. Either way, lines_close() must follow. */
int lines_open(struct lines *in, const char *path);
void lines_close(struct lines *in);

/* For input that is not text. Returns the count, 0 at the end, or -1. */
ssize_t lines_read(struct lines *in, char *out, size_t size);

/* Counts an entry against the limits. Returns 0 or -1. */
int lines_admit(struct lines *in, const struct entry *entry);

/* Returns 1 with a new current line, 0 at the end, or -1. */
int lines_next(struct lines *in);

/*
 * For a caller that parses straight from in->next: if a line ends at @stop,
 * passes over that line, which does not become the current one.
 */
static inline bool lines_skip_to(struct lines *in, const char *stop)
{
	stop += *stop == '\r';
	if (*stop != '\n')
		return false;
	in->next += stop + 1 - in->next;
	in->number++;
	return true;
}

/* Reports an error after the current line's file, number and text. */
__attribute__((format(printf, 2, 3))) int
lines_fail(const struct lines *in, const char *fmt, ...);

#endif
