/* SPDX-License-Identifier: GPL-2.0 */
/* Signs that a file is something other than the list it was taken for. */
#ifndef AMQCTL_FOREIGN_H
#define AMQCTL_FOREIGN_H

#include <stdbool.h>
#include <stddef.h>

/* What a file that starts so is, and what to do; NULL if it may be text. */
const char *foreign_format(const char *start, size_t len);

enum markup {
	MARKUP_NONE,
	MARKUP_TAG,	/* the line starts with some tag */
	MARKUP_PAGE,	/* with one that only a web page or XML file has */
};

enum markup foreign_markup(const char *line);

/* Whether the line gives a host's name to a loopback or null address. */
bool foreign_hosts_line(const char *line);

#endif
