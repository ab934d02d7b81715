/* SPDX-License-Identifier: GPL-2.0 */
/* What a line is made of: fields, quotes and comments. */
#ifndef AMQCTL_FIELDS_H
#define AMQCTL_FIELDS_H

#include <stdbool.h>

enum char_class {
	CHAR_WORD,
	CHAR_BLANK,
	CHAR_MARK,	/* quotes, brackets and , ; = */
	CHAR_END,
};

extern const unsigned char char_classes[256];

static inline enum char_class char_class(char c)
{
	return char_classes[(unsigned char)c];
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_blank(char c)
{
	return char_class(c) == CHAR_BLANK;
}

static inline bool ends_field(char c)
{
	return char_class(c) != CHAR_WORD;
}

static inline const char *skip_blanks(const char *p)
{
	while (is_blank(*p))
		p++;
	return p;
}

/* The first field at or after @p, or else the end of the line. */
static inline const char *field_start(const char *p)
{
	while (*p && ends_field(*p))
		p++;
	return p;
}

static inline const char *field_end(const char *p)
{
	while (!ends_field(*p))
		p++;
	return p;
}

/* A word, unlike a field, ends only at white space. */
static inline const char *word_end(const char *p)
{
	while (*p && !is_blank(*p))
		p++;
	return p;
}

static inline const char *next_word(const char *p)
{
	return skip_blanks(word_end(p));
}

bool word_is(const char *p, const char *word);

/* Whether the field at @p is all digits and dots. */
bool field_is_numeric(const char *p);

/* Whether the text holds "::" or four dotted numbers. */
bool resembles_address(const char *p, const char *end);

bool resembles_json(const char *line);

/**
 * struct remarks - what fields_clean() saw
 * @comment: the first comment, in the original line, or NULL
 * @lone_quote: a double quote without a partner, likewise
 */
struct remarks {
	const char *comment;
	const char *lone_quote;
};

/*
 * Copies @line to @out, which has as much room, without comments and trailing
 * blanks, and with typographic spaces, dashes and quotes as plain ones.
 */
struct remarks fields_clean(const char *line, char *out);

#endif
