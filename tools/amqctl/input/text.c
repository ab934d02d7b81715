// SPDX-License-Identifier: GPL-2.0
/* A line of a list of ip, flow or u64 keys. docs/lists.md gives the rules. */
#include <string.h>

#include "advice.h"
#include "columns.h"
#include "foreign.h"
#include "message.h"
#include "pair.h"
#include "reader.h"

static int shown_len(size_t len)
{
	return len < LINES_MAX_SHOWN ? len : LINES_MAX_SHOWN;
}

/* Warns, once in a file, of text that the rules ignore but a person may not. */
static void warn_ignored(struct reader *r, const char *p, const char *end)
{
	if (!r->warned && r->options->type == AMQ_KEY_IP)
		warning("%s:%zu: ignoring '%.*s', which is not an entry",
			r->in.name, r->in.number, shown_len(end - p), p);
	r->warned = true;
}

/* Acts on what the line was found to hold. */
static int conclude(struct reader *r, enum verdict found,
		    const struct scanned *key)
{
	char why[384];

	if (found == SCAN_FOUND)
		return reader_emit(r, &key->entry);
	if (found == SCAN_NONE) {
		r->near_miss = NULL;
		if (r->may_be_title || r->options->skip_invalid)
			return reader_skip(r);
		return advise_none(&r->in, r->options, r->line);
	}
	if (r->in.len <= LINES_MAX_SHOWN || !key->entry.text)
		return reader_invalid(r, key->why);
	snprintf(why, sizeof(why), "at '%.*s', %s",
		 shown_len(key->entry.text_len), key->entry.text, key->why);
	return reader_invalid(r, why);
}

/* 00:11:22:33:44:55:66:77 is valid IPv6, but among other fields it is an EUI-64. */
static bool names_hardware(const char *text, const struct entry *entry)
{
	if (entry->text_len != strlen("00:11:22:33:44:55:66:77"))
		return false;
	for (size_t i = 0; i < entry->text_len; i++)
		if ((entry->text[i] == ':') != (i % 3 == 2))
			return false;
	return field_start(text) != entry->text ||
	       *field_start(entry->text + entry->text_len);
}

/* Scans @text on from *@at to the next field that is an entry, sound or broken. */
static enum verdict next_entry(struct reader *r, const char *text,
			       const char **at, struct scanned *key)
{
	for (const char *p = field_start(*at); *p; p = field_start(*at)) {
		enum verdict verdict = scan_entry(r->options->type, p, key);

		if (verdict != SCAN_NONE && !names_hardware(text, &key->entry)) {
			*at = key->entry.text + key->entry.text_len;
			return verdict;
		}
		*at = field_end(p);
		/* Beside a line's one entry, 1.2.0.192.example is no surprise. */
		if (!r->near_miss && resembles_address(p, *at) &&
		    (r->options->column.all || field_is_numeric(p)))
			r->near_miss = p;
	}
	return SCAN_NONE;
}

static int read_one(struct reader *r, const char *text)
{
	const char *at = text;
	struct scanned key, other;
	enum verdict verdict = next_entry(r, text, &at, &key);

	if (verdict != SCAN_FOUND)
		return conclude(r, verdict, &key);
	verdict = next_entry(r, text, &at, &other);
	if (verdict == SCAN_FOUND)
		return advise_several(&r->in, r->options, r->line, &key.entry,
				      &other.entry);
	if (verdict == SCAN_BROKEN)
		return conclude(r, verdict, &other);
	return reader_emit(r, &key.entry);
}

static int read_all(struct reader *r)
{
	const char *at = r->line;
	struct scanned key;
	enum verdict verdict = next_entry(r, r->line, &at, &key);

	if (verdict == SCAN_NONE && !r->near_miss)
		return reader_skip(r);
	do {
		if (conclude(r, verdict, &key))
			return -1;
		verdict = next_entry(r, r->line, &at, &key);
	} while (verdict != SCAN_NONE);
	return 0;
}

/* A flow is all of its line or cell, since any number could be its protocol. */
static int read_flow(struct reader *r, const char *text)
{
	struct scanned key;
	enum verdict verdict = scan_entry(AMQ_KEY_FLOW, field_start(text), &key);

	if (verdict == SCAN_FOUND &&
	    *field_start(key.entry.text + key.entry.text_len))
		verdict = scan_broken(&key,
				      "text follows the flow; start it with #, or name the flow's --column");
	return conclude(r, verdict, &key);
}

static int read_text(struct reader *r, const char *text)
{
	if (r->options->type == AMQ_KEY_FLOW)
		return read_flow(r, text);
	return read_one(r, text);
}

static int read_pair(struct reader *r, const char *first, const char *last)
{
	struct scanned key;

	if (pair_is_netmask(first, last))
		return advise_netmask(&r->in);
	return conclude(r, pair_scan(first, last, &key), &key);
}

static int read_columns(struct reader *r)
{
	const struct list_column *column = &r->options->column;
	char separator = columns_separator(r->line, r->separator);
	struct cell first, last;
	const char *text;

	if (!columns_find(r->line, separator, column->first, &first) ||
	    (column->last &&
	     !columns_find(r->line, separator, column->last, &last)))
		return conclude(r, SCAN_NONE, NULL);
	/* A title's punctuation says nothing about the rows. */
	if (r->stats->entries || is_digit(*field_start(first.start)))
		r->separator = separator;
	if (column->last)
		return read_pair(r, cell_text(&first), cell_text(&last));

	/* To awk, " /24" would be the next column. */
	text = skip_blanks(first.end);
	if (separator == COLUMNS_AWK && text[0] == '/' && is_digit(text[1]))
		first.end += word_end(text) - first.end;
	text = cell_text(&first);
	if (r->options->type == AMQ_KEY_U64 && is_digit(*text))
		r->may_be_title = false;
	return read_text(r, text);
}

static int read_fields(struct reader *r)
{
	const struct list_column *column = &r->options->column;
	int status = column->all ? read_all(r) :
		     column->first ? read_columns(r) : read_text(r, r->line);

	if (!status && r->near_miss)
		warn_ignored(r, r->near_miss, field_end(r->near_miss));
	r->near_miss = NULL;
	return status;
}

static int read_addresses(struct reader *r)
{
	const struct list_column *column = &r->options->column;
	struct scanned key;

	if ((column->first != 1 || column->last) && foreign_hosts_line(r->line))
		return lines_fail(&r->in,
				  "this is a hosts file; read its names with --key bytes --column 2, or its addresses with --column 1");

	switch (ipset_check(&r->ipset, &r->in, r->line)) {
	case IPSET_ERROR:
		return -1;
	case IPSET_CREATE:
		return reader_skip(r);
	case IPSET_ADD:
		r->may_be_title = false;
		return conclude(r, ipset_scan(&r->ipset, r->line, &key), &key);
	default:
		if (r->ipset.created && !r->may_be_title)
			return reader_invalid(r, "expected an 'add' line of ipset");
		return read_fields(r);
	}
}

int text_read_line(struct reader *r)
{
	struct remarks seen = fields_clean(r->in.text, r->line);
	const char *first = field_start(r->line);
	const char *end = r->in.text + r->in.len;
	enum markup markup = foreign_markup(r->line);

	if (markup == MARKUP_PAGE || (markup && !r->stats->entries))
		return advise_markup(&r->in);
	if (reader_check_quote(r, seen.lone_quote))
		return -1;
	if (!*first) {
		r->stats->comments += !!seen.comment;
		return 0;
	}

	r->may_be_title = !r->stats->entries && !is_digit(*first) &&
			  !resembles_address(first, strchr(first, '\0'));
	/* Such as "Proxy #5:192.0.2.0-192.0.2.9", which would vanish. */
	if (r->may_be_title && seen.comment &&
	    resembles_address(seen.comment, end))
		warn_ignored(r, seen.comment, end);

	if (r->options->type == AMQ_KEY_IP)
		return read_addresses(r);
	return read_fields(r);
}
