// SPDX-License-Identifier: GPL-2.0
#include "coverage.h"
#include "keyset.h"

/* An approximate table that matches this many in a row matches everything. */
#define MOST_GUESSES 1000000

const u8 *range_from(const struct amq_ranges *r, const u8 *addr, size_t len)
{
	const struct amq_family_ranges *f;
	u32 low = 0, high;

	if (!r)
		return NULL;
	f = &r->family[len == 4 ? AMQ_IPV4 : AMQ_IPV6];
	for (high = f->count; low < high;) {
		u32 middle = low + (high - low) / 2;

		if (memcmp(f->bounds + 2 * len * middle + len, addr, len) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < f->count ? f->bounds + 2 * len * low : NULL;
}

enum amq_answer range_answer(const struct amq_set *set, const struct entry *range)
{
	const struct amq_contents *c = amq_set_locked(set);
	const u8 *found = range_from(c->exempt, range->key, range->len);
	size_t guesses = 0, len = range->len;
	u8 at[16];

	if (found && memcmp(found, range->last, len) <= 0)
		return AMQ_NO;

	memcpy(at, range->key, len);
	do {
		enum amq_answer answer = amq_set_find(set, at, len);

		if (answer == AMQ_NO)
			return AMQ_NO;
		guesses += answer == AMQ_MAYBE;
		found = range_from(c->ranges, at, len);
		if (found && memcmp(found, at, len) <= 0)
			memcpy(at, found + len, len);
	} while (memcmp(at, range->last, len) < 0 && guesses < MOST_GUESSES &&
		 address_next(at, len));
	return guesses ? AMQ_MAYBE : AMQ_YES;
}

static double number_of(const u8 *addr, size_t len, const u8 *less)
{
	double value = 0;

	while (len--)
		value = 256 * value + (*addr++ - *less++);
	return value;
}

double addresses_in(const struct amq_ranges *r, enum amq_family family)
{
	size_t len = amq_addr_len(family);
	double sum = 0;
	u32 i;

	for (i = 0; r && i < r->family[family].count; i++) {
		const u8 *range = r->family[family].bounds + 2 * len * i;

		sum += number_of(range + len, len, range) + 1;
	}
	return sum;
}
