/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One list being read. list.c takes its lines, and hands each to text.c, or
 * for bytes keys to bytes.c. Everything here returns 0 or -1.
 */
#ifndef AMQCTL_READER_H
#define AMQCTL_READER_H

#include "ipset.h"
#include "lines.h"
#include "list.h"

struct reader {
	struct lines in;
	const struct list_options *options;
	entry_fn *fn;
	void *ctx;
	struct list_stats *stats;

	char *line;		/* room for a copy of the current line */
	size_t room;
	bool may_be_title;	/* should it turn out to hold no entry */
	const char *near_miss;	/* an ignored field that resembles an address */

	struct ipset ipset;
	char separator;		/* of the rows so far, or 0 */
	size_t quote_line;	/* where a quoted cell was left open, or 0 */
	bool warned;
};

static inline int reader_emit(struct reader *r, const struct entry *entry)
{
	r->stats->entries++;
	return lines_admit(&r->in, entry) ?: r->fn(entry, r->ctx);
}

static inline int reader_skip(struct reader *r)
{
	r->stats->skipped++;
	return 0;
}

/* Refuses the line, unless invalid ones are to be skipped. */
int reader_invalid(struct reader *r, const char *why);

/* @quote is the line's double quote that has no partner, or NULL. */
int reader_check_quote(struct reader *r, const char *quote);

int text_read_line(struct reader *r);
int bytes_read_line(struct reader *r);

#endif
