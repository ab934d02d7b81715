// SPDX-License-Identifier: GPL-2.0
/*
 * A prefix is kept as the range that it covers. So a lookup is one search,
 * however many prefix lengths a list has, and /0 is as small as /31.
 */
#include <linux/err.h>
#include <linux/log2.h>

#include "ranges.h"

#define MAX_INDEX_BITS 16

/* An address of either family, as a number. */
struct point {
	u64 high;
	u64 low;
};

static __always_inline struct point point_read(const u8 *addr, size_t len)
{
	if (len == 4)
		return (struct point){ 0, get_unaligned_be32(addr) };
	return (struct point){ get_unaligned_be64(addr),
			       get_unaligned_be64(addr + 8) };
}

static void point_write(u8 *addr, size_t len, struct point p)
{
	if (len == 4) {
		put_unaligned_be32(p.low, addr);
	} else {
		put_unaligned_be64(p.high, addr);
		put_unaligned_be64(p.low, addr + 8);
	}
}

static __always_inline bool below(struct point a, struct point b)
{
	return (a.high < b.high) | ((a.high == b.high) & (a.low < b.low));
}

static struct point next(struct point p)
{
	return (struct point){ p.high + (p.low == U64_MAX), p.low + 1 };
}

static struct point previous(struct point p)
{
	return (struct point){ p.high - !p.low, p.low - 1 };
}

static __always_inline struct point first_of(const u8 *bounds, size_t len, u32 i)
{
	return point_read(bounds + 2 * len * i, len);
}

static __always_inline struct point last_of(const u8 *bounds, size_t len, u32 i)
{
	return point_read(bounds + 2 * len * i + len, len);
}

static __always_inline u32 top_bits(const struct amq_family_ranges *f,
				    const u8 *addr)
{
	return get_unaligned_be16(addr) >> (MAX_INDEX_BITS - f->index_bits);
}

static __always_inline bool search(const struct amq_family_ranges *f,
				   const u8 *addr, size_t len)
{
	const u32 *index = &f->index[top_bits(f, addr)];
	struct point p = point_read(addr, len);
	u32 at = index[0], span = index[1] - at + 1;

	/* Find the first range that ends at @p or later, without branches. */
	while (span > 1) {
		u32 half = span / 2;

		at += half * below(last_of(f->bounds, len, at + half - 1), p);
		span -= half;
	}
	return at < f->count && !below(p, first_of(f->bounds, len, at));
}

bool amq_ranges_search(const struct amq_ranges *r, const void *addr, size_t len)
{
	if (len == 4)
		return search(&r->family[AMQ_IPV4], addr, 4);
	return search(&r->family[AMQ_IPV6], addr, 16);
}

static size_t bounds_size(enum amq_family family, u32 count)
{
	return 2 * amq_addr_len(family) * count;
}

static const struct amq_family_ranges *family_of(const struct amq_ranges *r,
						 enum amq_family family)
{
	static const struct amq_family_ranges none;

	return r ? &r->family[family] : &none;
}

static int check_count(u64 count, const char **why)
{
	if (count > AMQ_MAX_RANGES)
		return amq_refuse(why, -E2BIG, "the ranges are past the limit of "
				  __stringify(AMQ_MAX_RANGES));
	return 0;
}

/* The index never has more entries than there are ranges. */
static u32 index_bits(u32 count)
{
	return min_t(u32, ilog2(count | 1), MAX_INDEX_BITS);
}

static size_t index_size(u32 count)
{
	return ((1U << index_bits(count)) + 1) * sizeof(u32);
}

static struct amq_ranges *ranges_new(const u32 *count)
{
	enum amq_family family;
	struct amq_ranges *r;
	size_t size = 0;
	void *at;

	if (!count[AMQ_IPV4] && !count[AMQ_IPV6])
		return NULL;
	for (family = 0; family < AMQ_FAMILIES; family++)
		size += bounds_size(family, count[family]) +
			index_size(count[family]);
	r = amq_alloc(sizeof(*r) + size);
	if (!r)
		return ERR_PTR(-ENOMEM);

	r->size = size;
	at = r->memory;
	for (family = 0; family < AMQ_FAMILIES; family++) {
		struct amq_family_ranges *f = &r->family[family];

		f->count = count[family];
		f->index_bits = index_bits(f->count);
		f->bounds = at;
		at += bounds_size(family, f->count);
		f->index = at;
		at += index_size(f->count);
	}
	return r;
}

static void build_index(struct amq_family_ranges *f, size_t len)
{
	u32 top, i = 0;

	for (top = 0; top <= 1U << f->index_bits; top++) {
		while (i < f->count &&
		       top_bits(f, f->bounds + 2 * len * i + len) < top)
			if (!(++i % AMQ_PIECE))
				cond_resched();
		f->index[top] = i;
	}
}

/*
 * Whether @f covers @at. Lowers @end to the last address for which that answer
 * holds. @i is the caller's place in @f, and @at only ever rises.
 */
static bool covers(const struct amq_family_ranges *f, size_t len, u32 *i,
		   struct point at, struct point *end)
{
	struct point until;
	bool inside;

	if (*i < f->count && below(last_of(f->bounds, len, *i), at))
		++*i;
	if (*i == f->count)
		return false;
	until = first_of(f->bounds, len, *i);
	inside = !below(at, until);
	until = inside ? last_of(f->bounds, len, *i) : previous(until);
	if (below(until, *end))
		*end = until;
	return inside;
}

/*
 * Walks the address space in stretches over which neither table changes.
 * Returns the number of ranges, and writes them if there is an @out.
 */
static u32 sweep(const struct amq_ranges *a, const struct amq_ranges *b,
		 enum amq_family family, bool subtract, u8 *out)
{
	const size_t len = amq_addr_len(family);
	const struct point top = { len == 4 ? 0 : U64_MAX,
				   len == 4 ? U32_MAX : U64_MAX };
	u32 i = 0, j = 0, count = 0, steps = 0;
	struct point at = {}, end;
	bool open = false;

	do {
		bool in_a, in_b, keep;

		end = top;
		in_a = covers(family_of(a, family), len, &i, at, &end);
		in_b = covers(family_of(b, family), len, &j, at, &end);
		keep = subtract ? in_a && !in_b : in_a || in_b;
		count += keep && !open;
		if (keep && out) {
			u8 *range = out + bounds_size(family, count - 1);

			if (!open)
				point_write(range, len, at);
			point_write(range + len, len, end);
		}
		open = keep;
		at = next(end);
		if (!(++steps % AMQ_PIECE))
			cond_resched();
	} while (below(end, top));
	return count;
}

/* The addresses of @a, with or without those of @b. */
struct amq_ranges *amq_ranges_merge(const struct amq_ranges *a,
				    const struct amq_ranges *b, bool subtract,
				    const char **why)
{
	u32 count[AMQ_FAMILIES];
	enum amq_family family;
	struct amq_ranges *r;
	int err;

	for (family = 0; family < AMQ_FAMILIES; family++)
		count[family] = sweep(a, b, family, subtract, NULL);
	err = check_count(count[AMQ_IPV4] + count[AMQ_IPV6], why);
	r = err ? ERR_PTR(err) : ranges_new(count);
	if (IS_ERR_OR_NULL(r))
		return r;

	for (family = 0; family < AMQ_FAMILIES; family++) {
		sweep(a, b, family, subtract, r->family[family].bounds);
		build_index(&r->family[family], amq_addr_len(family));
	}
	return r;
}

bool amq_ranges_equal(const struct amq_ranges *a, const struct amq_ranges *b)
{
	if (!a || !b)
		return a == b;
	return a->family[AMQ_IPV4].count == b->family[AMQ_IPV4].count &&
	       a->size == b->size && !memcmp(a->memory, b->memory, a->size);
}

static u32 list_count(const void *list, enum amq_family family)
{
	return get_unaligned_le32(list + family * sizeof(__le32));
}

static bool is_merged(const u8 *bounds, size_t len, u32 count)
{
	u32 i;

	for (i = 0; i < count; i++) {
		struct point first = first_of(bounds, len, i), before;

		if (below(last_of(bounds, len, i), first))
			return false;
		if (!i)
			continue;
		before = last_of(bounds, len, i - 1);
		if (!below(before, first) || !below(next(before), first))
			return false;
		if (!(i % AMQ_PIECE))
			cond_resched();
	}
	return true;
}

/* Returns the size of the range list at @list, which must fit in @room. */
ssize_t amq_range_list_check(const void *list, size_t room, const char **why)
{
	size_t size = sizeof(struct amq_range_list);
	enum amq_family family;
	int err;

	if (room < size)
		return amq_refuse(why, -EBADMSG, "the range list is cut short");
	err = check_count((u64)list_count(list, AMQ_IPV4) +
			  list_count(list, AMQ_IPV6), why);
	if (err)
		return err;

	for (family = 0; family < AMQ_FAMILIES; family++) {
		u32 count = list_count(list, family);

		if (room - size < bounds_size(family, count))
			return amq_refuse(why, -EBADMSG,
					  "the range list is cut short");
		if (!is_merged(list + size, amq_addr_len(family), count))
			return amq_refuse(why, -EBADMSG,
					  "the ranges are not sorted and merged");
		size += bounds_size(family, count);
	}
	return size;
}

/* @list has passed amq_range_list_check(). */
struct amq_ranges *amq_range_list_decode(const void *list)
{
	const u32 count[] = { list_count(list, AMQ_IPV4),
			      list_count(list, AMQ_IPV6) };
	struct amq_ranges *r = ranges_new(count);
	enum amq_family family;

	if (IS_ERR_OR_NULL(r))
		return r;
	list += sizeof(struct amq_range_list);
	for (family = 0; family < AMQ_FAMILIES; family++) {
		size_t size = bounds_size(family, count[family]);

		amq_copy(r->family[family].bounds, list, size);
		build_index(&r->family[family], amq_addr_len(family));
		list += size;
	}
	return r;
}

size_t amq_range_list_size(const struct amq_ranges *r)
{
	return sizeof(struct amq_range_list) +
	       bounds_size(AMQ_IPV4, family_of(r, AMQ_IPV4)->count) +
	       bounds_size(AMQ_IPV6, family_of(r, AMQ_IPV6)->count);
}

/* Returns the end of what it wrote. */
void *amq_range_list_encode(const struct amq_ranges *r, void *list)
{
	void *at = list + sizeof(struct amq_range_list);
	enum amq_family family;

	for (family = 0; family < AMQ_FAMILIES; family++) {
		const struct amq_family_ranges *f = family_of(r, family);

		put_unaligned_le32(f->count, list + family * sizeof(__le32));
		amq_copy(at, f->bounds, bounds_size(family, f->count));
		at += bounds_size(family, f->count);
	}
	return at;
}
