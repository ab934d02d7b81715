// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <string.h>

#include "fields.h"
#include "foreign.h"

#define UTF16 "UTF-16 text; convert it with iconv -f UTF-16 -t UTF-8"
#define UTF32 "UTF-32 text; convert it with iconv -f UTF-32 -t UTF-8"
#define CAPTURE "a packet capture; name it with --pcap"
#define PACKED(how) "packed with " how "; unpack it, and pipe it to -"

#define MAGIC(offset, bytes, what) { offset, sizeof(bytes) - 1, bytes, what }

static const struct magic {
	size_t offset;
	size_t len;
	const char *bytes;
	const char *what;
} magics[] = {
	MAGIC(0, "\xff\xfe\0\0", UTF32),
	MAGIC(0, "\0\0\xfe\xff", UTF32),
	MAGIC(0, "\xff\xfe", UTF16),
	MAGIC(0, "\xfe\xff", UTF16),
	MAGIC(0, "\x1f\x8b", PACKED("gzip twice")),
	MAGIC(4, "1AY&SY", PACKED("bzip2")),
	MAGIC(0, "\3757zXZ", PACKED("xz")),
	MAGIC(0, "\x28\xb5\x2f\xfd", PACKED("zstd")),
	MAGIC(0, "\x04\x22\x4d\x18", PACKED("lz4")),
	MAGIC(0, "7z\xbc\xaf", PACKED("7-Zip")),
	MAGIC(0, "PK\3\4",
	      "a zip archive or a workbook; unpack it, or save it as CSV"),
	MAGIC(257, "ustar\0", PACKED("tar")),
	MAGIC(257, "ustar  \0", PACKED("tar")),
	MAGIC(0, "%PDF-", "a PDF document; save the list as plain text"),
	MAGIC(0, "{\\rtf", "an RTF document; save the list as plain text"),
	MAGIC(0, "\xd4\xc3\xb2\xa1", CAPTURE),
	MAGIC(0, "\xa1\xb2\xc3\xd4", CAPTURE),
	MAGIC(0, "\x4d\x3c\xb2\xa1", CAPTURE),
	MAGIC(0, "\xa1\xb2\x3c\x4d", CAPTURE),
	MAGIC(8, "\x4d\x3c\x2b\x1a", CAPTURE),
	{}
};

const char *foreign_format(const char *start, size_t len)
{
	for (const struct magic *m = magics; m->len; m++)
		if (len >= m->offset + m->len &&
		    !memcmp(start + m->offset, m->bytes, m->len))
			return m->what;

	/* Without a byte-order mark, every other byte of ASCII is NUL. */
	if (len >= 4 && start[0] && !start[1] && start[2] && !start[3])
		return "UTF-16 text; convert it with iconv -f UTF-16LE -t UTF-8";
	if (len >= 4 && !start[0] && start[1] && !start[2] && start[3])
		return "UTF-16 text; convert it with iconv -f UTF-16BE -t UTF-8";
	return NULL;
}

enum markup foreign_markup(const char *line)
{
	static const char *const page_tags[] = {
		"!doctype", "?xml", "html", "head", "body", "title", "h1", NULL
	};
	const char *name, *end;
	size_t len;

	line = skip_blanks(line);
	if (*line != '<')
		return MARKUP_NONE;
	name = line + 1 + (line[1] == '/');
	if (!isalpha((unsigned char)*name) && *name != '!' && *name != '?')
		return MARKUP_NONE;
	for (end = name + 1; isalnum((unsigned char)*end); end++)
		;
	/* <fe80::1> and <user@example.org> are no tags. */
	if (!strchr("> \t/-", *end))
		return MARKUP_NONE;

	len = end - name;
	for (const char *const *tag = page_tags; *tag; tag++)
		if (strlen(*tag) == len && !strncasecmp(name, *tag, len))
			return MARKUP_PAGE;
	return MARKUP_TAG;
}

bool foreign_hosts_line(const char *line)
{
	static const char *const sinks[] = {
		"0.0.0.0", "127.0.0.1", "127.0.1.1", "::", "::0", "::1", "0",
		"0:0:0:0:0:0:0:0", "0:0:0:0:0:0:0:1", NULL
	};
	const char *const *sink = sinks;
	const char *name, *end, *dot;

	line = skip_blanks(line);
	while (*sink && !word_is(line, *sink))
		sink++;
	if (!*sink)
		return false;

	name = next_word(line);
	end = field_end(name);
	dot = memrchr(name, '.', end - name);
	if (dot)
		return isalpha((unsigned char)dot[1]);
	return word_is(name, "localhost") || word_is(name, "ip6-localhost");
}
