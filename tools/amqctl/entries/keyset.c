// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>
#include <sodium/randombytes.h>

#include "keyset.h"
#include "store/store.h"
#include "table/timed.h"

#define RADIX_BITS	11
#define RADIX		BIT(RADIX_BITS)
#define RADIX_PASSES	3

struct keyset *keyset_new(void)
{
	return checked(calloc(1, sizeof(struct keyset)));
}

void keyset_free(struct keyset **owner)
{
	struct keyset *set = *owner;
	size_t len;

	if (!set)
		return;
	for (len = 0; len <= set->longest; len++)
		free(set->keys[len].data);
	free(set->ranges[AMQ_IPV4].data);
	free(set->ranges[AMQ_IPV6].data);
	amq_ranges_free(set->merged);
	free(set);
}

static void add_range(struct keyset *set, const void *first, const void *last, size_t len)
{
	struct buffer *b = &set->ranges[amq_family_of(len)];

	buffer_append(b, first, len);
	buffer_append(b, last, len);
}

int keyset_take(const struct entry *entry, void *ctx)
{
	struct keyset *set = ctx;
	size_t len = entry->len;

	if (entry->last) {
		add_range(set, entry->key, entry->last, len);
		return 0;
	}
	if (set->keys[len].size >= (u64)len * AMQ_MAX_CAPACITY)
		return fail("the keys are past the limit of %d", AMQ_MAX_CAPACITY);
	set->longest = max(set->longest, len);
	buffer_append(&set->keys[len], entry->key, len);
	return 0;
}

static void copy_to_ranges(struct keyset *set, size_t len)
{
	const struct buffer *b = &set->keys[len];
	size_t at;

	for (at = 0; at < b->size; at += len)
		add_range(set, b->data + at, b->data + at, len);
}

int keyset_take_table(struct keyset *set, const struct amq_table *t)
{
	struct buffer *b = &set->keys[sizeof(__be32)];
	struct amq_entry e;
	u64 at = 0;
	u8 last[16];

	if (!amq_key_types[t->head.shape.key_type].has_families)
		return 0;
	while (t->ops->expires && amq_timed_next(t, &at, &e)) {
		const struct entry entry = entry_of_prefix(e.key, e.key_len, e.prefix_len, last);

		if (keyset_take(&entry, set))
			return -1;
	}
	if (!t->ops->list)
		return 0;
	set->longest = max(set->longest, sizeof(__be32));
	buffer_reserve(b, (t->head.count[0] + AMQ_SLOTS) * sizeof(__be32));
	for (; at < t->head.shape.cells; at++)
		b->size += sizeof(__be32) * t->ops->list(t, at, (__be32 *)(b->data + b->size));
	return 0;
}

int ranges_each(const struct amq_ranges *ranges, entry_fn *fn, void *ctx)
{
	struct amq_range r;
	struct entry e;

	for (enum amq_family family = 0; family < AMQ_FAMILIES; family++) {
		for (r = (struct amq_range){}; amq_ranges_next(ranges, amq_addr_len(family), &r);) {
			e = entry_between(r.first, r.last, amq_addr_len(family));
			if (fn(&e, ctx))
				return -1;
		}
	}
	return 0;
}

int keyset_each(const struct keyset *set, entry_fn *fn, void *ctx)
{
	struct amq_keys keys = {};
	size_t at, len;

	while (keyset_next(set, &keys))
		for (at = 0; at < keys.count; at++)
			if (fn(&(struct entry){ amq_key_at(keys, at), NULL, keys.len }, ctx))
				return -1;
	for (enum amq_family family = 0; family < AMQ_FAMILIES; family++) {
		const struct buffer *b = &set->ranges[family];

		for (at = 0, len = amq_addr_len(family); at < b->size; at += 2 * len)
			if ((!at || memcmp(b->data + at - 2 * len, b->data + at, 2 * len)) &&
			    fn(&(struct entry){ b->data + at, b->data + at + len, len }, ctx))
				return -1;
	}
	return 0;
}

/* A radix sort: qsort() would take longer than all the rest of a load. */
static size_t sort_distinct_ipv4(__be32 *addrs, size_t count, __be32 *spare)
{
	__be32 *from = addrs, *to = spare;
	u32 start[RADIX_PASSES][RADIX] = {};
	size_t i, kept = 0;
	int pass;

	for (i = 0; i < count; i++)
		for (pass = 0; pass < RADIX_PASSES; pass++)
			start[pass][(be32toh(addrs[i]) >> pass * RADIX_BITS) % RADIX]++;
	for (pass = 0; pass < RADIX_PASSES; pass++) {
		u32 *next = start[pass], sum = 0;

		for (i = 0; i < RADIX; i++) {
			sum += next[i];
			next[i] = sum - next[i];
		}
		for (i = 0; i < count; i++)
			to[next[(be32toh(from[i]) >> pass * RADIX_BITS) % RADIX]++] =
				from[i];
		swap(from, to);
	}
	for (i = 0; i < count; i++)
		if (!kept || from[i] != addrs[kept - 1])
			addrs[kept++] = from[i];
	return kept;
}

/* An open hash table, whose slots name the keys that were kept. */
static size_t distinct_in_order(u8 *keys, size_t len, size_t count, u32 *slots)
{
	u32 size = 2 * count + 1;
	struct amq_hasher hasher;
	size_t i, kept = 0;

	randombytes_buf(hasher.key, sizeof(hasher.key));
	for (i = 0; i < count; i++) {
		const u8 *key = keys + i * len;
		u32 at = amq_scale(amq_hash_fast(&hasher, key, len), size);

		while (slots[at] && memcmp(keys + (slots[at] - 1) * len, key, len))
			at = at + 1 == size ? 0 : at + 1;
		if (slots[at])
			continue;
		memmove(keys + kept * len, key, len);
		slots[at] = ++kept;
	}
	return kept;
}

void keyset_distinct(struct keyset *set, bool keep_order)
{
	struct amq_keys keys = {};

	while (keyset_next(set, &keys)) {
		struct buffer *b = &set->keys[keys.len];
		bool sorts = keys.len == sizeof(__be32) && !keep_order;
		void *room = checked(amq_alloc(sizeof(u32) * ((sorts ? 1 : 2) * keys.count + 1)));

		b->size = keys.len * (sorts ?
				      sort_distinct_ipv4((void *)b->data, keys.count, room) :
				      distinct_in_order(b->data, keys.len, keys.count, room));
		free(room);
	}
}

int keyset_suit(struct keyset *set, const char *name, const struct amq_shape *shape,
		bool keep_order)
{
	struct buffer *flows = &set->keys[sizeof(struct amq_flow)];
	size_t at;

	for (at = 0; shape->symmetric && at < flows->size; at += sizeof(struct amq_flow))
		amq_flow_order((struct amq_flow *)(flows->data + at));
	/* A table that can be listed has IPv4 addresses only. */
	if (amq_kind_ops(shape->kind)->list) {
		copy_to_ranges(set, 16);
		buffer_free(&set->keys[16]);
	}
	keyset_distinct(set, keep_order);
	return keyset_merge(set, name);
}

void keyset_drop_covered(struct keyset *set)
{
	struct amq_keys keys = {};
	unsigned int i;

	while (set->merged && keyset_next(set, &keys)) {
		struct buffer *b = &set->keys[keys.len];

		for (i = 0, b->size = 0; i < keys.count; i++) {
			if (amq_ranges_contain(set->merged, amq_key_at(keys, i), keys.len))
				continue;
			memmove(b->data + b->size, amq_key_at(keys, i), keys.len);
			b->size += keys.len;
		}
	}
}

bool keyset_next(const struct keyset *set, struct amq_keys *keys)
{
	while (++keys->len <= set->longest) {
		keys->data = set->keys[keys->len].data;
		keys->count = set->keys[keys->len].size / keys->len;
		if (keys->count)
			return true;
	}
	return false;
}

size_t keyset_count(const struct keyset *set)
{
	struct amq_keys keys = {};
	size_t count = 0;

	while (keyset_next(set, &keys))
		count += keys.count;
	return count;
}

static int by_bytes(const void *a, const void *b, void *size)
{
	return memcmp(a, b, *(size_t *)size);
}

/* Whether a range that starts at @first overlaps or touches one up to @last. */
static bool joins(const u8 *last, const u8 *first, size_t len)
{
	u8 after[16];

	memcpy(after, last, len);
	return !amq_addr_next(after, len) || memcmp(first, after, len) <= 0;
}

/* @list has room for them all. */
static u32 append_merged(struct buffer *list, const struct buffer *ranges,
			 size_t len, size_t *distinct)
{
	size_t at, size = 2 * len;
	u8 *last = NULL;
	u32 count = 0;

	if (ranges->size)
		qsort_r(ranges->data, ranges->size / size, size, by_bytes, &size);
	for (at = 0; at < ranges->size; at += size) {
		const u8 *range = ranges->data + at;

		*distinct += !at || memcmp(range - size, range, size);
		if (!last || !joins(last, range, len)) {
			last = list->data + list->size + len;
			buffer_append(list, range, size);
			count++;
		} else if (memcmp(range + len, last, len) > 0) {
			memcpy(last, range + len, len);
		}
	}
	return count;
}

int keyset_merge(struct keyset *set, const char *name)
{
	struct buffer list __cleanup(buffer_free) = {};
	struct amq_range_list head;
	enum amq_family family;

	buffer_reserve(&list, sizeof(head) + set->ranges[AMQ_IPV4].size +
		       set->ranges[AMQ_IPV6].size);
	list.size = sizeof(head);
	set->distinct_ranges = 0;
	for (family = 0; family < AMQ_FAMILIES; family++)
		head.count[family] = htole32(append_merged(&list, &set->ranges[family],
							   amq_addr_len(family),
							   &set->distinct_ranges));
	memcpy(list.data, &head, sizeof(head));
	return ranges_decode(name, &list, &set->merged);
}

int keyset_merge_all(struct keyset *set, const char *name)
{
	copy_to_ranges(set, 4);
	copy_to_ranges(set, 16);
	return keyset_merge(set, name);
}
