/* SPDX-License-Identifier: GPL-2.0 */
/*
 * lines.c unpacks the input, and fields.c divides its lines. formats.c and json.c
 * reduce what they know to plain entries, list.c finds the entries, and meaning.c
 * judges the text beside them. Errors are reported, and returned as -1.
 */
#ifndef AMQCTL_READER_H
#define AMQCTL_READER_H

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

#include "address.h"
#include "list.h"
#include "message.h"

struct lines {
	const char *name, *text;	/* the current line, without its line end */
	char *buf, *next, *end;		/* what has been read beyond it; *end is NUL */
	size_t len, number, done, size, unpacked, held, json_bytes, json_values;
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

#define DIGITS		"0123456789"
#define BLANKS		" \t\v\f\r\n"
#define SEPARATORS	",;\t|"
#define is_digit(c)	((unsigned int)((c) - '0') < 10)
#define is_letter(c)	((unsigned int)(((c) | 0x20) - 'a') < 26)
#define ends_field(c)	field_ends[(unsigned char)(c)]

extern const bool field_ends[256];
const char *field_start(const char *p);
const char *field_end(const char *p);
const char *skip_blanks(const char *p);
const char *skip_letters(const char *p);
const char *quoted_end(const char *p);
char before(const char *line, const char *p);
bool among(const char *p, const char *end, const char *words);
bool resembles_address(const char *p, const char *end);
bool is_duration(const char *p);
bool fields_clean(const char *line, char *out);
unsigned int column_of(const char *line, const char *at, char separator);
char column_separator(const char *line, char usual, bool pipes, bool bytes);
#define likely_separator(line) column_separator(line, 0, true, false)
int column_copy(const char *line, char separator, unsigned int column, char *out);

#define DENYING	" deny drop block reject ban add "
#define LISTING	DENYING "denied dropped blocked rejected banned blacklisted listed active enabled "
#define UNDOING	" del delete remove undo unban unblock delist "
#define ALLOWING " allow allowed permit permitted accept accepted whitelist whitelisted allowlist " \
	"allowlisted unban unbanned unblock unblocked delisted removed deleted exempt exclude " \
	"excluded except exceptions ignore ignoreip trusted benign disabled expired "
#define TIMEOUTS " timeout expires expiry expiration "
#define APART "a prefix length, mask or size stands apart from its address; join them as ADDRESS/LENGTH"
#define SEVERAL_SETS "the file holds several sets; save or list one by its name"

struct reader {
	struct lines in;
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
	unsigned int expiries;		/* the column headed "expires" or the like */
	char stray[101];		/* the first of @strays, which only resemble addresses */
	unsigned int seats[2], other;	/* of each family's first entry, and of those unlike it */
	struct tally {
		size_t count, line;	/* and the number of the first */
	} seated[2], *plain, lengths, numbers, lost, after_url, strays;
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
void meaning_heading(struct reader *r, const char *line);
bool meaning_sets_timeout(const char *line);
int meaning_finish(const struct reader *r);

#endif
