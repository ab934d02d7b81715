/* SPDX-License-Identifier: GPL-2.0 */
/* The words that bear on what a list means. A word may have several senses. */
#ifndef AMQCTL_VOCABULARY_H
#define AMQCTL_VOCABULARY_H

enum sense {
	DENYING		= 1 << 0,
	DENIED		= 1 << 1,
	LISTING		= DENYING | DENIED,
	UNDOING		= 1 << 2,
	ALLOWING	= 1 << 3,
	PASSING		= 1 << 4,
	FALSITY		= 1 << 5,
	NOMATCH		= 1 << 6,
	TIMEOUT		= 1 << 7,
	/* The rest are for the names of JSON's members. */
	NAMES_LENGTH	= 1 << 8,
	NAMES_MASK	= 1 << 9,
	NAMES_FIRST	= 1 << 10,
	NAMES_LAST	= 1 << 11,
	NAMES_RANGE	= 1 << 12,
	NAMES_REMARK	= 1 << 13,
	NAMES_LABEL	= 1 << 14,
};

/* The senses of the text, in any case. */
unsigned int senses(const char *p, const char *end);

/* Those of all the words in a name such as "startIp" or "ip_from". */
unsigned int senses_in_name(const char *name);

#endif
