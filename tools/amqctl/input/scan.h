/* SPDX-License-Identifier: GPL-2.0 */
/* The spellings of keys. Scanners report nothing; their callers do. */
#ifndef AMQCTL_SCAN_H
#define AMQCTL_SCAN_H

#include <stdint.h>

#include "entry.h"
#include "fields.h"

enum verdict {
	SCAN_NONE,	/* some other text, which a line may hold */
	SCAN_FOUND,
	SCAN_BROKEN,	/* meant as an entry, but wrong */
};

/**
 * struct scanned - an entry with room for its key
 * @entry: points into this structure. Its text is also set for %SCAN_BROKEN.
 * @port: a port followed the address
 * @why: the cause of %SCAN_BROKEN
 */
struct scanned {
	struct entry entry;
	const char *why;
	bool port;
	union {
		uint8_t ends[2][16];
		struct amq_flow flow;
		__le64 number;
	};
};

/*
 * Scans the ip, flow or u64 entry that starts at @p. It ends where a field
 * does, though not always the first.
 */
enum verdict scan_entry(enum amq_key_type type, const char *p,
			struct scanned *out);

/* What an entry of @type is, with an example, to follow "expected". */
const char *scan_expected(enum amq_key_type type);

static inline enum verdict scan_broken(struct scanned *out, const char *why)
{
	out->why = why;
	return SCAN_BROKEN;
}

/* Returns the end of the digits, or NULL if none or if they exceed @max. */
static inline const char *scan_decimal(const char *p, unsigned int max,
				       unsigned int *value)
{
	uint64_t sum = 0;

	if (!is_digit(*p))
		return NULL;
	do {
		sum = sum * 10 + (*p++ - '0');
		if (sum > max)
			return NULL;
	} while (is_digit(*p));
	*value = sum;
	return p;
}

#endif
