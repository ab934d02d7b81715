// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "fields.h"

const unsigned char char_classes[256] = {
	['\0'] = CHAR_END,
	[' '] = CHAR_BLANK, ['\t' ... '\r'] = CHAR_BLANK,
	['"'] = CHAR_MARK, ['\''] = CHAR_MARK, ['`'] = CHAR_MARK,
	['('] = CHAR_MARK, [')'] = CHAR_MARK,
	['['] = CHAR_MARK, [']'] = CHAR_MARK,
	['{'] = CHAR_MARK, ['}'] = CHAR_MARK,
	['<'] = CHAR_MARK, ['>'] = CHAR_MARK,
	[','] = CHAR_MARK, [';'] = CHAR_MARK, ['='] = CHAR_MARK,
};

bool word_is(const char *p, const char *word)
{
	while (*word && *p == *word) {
		p++;
		word++;
	}
	return !*word && (!*p || is_blank(*p));
}

bool field_is_numeric(const char *p)
{
	return ends_field(p[strspn(p, "0123456789.")]);
}

bool resembles_address(const char *p, const char *end)
{
	int dots = 0;

	for (; p + 1 < end; p++) {
		if (p[0] == ':' && p[1] == ':')
			return true;
		if (!is_digit(p[0])) {
			dots = 0;
		} else if (p[1] == '.' && p + 2 < end && is_digit(p[2])) {
			if (++dots == 3)
				return true;
			p++;
		}
	}
	return false;
}

bool resembles_json(const char *line)
{
	line = skip_blanks(line);
	if (*line == '[')
		return *skip_blanks(line + 1) == '"' || strchr(line, '{');
	return *line == '{' || strstr(line, "\":");
}

/* The ASCII that @c stands for, 0 if it is invisible, or else -1. */
static int plain_form(wchar_t c)
{
	switch (c) {
	case 0x00a0:
	case 0x2000 ... 0x200a:
	case 0x202f:
	case 0x3000:
		return ' ';
	case 0x2010 ... 0x2015:
	case 0x2212:
		return '-';
	case 0x00ab:
	case 0x00bb:
	case 0x2018 ... 0x201f:
		return '\'';
	case 0x200b ... 0x200f:
	case 0x202a ... 0x202e:
	case 0x2060:
	case 0xfeff:
		return 0;
	case 0xff01 ... 0xff5e:		/* the full-width forms */
		return c - 0xff01 + '!';
	default:
		return -1;
	}
}

/* Copies one character that is not ASCII, and returns its length in @p. */
static size_t copy_wide(const char *p, char **out)
{
	mbstate_t state = {};
	wchar_t c;
	size_t len = mbrtowc(&c, p, strnlen(p, MB_CUR_MAX), &state);
	int plain;

	/* A stray byte is most likely Latin-1. */
	if (len > MB_CUR_MAX) {
		c = (unsigned char)*p;
		len = 1;
	}
	plain = plain_form(c);
	if (plain < 0)
		*out = mempcpy(*out, p, len);
	else if (plain)
		*(*out)++ = plain;
	return len;
}

static const char *closing_quote(const char *p, bool json)
{
	for (p++; *p && *p != '"'; p++)
		p += json && p[0] == '\\' && p[1];
	return *p ? p : NULL;
}

/*
 * A comment inside double quotes ends with them. Otherwise a "#" in one string
 * or cell would hide all the later ones, and a JSON feed may be a single line.
 */
struct remarks fields_clean(const char *line, char *out)
{
	bool json = strchr(line, '\\') && resembles_json(line);
	const char *p = line, *closing = NULL;
	struct remarks seen = {};
	char *to = out;

	while (*p) {
		if (*p == '#' ||
		    (*p == ';' && (to == out || is_blank(to[-1])))) {
			seen.comment = seen.comment ?: p;
			if (!closing)
				break;
			p = closing;
		}
		if (p == closing) {
			closing = NULL;
		} else if (*p == '"' && !closing && !seen.lone_quote) {
			closing = closing_quote(p, json);
			if (!closing)
				seen.lone_quote = p;
		}
		if (*p & 0x80)
			p += copy_wide(p, &to);
		else
			*to++ = *p++;
	}
	while (to > out && is_blank(to[-1]))
		to--;
	*to = '\0';
	return seen;
}
