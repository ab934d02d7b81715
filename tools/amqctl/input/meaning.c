// SPDX-License-Identifier: GPL-2.0
/*
 * Whether the text beside the entries can be ignored. Nothing here changes what
 * is loaded. A list is refused if a line negates its entry, if two lines take
 * opposite stances, if a line is unlike the rest, if lengths stand apart, or if
 * an entry is to expire.
 */
#include "reader.h"

#define VERBS (FALSITY | LISTING | ALLOWING | UNDOING | PASSING | NOMATCH)

/* What a line says. The first eight are stances: pairs that one list cannot both hold. */
enum {
	ALLOWS = 1, LISTS = 2, DENIES_FIRST = 4, OTHER_VERB = 8, DENIES = 16, PASSES = 32,
	OWN_COLUMN = 64, AFTER_WORDS = 128, NEGATES = 256, LENGTH = 512, NUMBER = 1024,
	EXPIRES = 2048, LASTS = 4096,
};

static const char *const ways[] = {
	"one is allowed or removed", "their verbs differ", "their verbs differ", "one follows words"
};

/* A seat is a column's number, or with this bit, a hash of the line's first word. */
#define WORDS 0x80000000

void tally(const struct reader *r, struct tally *t)
{
	t->line = t->count++ ? t->line : r->in.number;
}

/* The end of the letters that a field starts with, or @p if it is a host's name or a path. */
static const char *word_end(const char *p)
{
	const char *end = skip_letters(p), *mark = end;

	while (!ends_field(*mark) && !one_of(*mark, ":./"))
		mark++;
	return ends_field(*mark) || *mark == ':' || ends_field(mark[1]) ? end : p;
}

static bool is(const char *p, const char *words)
{
	return among(p, word_end(p), words);
}

static unsigned int sense(const char *p)
{
	return is_letter(*p) ? senses(p, word_end(p)) : 0;
}

static bool is_cell(const char *line, const char *p, const char *end)
{
	return one_of(before(line, p), SEPARATORS) && one_of(end[strspn(end, " \"']")], SEPARATORS);
}

/* A number fits as a length if the address is the first of at least 2 ^ @slack. */
static int read_number(const char *p, const struct entry *net, int slack)
{
	unsigned int n, bits = 8 * net->len;

	if (scan_decimal(p, INT32_MAX, &n) != field_end(p))
		n = ip_mask_len(p);
	else if (slack == 1 && bits == 32 && n > 32 && n % 32 == 0)
		n = 32 - __builtin_ctz(n | 256);	/* a count of addresses */
	else if (n != bits && (n > bits - slack || n < 3 || !ip_starts_prefix(net, n)))
		return n < bits || slack == 1 ? NUMBER : 0;
	return n && n < bits && ip_starts_prefix(net, n) ? LENGTH : 0;
}

static void tally_number(struct reader *r, int says)
{
	if (says & (LENGTH | NUMBER))
		tally(r, says & LENGTH ? &r->lengths : &r->numbers);
}

/* Counts a line like the last that set r->plain. @number follows the entry, or is NULL. */
void meaning_repeat(struct reader *r, const struct entry *entry, const char *number)
{
	r->plain->count++;
	if (number)
		tally_number(r, read_number(number, entry, 1));
}

/* In a table's other cells, and in quotes, a verb counts only at the start, and not in a name. */
static int read_word(const char *line, const char *p, bool lead, bool prose)
{
	const char *end = field_end(p), *next = field_start(end);
	bool alone = is_cell(line, p, end), starts = one_of(before(line, p), SEPARATORS);
	unsigned int word = sense(p);
	bool name = *p < 'a' && !(alone ? skip_letters(p) == end : p[1] < 'a' && word & DENYING);

	if (word & FALSITY)
		return (starts || !prose) &&
		       (sense(next) & LISTING || is(next, " longer positive ")) ? ALLOWS : 0;
	if ((prose && (!starts || name)) ||
	    ((*end == '=' || end[-1] == ':') && sense(next) & FALSITY))
		return 0;
	if (word & (ALLOWING | NOMATCH) || ((lead || alone || !*next) && word & UNDOING))
		return word & NOMATCH ? NEGATES : ALLOWS;
	return word & DENYING ? DENIES | (lead ? DENIES_FIRST : 0) : word & PASSING ? PASSES : 0;
}

/* What "timeout 600" or "--timeout=0" at @p says. In "timeout,5" the number is another cell. */
static int read_timeout(const char *p)
{
	const char *value = skip(field_end(p), " =\"'");

	if (!is_digit(*value) || !(sense(skip(p, "-")) & TIMEOUT))
		return 0;
	return is_duration(value) ? EXPIRES : LASTS;
}

/* Whether a set's header gives its entries a timeout. A feed's "Expires:" is the file's own. */
bool meaning_sets_timeout(const char *line)
{
	for (const char *p = line; *(p = field_start(p)); p = field_end(p))
		if (is(p, " timeout ") && read_timeout(p) == EXPIRES)
			return true;
	return false;
}

static int refuse_timeout(const struct reader *r)
{
	return lines_fail(&r->in, "the entry has a timeout, which would be lost; 'amqctl ipset restore' keeps those of ipset's files, or else cut the timeouts out");
}

/* @last is the field before @p. The first entry is at @at, and a @command may come before it. */
static bool negates(const char *last, const char *p, const char *at, bool command)
{
	const char *next = *p == '!' ? field_start(p + 1) : p + 1;

	if (one_of(*p, "!~^-") && (next == at || ((*p != '-' || !is_digit(*last)) &&
						  scan_ip(next, &(struct scanned){}))))
		return true;
	return command && p < at && (*p == '!' || !strncmp(p, "-D ", 3) ||
		((sense(p) & UNDOING || (sense(p) & FALSITY && is(p, " no not "))) &&
		 strncmp(p, "NO ", 3) && !is(last, " require ")));
}

static int read_fields(struct reader *r, const char *line, const struct scanned *key, bool own,
		       bool log)
{
	const char *at = key->entry.text, *end = at + key->entry.text_len, *last = "";
	bool quoted = false;
	int says = 0, table = -1;

	for (const char *p, *q = line; *(p = field_start(q)); last = p) {
		unsigned int word = sense(p);

		for (; q < p; q++)
			quoted ^= *q == '"';
		q = p == at && end > p ? end : field_end(p);
		if (word & VERBS && !is(last, " not ") && !(log && word & FALSITY)) {
			if (table < 0)
				table = is_cell(line, at, end) && strpbrk(line, SEPARATORS);
			says |= read_word(line, p, p < at,
					  table || (quoted && (p[-1] != '"' || *q != '"')));
		}
		if (says & NEGATES || negates(last, p, at, !own && !log && !quoted))
			return lines_fail(&r->in, "'%.*s' negates an entry; take such entries out, and give any exceptions to 'amqctl exempt'",
					  (int)(q - p), p);
		if (r->flags && p - line < 4096 &&
		    (senses(p, q) & FALSITY || (q == p + 1 && one_of(*p, "0nNfF"))) &&
		    column_of(line, p, likely_separator(line)) == r->flags)
			says |= ALLOWS;
		if (key->bare && p != at && !log && (is_digit(p[*p == '/']) || *p == 'f'))
			says |= read_number(p + (*p == '/'), &key->entry,
					    p < at ? 8 : last <= at ? 1 : 4);
		if (r->expiries && p != at && p - line < 4096 && is_duration(p) &&
		    column_of(line, p, likely_separator(line)) == r->expiries)
			says |= EXPIRES;
		says |= !quoted && (word & TIMEOUT || *p == '-') ? read_timeout(p) : 0;
		says |= q < at && (is_letter(*p) || (*p == '-' && q == p + 1)) ? OTHER_VERB : 0;
	}
	return says;
}

/* "[allow]" speaks for the entries below it, and "blocked" or "expires" for its column. */
void meaning_heading(struct reader *r, const char *line)
{
	const char *p = field_start(line);
	bool heading = *p && !is(p, " elements ") &&
		       (strchr(":{[]", line[strlen(line) - 1]) || !*field_end(p));

	r->expiring |= meaning_sets_timeout(line);
	for (r->allowing &= !heading; *p; p = field_start(field_end(p))) {
		r->allowing |= heading && sense(p) & (ALLOWING | UNDOING);
		if (r->stats->entries || heading || !is_cell(line, p, field_end(p)))
			continue;
		if (!r->flags && senses(p, field_end(p)) & (LISTING | ALLOWING))
			r->flags = column_of(line, p, likely_separator(line));
		if (!r->expiries && sense(p) & TIMEOUT)
			r->expiries = column_of(line, p, likely_separator(line));
	}
}

/* A DAT level above 127 lets its range in, as does a value of 0 in nginx's geo. */
static bool has_allowing_value(const struct scanned *key, const char *end)
{
	unsigned int level;

	return (*end && *end <= ' ' && !strcmp(skip_blanks(end), "0;")) ||
	       (!key->bare && key->entry.len == IPV4_LEN && *skip_blanks(end) == ',' &&
		(*end == ' ' || key->entry.text_len > 30) &&
		scan_decimal(field_start(end), 255, &level) && level > 127);
}

/* The text of @key, the line's first entry, lies in @line. */
int meaning_check(struct reader *r, const char *line, const struct scanned *key, bool several)
{
	const char *at = key->entry.text, *end = at + key->entry.text_len, *cell = at;
	const char *first = skip(line, BLANKS "\"'[("), *colon = strchr(line, ':');
	bool named = memchr(at, '-', end - at) && before(line, at) == ':', log, own, odd = false;
	unsigned int seat, *usual = &r->seats[key->entry.len == IPV6_LEN];
	int says, mark;

	r->plain = NULL;
	while (cell > line && !ends_field(cell[-1]))
		cell--;
	mark = first < cell ? before(line, cell) : '\0';
	own = one_of(mark, SEPARATORS);
	log = !own && (is_digit(*first) || (colon && colon < cell && is_digit(colon[1])));
	says = read_fields(r, named ? at : line, key, own, log);
	if (says < 0)
		return -1;
	if ((says & EXPIRES || (r->expiring && !(says & LASTS))) && !r->options->skip_timeouts)
		return refuse_timeout(r);
	tally_number(r, says);
	if (colon && colon < cell && memchr(line, '/', cell - line) &&
	    memmem(line, cell - line, "://", 3))
		tally(r, &r->after_url);
	says |= (r->allowing && !(says & DENIES)) || has_allowing_value(key, end) ? ALLOWS : 0;
	says |= *first == '+' || *first == '>' ? DENIES_FIRST : *first == '<' ? OTHER_VERB : 0;
	says |= !(says & ALLOWS) || (several && says & DENIES) ? LISTS : 0;
	says &= says & (DENIES | DENIES_FIRST) ? ~(OTHER_VERB | PASSES) : ~0;
	if (!r->options->column.first && !r->options->column.all && !named && mark != '{' &&
	    !(says & DENIES_FIRST)) {
		says |= own ? OWN_COLUMN : log ? 0 : AFTER_WORDS;
		seat = own ? (mark == '\t' ? 2 : mark ? column_of(line, cell, mark) : 1) : WORDS;
		seat |= own ? (sense(field_start(end)) & DENYING ? WORDS / 2 : 0) :
			log || mark == ':' ? 0 :
			crc32(0, (const void *)first, strcspn(first, BLANKS "="));
		*usual = *usual ?: seat;
		odd = seat != *usual;
		if (odd)
			r->other = (r->other ?: seat) != seat && seat & *usual & WORDS ? ~0U : seat;
		tally(r, &r->seated[odd]);
	}
	if (at == line && key->bare && !colon &&
	    (!*end || (!r->flags && !r->expiries &&
		       one_of(*end, ",;\t ") && is_digit(end[1]) && !*skip(end + 1, DIGITS)))) {
		r->plain = &r->seated[odd];
		r->plain_mark = *end;
	}
	if (!(says & 0xff & ~r->taken))
		return 0;
	r->taken |= says & 0xff;
	for (int i = 0; i < 8; i++) {
		if (says & 1 << i && r->stances[i ^ 1])
			return lines_fail(&r->in, "this entry and one on line %zu are unlike: %s; keep only the entries that you mean, and start remarks with #",
					  r->stances[i ^ 1], ways[i / 2]);
		r->stances[i] = r->stances[i] ?: says & 1 << i ? r->in.number : 0;
	}
	return 0;
}

int meaning_finish(const struct reader *r)
{
	const struct tally *few = &r->seated[r->seated[1].count <= r->seated[0].count];
	const struct tally *many = &r->seated[few == r->seated];
	size_t entries = r->stats->entries, words = (r->other & (r->seats[0] | r->seats[1])) >> 31;
	bool urls = entries && r->after_url.count == entries && r->stats->skipped > entries + 1;

	if (r->lost.count > entries || urls)
		return fail("%s:%zu: most of the addresses are in URLs or other text that is no entry; cut them out of it first",
			    r->in.name, r->lost.line ?: r->after_url.line);
	if (r->lengths.count > r->numbers.count)
		return fail("%s:%zu: " APART ", or cut out a number that is none of these",
			    r->in.name, r->lengths.line);
	/* Where the lines start with many different words, those words are names. */
	if (few->count && r->other != ~0U &&
	    (few->count == 1 ? many->count > 1 + words : many->count / 10 >= few->count))
		return fail("%s:%zu: the entry sits otherwise here than in most lines, such as line %zu; correct the line, or start it with #",
			    r->in.name, few->line, many->line);
	if (r->strays.count && entries && !r->options->skip_invalid)
		return fail("%s:%zu: '%s' has what looks like an address, but gives no entry; correct it, or pass --skip-invalid to leave it out",
			    r->in.name, r->strays.line, r->stray);
	return 0;
}
