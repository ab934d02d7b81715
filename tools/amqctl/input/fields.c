// SPDX-License-Identifier: GPL-2.0
/* What a line is made of: fields, comments and columns. */
#include <csv.h>
#include <wchar.h>

#include "reader.h"

const bool field_ends[256] = {
	['\0'] = 1, [' '] = 1, ['\t' ... '\r'] = 1, ['"'] = 1, ['\''] = 1, ['`'] = 1,
	['('] = 1, [')'] = 1, ['['] = 1, [']'] = 1, ['{'] = 1, ['}'] = 1,
	['<'] = 1, ['>'] = 1, [','] = 1, [';'] = 1, ['='] = 1, ['|'] = 1,
};

/* Where the @len bytes of @text first stand in @line, or NULL. memmem() is slow to start. */
const char *find_text(const char *line, const char *text, size_t len)
{
	while (len && (line = strchr(line, *text)) && strncmp(line, text, len))
		line++;
	return line;
}

/* The end of the quoted text that starts at @p, or NULL if it is left open. */
const char *quoted_end(const char *p)
{
	do {
		p = strchr(p + 1, '"');
	} while (p && *++p == '"');
	return p;
}

/* Whether the text is, in any case, among " such words ". */
bool among(const char *p, const char *end, const char *words)
{
	char word[24] = " ", *to = word + 1;

	for (; p < end && to < word + sizeof(word) - 2; p++)
		*to++ = is_letter(*p) ? *p | 0x20 : *p;
	*to = ' ';
	return to > word + 1 && strstr(words, word);
}

/* Whether the text holds "::" or four dotted numbers. @end may be NULL, for all of it. */
bool resembles_address(const char *p, const char *end)
{
	for (int numbers = 0; p != end && *p; p++) {
		numbers = is_digit(*p) ? numbers ?: 1 :
			  *p == '.' && numbers && is_digit(p[1]) ? numbers + 1 : 0;
		if (numbers == 4 || (p[0] == ':' && p[1] == ':'))
			return true;
	}
	return false;
}

/* Whether the field is a time or a date, and not zero. */
bool is_duration(const char *p)
{
	return is_digit(*p) && p + strcspn(p, "123456789") < field_end(p);
}

/* Copies one character that is not ASCII, plainly if it can, and returns its length in @p. */
static size_t copy_wide(const char *p, char **out)
{
	wchar_t c = (unsigned char)*p;	/* a stray byte is most likely Latin-1 */
	size_t len = mbrtowc(&c, p, strnlen(p, MB_CUR_MAX), &(mbstate_t){});

	len = len > MB_CUR_MAX ? 1 : len;
	if (c == 0xa0 || (c >= 0x2000 && c <= 0x200a) || c == 0x202f || c == 0x3000)
		*(*out)++ = ' ';
	else if ((c >= 0x2010 && c <= 0x2015) || c == 0x2212)
		*(*out)++ = '-';
	else if (c == 0xab || c == 0xbb || (c >= 0x2018 && c <= 0x201f))
		*(*out)++ = '\'';
	else if (c >= 0xff01 && c <= 0xff5e)	/* the full-width forms */
		*(*out)++ = c - 0xff01 + '!';
	else if ((c < 0x200b || c > 0x200f) && (c < 0x202a || c > 0x202e) && c != 0x2060 &&
		 c != 0xfeff)
		*out = mempcpy(*out, p, len);
	return len;
}

/* In "name ; 192.0.2.1" the semicolons part cells. Returns the one before the address, or NULL. */
static const char *padded_cell(const char *so_far, const char *p)
{
	struct address any;

	if (!*field_start(so_far) || resembles_address(so_far, NULL))
		return NULL;
	while (p && !scan_address(skip(p + 1, " \t\""), &any))
		p = strchr(p + 1, ';');
	return p;
}

/* Copies a line without comments, and says if it had any. One inside quotes ends with them. */
bool fields_clean(const char *p, char *out)
{
	static const bool special[256] = { ['\0'] = 1, ['#'] = 1, [';'] = 1, ['/'] = 1,
					   [0x80 ... 0xff] = 1 };
	bool comment = false, quoted = false, spaced;
	const char *cell = NULL;
	char *to = out;

	for (;;) {
		for (; !special[(unsigned char)*p]; *to++ = *p++)
			quoted ^= *p == '"';
		spaced = to == out || one_of(to[-1], BLANKS);
		*to = '\0';
		if (*p == ';' && spaced && !comment && !cell)
			cell = padded_cell(out, p);
		if (*p == '#' || (spaced && *p == '/' && p[1] == '/') ||
		    (spaced && *p == ';' && (!cell || p > cell))) {
			comment = true;
			p = quoted ? strchrnul(p, '"') : "";
		} else if (*p & 0x80) {
			char *wide = to;

			p += copy_wide(p, &wide);
			to = wide;
		} else if (*p) {
			*to++ = *p++;
		} else {
			break;
		}
	}
	while (to > out && one_of(to[-1], BLANKS))
		to--;
	*to = '\0';
	return comment;
}

/* The column of @at, from 1. A @separator of ' ' makes each word a column. */
unsigned int column_of(const char *line, const char *at, char separator)
{
	unsigned int column = 1, quoted = 0;

	for (const char *p = separator == ' ' ? skip_blanks(line) : line; p < at; p++) {
		quoted ^= *p == '"' && (quoted || p == line || ends_field(p[-1]));
		column += *p == separator && (*p == ' ' ? p[1] != ' ' : !quoted);
	}
	return column;
}

/* Whether commas or semicolons stand beside the addresses, dotted or integers, and no tab does. */
static bool tabs_are_text(const char *line)
{
	bool parted = false;

	for (const char *end, *p = line; *(p = field_start(p)); p = end) {
		char sides[2];

		end = field_end(p);
		if (!resembles_address(p, end) && strspn(p, DIGITS) < 8)
			continue;
		sides[0] = before(line, p);
		sides[1] = end[strspn(end, " \"']")];
		if (memchr(sides, '\t', 2))
			return false;
		parted |= memchr(sides, ',', 2) || memchr(sides, ';', 2);
	}
	return parted;
}

/*
 * A table has one separator, and leaves others unquoted: "0,5" between semicolons.
 * A lone semicolon at the end closes a statement. Keys of @bytes give no such hints.
 */
char column_separator(const char *line, char usual, bool pipes, bool bytes)
{
	const char *end = usual && usual != ' ' ? strchr(line, usual) : NULL;
	char best = ' ';

	/* Most rows show it at the end of their first cell. */
	if (end && (pipes || usual != '|') &&
	    (!memchr(line, '"', end - line) || column_of(line, end + 1, usual) > 1))
		return usual;
	end = strchr(line, '\0');
	for (const char *s = pipes ? "\t|;," : "\t;,"; *s; s++) {
		unsigned int columns = strchr(line, *s) ? column_of(line, end, *s) : 1;

		if (columns > 1 && *s == usual)
			return usual;
		if (columns > 1 && !bytes &&
		    (*s == '\t' ? tabs_are_text(line) : *s == ';' && strchr(line, ';') == end - 1))
			continue;
		if (best != '\t' && columns > (best == ' ' ? 1 : column_of(line, end, best)))
			best = *s;
	}
	return best;
}

struct pick {
	unsigned int left;
	char *out;
};

static void pick_cell(void *cell, size_t len, void *pick)
{
	if (!--((struct pick *)pick)->left)
		memcpy(((struct pick *)pick)->out, cell, len + 1);
}

/* Cells that are quoted whole, or not at all, need no parser. Returns false at any other. */
static bool copy_simple(const char *p, char separator, unsigned int column, char *out)
{
	const char *end;
	bool quoted;

	for (;; p = end + quoted + 1) {
		quoted = *p == '"';
		p += quoted;
		for (end = p; *end && *end != '"' && (quoted || *end != separator);)
			end++;
		if (quoted != (*end == '"') || (end[quoted] && end[quoted] != separator))
			return false;
		if (!--column || !end[quoted])
			break;
	}
	p = column ? end : p;
	while (!quoted && p < end && one_of(*p, " \t"))
		p++;
	while (!quoted && p < end && one_of(end[-1], " \t"))
		end--;
	*(char *)mempcpy(out, p, end - p) = '\0';
	return true;
}

/* Copies a cell to @out, or "" if there is none. */
void column_copy(const char *line, char separator, unsigned int column, char *out)
{
	struct pick pick = { column, out };
	size_t len = strlen(line);
	struct csv_parser csv;

	if (separator != ' ' && copy_simple(line, separator, column, out))
		return;
	while (separator == ' ' && *(line = skip_blanks(line)) && --column)
		line += strcspn(line, BLANKS);
	*stpncpy(out, line, separator == ' ' ? strcspn(line, BLANKS) : 0) = '\0';
	if (separator == ' ' || csv_init(&csv, CSV_APPEND_NULL))
		return;
	csv_set_delim(&csv, separator);
	csv_set_blk_size(&csv, len + 2);
	if (csv_parse(&csv, line, len, pick_cell, NULL, &pick) < len)
		out_of_memory();
	csv_fini(&csv, pick_cell, NULL, &pick);
	csv_free(&csv);
}
