/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQCTL_ENTRY_H
#define AMQCTL_ENTRY_H

#include <stdbool.h>
#include <string.h>

#include "amq_key.h"

/* One key, or one range of addresses. */
struct entry {
	const void *key;	/* as in uapi/amq_key.h, or a first address; IPv4 takes 4 bytes */
	const void *last;	/* of a range of two or more, otherwise NULL */
	size_t len;		/* of each */
	const char *text;	/* as it was written, not terminated; NULL if it never was */
	size_t text_len;
	bool port;		/* one followed the address, and is no part of the key */
};

static inline struct entry entry_between(const void *first, const void *last, size_t len)
{
	return (struct entry){ first, memcmp(first, last, len) ? last : NULL, len };
}

/* @entry is valid only during the call. -1, with the error reported, ends the reading. */
typedef int entry_fn(const struct entry *entry, void *ctx);

/* Passes the one entry that an argument spells to @fn. Returns 0 or -1. */
int entry_read(enum amq_key_type type, const char *arg, entry_fn *fn, void *ctx);

/* Spells any entry but a bytes key so that entry_read() takes it back. Returns @buf. */
#define ENTRY_TEXT_SIZE 128
const char *entry_format(enum amq_key_type type, const struct entry *e, char buf[ENTRY_TEXT_SIZE]);

#endif
