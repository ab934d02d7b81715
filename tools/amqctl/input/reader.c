// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "reader.h"

int reader_invalid(struct reader *r, const char *why)
{
	if (r->options->skip_invalid)
		return reader_skip(r);
	return lines_fail(&r->in, "%s (--skip-invalid skips such lines)", why);
}

/*
 * A cell with a line break in it would have its later lines read as rows, and
 * a download that stops inside quotes may have stopped inside an address.
 */
int reader_check_quote(struct reader *r, const char *quote)
{
	if (!quote || r->options->skip_invalid)
		return 0;
	if (r->quote_line)
		return lines_fail(&r->in,
				  "a quoted cell runs from line %zu to here; take the line breaks out of it",
				  r->quote_line);

	while (quote > r->in.text && quote[-1] == ' ')
		quote--;
	if (quote > r->in.text && !strchr(",;\t[:", quote[-1]))
		return 0;
	if (r->in.unfinished)
		return lines_fail(&r->in,
				  "the file ends inside quotes, as if cut off; download it again");
	r->quote_line = r->in.number;
	return 0;
}
