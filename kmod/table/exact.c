// SPDX-License-Identifier: GPL-2.0
/*
 * A true set of IPv4 addresses, in far less than 32 bits each. A keyed
 * permutation turns the address into y. The m buckets share out the values of
 * y in runs, so a bucket number already spells most of y, and a slot keeps
 * only the place in the run:
 *
 *	home = y * m >> 32	r = (y * m mod 2^32) / m
 *	tag = 2 * (r + 1), plus 1 if it sits in its other bucket
 *
 * With a million addresses m is about 2^18, so r has 14 bits. Nothing is lost:
 * y = ceil(home * 2^32 / m) + r, so the table can be listed and grown.
 *
 * A list of ranges often has a few lone addresses, and each packet would pay for a
 * whole probe for their sake. So while the table holds few, a lookup first asks a
 * sieve: a small Bloom filter, which snapshots leave out. Its hash needs no secret,
 * since an address that is made to pass it only gets the probe.
 */
#include <linux/err.h>
#include <linux/math64.h>

#include "exact.h"

/* The inverses of amq_exact_permute()'s multipliers. */
#define MUL1_INVERSE	0x333c4925
#define MUL2_INVERSE	0x97132227

#define FEISTEL_ROUNDS	6

static u32 feistel_round(const struct amq_hasher *h, u32 round, u32 half)
{
	__le32 in = cpu_to_le32(round << 16 | half);

	return amq_hash_other(h, &in, sizeof(in)) & 0xffff;
}

/* Makes a permutation of SipHash. The rounds in reverse undo it. */
u32 amq_exact_feistel(const struct amq_hasher *h, u32 x, bool undo)
{
	u32 i;

	for (i = 0; i < FEISTEL_ROUNDS; i++) {
		u32 round = undo ? FEISTEL_ROUNDS - 1 - i : i;

		if (round & 1)
			x ^= feistel_round(h, round, x >> 16);
		else
			x ^= feistel_round(h, round, x & 0xffff) << 16;
	}
	return x;
}

static u32 unpermute(const struct amq_hasher *h, u32 y)
{
	if (h->hash != AMQ_HASH_FAST)
		return amq_exact_feistel(h, y, true);
	y = (y ^ y >> 16) * MUL2_INVERSE - h->key[1];
	y = (y ^ y >> 16) * MUL1_INVERSE;
	return y ^ y >> 16 ^ h->key[0];
}

/* A bucket, or half of a wide one, must be whole bytes. */
static bool width_valid(u32 width)
{
	return width >= 8 && width <= 32 &&
	       !(width % (width > AMQ_NARROW_WIDTH ? 4 : 2));
}

/* The fewest buckets at which every r fits a slot. */
static u32 least_buckets(u32 width)
{
	return round_up(U32_MAX / ((1U << (width - 1)) - 1) + 1, 2);
}

static int exact_check(const struct amq_shape *shape, struct amq_why *why)
{
	if (!amq_key_types[shape->key_type].has_families)
		return amq_refuse(why, -EINVAL, "the exact kind takes ip keys only");
	if (shape->hash > AMQ_HASH_SIPHASH)
		return amq_refuse(why, -EINVAL,
				  "the exact kind takes the hashes fast and siphash only");
	return 0;
}

static void exact_init(struct amq_table *t)
{
	amq_exact_of(t)->reciprocal = div_u64(U64_MAX, t->head.shape.cells) + 1;
	amq_buckets_of(t)->side_bit = 1;
	amq_buckets_init(t);
}

static void exact_fit(struct amq_shape *shape, unsigned int bits)
{
	u32 width, needed = amq_buckets_for(shape->capacity);
	u64 best = U64_MAX;

	for (width = 8; width <= 32; width += 2) {
		u32 cells = max(needed, least_buckets(width));

		if (!width_valid(width) || (u64)cells * width >= best)
			continue;
		best = (u64)cells * width;
		shape->cells = cells;
		shape->width = width;
	}
}

static bool exact_valid(const struct amq_shape *shape)
{
	return width_valid(shape->width) && amq_buckets_valid(shape) &&
	       shape->cells >= least_buckets(shape->width);
}

static __always_inline void permute_keys(const struct amq_hasher *h,
					 const u8 *keys, size_t len,
					 size_t count, u64 *ys)
{
	for (; count; count--, keys += len)
		*ys++ = amq_exact_permute(h, get_unaligned_be32(keys));
}

static __always_inline int exact_insert(struct amq_table *t,
					struct amq_position pos)
{
	return amq_exact_probe(amq_buckets_layout(t), pos) ? 0 : amq_buckets_insert(t, pos);
}

static void exact_contains(const struct amq_table *t, struct amq_keys keys,
			   u8 *answers)
{
	if (keys.len == sizeof(__be32))
		amq_batch_contains(amq_buckets_layout(t), keys, answers, permute_keys,
				   amq_exact_locate, amq_buckets_fetch, amq_exact_probe);
	else
		memset(answers, AMQ_NO, keys.count);
}

static void add_to_sieve(const struct amq_table *t, const u8 *keys, unsigned int count)
{
	u32 bits, *word;

	for (; count--; keys += sizeof(__be32)) {
		word = amq_sieve_word(t, keys, &bits);
		WRITE_ONCE(*word, *word | bits);
	}
}

static int exact_add(struct amq_table *t, struct amq_keys keys,
		     unsigned int *done)
{
	*done = 0;
	if (keys.len != sizeof(__be32))
		return -EAFNOSUPPORT;
	add_to_sieve(t, keys.data, keys.count);
	return amq_batch_add(t, amq_buckets_layout(t), keys, done, permute_keys,
			     amq_exact_locate, amq_buckets_fetch, exact_insert);
}

static int exact_del(struct amq_table *t, const void *key, size_t len)
{
	if (len != sizeof(__be32))
		return -ENOENT;
	return amq_buckets_remove(t, amq_exact_locate_key(t, key));
}

static u32 home_of(u32 cells, u32 bucket, u32 tag)
{
	return tag & 1 ? amq_other_bucket(cells, bucket, tag >> 1) : bucket;
}

/* The y of a tag, which is past its run if no address has that tag. */
static u64 value_of(u32 cells, u32 home, u32 tag)
{
	return DIV_ROUND_UP_ULL((u64)home << 32, cells) + ((tag >> 1) - 1U);
}

static bool tag_possible(u32 cells, u32 bucket, u32 tag)
{
	u32 home;

	/* Only the last place differs from run to run. */
	if (!tag || (tag >> 1) - 1 < U32_MAX / cells)
		return true;
	home = home_of(cells, bucket, tag);
	return value_of(cells, home, tag) * cells >> 32 == home;
}

static unsigned int exact_list(const struct amq_table *t, u32 bucket, __be32 *addrs)
{
	u32 slot, tags[AMQ_SLOTS], cells = t->head.shape.cells;
	unsigned int count = 0;

	amq_bucket_read(t, bucket, tags);
	for (slot = 0; slot < AMQ_SLOTS; slot++) {
		u32 y, tag = tags[slot];

		if (!tag)
			continue;
		y = value_of(cells, home_of(cells, bucket, tag), tag);
		addrs[count++] = cpu_to_be32(unpermute(&t->hasher, y));
	}
	return count;
}

/* Listing a large table would slow its loading, so its sieve just passes everything. */
static void restore_sieve(const struct amq_table *t)
{
	__be32 addrs[AMQ_SLOTS];
	u32 bucket;

	if (t->head.shape.cells > AMQ_PIECE) {
		memset(amq_exact_of(t)->sieve, 0xff, sizeof(amq_exact_of(t)->sieve));
		return;
	}
	for (bucket = 0; bucket < t->head.shape.cells; bucket++)
		add_to_sieve(t, (u8 *)addrs, exact_list(t, bucket, addrs));
}

static bool exact_verify(const struct amq_table *t)
{
	u32 bucket, slot, tags[AMQ_SLOTS], cells = t->head.shape.cells;

	for (bucket = 0; bucket < cells; bucket++) {
		amq_bucket_read(t, bucket, tags);
		for (slot = 0; slot < AMQ_SLOTS; slot++)
			if (!tag_possible(cells, bucket, tags[slot]))
				return false;
		if (!(bucket % AMQ_PIECE))
			cond_resched();
	}
	if (!amq_buckets_verify(t))
		return false;
	restore_sieve(t);
	return true;
}

/* The copy has room for twice as many addresses. */
static struct amq_table *exact_grow(const struct amq_table *t, size_t len, struct amq_why *why)
{
	struct amq_shape shape = t->head.shape;
	u64 held = max_t(u64, shape.capacity, t->head.count[0]);
	struct amq_table *large;
	u32 bucket;
	int err;

	/* Doubling stops at the limit, and past it the check refuses. */
	shape.capacity = clamp_t(u64, AMQ_MAX_CAPACITY, held + 1, 2 * held);
	err = amq_shape_fit(&shape, 0, why);
	if (err)
		return ERR_PTR(err);
	large = amq_table_new(&shape, why);
	if (IS_ERR(large))
		return large;

	for (bucket = 0; bucket < t->head.shape.cells; bucket++) {
		__be32 addrs[AMQ_SLOTS];
		struct amq_keys keys = { (u8 *)addrs, sizeof(*addrs) };
		unsigned int done;

		keys.count = exact_list(t, bucket, addrs);
		err = exact_add(large, keys, &done);
		if (err) {
			amq_table_free(large);
			return ERR_PTR(amq_refuse_for(why, err, AMQ_CAUSE_FULL,
						      "the table is full"));
		}
		if (!(bucket % AMQ_CHUNK))
			cond_resched();
	}
	return large;
}

const struct amq_table_ops amq_exact_ops = {
	.exact		= true,
	.fills_up	= true,
	.own_size	= sizeof(struct amq_exact),
	.check		= exact_check,
	.fit		= exact_fit,
	.valid		= exact_valid,
	.size		= amq_buckets_size,
	.init		= exact_init,
	.verify		= exact_verify,
	.add		= exact_add,
	.del		= exact_del,
	.contains	= exact_contains,
	.list		= exact_list,
	.grow		= exact_grow,
};
