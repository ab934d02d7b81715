/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQCTL_ENTRY_H
#define AMQCTL_ENTRY_H

#include <stddef.h>

#include "amq_key.h"

/**
 * struct entry - one key, or one range of addresses
 * @key: the key as uapi/amq_key.h lays it out, or the first address of a
 *	range. An IPv4 address always takes 4 bytes.
 * @last: the last address of a range of two or more, otherwise NULL
 * @len: the length of @key, and of @last
 * @text: the entry as it was written, not terminated; NULL if it never was
 * @text_len: the length of @text
 */
struct entry {
	const void *key;
	const void *last;
	size_t len;
	const char *text;
	size_t text_len;
};

/*
 * Takes each entry of some input, which is valid only during the call.
 * Returns 0, or -1 with the error reported, which ends the reading.
 */
typedef int entry_fn(const struct entry *entry, void *ctx);

/* Passes the one entry that an argument spells to @fn. Returns 0 or -1. */
int entry_read(enum amq_key_type type, const char *arg, entry_fn *fn,
	       void *ctx);

/* Room for any entry but a bytes key. */
#define ENTRY_TEXT_SIZE 128

/*
 * Spells an ip, flow or u64 entry so that entry_read() takes it back: a range
 * as a prefix where it is one, and otherwise as FROM-TO. Returns @buf.
 */
const char *entry_format(enum amq_key_type type, const struct entry *entry,
			 char buf[ENTRY_TEXT_SIZE]);

#endif
