// SPDX-License-Identifier: GPL-2.0
/* A line of a list of bytes keys, in which almost any text is a key. */
#include <string.h>

#include "advice.h"
#include "columns.h"
#include "fields.h"
#include "foreign.h"
#include "reader.h"

static int take_key(struct reader *r, const char *key)
{
	size_t len = strlen(key);
	char why[128];

	if (len <= AMQ_MAX_KEY_LEN)
		return reader_emit(r, &(struct entry){ key, NULL, len, key, len });
	snprintf(why, sizeof(why), "the key has %zu bytes, over the limit of %d",
		 len, AMQ_MAX_KEY_LEN);
	return reader_invalid(r, why);
}

static int take_column(struct reader *r)
{
	char *line = memcpy(r->line, r->in.text, r->in.len + 1);
	const char *key = "";
	struct cell cell;

	if (!line[strspn(line, " \t,;\"")])
		return 0;
	if (reader_check_quote(r, columns_lone_quote(r->in.text)))
		return -1;

	/* Hosts files are aligned with tabs, and have commas in remarks. */
	r->separator = foreign_hosts_line(line) ? COLUMNS_AWK :
		       columns_separator(line, r->separator);
	if (columns_find(line, r->separator, r->options->column.first, &cell))
		key = cell_text(&cell);
	if (!*key)
		return reader_invalid(r, "the named column is empty or missing");
	return take_key(r, key);
}

int bytes_read_line(struct reader *r)
{
	const char *text = r->in.text;

	if (*text == '#') {
		r->stats->comments++;
		return 0;
	}
	if (!*skip_blanks(text))
		return 0;
	if (!r->stats->entries && foreign_markup(text) == MARKUP_PAGE)
		return advise_markup(&r->in);
	return r->options->column.first ? take_column(r) : take_key(r, text);
}
