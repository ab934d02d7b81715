/* SPDX-License-Identifier: GPL-2.0 */
/*
 * lines.c unpacks the input, fields.c divides its lines, and document.c its JSON.
 * formats.c and json.c reduce what they know to plain entries, list.c finds the
 * entries, and meaning.c judges the text beside them, by the words of vocabulary.c.
 * Errors are reported, and returned as -1.
 */
#ifndef AMQCTL_READER_H
#define AMQCTL_READER_H

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

#include "address.h"
#include "document.h"
#include "fields.h"
#include "list.h"
#include "message.h"
#include "vocabulary.h"

#ifndef LINES_MAX_MIB
#define LINES_MAX_MIB	64
#endif
#define LINES_MAX_LEN	((size_t)LINES_MAX_MIB << 20)

struct lines {
	const char *name, *text;	/* the current line, without its line end */
	char *buf, *next, *end;		/* what has been read beyond it; *end is NUL */
	size_t len, number, done, size, unpacked, held;
	bool limited;			/* gzip or a pipe, whose size nobody has seen */
	bool eof, failed, in_member;
	FILE *file;
	unsigned char *packed;		/* NULL unless the input is gzip */
	z_stream gzip;
};

int lines_open(struct lines *in, const char *path);
void lines_close(struct lines *in);	/* also after a failure to open */
size_t lines_ahead(struct lines *in, size_t wanted);
bool lines_next(struct lines *in, bool join);
int lines_admit(struct lines *in, const struct entry *entry);
int lines_past_limit(struct lines *in, const char *limit);
__attribute__((format(printf, 2, 3))) int lines_fail(const struct lines *in, const char *fmt, ...);

#define APART "a prefix length, mask or size stands apart from its address; join them as ADDRESS/LENGTH"
#define SEVERAL_SETS "the file holds several sets; save or list one by its name"

struct reader {
	struct lines in;
	struct document json;
	const struct list_options *options;
	entry_fn *fn;
	void *ctx;
	struct list_stats *stats;
	char *line, *cells[2];		/* room for the line, cleaned, and for two cells */
	char separator, set[64];	/* of the rows so far; the name of ipset's set */
	size_t room, stances[8];	/* the first line that took each stance */
	enum { IPSET_NONE, IPSET_SAVE, IPSET_HEADER, IPSET_LIST } ipset;
	bool allowing, expiring;	/* under a heading that allows; that sets a timeout */
	unsigned int netmask, flags;	/* ipset's; the column headed "blocked" or the like */
	unsigned int taken;		/* a bit for each of @stances that has a line */
	unsigned int expiries;		/* the column headed "expires" or the like */
	char stray[101];		/* the first of @strays, which only resemble addresses */
	unsigned int seats[2], other;	/* of each family's first entry, and of those unlike it */
	struct tally {
		size_t count, line;	/* and the number of the first */
	} seated[2], lengths, numbers, lost, after_url, strays;
	struct tally *plain;		/* the last line's seat, if it was an IPv4 address alone */
	char plain_mark;		/* or else with this and a number after it */
};

int list_read_string(struct reader *r, const char *text);
int json_read(struct reader *r);
int formats_check_start(const struct lines *in);
int formats_check_markup(const struct reader *r, const char *line);
int formats_skip_comments(struct reader *r);
bool formats_hosts_line(const char *line);
int formats_reduce(struct reader *r, char *line);
void tally(const struct reader *r, struct tally *t);
int meaning_check(struct reader *r, const char *line, const struct scanned *key, bool several);
void meaning_repeat(struct reader *r, const struct entry *entry, const char *number);
void meaning_heading(struct reader *r, const char *line);
bool meaning_sets_timeout(const char *line);
int meaning_finish(const struct reader *r);

#endif
