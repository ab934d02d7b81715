// SPDX-License-Identifier: GPL-2.0
/* Decides what each line of a list is. docs/lists.md gives the rules. */
#include <stdlib.h>
#include <string.h>

#include "address.h"
#include "advice.h"
#include "columns.h"
#include "foreign.h"
#include "ip.h"
#include "ipset.h"
#include "message.h"

#define MAX_SHOWN 100

struct reader {
	struct lines in;
	const struct list_options *options;
	entry_fn *fn;
	void *ctx;
	struct list_stats *stats;

	char *line;		/* a copy of the current line, to cut up */
	size_t room;
	bool may_be_title;	/* should it turn out to hold no entry */

	struct ipset ipset;
	char separator;		/* of the last row that had its columns */
	size_t quote_line;	/* where a quoted cell was left open, or 0 */
	bool warned;
};

static int emit(struct reader *r, const struct entry *entry)
{
	r->stats->entries++;
	return r->fn(entry, r->ctx);
}

static int skip(struct reader *r)
{
	r->stats->skipped++;
	return 0;
}

static int invalid(struct reader *r, const char *why)
{
	if (r->options->skip_invalid)
		return skip(r);
	return lines_fail(&r->in, "%s (--skip-invalid skips such lines)", why);
}

static int shown_len(size_t len)
{
	return len < MAX_SHOWN ? len : MAX_SHOWN;
}

/* Warns, once in a file, of text that the rules ignore but a person may not. */
static void warn_ignored(struct reader *r, const char *p, const char *end)
{
	if (r->warned || r->options->type != AMQ_KEY_IP ||
	    !resembles_address(p, end))
		return;
	r->warned = true;
	warning("%s:%zu: ignoring '%.*s', which is not an entry", r->in.name,
		r->in.number, shown_len(end - p), p);
}

/* Ends the work on a line, given what it was found to hold. */
static int conclude(struct reader *r, enum verdict verdict,
		    const struct scanned *key)
{
	char why[256];

	if (verdict == SCAN_FOUND)
		return emit(r, &key->entry);
	if (verdict == SCAN_NONE) {
		if (r->may_be_title || r->options->skip_invalid)
			return skip(r);
		return advise_none(&r->in, r->options, r->line);
	}
	if (r->in.len <= MAX_SHOWN || !key->entry.text)
		return invalid(r, key->why);
	snprintf(why, sizeof(why), "at '%.*s', %s",
		 shown_len(key->entry.text_len), key->entry.text, key->why);
	return invalid(r, why);
}

/* Scans on from *@at to the next field that is an entry, sound or broken. */
static enum verdict next_entry(struct reader *r, const char **at,
			       struct scanned *key)
{
	for (const char *p = field_start(*at); *p; p = field_start(*at)) {
		enum verdict verdict = scan_entry(r->options->type, p, key);

		if (verdict != SCAN_NONE) {
			*at = key->entry.text + key->entry.text_len;
			return verdict;
		}
		*at = field_end(p);
		/* Beside a line's one entry, a host's name is nothing odd. */
		if (r->options->column.all ||
		    (p + strspn(p, "0123456789./") == *at && r->stats->entries &&
		     *field_start(*at) && !r->options->skip_invalid))
			warn_ignored(r, p, *at);
	}
	return SCAN_NONE;
}

static int read_one(struct reader *r, const char *text)
{
	struct scanned key, other;
	enum verdict verdict = next_entry(r, &text, &key);

	if (verdict != SCAN_FOUND)
		return conclude(r, verdict, &key);
	verdict = next_entry(r, &text, &other);
	if (verdict == SCAN_FOUND)
		return advise_several(&r->in, r->options, r->line, &key.entry,
				      &other.entry);
	if (verdict == SCAN_BROKEN)
		return conclude(r, verdict, &other);
	return emit(r, &key.entry);
}

static int read_all(struct reader *r)
{
	const char *text = r->line;
	struct scanned key;
	enum verdict verdict = next_entry(r, &text, &key);

	if (verdict == SCAN_NONE && !resembles_address(r->line, text))
		return skip(r);
	do {
		if (conclude(r, verdict, &key))
			return -1;
		verdict = next_entry(r, &text, &key);
	} while (verdict != SCAN_NONE);
	return 0;
}

/* A flow is all of its line or cell: its numbers make any other field moot. */
static int read_flow(struct reader *r, const char *text)
{
	struct scanned key;
	enum verdict verdict = scan_entry(AMQ_KEY_FLOW, field_start(text), &key);

	if (verdict == SCAN_FOUND &&
	    *field_start(key.entry.text + key.entry.text_len))
		verdict = scan_broken(&key, "text follows the flow; start it with #, or name the flow's --column");
	return conclude(r, verdict, &key);
}

static int read_text(struct reader *r, const char *text)
{
	if (r->options->type == AMQ_KEY_FLOW)
		return read_flow(r, text);
	return read_one(r, text);
}

static int read_columns(struct reader *r)
{
	const struct list_column *column = &r->options->column;
	char separator = columns_separator(r->line, r->separator);
	struct cell first, last;
	const char *from, *to;
	struct scanned key;

	if (!columns_find(r->line, separator, column->first, &first) ||
	    (column->last &&
	     !columns_find(r->line, separator, column->last, &last)))
		return conclude(r, SCAN_NONE, NULL);
	if (!r->may_be_title)
		r->separator = separator;

	if (!column->last) {
		/* To awk, " /24" is the next column. */
		if (separator == COLUMNS_AWK && *skip_blanks(first.end) == '/')
			first.end += word_end(skip_blanks(first.end)) - first.end;
		from = cell_text(&first);
		r->may_be_title &= r->options->type != AMQ_KEY_U64 ||
				   !is_digit(*from);
		return read_text(r, from);
	}

	from = cell_text(&first);
	to = cell_text(&last);
	if (ip_pair_is_netmask(from, to))
		return advise_netmask(&r->in);
	return conclude(r, ip_scan_pair(from, to, &key), &key);
}

/*
 * A cell with a line break in it would have its later lines read as rows, and
 * a download that stops inside quotes may have stopped inside an address.
 */
static int check_lone_quote(struct reader *r, const char *quote)
{
	size_t opened = r->quote_line;

	r->quote_line = 0;
	if (opened)
		return lines_fail(&r->in, "a quoted cell runs from line %zu to here; take the line breaks out of it",
				  opened);
	if (quote != r->in.text && !strchr(",;\t[:", quote[-1]))
		return 0;
	if (r->in.unfinished)
		return lines_fail(&r->in, "the file ends inside quotes, as if cut off; download it again");
	r->quote_line = r->in.number;
	return 0;
}

static int refuse_markup(struct reader *r)
{
	return lines_fail(&r->in, "this is HTML or XML, not a list; check the URL, and whether the download failed");
}

static int read_addresses(struct reader *r)
{
	const struct list_column *column = &r->options->column;
	struct scanned key;

	if ((column->first != 1 || column->last) && foreign_hosts_line(r->line))
		return lines_fail(&r->in, "this is a hosts file; read its names with --key bytes --column 2, or its addresses with --column 1");

	switch (ipset_check(&r->ipset, &r->in, r->line)) {
	case IPSET_ERROR:
		return -1;
	case IPSET_CREATE:
		return skip(r);
	case IPSET_ADD:
		r->may_be_title = false;
		return conclude(r, ipset_scan(&r->ipset, r->line, &key), &key);
	case IPSET_OTHER:
		break;
	}
	if (r->ipset.created && !r->may_be_title)
		return invalid(r, "expected an 'add' line of ipset");
	return 1;
}

static int read_line(struct reader *r)
{
	struct remarks seen = fields_clean(r->in.text, r->line);
	const char *first = field_start(r->line);
	enum markup markup;

	if (seen.lone_quote && !r->options->skip_invalid &&
	    check_lone_quote(r, seen.lone_quote))
		return -1;
	if (!*first) {
		r->stats->comments += !!seen.comment;
		return 0;
	}

	markup = foreign_markup(r->line);
	if (markup == MARKUP_PAGE || (markup && !r->stats->entries))
		return refuse_markup(r);

	r->may_be_title = !r->stats->entries && !is_digit(*first) &&
			  !resembles_address(first, strchr(first, '\0'));
	if (r->may_be_title && seen.comment)
		warn_ignored(r, seen.comment, r->in.text + r->in.len);

	if (r->options->type == AMQ_KEY_IP) {
		int status = read_addresses(r);

		if (status <= 0)
			return status;
	}
	if (r->options->column.all)
		return read_all(r);
	return r->options->column.first ? read_columns(r) :
					  read_text(r, r->line);
}

/* Returns the named column of a line of bytes keys, or "" if it has none. */
static const char *bytes_column(struct reader *r)
{
	struct cell cell;

	memcpy(r->line, r->in.text, r->in.len + 1);
	/* A comma in the remark after a host's name separates nothing. */
	r->separator = foreign_hosts_line(r->line) ? COLUMNS_AWK :
		       columns_separator(r->line, r->separator);
	if (!columns_find(r->line, r->separator, r->options->column.first,
			  &cell))
		return "";
	return cell_text(&cell);
}

static int read_bytes(struct reader *r)
{
	const char *key = r->in.text, *quote;
	char why[128];
	size_t len;

	if (*key == '#') {
		r->stats->comments++;
		return 0;
	}
	if (!*skip_blanks(key))
		return 0;
	if (!r->stats->entries && foreign_markup(key) == MARKUP_PAGE)
		return refuse_markup(r);

	if (r->options->column.first) {
		if (!key[strspn(key, " \t,;\"")])
			return 0;
		quote = columns_lone_quote(key);
		if (quote && !r->options->skip_invalid &&
		    check_lone_quote(r, quote))
			return -1;
		key = bytes_column(r);
	}

	len = strlen(key);
	if (!len)
		return invalid(r, "the named column is empty or missing");
	if (len <= AMQ_MAX_KEY_LEN)
		return emit(r, &(struct entry){ key, NULL, len, key, len });
	snprintf(why, sizeof(why), "the key has %zu bytes, over the limit of %d",
		 len, AMQ_MAX_KEY_LEN);
	return invalid(r, why);
}

/*
 * Takes the run of lines that are an IPv4 address and nothing else. read_line()
 * would hand such a line to the same scan_ipv4(), and no other rule applies to
 * it, so long as no column is named and the file is not ipset's.
 */
static int read_plain_run(struct reader *r)
{
	__be32 address;
	struct entry entry = { .key = &address, .len = sizeof(address) };

	for (;;) {
		const char *end = scan_ipv4(r->in.next, &address);

		entry.text = r->in.next;
		if (!end || !lines_skip_to(&r->in, end))
			return 0;
		entry.text_len = end - entry.text;
		if (emit(r, &entry))
			return -1;
	}
}

static int make_room(struct reader *r)
{
	if (r->in.len < r->room)
		return 0;
	free(r->line);
	r->room = r->in.len * 2 + 1;
	r->line = malloc(r->room);
	return r->line ? 0 : fail("out of memory");
}

static int read_lines(struct reader *r)
{
	const char *format = foreign_format(r->in.next, r->in.end - r->in.next);
	enum amq_key_type type = r->options->type;
	bool plain = type == AMQ_KEY_IP && !r->options->column.first;
	int status;

	if (format)
		return fail("%s is %s", r->in.name, format);

	while ((status = lines_next(&r->in)) > 0) {
		if (make_room(r))
			return -1;
		if (r->in.has_nul)
			status = invalid(r, "a NUL byte: the file is binary, damaged or UTF-16, and a list is UTF-8 text");
		else if (type == AMQ_KEY_BYTES)
			status = read_bytes(r);
		else
			status = read_line(r);
		if (status || (plain && !r->ipset.created && read_plain_run(r)))
			return -1;
	}
	return status;
}

int list_read(const char *path, const struct list_options *options,
	      entry_fn *fn, void *ctx, struct list_stats *stats)
{
	struct reader r = {
		.options = options, .fn = fn, .ctx = ctx, .stats = stats,
	};
	enum amq_key_type type = options->type;
	int status;

	*stats = (struct list_stats){};
	if (options->column.last && type != AMQ_KEY_IP)
		return fail("--column N-M is a range of addresses, and needs ip keys; name one column");
	if (options->column.all && type != AMQ_KEY_IP && type != AMQ_KEY_U64)
		return fail("--column all needs ip or u64 keys; name one column");

	status = lines_open(&r.in, path) ?: read_lines(&r);
	lines_close(&r.in);
	free(r.line);
	return status;
}
