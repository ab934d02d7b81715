/* SPDX-License-Identifier: GPL-2.0 */
/* The output of "ipset save". */
#ifndef AMQCTL_IPSET_H
#define AMQCTL_IPSET_H

#include "lines.h"
#include "scan.h"

/* What the lines so far have said. It starts as all zero. */
struct ipset {
	char name[64];
	unsigned int netmask;	/* each address stands for a prefix, unless 0 */
	bool created;
};

enum ipset_line {
	IPSET_ERROR = -1,	/* reported */
	IPSET_OTHER,
	IPSET_CREATE,
	IPSET_ADD,
};

/* Classifies and checks @line, which is the current line of @in, cleaned. */
enum ipset_line ipset_check(struct ipset *set, const struct lines *in,
			    const char *line);

/* Scans the entry of an %IPSET_ADD line. */
enum verdict ipset_scan(const struct ipset *set, const char *line,
			struct scanned *out);

#endif
