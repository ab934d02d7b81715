// SPDX-License-Identifier: GPL-2.0
/* Finds the entries in each line of a list. docs/lists.md gives the rules. */
#include "reader.h"

int list_column_parse(const char *arg, struct list_column *c)
{
	const char *p, *dash = strchr(arg, '-');

	*c = (struct list_column){ .all = !strcmp(arg, "all") };
	p = scan_decimal(arg, INT32_MAX, &c->first);
	p = p && p == dash ? scan_decimal(p + 1, INT32_MAX, &c->last) : p;
	if (c->all || (p && !*p && c->first && c->last != c->first && (c->last || !dash)))
		return 0;
	return fail("bad --column '%s': give N (from 1), N-M (two columns) or all", arg);
}

static int emit(struct reader *r, const struct entry *entry)
{
	r->stats->entries++;
	return r->in.limited && lines_admit(&r->in, entry) ? -1 : r->fn(entry, r->ctx);
}

/* It is refused only at the end, when it is known whether skipping would help. */
static void note_stray(struct reader *r, const char *p, const char *end)
{
	if (r->strays.count || r->options->type != AMQ_KEY_IP || !resembles_address(p, end))
		return;
	snprintf(r->stray, sizeof(r->stray), "%.*s", (int)MIN(end - p, 100), p);
	tally(r, &r->strays);
}

/* Whether a field is a network cut short, as 192.0.2.* is, and unlike a date or a version. */
static bool is_partial(const char *p, bool sure)
{
	const char *colon = memrchr(p, ':', field_end(p) - p);
	unsigned int first, octet, dots = 0;

	p = scan_decimal(colon ? colon + 1 : p, UINT8_MAX, &first);
	for (; p && *p == '.' && is_digit(p[1]); dots++)
		p = scan_decimal(p + 1, UINT8_MAX, &octet);
	if (!p || dots > 2 || (*p == '.' && (p[1] == '*' || (dots > 1 && p[1] == 'x'))))
		return p && dots <= 2;
	if (ends_field(*p))
		return dots == 2 && (sure ? first > 31 || first == 10 : first > 31 && !colon);
	return (first > 31 || first == 10) && (dots || sure) &&
	       (*p == '.' ? ends_field(p[1]) : among(p, field_end(p), " /8 /12 /16 /20 /22 /24 "));
}

/* Skipping is advised only where it would lose no address. */
static int invalid(struct reader *r, const char *text, const char *why)
{
	size_t lost = r->lost.count;

	for (const char *p = text; *(p = field_start(p)); p = field_end(p))
		if (resembles_address(p, field_end(p)) || is_partial(p, true))
			tally(r, &r->lost);
	r->stats->skipped++;
	return r->options->skip_invalid ? 0 : lines_fail(&r->in, "%s%s", why, r->lost.count > lost ?
			"" : "; correct the line, or pass --skip-invalid");
}

/* Any name may stand before a range, and with @labels, a word before any entry. */
static enum verdict scan_field(const char *p, struct scanned *key, bool labels)
{
	enum verdict found = scan_ip(one_of(*p, "!~^-") && *p ? p + 1 : p, key);
	const char *colon, *word;

	if (found)
		return found;
	colon = memchr(p, ':', field_end(p) - p);
	word = skip_letters(p);
	labels = labels && word > p + 1 && word + (*word == '4' || *word == '6') == colon;
	for (int i = 0; i < 2 && colon && !found; i++, colon = memrchr(p, ':', field_end(p) - p)) {
		found = scan_ip(colon + 1, key);
		found = (labels && !i) || memchr(colon + 1, '-', key->entry.text_len) ? found : 0;
	}
	return found;
}

/* The first field at or after @p that could hold all or part of an address. */
static const char *skip_plain_fields(const char *p)
{
	const char *mark = p;

	/* A time of day has neither a dot, nor "::", nor the colons of eight groups. */
	for (int colons = 0; *(mark += strcspn(mark, ".:")) == ':'; mark++)
		if (mark[1] == ':' || ++colons == 7)
			break;
	if (!*mark)
		return mark;
	while (mark > p && !ends_field(mark[-1]))
		mark--;
	return mark;
}

/* Scans @text on from *@at to the next field that is an entry, sound or broken. */
static enum verdict next_entry(struct reader *r, const char *text, const char **at,
			       struct scanned *key, bool labels)
{
	enum amq_key_type type = r->options->type;
	bool ip = type == AMQ_KEY_IP;

	for (const char *p; *(p = ip ? skip_plain_fields(*at) : field_start(*at));) {
		enum verdict found = ip ? scan_field(p, key, labels) : scan_entry(type, p, key);
		int pairs = 0;

		*at = found ? key->entry.text + key->entry.text_len : field_end(p);
		/* A flow is all of its text, since any number could be its protocol. */
		if (type == AMQ_KEY_FLOW)
			return found != SCAN_FOUND || !*field_start(*at) ? found :
			       scan_broken(key, "text follows the flow; start it with #, or name the flow's --column");
		/* 00:11:22:33:44:55:66:77 is valid IPv6, but among other fields it is an EUI-64. */
		while (found && *at - p == 23 && pairs < 7 && p[3 * pairs + 2] == ':')
			pairs++;
		if (found && (pairs < 7 || (p == field_start(text) && !*field_start(*at))))
			return found;
		if (ip && is_partial(p, false))
			return scan_broken(key, "an address is partial; write its network as a prefix, such as 192.0.2.0/24");
		if (!found && (r->options->column.all || skip_dotted(p) == *at))
			note_stray(r, p, *at);
	}
	return SCAN_NONE;
}

/* An option is spelled out only if the line leaves little doubt that it is the right one. */
static int refuse_several(struct reader *r, const char *line, const struct scanned key[2])
{
	const struct entry *a = &key[0].entry, *b = r->options->column.first ? a : &key[1].entry;
	const char *rest = field_start(b->text + b->text_len);
	char mark = likely_separator(line);
	unsigned int n = column_of(line, a->text, mark), m = column_of(line, b->text, mark);
	bool pair = key[0].bare && key[1].bare && a->len == b->len && !memcmp(a->key, b->key, 1);

	if (pair && n < m && ip_prefix_len(&(struct entry){ a->key, b->key, a->len }) >= 0)
		return lines_fail(&r->in, "several entries; read them as first and last address with --column %u-%u",
				  n, m);
	if (field_start(a->text + a->text_len) == b->text &&
	    (strchr(line, '{') || (!pair && *skip_blanks(b->text + b->text_len) == ']') ||
	     scan_entry(r->options->type, rest, &(struct scanned){})))
		return lines_fail(&r->in, "several entries; if all are meant, use --column all");
	if (pair || n == m || (a->text == field_start(line) && !*rest))
		return lines_fail(&r->in, "several entries; say which are meant with --column, or cut them out");
	return lines_fail(&r->in, "several entries, in columns %u and %u; name the one that you mean, as in --column %u",
			  n, m, n);
}

/* In "Proxy #5:192.0.2.0-192.0.2.9", what looks like a comment is part of a name. */
static bool scan_named_range(const char *text, struct scanned *key)
{
	const char *colon = strrchr(text, ':');

	return colon && strchr(colon, '-') && scan_ip(colon + 1, key) == SCAN_FOUND &&
	       !key->bare && !*skip_blanks(colon + 1 + key->entry.text_len);
}

/* Without an entry, a line may be a title, above the first entry. */
static int read_none(struct reader *r, const char *line, const char *text)
{
	const struct list_options *o = r->options;
	const char *first = field_start(line), *p = first;
	bool title = o->column.all || (!r->stats->entries && !is_digit(*p));
	bool rule = strchr(line, ':') || senses(p, field_end(p)) & (DENYING | ALLOWING);
	struct scanned key;

	if (o->type == AMQ_KEY_IP && !o->column.first && !resembles_address(line, NULL) &&
	    scan_named_range(r->in.text, &key))
		return emit(r, &key.entry);
	meaning_heading(r, line);
	for (; *p && title; p = field_start(field_end(p)))
		title = !resembles_address(p, field_end(p)) &&
			!(o->type == AMQ_KEY_IP && is_partial(p, rule || p == first));
	if (!title && o->type == AMQ_KEY_IP && o->column.first && resembles_address(line, NULL) &&
	    !resembles_address(text, NULL))
		return invalid(r, line, "the address is in another column than the one named");
	if (!title || (o->type == AMQ_KEY_U64 && o->column.first && is_digit(*text)))
		return invalid(r, resembles_address(line, NULL) ? line : r->in.text,
			       scan_expected[o->type]);
	/* "Case #5,192.0.2.1" may be a row as well as a title. */
	note_stray(r, r->in.text, strchr(r->in.text, '\0'));
	r->stats->skipped++;
	return 0;
}

/* Reads @text, which is @line or a copy of one of its cells. */
static int read_text(struct reader *r, const char *line, const char *text, bool labels)
{
	bool ip = r->options->type == AMQ_KEY_IP, all = r->options->column.all;
	struct scanned keys[2], *key = keys;
	struct entry *entry = &keys->entry;
	const char *at = text, *p;
	enum verdict found;
	size_t count = 0;

	for (; (all || count < 2) && (found = next_entry(r, text, &at, key, labels)); count++) {
		p = key->entry.text;
		if (ip && count && keys->bare && key->bare && ip_mask_len(p) > 0 &&
		    (strncmp(p, "0.0.0.0", 7) || !strchr(line, ',')))
			return lines_fail(&r->in, APART);
		if (found == SCAN_BROKEN && !(all && r->options->skip_invalid))
			return invalid(r, line, key->why);
		if (found == SCAN_BROKEN)
			tally(r, &r->lost);
		else if (all && emit(r, &key->entry))
			return -1;
		key = &keys[1];
	}
	if (!count)
		return ip && !labels ? read_text(r, line, text, true) : read_none(r, line, text);
	p = text == line ? entry->text : find_text(line, entry->text, entry->text_len);
	entry->text = p ?: entry->text;
	if (ip && meaning_check(r, p ? line : text, keys, count > 1))
		return -1;
	return all ? 0 : count > 1 ? refuse_several(r, p ? line : text, keys) : emit(r, entry);
}

/* Copies @text to r->line without its comments. Returns whether it had one. */
static bool clean(struct reader *r, const char *text, size_t len)
{
	if (len + sizeof("/128") > r->room) {
		free(r->line);
		r->room = len * 3 / 2 + ENTRY_TEXT_SIZE;
		r->line = checked(malloc(3 * r->room));
		r->cells[0] = r->line + r->room;
		r->cells[1] = r->line + 2 * r->room;
	}
	return fields_clean(text, r->line);
}

/* A string of JSON is read as a line if it starts with an entry, and is otherwise a remark. */
int list_read_string(struct reader *r, const char *text)
{
	const char *p, *url;
	__be32 address;

	/* An IPv4 address alone is judged as the last one was, if nothing speaks for either. */
	p = r->plain && !r->plain_mark ? scan_ipv4(text, &address) : NULL;
	if (p && !*p && !r->allowing && !r->expiring && !r->stances[0]) {
		meaning_repeat(r, NULL, NULL);
		return emit(r, &(struct entry){ &address, NULL, sizeof(address), text, p - text });
	}
	/* What is not ASCII may yet be cleaned into a dot. */
	p = text;
	while (!one_of(*p, ".:") && !(*p & 0x80))
		p++;
	if (!*p)
		return 0;
	clean(r, text, strlen(text));
	p = field_start(r->line);
	r->in.text = text;
	if (scan_field(p, &(struct scanned){}, 1) || (strchr(p, '*') && is_partial(p, 1)))
		return read_text(r, r->line, r->line, false);
	url = strstr(text, "//");
	if (url && scan_ipv4(url + 2, &(__be32){ 0 }))
		tally(r, &r->lost);
	note_stray(r, p, strchr(p, '\0'));
	return 0;
}

/* Copies the named columns. "|" is a separator only where the others give no key. */
static void cut_columns(struct reader *r, const char *line)
{
	const struct list_options *o = r->options;
	bool bytes = o->type == AMQ_KEY_BYTES, hosts = bytes && formats_hosts_line(line);
	char *cell = r->cells[0], *last = r->cells[o->column.last > 0], separator;
	struct scanned key;

	for (int pipes = r->separator == '|'; pipes < 2; pipes++) {
		separator = hosts ? ' ' : column_separator(line, r->separator, pipes, bytes);
		column_copy(line, separator, o->column.first, cell);
		if (o->column.last)
			column_copy(line, separator, o->column.last, last);
		if (!strchr(line, '|') || (bytes && separator != ' ') ||
		    (!bytes && !strchr(cell, '|') && *last != '|' &&
		     scan_entry(o->type, field_start(cell), &key)))
			break;
	}
	/* A title's punctuation says nothing about the rows. */
	if (bytes || r->stats->entries || is_digit(*field_start(cell)))
		r->separator = separator;
	/* To awk, " /24" and " - LAST" would be further columns. */
	if (o->type == AMQ_KEY_IP && separator == ' ' && *cell && !o->column.last &&
	    scan_ip(strstr(line, cell), &key) && key.entry.text_len > strlen(cell))
		*stpncpy(cell, key.entry.text, key.entry.text_len) = '\0';
}

static int read_pair(struct reader *r, const char *first, const char *last)
{
	struct scanned key;
	enum verdict found = scan_pair(first, last, &key);
	struct entry range = key.entry;
	int bits = found ? ip_mask_len(last) : 0;
	/* Tables of the whole space start in 0.0.0.0/8, and end from 224.0.0.0 on. */
	bool edge = *last == '0' || (bits == 32 && *last == '2' && key.ends[0][12] - 1U >= 223);

	if (bits > 0 && bits < 128 && (found == SCAN_BROKEN || !edge))
		return lines_fail(&r->in, APART);
	if (found != SCAN_FOUND)
		return found ? invalid(r, r->line, key.why) : read_none(r, r->line, first);
	first = find_text(r->line, first, strlen(first)) ?: r->line;
	key.entry.text = first;
	key.entry.text_len = field_end(find_text(first, last, strlen(last)) ?: first) - first;
	return meaning_check(r, r->line, &key, false) ?: emit(r, &range);
}

/* A quoted cell may hold line breaks, which become spaces. */
static int join_cells(struct lines *in)
{
	size_t start = in->number, seen, quotes = 0;

	for (const char *p = strchr(in->text, '"'); p && *p; p++)
		quotes += *p == '"';
	if (quotes % 2 == 0)
		return 0;
	for (const char *end, *p = in->text; *(p += strcspn(p, "\"#")) == '"'; p = end) {
		end = quoted_end(p);
		if (!end && !one_of(before(in->text, p), SEPARATORS))
			break;
		while (!end && (seen = in->len) && lines_next(in, true))
			end = quoted_end(in->text + seen);
		if (!end || (in->number > start && !one_of(*end, SEPARATORS " ")))
			return in->failed ? -1 : fail("%s:%zu: a quote is left open, as if the file were cut off; close it, or download it again",
						      in->name, start);
	}
	return 0;
}

static int read_bytes(struct reader *r, const char *line)
{
	const char *key = r->options->column.first ? r->cells[0] : line;

	r->stats->comments += *line == '#';
	if (*line == '#' || !line[strspn(line, key == line ? BLANKS : BLANKS ",;\"")])
		return 0;
	if (formats_check_markup(r, line))
		return -1;
	if (key != line)
		cut_columns(r, line);
	if (!*key || strlen(key) > AMQ_MAX_KEY_LEN)
		return invalid(r, "", "the key is missing, or over the limit of 4096 bytes");
	return emit(r, &(struct entry){ key, NULL, strlen(key), key, strlen(key) });
}

static int read_line(struct reader *r, const struct list_options *o)
{
	bool bytes = o->type == AMQ_KEY_BYTES;
	int status;
	char *line;

	if (strlen(r->in.text) < r->in.len)
		return invalid(r, r->in.text, "a NUL byte: the file is binary, damaged or UTF-16, and a list is UTF-8 text");
	if (!bytes && formats_skip_comments(r))
		return -1;
	status = bytes && !o->column.first ? 0 :
		 join_cells(&r->in) ?: clean(r, r->in.text, r->in.len);
	if (status < 0 || bytes)
		return status < 0 ? -1 : read_bytes(r, r->in.text);
	line = (char *)skip_blanks(r->line);
	/* To routers "!" starts a comment, but before an entry it may negate. */
	if (!*field_start(line) ||
	    (*line == '!' && !scan_entry(o->type, field_start(line + 1), &(struct scanned){}))) {
		r->stats->comments += status || *line == '!';
		return 0;
	}
	status = formats_check_markup(r, line) ?: formats_reduce(r, line);
	r->stats->skipped += !*line;
	if (status < 0 || !*line)
		return *line ? -1 : 0;
	if (!status && o->column.first)
		cut_columns(r, r->line);
	if (!status && o->column.last)
		return read_pair(r, r->cells[0], field_start(r->cells[1]));
	line = !status && o->column.first ? r->cells[0] : r->line;
	return read_text(r, r->line, line, o->column.all);
}

/* Lines that differ from a plain one only in their address and number are judged as it was. */
static int read_plain_run(struct reader *r)
{
	const char *p = r->in.next, *end;
	__be32 address;

	while ((end = scan_ipv4(p, &address))) {
		const struct entry entry = { &address, NULL, sizeof(address), p, end - p };
		const char *number = r->plain_mark ? end + 1 : NULL;

		if (number && (*end != r->plain_mark || !is_digit(*number)))
			break;
		end = number ? skip(number, DIGITS) : end;
		end += *end == '\r';
		if (*end != '\n')
			break;
		r->in.number++;
		meaning_repeat(r, &entry, number);
		if (emit(r, &entry))
			return -1;
		p = end + 1;
	}
	r->in.next += p - r->in.next;
	return 1;
}

int list_read(const char *path, const struct list_options *options, entry_fn *fn, void *ctx,
	      struct list_stats *stats)
{
	struct reader r = { .options = options, .fn = fn, .ctx = ctx, .stats = stats };
	bool ip = options->type == AMQ_KEY_IP;
	int status;

	*stats = (struct list_stats){};
	if (!ip && (options->column.last || (options->column.all && options->type != AMQ_KEY_U64)))
		return fail("--column N-M needs ip keys, and --column all needs ip or u64 keys; name one column");
	status = lines_open(&r.in, path);
	r.in.name = options->name ?: r.in.name;
	for (status = status ?: formats_check_start(&r.in) ?: 1; status > 0;) {
		status = ip && !options->column.first ? json_read(&r) : 0;
		r.plain = NULL;
		if (!status && lines_next(&r.in, false))
			status = read_line(&r, options) ?: r.plain ? read_plain_run(&r) : 1;
	}
	status = status || r.in.failed ? -1 : meaning_finish(&r);
	lines_close(&r.in);
	free(r.line);
	free(r.json.values.data);
	free(r.json.texts.data);
	return status;
}
