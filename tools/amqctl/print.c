// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "input/entry.h"
#include "print.h"

static void print_entry(const void *first, const void *last, size_t len)
{
	const struct entry entry = {
		.key	= first,
		.last	= memcmp(first, last, len) ? last : NULL,
		.len	= len,
	};
	char text[ENTRY_TEXT_SIZE];

	puts(entry_format(AMQ_KEY_IP, &entry, text));
}

void print_entries(const struct amq_ranges *ranges, const __be32 *addrs,
		   size_t count)
{
	enum amq_family family;
	size_t next = 0;

	for (family = 0; family < AMQ_FAMILIES; family++) {
		u32 i, total = ranges ? ranges->family[family].count : 0;
		size_t len = amq_addr_len(family);

		for (i = 0; i < total || next < count;) {
			const u8 *range = i == total ? NULL :
				ranges->family[family].bounds + 2 * len * i;

			if (next < count &&
			    (!range || memcmp(&addrs[next], range, len) < 0)) {
				print_entry(&addrs[next], &addrs[next], len);
				next++;
			} else {
				print_entry(range, range + len, len);
				i++;
			}
		}
	}
}
