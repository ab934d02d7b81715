// SPDX-License-Identifier: GPL-2.0
/* Formats that are known on sight: those with a grammar, and those that are no list. */
#include "reader.h"

#define UTF(n)		"UTF-16 or UTF-32 text; convert it with iconv -f UTF-" n " -t UTF-8"
#define PACKED(how)	"packed with " how "; unpack it, and pipe it to -"
#define READABLE	"only hash:ip, hash:net and bitmap:ip can be read"
#define ends_word(p)	one_of(*field_end(p), BLANKS)
#define SECTIONS	" directory directorymatch files filesmatch location locationmatch " \
	"limit limitexcept requireall requireany requirenone ifmodule ifdefine ifversion " \
	"virtualhost "
#define CAPTURE		"a packet capture; name it with --pcap"

int formats_check_start(const struct lines *in)
{
	static const struct magic {
		size_t at, len;
		const char *bytes, *what;
	} magics[] = {
		{ 0, 4, "\xff\xfe\0\0", UTF("32") }, { 0, 4, "\0\0\xfe\xff", UTF("32") },
		{ 0, 2, "\xff\xfe", UTF("16") }, { 0, 2, "\xfe\xff", UTF("16") },
		{ 0, 2, "\x1f\x8b", PACKED("gzip twice") }, { 4, 6, "1AY&SY", PACKED("bzip2") },
		{ 0, 5, "\3757zXZ", PACKED("xz") }, { 0, 4, "\x28\xb5\x2f\xfd", PACKED("zstd") },
		{ 0, 4, "\4\x22\x4d\x18", PACKED("lz4") }, { 0, 4, "7z\xbc\xaf", PACKED("7-Zip") },
		{ 257, 6, "ustar", PACKED("tar") }, { 257, 8, "ustar  ", PACKED("tar") },
		{ 0, 4, "PK\3\4", "a zip archive or a workbook; unpack it, or save it as CSV" },
		{ 0, 5, "%PDF-", "a PDF document; save the list as plain text" },
		{ 0, 5, "{\\rtf", "an RTF document; save the list as plain text" },
		{ 0, 4, "\xd4\xc3\xb2\xa1", CAPTURE }, { 0, 4, "\xa1\xb2\xc3\xd4", CAPTURE },
		{ 0, 4, "\x4d\x3c\xb2\xa1", CAPTURE }, { 0, 4, "\xa1\xb2\x3c\x4d", CAPTURE },
		{ 8, 4, "\x4d\x3c\x2b\x1a", CAPTURE }, {}
	};
	size_t len = in->end - in->next;
	const char *p = in->next;

	for (const struct magic *m = magics; m->len; m++)
		if (len >= m->at + m->len && !memcmp(p + m->at, m->bytes, m->len))
			return fail("%s is %s", in->name, m->what);
	/* Without a byte-order mark, every other byte of ASCII is NUL. */
	if (len >= 4 && !p[0] != !p[1] && !p[0] == !p[2] && !p[1] == !p[3])
		return fail("%s is %s", in->name, p[0] ? UTF("16LE") : UTF("16BE"));
	return 0;
}

/*
 * <fe80::1> is no tag, and nor is a section of Apache's configuration. A bytes key,
 * or a line below entries, may be any but a page's own.
 */
int formats_check_markup(const struct reader *r, const char *line)
{
	const char *p = skip_blanks(line), *name = *p == '<' ? p + 1 + (p[1] == '/') : "";
	const char *end = skip_letters(name + (*name == '!' || *name == '?'));
	int excuses = (r->options->type == AMQ_KEY_BYTES) + !!r->stats->entries;

	if (end == name || !one_of(end[is_digit(*end)], "> \t/-") || excuses > 1 ||
	    (excuses && !among(name, end, " !doctype ?xml html head body title h ")))
		return 0;
	if (r->options->type == AMQ_KEY_IP && among(name, end, SECTIONS) && !strchr(end, '<'))
		return 0;
	return lines_fail(&r->in, "this is HTML or XML, not a list; check the URL, and whether the download failed");
}

/* Takes "<!-- comments -->" off the start of the line. The tags of a page are still to come. */
int formats_skip_comments(struct reader *r)
{
	struct lines *in = &r->in;

	while (*skip_blanks(in->text) == '<' && !strncmp(skip_blanks(in->text), "<!--", 4)) {
		size_t start = in->number, seen = 0;
		const char *end;

		while (!(end = strstr(in->text + seen, "-->"))) {
			seen = in->len;
			if (!lines_next(in, true))
				return in->failed ? -1 : fail("%s:%zu: an HTML comment is left open; close it, or download the file again",
							      in->name, start);
		}
		in->len -= end + 3 - in->text;
		in->text = end + 3;
		r->stats->skipped += !*skip_blanks(in->text);
	}
	return 0;
}

static const char *next_word(const char *p)
{
	return skip_blanks(p + strcspn(p, BLANKS));
}

static bool word_is(const char *p, const char *words)
{
	return among(p, field_end(p), words) && ends_word(p);
}

bool formats_hosts_line(const char *line)
{
	const char *sink = skip_blanks(line), *name, *dot;

	if (*sink == '1' ? sink[1] != '2' || sink[2] != '7' : !one_of(*sink, "0:"))
		return false;
	name = next_word(sink);
	dot = memrchr(name, '.', field_end(name) - name);
	return (dot ? is_letter(dot[1]) : word_is(name, " localhost ip6-localhost ")) &&
	       word_is(sink, " 0.0.0.0 127.0.0.1 127.0.1.1 :: ::0 ::1 0 0:0:0:0:0:0:0:0 0:0:0:0:0:0:0:1 ");
}

/* Rewrites the entry at @p, with its options, as the whole of @line. */
static int reduce_member(struct reader *r, char *line, const char *p)
{
	char *comment = strstr(line, " comment \"");
	const char *end = comment ? quoted_end(strchr(comment, '"')) : NULL;
	int len = strcspn(p, BLANKS);

	if (*field_end(p) == ',')
		return lines_fail(&r->in, "this is an entry of a compound set type; " READABLE);
	if (end)
		memset(comment, ' ', end - comment);
	sprintf(r->cells[0], r->netmask && !memchr(p, '/', len) && !memchr(p, '-', len) ?
		"%.*s/%u" : "%.*s", len, p, r->netmask);
	strcpy(line, strcat(r->cells[0], p + len));
	return 1;
}

static int reduce_ipset(struct reader *r, char *line)
{
	const char *name = next_word(line), *p = next_word(name), *mask = strstr(line, " netmask ");
	const char *type = word_is(line, " type: ") ? name : word_is(line, " create ") ? p : "";
	bool typed = strchr(type, ':') && among(type, strchr(type, ':'), " hash bitmap list ");
	int len = strcspn(name, BLANKS);
	struct address any;
	/* The lines of nft and of routers start with "add" too. */
	bool add = word_is(line, " add ") && (r->ipset ||
		   (ends_word(name) && !scan_address(name, &any) && scan_address(p, &any)));

	if ((typed && r->ipset && type == name) ||
	    ((typed || add) && *r->set && len < 64 && (strncmp(r->set, name, len) || r->set[len])))
		return lines_fail(&r->in, SEVERAL_SETS);
	if (add || (typed && type == p))
		snprintf(r->set, sizeof(r->set), "%.*s", len, name);
	if (typed && !word_is(type, " hash:ip hash:net bitmap:ip "))
		return lines_fail(&r->in, "a set of type %.*s holds more than addresses; " READABLE,
				  (int)strcspn(type, BLANKS), type);
	if (!typed && r->ipset != IPSET_HEADER && !(r->ipset && word_is(line, " name: ")))
		return add || r->ipset == IPSET_LIST ? reduce_member(r, line, add ? p : line) : 0;
	r->ipset = type == p ? IPSET_SAVE : word_is(line, " members: ") ? IPSET_LIST : IPSET_HEADER;
	mask = mask ? scan_decimal(next_word(mask + 1), 128, &r->netmask) ?: "?" : "";
	if (strstr(line, " bitmask ") || !ends_field(*mask))
		return lines_fail(&r->in, "a set with a bitmask cannot be read; give its netmask as a prefix length");
	r->expiring |= meaning_sets_timeout(line);
	*line = '\0';
	return 1;
}

/* registry|country|type|start|size|date|status, below a version line and summaries. */
static int reduce_delegation(struct reader *r, char *line, const char *country)
{
	const char *type = country + MIN(strcspn(country, "|"), 2);
	char start[INET6_ADDRSTRLEN], size[12], last[INET_ADDRSTRLEN], stop = 0;
	bool version = !r->stats->entries && *line == '2' && !resembles_address(line, NULL) &&
		       column_of(line, strchr(line, '\0'), '|') == 7;
	unsigned int n;
	__be32 ip;

	if (version || *country == '*' || !strncmp(type, "|asn|", 5))
		*line = resembles_address(line, NULL) ? *line : '\0';
	if (!*line || sscanf(type, "|ipv%*1[46]|%45[^|]|%11[0-9]%c", start, size, &stop) < 2)
		return !*line;
	if (stop == '|' && strchr(start, ':'))
		return sprintf(line, "%s/%s", start, size) > 0;
	if (stop != '|' || !scan_ipv4(start, &ip) || !scan_decimal(size, UINT32_MAX, &n) || !n ||
	    n - 1 > ~ntohl(ip))
		return lines_fail(&r->in, "the delegation is cut off, or its size does not suit its address");
	ip = htonl(ntohl(ip) + n - 1);
	return sprintf(line, "%s-%s", start, inet_ntop(AF_INET, &ip, last, sizeof(last))) > 0;
}

/* Returns 1 if it has reduced the line to its entry, or to nothing, and otherwise 0. */
int formats_reduce(struct reader *r, char *line)
{
	if (r->options->type != AMQ_KEY_IP)
		return 0;
	if ((r->options->column.first != 1 || r->options->column.last) && formats_hosts_line(line))
		return lines_fail(&r->in, "this is a hosts file; read its names with --key bytes --column 2");
	return (r->ipset || (is_letter(*line) && ends_word(line)) ? reduce_ipset(r, line) : 0) ?:
	       strchr(line, '|') ? reduce_delegation(r, line, strchr(line, '|') + 1) : 0;
}
