// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>
#include <linux/err.h>
#include <sodium/randombytes.h>

#include "keyset.h"
#include "message.h"
#include "store/store.h"
#include "table/exact.h"

#define RADIX_BITS	11
#define RADIX		BIT(RADIX_BITS)
#define RADIX_PASSES	3

struct keyset *keyset_new(void)
{
	return must_zalloc(sizeof(struct keyset));
}

void keyset_free(struct keyset *set)
{
	size_t len;

	for (len = 0; len <= AMQ_MAX_KEY_LEN; len++)
		free(set->keys[len].data);
	free(set->ranges[AMQ_IPV4].data);
	free(set->ranges[AMQ_IPV6].data);
	free(set);
}

static void add_range(struct keyset *set, const void *first, const void *last,
		      size_t len)
{
	u8 *range = buffer_extend(&set->ranges[len == 4 ? AMQ_IPV4 : AMQ_IPV6],
				  2 * len);

	memcpy(range, first, len);
	memcpy(range + len, last, len);
}

int keyset_take(const struct entry *entry, void *ctx)
{
	struct keyset *set = ctx;
	size_t len = entry->len;

	if (entry->last) {
		add_range(set, entry->key, entry->last, len);
		return 0;
	}
	if (set->keys[len].size >= len * AMQ_MAX_CAPACITY)
		return fail("the keys are past the limit of %d", AMQ_MAX_CAPACITY);
	memcpy(buffer_extend(&set->keys[len], len), entry->key, len);
	return 0;
}

static void append(struct buffer *to, const struct buffer *from)
{
	if (from->size)
		memcpy(buffer_extend(to, from->size), from->data, from->size);
}

void keyset_append(struct keyset *set, const struct keyset *addresses)
{
	enum amq_family family;

	for (family = 0; family < AMQ_FAMILIES; family++) {
		size_t len = amq_addr_len(family);

		append(&set->keys[len], &addresses->keys[len]);
		append(&set->ranges[family], &addresses->ranges[family]);
	}
}

static void keys_to_ranges(struct keyset *set, size_t len)
{
	struct buffer *b = &set->keys[len];
	size_t at;

	for (at = 0; at < b->size; at += len)
		add_range(set, b->data + at, b->data + at, len);
	free(b->data);
	*b = (struct buffer){};
}

void keyset_suit(struct keyset *set, const struct amq_shape *shape)
{
	struct buffer *flows = &set->keys[sizeof(struct amq_flow)];
	size_t at;

	for (at = 0; shape->symmetric && at < flows->size; at += sizeof(struct amq_flow))
		amq_flow_order((struct amq_flow *)(flows->data + at));
	if (shape->kind == AMQ_KIND_EXACT)
		keys_to_ranges(set, 16);
}

void keyset_list_exact(struct keyset *set, const struct amq_table *t)
{
	struct buffer *b = &set->keys[sizeof(__be32)];
	u32 bucket;

	buffer_reserve(b, (t->head.count[0] + AMQ_SLOTS) * sizeof(__be32));
	for (bucket = 0; bucket < t->head.shape.cells; bucket++)
		b->size += amq_exact_list(t, bucket, (__be32 *)(b->data + b->size)) *
			   sizeof(__be32);
}

/* A radix sort: qsort() would take longer than all the rest of a load. */
static size_t sort_distinct_ipv4(__be32 *addrs, size_t count)
{
	__be32 *spare = must(amq_alloc((count + 1) * sizeof(*addrs)));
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
	free(spare);
	return kept;
}

/* An open hash table, whose slots name the keys that were kept. */
static size_t distinct_in_order(u8 *keys, size_t len, size_t count)
{
	u32 size = 2 * count + 1, *slots = must(amq_alloc(size * sizeof(*slots)));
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
	free(slots);
	return kept;
}

void keyset_distinct(struct keyset *set, bool keep_order)
{
	size_t len;

	for (len = 1; len <= AMQ_MAX_KEY_LEN; len++) {
		struct buffer *b = &set->keys[len];

		if (b->size && len == sizeof(__be32) && !keep_order)
			b->size = len * sort_distinct_ipv4((__be32 *)b->data,
							   b->size / len);
		else if (b->size)
			b->size = len * distinct_in_order(b->data, len,
							  b->size / len);
	}
}

void keyset_drop_covered(struct keyset *set, const struct amq_ranges *ranges)
{
	enum amq_family family;

	for (family = 0; ranges && family < AMQ_FAMILIES; family++) {
		size_t at, kept = 0, len = amq_addr_len(family);
		struct buffer *b = &set->keys[len];

		for (at = 0; at < b->size; at += len) {
			if (amq_ranges_search(ranges, b->data + at, len))
				continue;
			memmove(b->data + kept, b->data + at, len);
			kept += len;
		}
		b->size = kept;
	}
}

void keyset_keys_to_ranges(struct keyset *set)
{
	keys_to_ranges(set, 4);
	keys_to_ranges(set, 16);
}

bool keyset_next(const struct keyset *set, struct amq_keys *keys)
{
	while (++keys->len <= AMQ_MAX_KEY_LEN) {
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

bool address_next(u8 *addr, size_t len)
{
	while (len--)
		if (++addr[len])
			return true;
	return false;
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
	return !address_next(after, len) || memcmp(first, after, len) <= 0;
}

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
			last = memcpy(buffer_extend(list, size), range, size) + len;
			count++;
		} else if (memcmp(range + len, last, len) > 0) {
			memcpy(last, range + len, len);
		}
	}
	return count;
}

int keyset_ranges(struct keyset *set, const char *name, struct amq_ranges **ranges)
{
	struct amq_range_list head;
	struct buffer list = {};
	enum amq_family family;
	struct amq_ranges *r;
	const char *why;
	ssize_t size;

	set->distinct_ranges = 0;
	buffer_extend(&list, sizeof(head));
	for (family = 0; family < AMQ_FAMILIES; family++)
		head.count[family] = htole32(append_merged(&list, &set->ranges[family],
							   amq_addr_len(family),
							   &set->distinct_ranges));
	memcpy(list.data, &head, sizeof(head));

	size = amq_range_list_check(list.data, list.size, &why);
	r = size < 0 ? ERR_PTR(size) : amq_range_list_decode(list.data);
	free(list.data);
	if (IS_ERR(r))
		return refusal(name, PTR_ERR(r), &why);
	*ranges = r;
	return 0;
}
