/* SPDX-License-Identifier: GPL-2.0 */
/* Fields are a few bytes long, so a call to strchr() or strspn() costs more than its work. */
#ifndef AMQCTL_FIELDS_H
#define AMQCTL_FIELDS_H

#include <stdbool.h>
#include <string.h>

#define DIGITS		"0123456789"
#define BLANKS		" \t\v\f\r\n"
#define SEPARATORS	",;\t|"
#define is_digit(c)	((unsigned int)((c) - '0') < 10)
#define is_letter(c)	((unsigned int)(((c) | 0x20) - 'a') < 26)
#define ends_field(c)	field_ends[(unsigned char)(c)]

extern const bool field_ends[256];

/* As in strchr(), NUL is one of any @set. That is constant ASCII, and becomes a test of bits. */
static inline __attribute__((always_inline)) bool one_of(char c, const char *set)
{
	unsigned long long low = 1, high = 0;
	unsigned char u = c;

#pragma GCC unroll 16
	for (size_t i = 0; i < strlen(set); i++) {
		low |= (unsigned long long)(set[i] < 64) << set[i] % 64;
		high |= (unsigned long long)(set[i] >= 64) << set[i] % 64;
	}
	return u < 64 ? low >> u & 1 : u < 128 && high >> u % 64 & 1;
}

static inline __attribute__((always_inline)) const char *skip(const char *p, const char *set)
{
	while (*p && one_of(*p, set))
		p++;
	return p;
}

/* The first field at or after @p, or else the end of the line. */
static inline __attribute__((always_inline)) const char *field_start(const char *p)
{
	while (*p && ends_field(*p))
		p++;
	return p;
}

static inline __attribute__((always_inline)) const char *field_end(const char *p)
{
	while (!ends_field(*p))
		p++;
	return p;
}

static inline __attribute__((always_inline)) const char *skip_blanks(const char *p)
{
	return skip(p, BLANKS);
}

static inline __attribute__((always_inline)) const char *skip_letters(const char *p)
{
	while (is_letter(*p))
		p++;
	return p;
}

static inline __attribute__((always_inline)) const char *skip_dotted(const char *p)
{
	while (is_digit(*p) || *p == '.')
		p++;
	return p;
}

/* What stands before @p, past spaces and opening quotes; NUL for nothing. */
static inline __attribute__((always_inline)) char before(const char *line, const char *p)
{
	while (p > line && one_of(p[-1], " \"'["))
		p--;
	return p > line ? p[-1] : '\0';
}

const char *find_text(const char *line, const char *text, size_t len);
const char *quoted_end(const char *p);
bool among(const char *p, const char *end, const char *words);
bool resembles_address(const char *p, const char *end);
bool is_duration(const char *p);
bool fields_clean(const char *line, char *out);
unsigned int column_of(const char *line, const char *at, char separator);
char column_separator(const char *line, char usual, bool pipes, bool bytes);
#define likely_separator(line) column_separator(line, 0, true, false)
void column_copy(const char *line, char separator, unsigned int column, char *out);

#endif
