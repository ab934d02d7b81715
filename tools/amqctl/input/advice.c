// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "advice.h"
#include "columns.h"
#include "ip.h"
#include "pair.h"

int advise_markup(const struct lines *in)
{
	return lines_fail(in,
			  "this is HTML or XML, not a list; check the URL, and whether the download failed");
}

int advise_netmask(const struct lines *in)
{
	return lines_fail(in,
			  "this is an address and a netmask, not a first and last address; join them as ADDRESS/NETMASK");
}

int advise_several(const struct lines *in, const struct list_options *options,
		   char *line, const struct entry *a, const struct entry *b)
{
	char from[ENTRY_TEXT_SIZE], to[ENTRY_TEXT_SIZE];
	unsigned int first, second;
	struct scanned range;
	char separator;

	if (options->column.first)
		return lines_fail(in,
				  "column %u holds several entries; --column all takes every entry of a line",
				  options->column.first);

	separator = columns_separator(line, 0);
	first = columns_locate(line, separator, a->text);
	second = columns_locate(line, separator, b->text);
	if (first == second || resembles_json(line))
		return lines_fail(in,
				  "the line holds several entries; take them all with --column all");

	if (options->type == AMQ_KEY_IP) {
		entry_format(AMQ_KEY_IP, a, from);
		entry_format(AMQ_KEY_IP, b, to);
		if (pair_is_netmask(from, to))
			return lines_fail(in,
					  "the line holds several entries; join an address and its netmask as ADDRESS/NETMASK, or take the address alone with --column %u",
					  first);
		if (pair_scan(from, to, &range) == SCAN_FOUND) {
			if (range.entry.last && ip_prefix_len(&range.entry) >= 0)
				return lines_fail(in,
						  "the line holds several entries; read them as first and last address with --column %u-%u",
						  first, second);
			return lines_fail(in,
					  "the line holds several entries; use --column %u-%u if they are a first and last address, --column %u or --column %u for one, or --column all for each",
					  first, second, first, second);
		}
	}
	return lines_fail(in,
			  "the line holds several entries; pick one with --column %u or --column %u, or take each with --column all",
			  first, second);
}

/* Whether a line starts as the rows of a geolocation table do. */
static bool starts_with_integer_range(char *line)
{
	char separator = columns_separator(line, 0);
	struct cell first, last;
	struct scanned range;

	return columns_find(line, separator, 1, &first) &&
	       columns_find(line, separator, 2, &last) &&
	       pair_scan(cell_text(&first), cell_text(&last), &range) ==
	       SCAN_FOUND;
}

int advise_none(const struct lines *in, const struct list_options *options,
		char *line)
{
	const struct list_column *column = &options->column;
	const char *expected = scan_expected(options->type);

	if (column->last)
		return lines_fail(in,
				  "expected a first and last address in columns %u and %u; correct the line, or pass --skip-invalid",
				  column->first, column->last);
	if (column->first)
		return lines_fail(in,
				  "expected %s in column %u; correct the line, or pass --skip-invalid",
				  expected, column->first);
	if (options->type == AMQ_KEY_IP && !column->all) {
		if (resembles_json(line) &&
		    !resembles_address(line, strchr(line, '\0')))
			return lines_fail(in,
					  "the line holds no entry; --column all passes over such lines of JSON");
		if (starts_with_integer_range(line))
			return lines_fail(in,
					  "the line holds no entry; if the integers are a first and last address, use --column 1-2");
	}
	return lines_fail(in, "expected %s; correct the line, or pass --skip-invalid", expected);
}
