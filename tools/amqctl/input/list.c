// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <stdlib.h>

#include "foreign.h"
#include "message.h"
#include "plain.h"
#include "reader.h"

static_assert(PLAIN_REACH <= LINES_SLACK, "loads would leave the buffer");

/*
 * Takes the run of lines that are an IPv4 address and nothing else. No other
 * rule applies to such a line, unless a column is named or the file is ipset's.
 */
static int read_plain_run(struct reader *r)
{
	__be32 address;
	struct entry entry = { .key = &address, .len = sizeof(address) };

	for (;;) {
		const char *end = plain_ipv4(r->in.next, &address);

		entry.text = r->in.next;
		if (!end || !lines_skip_to(&r->in, end))
			return 0;
		entry.text_len = end - entry.text;
		if (reader_emit(r, &entry))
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
			status = reader_invalid(r,
						"a NUL byte: the file is binary, damaged or UTF-16, and a list is UTF-8 text");
		else if (type == AMQ_KEY_BYTES)
			status = bytes_read_line(r);
		else
			status = text_read_line(r);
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
		return fail("--column N-M is a range, and needs ip keys; name one column");
	if (options->column.all && type != AMQ_KEY_IP && type != AMQ_KEY_U64)
		return fail("--column all needs ip or u64 keys; name one column");

	status = lines_open(&r.in, path) ?: read_lines(&r);
	lines_close(&r.in);
	free(r.line);
	return status;
}
