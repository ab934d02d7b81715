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

void timed_append(struct buffer *entries, const struct entry *e, enum amq_entry_op op,
		  u32 timeout)
{
	struct amq_entry one = { .key_len = e->len, .prefix_len = min_t(size_t, 8 * e->len, 128),
				 .op = op, .time = timeout };
	u8 end[16];

	memcpy(one.key, e->key, e->len);
	if (!e->last) {
		buffer_append(entries, &one, sizeof(one));
		return;
	}
	do {
		one.prefix_len = widest_prefix(one.key, e->last, e->len, end);
		buffer_append(entries, &one, sizeof(one));
	} while (memcmp(end, e->last, e->len) < 0 &&
		 amq_addr_next(memcpy(one.key, end, e->len), e->len));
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

static int count_prefixes(const struct entry *e, void *ctx)
{
	size_t *count = ctx;

	*count += e->last ? most_prefixes(e->key, e->last, e->len) : 0;
	return -(*count > MOST_EXPANDED);
}

struct appending {
	struct buffer *entries;
	enum amq_entry_op op;
	u32 timeout;
};

static int append_one(const struct entry *e, void *ctx)
{
	const struct appending *a = ctx;

	timed_append(a->entries, e, a->op, a->timeout);
	return 0;
}

int timed_append_all(struct buffer *entries, const struct keyset *set, enum amq_entry_op op,
		     u32 timeout)
{
	if (keyset_each(set, count_prefixes, &(size_t){ 0 }))
		return fail("the ranges are past the limit of %d prefixes, as which a timed filter would keep them; use an exact filter, without --timeout",
			    MOST_EXPANDED);
	return keyset_each(set, append_one, &(struct appending){ entries, op, timeout });
}

static int by_key(const void *x, const void *y)
{
	const struct amq_entry *a = x, *b = y;

	return a->key_len - b->key_len ?: memcmp(a->key, b->key, a->key_len) ?:
	       a->prefix_len - b->prefix_len;
}

struct buffer timed_list(const struct amq_table *t)
{
	struct buffer entries = {};
	struct amq_entry e;
	u64 cursor = 0;

	while (amq_timed_next(t, &cursor, &e))
		buffer_append(&entries, &e, sizeof(e));
	buffer_sort(&entries, sizeof(e), by_key);
	return entries;
}

const char *timed_format(enum amq_key_type type, const struct amq_entry *e,
			 char buf[ENTRY_TEXT_SIZE])
{
	struct entry entry = { e->key, NULL, e->key_len };
	u8 last[16];

	if (amq_key_types[type].has_families)
		entry = entry_of_prefix(e->key, e->key_len, e->prefix_len, last);
	return entry_format(type, &entry, buf);
}

int timed_build(const char *name, struct amq_shape shape, const struct keyset *set,
		struct amq_table **table)
{
	struct buffer list __cleanup(buffer_free) = {};
	struct amq_contents parts = {};
	struct amq_entry *entries;
	size_t i, count, ipv6 = 0;
	struct amq_set built;
	unsigned int done;
	struct amq_why why;
	int err;

	if (timed_append_all(&list, set, AMQ_ENTRY_ADD, AMQ_DEFAULT_TIMEOUT))
		return -1;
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
	return refusal(name, err, &why);
}
