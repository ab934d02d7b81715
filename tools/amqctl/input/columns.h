/* SPDX-License-Identifier: GPL-2.0 */
/* A line as a spreadsheet or awk would divide it. */
#ifndef AMQCTL_COLUMNS_H
#define AMQCTL_COLUMNS_H

#include <stdbool.h>

/* The separator of a line whose columns are its words. */
#define COLUMNS_AWK ' '

struct cell {
	char *start;
	char *end;
	bool quoted;
};

/* @usual is what earlier lines had, or 0; it wins where a line has two. */
char columns_separator(const char *line, char usual);

/* The last double quote of a line that has an odd number, or else NULL. */
const char *columns_lone_quote(const char *line);

/* Finds a column, counting from 1. Returns false if the line has too few. */
bool columns_find(char *line, char separator, unsigned int column,
		  struct cell *cell);

/* The column that @p lies in. */
unsigned int columns_locate(char *line, char separator, const char *p);

/*
 * Trims, unquotes and terminates a cell in place. That leaves other cells as
 * they were, but the line can no longer be searched.
 */
const char *cell_text(const struct cell *cell);

#endif
