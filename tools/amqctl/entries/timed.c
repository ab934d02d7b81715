// SPDX-License-Identifier: GPL-2.0
#include <linux/err.h>

#include "store/store.h"
#include "table/timed.h"
#include "timed.h"

/* What ranges that are not prefixes themselves may come to. */
#define MOST_EXPANDED 4000000

/* The shortest prefix that starts at @first and ends by @last. Gives its @end. */
static unsigned int widest_prefix(const u8 *first, const u8 *last, size_t len, u8 *end)
{
	unsigned int prefix_len = 8 * len;

	for (; prefix_len && !(first[(prefix_len - 1) / 8] & 0x80 >> (prefix_len - 1) % 8);
	     prefix_len--) {
		amq_addr_fill(memcpy(end, first, len), len, prefix_len - 1, 0xff);
		if (memcmp(end, last, len) > 0)
			break;
	}
	amq_addr_fill(memcpy(end, first, len), len, prefix_len, 0xff);
	return prefix_len;
}

int timed_append(struct buffer *entries, const struct entry *e, enum amq_entry_op op,
		 u32 timeout)
{
	struct amq_entry one = { .key_len = e->len, .prefix_len = min_t(size_t, 8 * e->len, 128),
				 .op = op, .time = timeout };
	u8 end[16];

	memcpy(one.key, e->key, e->len);
	if (!e->last)
		return buffer_append(entries, &one, sizeof(one));
	do {
		one.prefix_len = widest_prefix(one.key, e->last, e->len, end);
		if (buffer_append(entries, &one, sizeof(one)))
			return -1;
	} while (memcmp(end, e->last, e->len) < 0 &&
		 amq_addr_next(memcpy(one.key, end, e->len), e->len));
	return 0;
}

/*
 * Below the first bit in which its ends differ, a range has a prefix for each clear bit
 * of @first and each set bit of @last, but one for the whole run of others at each end.
 */
static unsigned int most_prefixes(const u8 *first, const u8 *last, size_t len)
{
	unsigned int bit, a, b, count = 0, below = 0;
	bool rising = false, falling = false;

	for (bit = 0; bit < 8 * len; bit++) {
		a = first[len - 1 - bit / 8] >> bit % 8 & 1;
		b = last[len - 1 - bit / 8] >> bit % 8 & 1;
		count = a != b ? below : count;
		below += (rising && !a) + (falling && b);
		rising |= a;
		falling |= !b;
	}
	return count + 2 * (count > 0);
}

static int check_expansion(const struct keyset *set)
{
	enum amq_family family;
	size_t at, len, count = 0;

	for (family = 0; family < AMQ_FAMILIES; family++) {
		const struct buffer *b = &set->ranges[family];

		for (at = 0, len = amq_addr_len(family); at < b->size; at += 2 * len) {
			count += most_prefixes(b->data + at, b->data + at + len, len);
			if (count > MOST_EXPANDED)
				return fail("the ranges are past the limit of %d prefixes, as which a timed filter would keep them; use an exact filter, without --timeout",
					    MOST_EXPANDED);
		}
	}
	return 0;
}

int timed_append_all(struct buffer *entries, const struct keyset *set, enum amq_entry_op op,
		     u32 timeout)
{
	struct amq_keys keys = {};
	enum amq_family family;
	int err = check_expansion(set);
	size_t i;

	while (keyset_next(set, &keys)) {
		for (i = 0; i < keys.count && !err; i++) {
			struct entry key = { amq_key_at(keys, i), NULL, keys.len };

			err = timed_append(entries, &key, op, timeout);
		}
	}
	for (family = 0; family < AMQ_FAMILIES; family++) {
		const struct buffer *b = &set->ranges[family];
		size_t len = amq_addr_len(family);

		for (i = 0; i < b->size && !err; i += 2 * len)
			if (!i || memcmp(b->data + i - 2 * len, b->data + i, 2 * len))
				err = timed_append(entries, &(struct entry){
					b->data + i, b->data + i + len, len }, op, timeout);
	}
	return err;
}

static int by_key(const void *x, const void *y)
{
	const struct amq_entry *a = x, *b = y;

	return a->key_len - b->key_len ?: memcmp(a->key, b->key, a->key_len) ?:
	       a->prefix_len - b->prefix_len;
}

int timed_list(const struct amq_table *t, struct buffer *entries)
{
	struct amq_entry e;
	u64 cursor = 0;

	while (amq_timed_next(t, &cursor, &e))
		if (buffer_append(entries, &e, sizeof(e)))
			return -1;
	if (entries->size)
		qsort(entries->data, entries->size / sizeof(e), sizeof(e), by_key);
	return 0;
}

const char *timed_format(enum amq_key_type type, const struct amq_entry *e,
			 char buf[ENTRY_TEXT_SIZE])
{
	struct entry entry = { e->key, NULL, e->key_len };
	u8 last[16];

	if (amq_key_types[type].has_families && e->prefix_len < 8 * e->key_len) {
		amq_addr_fill(memcpy(last, e->key, e->key_len), e->key_len, e->prefix_len, 0xff);
		entry.last = last;
	}
	return entry_format(type, &entry, buf);
}

int timed_build(const char *name, struct amq_shape shape, const struct keyset *set,
		struct amq_table **table)
{
	struct amq_contents parts = {};
	struct buffer list = {};
	struct amq_entry *entries;
	size_t i, count, ipv6 = 0;
	struct amq_set built;
	unsigned int done;
	struct amq_why why;
	int err;

	if (timed_append_all(&list, set, AMQ_ENTRY_ADD, AMQ_DEFAULT_TIMEOUT)) {
		free(list.data);
		return -1;
	}
	entries = (struct amq_entry *)list.data;
	count = list.size / sizeof(*entries);
	for (i = 0; i < count; i++)
		ipv6 += amq_family_of(entries[i].key_len) == AMQ_IPV6;
	/* The lists fill 6.75 slots of a bucket, which leaves packets their capacity. */
	shape.cells += (count - ipv6) / 6.75;
	shape.cells2 += ipv6 / 6.75;

	parts.table = amq_table_new(&shape, &why);
	err = IS_ERR(parts.table) ? PTR_ERR(parts.table) : amq_set_init(&built, &parts);
	if (!err) {
		err = amq_set_entries(&built, entries, count, &done, &why);
		if (!err)
			swap(*table, amq_set_locked(&built)->table);
		amq_set_destroy(&built);
	}
	free(list.data);
	return refusal(name, err, &why);
}
