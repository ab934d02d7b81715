// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <string.h>

#include "columns.h"
#include "fields.h"
#include "list.h"
#include "message.h"
#include "scan.h"

int list_column_parse(const char *arg, struct list_column *column)
{
	const char *p;

	*column = (struct list_column){ .all = !strcmp(arg, "all") };
	if (column->all)
		return 0;

	p = scan_decimal(arg, INT_MAX, &column->first);
	if (p && *p == '-') {
		p = scan_decimal(p + 1, INT_MAX, &column->last);
		if (!column->last || column->last == column->first)
			p = NULL;
	}
	if (!p || *p || !column->first)
		return fail("bad --column '%s': give N (from 1), N-M (two columns) or all",
			    arg);
	return 0;
}

/* Passes over the quoted text that starts at @p, if there is any. */
static const char *skip_quoted(const char *p)
{
	const char *q = p;

	if (*p != '"')
		return p;
	do {
		q = strchr(q + 1, '"');
	} while (q && *++q == '"');
	return q ?: p;
}

/*
 * A spreadsheet has one separator, and leaves the other two unquoted in its
 * cells: "0,5" between semicolons, "a;b" between commas.
 */
char columns_separator(const char *line, char usual)
{
	size_t tabs = 0, commas = 0, semicolons = 0;
	bool paired = true;

	for (const char *p = line; *p; p++) {
		if (*p == '"' && paired && (p == line || ends_field(p[-1]))) {
			const char *past = skip_quoted(p);

			/* Searching again after a failure would be quadratic. */
			paired = past > p;
			p = paired ? past - 1 : p;
		}
		if (*p == usual && usual != COLUMNS_AWK)
			return usual;
		tabs += *p == '\t';
		commas += *p == ',';
		semicolons += *p == ';';
	}
	if (tabs)
		return '\t';
	if (!commas && !semicolons)
		return COLUMNS_AWK;
	return commas > semicolons ? ',' : ';';
}

const char *columns_lone_quote(const char *line)
{
	const char *lone = NULL;

	for (const char *p = strchr(line, '"'); p; p = strchr(p + 1, '"'))
		lone = lone ? NULL : p;
	return lone;
}

/* Takes the cell at @p. Returns where the next starts, or NULL for none. */
static char *take_cell(char *p, char separator, struct cell *cell)
{
	size_t quoted;

	if (separator == COLUMNS_AWK) {
		p += skip_blanks(p) - p;
		*cell = (struct cell){ p, p + (word_end(p) - p), false };
		return *skip_blanks(cell->end) ? cell->end : NULL;
	}
	p += strspn(p, " ");
	quoted = skip_quoted(p) - p;
	*cell = (struct cell){ p, strchrnul(p + quoted, separator), quoted };
	return *cell->end ? cell->end + 1 : NULL;
}

bool columns_find(char *line, char separator, unsigned int column,
		  struct cell *cell)
{
	while (line) {
		line = take_cell(line, separator, cell);
		if (!--column)
			return true;
	}
	return false;
}

unsigned int columns_locate(char *line, char separator, const char *p)
{
	unsigned int column = 0;
	struct cell cell;

	do {
		line = take_cell(line, separator, &cell);
		column++;
	} while (line && cell.end <= p);
	return column;
}

const char *cell_text(const struct cell *cell)
{
	char *p = cell->start, *end = cell->end, *to = p;

	while (end > p && is_blank(end[-1]))
		end--;
	*end = '\0';
	if (!cell->quoted || *skip_quoted(p))
		return p;

	for (p++; p < end - 1; p += 1 + (*p == '"'))
		*to++ = *p;
	*to = '\0';
	return cell->start;
}
