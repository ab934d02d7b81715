// SPDX-License-Identifier: GPL-2.0
/*
 * An exact set of addresses, prefixes or flows, each with its own expiry.
 *
 * A key is in one of two buckets of eight slots. A bucket is eight stamps and then
 * eight whole keys, which for IPv4 is one cache line. IPv6 has buckets of its own,
 * after those. A stamp is twice the second at which the entry is gone, plus 1 for a
 * prefix. An expired slot is a free slot, so only the count needs a sweep.
 *
 * After the buckets comes a tag for each slot: a byte of its key's hash. A lookup reads
 * only the slots whose tag is like its own. So an absent key, which most are, seldom
 * waits for more than the tags, and those are few enough to stay in the cache.
 *
 * A prefix is its address with one bit set just after it: 192.0.2.0/24 is
 * 192.0.2.128. A lookup probes once for each length that is in use.
 *
 * Senders must leave a slot free in each bucket. Otherwise a flood could fill the
 * table again each time that an operator's add had doubled it. Nor may they make more
 * entries of a family than the capacity, so a bit for each slot says whose its entry is.
 *
 * Someone who knows the seed can aim keys at two buckets, and so have adds refused or the
 * table doubled early. But an answer is exact and reads sixteen slots at most for each
 * length, senders never make the table grow, and timed_grow() will not double one that
 * is mostly empty. So the default hash need not be SipHash.
 */
#include <linux/err.h>
#include <linux/irqflags.h>
#include <linux/jiffies.h>
#include <linux/math64.h>

#include "lookup.h"
#include "timed.h"
#include "timed_slots.h"

#define SWEPT_BUCKETS	256

static u32 expiry_after(const struct amq_table *t, u32 now, u32 timeout)
{
	if (timeout == AMQ_DEFAULT_TIMEOUT)
		timeout = t->head.shape.lifetime;
	return timeout ? now + timeout + 1 : NEVER;
}

static u32 unix_time(const struct amq_table *t, u32 expiry)
{
	return expiry == NEVER ? 0 : max_t(s64, amq_timed_epoch(t) + expiry, 1);
}

static u8 *tag_at(const struct amq_table *t, struct slot s, size_t len)
{
	return tags_at(t, len, (s.bucket - bucket_at(t, len, 0)) / bucket_size(len)) + s.i;
}

static u8 *senders_at(const struct amq_table *t, struct slot s, size_t len)
{
	return amq_timed_senders(t) + (tag_at(t, s, len) - timed_of(t)->tags[AMQ_IPV4]) / SLOTS;
}

static bool is_senders(const struct amq_table *t, struct slot s, size_t len)
{
	return *senders_at(t, s, len) & BIT(s.i);
}

/* Where the last set bit of a prefix's key is; or -1 if it has none. */
static int prefix_len_of(const u8 *key, size_t len)
{
	while (len && !key[len - 1])
		len--;
	return len ? 8 * (int)len - 1 - __builtin_ctz(key[len - 1]) : -1;
}

static void timed_contains(const struct amq_table *t, struct amq_keys keys, u8 *answers)
{
	unsigned int i;

	for (i = 0; i < keys.count; i++)
		answers[i] = AMQ_YES * amq_timed_contains(t, amq_key_at(keys, i), keys.len);
}

/* Keeps the lengths in use up to date as a slot gains (1) or loses (-1) its entry. */
static void count_length(const struct amq_table *t, struct slot s, size_t len, int change)
{
	struct timed *state = timed_of(t);
	u32 *word, *entries;
	int prefix_len;

	if (!(stamp_of(s) & 1))
		return;
	prefix_len = prefix_len_of(key_of(s, len), len);
	entries = &state->entries[amq_family_of(len)][prefix_len];
	word = &state->in_use[amq_family_of(len)][prefix_len / 32];
	*entries += change;
	WRITE_ONCE(*word, (*word & ~BIT(prefix_len % 32)) | (u32)!!*entries << prefix_len % 32);
}

/* A @stamp of 0 empties the slot. @key must not be the slot's own. */
static void slot_write(struct amq_table *t, struct slot s, const u8 *key, size_t len, u32 stamp,
		       u8 tag, bool by_sender)
{
	struct timed *state = timed_of(t);
	u8 old[SLOTS * sizeof(__le32) + sizeof(struct amq_flow)];
	enum amq_family family = amq_family_of(len);
	u8 *senders = senders_at(t, s, len);
	struct slot was = { old };
	unsigned long flags;

	put_unaligned_le32(stamp_of(s), old);
	memcpy(key_of(was, len), key_of(s, len), len);

	local_irq_save(flags);
	raw_write_seqcount_begin(&t->seq);
	*tag_at(t, s, len) = tag;
	put_unaligned_le32(stamp, stamp_at(s));
	if (stamp)
		memcpy(key_of(s, len), key, len);
	else
		memset(key_of(s, len), 0, len);
	raw_write_seqcount_end(&t->seq);
	local_irq_restore(flags);

	/* In this order, so that a length that stays in use never seems not to be. */
	count_length(t, s, len, 1);
	count_length(t, was, len, -1);
	t->head.count[0] += !!stamp - !!stamp_of(was);
	state->held[family] += !!stamp - !!stamp_of(was);
	WRITE_ONCE(state->sent[family], state->sent[family] + by_sender - !!(*senders & BIT(s.i)));
	*senders = (*senders & ~BIT(s.i)) | by_sender << s.i;
	if (stamp)
		state->soonest = min(state->soonest, stamp / 2);
	if (unlikely(t->mirror))
		memcpy(t->mirror + (s.bucket - t->data), s.bucket, bucket_size(len));
}

/* Returns how many slots of @s->bucket are free, and makes @s one of them. */
static unsigned int free_slots(struct slot *s, u32 now)
{
	unsigned int i, first = 0, count = 0;

	for (i = SLOTS; i--;) {
		bool is_free = stamp_of((struct slot){ s->bucket, i }) / 2 <= now;

		first = is_free ? i : first;
		count += is_free;
	}
	s->i = first;
	return count;
}

/* Copies a live entry of @s->bucket to its other bucket, and makes @s its old slot. */
static bool move_one(struct amq_table *t, struct slot *s, size_t len, u32 now, u32 spare)
{
	struct slot to;
	u64 hash;

	for (s->i = 0; s->i < SLOTS; s->i++) {
		if (stamp_of(*s) / 2 <= now)
			continue;
		hash = amq_hash(&t->hasher, key_of(*s, len), len);
		to.bucket = bucket_for(t, len, hash);
		if (to.bucket == s->bucket)
			to.bucket = bucket_for(t, len, hash >> 32);
		if (to.bucket != s->bucket && free_slots(&to, now) > spare) {
			slot_write(t, to, key_of(*s, len), len, stamp_of(*s), hash,
				   is_senders(t, *s, len));
			return true;
		}
	}
	return false;
}

/* Finds a slot in the emptier bucket, which must be left with @spare free ones. */
static bool make_room(struct amq_table *t, const struct item *item, u32 now, u32 spare,
		      struct slot *s)
{
	u32 *crowded = &timed_of(t)->crowded[amq_family_of(item->len)];
	struct slot other = { bucket_for(t, item->len, item->hash) };
	u32 room, other_room;

	s->bucket = bucket_for(t, item->len, item->hash >> 32);
	room = free_slots(s, now);
	other_room = free_slots(&other, now);
	if (other_room > room)
		swap(*s, other);
	if (max(room, other_room) > spare)
		return true;

	/* A flood must not cost sixteen more hashes for each packet. */
	if (spare && *crowded == now)
		return false;
	if (move_one(t, s, item->len, now, spare))
		return true;
	*s = other;
	if (move_one(t, s, item->len, now, spare))
		return true;
	WRITE_ONCE(*crowded, now);
	return false;
}

static bool senders_are_done(const struct amq_table *t, size_t len)
{
	return READ_ONCE(timed_of(t)->sent[amq_family_of(len)]) >= t->head.shape.capacity;
}

/* @spare is 1 for a sender, and otherwise 0. */
static int store(struct amq_table *t, const struct item *item, u32 now, u32 expiry, u32 spare)
{
	struct slot s;
	u32 old = find_key(t, item->key, item->len, item->is_prefix, item->hash, &s);

	if (t->frozen)
		return -ENOSPC;
	/* A key's expired slot may be the spare one, which a sender must not take. */
	if (old && spare && old <= now) {
		slot_write(t, s, NULL, item->len, 0, 0, false);
		old = 0;
	}
	if (!old && ((spare && senders_are_done(t, item->len)) ||
		     !make_room(t, item, now, spare, &s)))
		return -ENOSPC;
	slot_write(t, s, item->key, item->len, 2 * expiry + item->is_prefix, item->hash,
		   spare && (!old || is_senders(t, s, item->len)));
	return 0;
}

static int erase(struct amq_table *t, const struct item *item)
{
	struct slot s;

	if (find_key(t, item->key, item->len, item->is_prefix, item->hash, &s) <= now_of(t))
		return -ENOENT;
	if (t->frozen)
		return -EBUSY;
	slot_write(t, s, NULL, item->len, 0, 0, false);
	return 0;
}

static int timed_add(struct amq_table *t, struct amq_keys keys, unsigned int *done)
{
	u32 now = now_of(t), expiry = expiry_after(t, now, AMQ_DEFAULT_TIMEOUT);
	struct item item;

	for (*done = 0; *done < keys.count; ++*done) {
		item_init(t, &item, amq_key_at(keys, *done), keys.len, 8 * keys.len);
		if (store(t, &item, now, expiry, 0))
			return -ENOSPC;
	}
	return 0;
}

static int timed_del(struct amq_table *t, const void *key, size_t len)
{
	struct item item;

	item_init(t, &item, key, len, 8 * len);
	return erase(t, &item);
}

static int timed_entry(struct amq_table *t, struct amq_entry *e)
{
	unsigned int prefix_len = e->prefix_len;
	u32 expiry, now = now_of(t);
	struct item item;
	int ret = 0;

	item_init(t, &item, e->key, e->key_len, prefix_len);
	expiry = amq_timed_expiry(t, &item);
	if (expiry <= now)
		expiry = 0;
	if (!expiry && e->op == AMQ_ENTRY_FIND)
		expiry = amq_timed_find_prefix(t, e->key, e->key_len, &prefix_len);
	e->found = !!expiry;

	if (e->op == AMQ_ENTRY_ADD || (e->op == AMQ_ENTRY_ADD_NEW && !e->found)) {
		expiry = expiry_after(t, now, e->time);
		ret = store(t, &item, now, expiry, 0);
	} else if (e->op == AMQ_ENTRY_DEL || e->op == AMQ_ENTRY_DEL_OLD) {
		ret = e->found ? erase(t, &item) : e->op == AMQ_ENTRY_DEL_OLD;
		/* It may have expired this very moment. */
		ret = ret == -ENOENT ? 0 : ret;
	} else if (e->found && prefix_len != e->prefix_len) {
		e->prefix_len = prefix_len;
		amq_addr_fill(e->key, e->key_len, prefix_len, 0);
	} else {
		ret = e->op == AMQ_ENTRY_ADD_NEW;
	}
	if (ret >= 0)
		e->time = expiry ? unix_time(t, expiry) : 0;
	return ret;
}

static void sender_item(const struct amq_table *t, struct item *item, const void *key, size_t len)
{
	item_init(t, item, key, len, t->head.shape.prefix[amq_family_of(len)]);
}

/* Whether make_room() would give up at once. A writer can make it err, for one packet. */
static bool is_crowded(const struct amq_table *t, const struct item *item, u32 now)
{
	struct slot low = { bucket_for(t, item->len, item->hash) };
	struct slot high = { bucket_for(t, item->len, item->hash >> 32) };

	return READ_ONCE(timed_of(t)->crowded[amq_family_of(item->len)]) == now &&
	       free_slots(&low, now) <= 1 && free_slots(&high, now) <= 1;
}

static int timed_foresee(const struct amq_table *t, const void *key, size_t len, u64 *hash)
{
	u32 expiry, now = now_of(t);
	struct item item;

	sender_item(t, &item, key, len);
	*hash = item.hash;
	expiry = amq_timed_expiry(t, &item);
	if (expiry >= expiry_after(t, now, AMQ_DEFAULT_TIMEOUT))
		return 1;
	if (!expiry && (senders_are_done(t, len) || is_crowded(t, &item, now)))
		return -ENOSPC;
	return 0;
}

/* It lengthens an entry's life, and never shortens it. */
static int timed_renew(struct amq_table *t, const void *key, size_t len, u64 hash)
{
	u32 old, now = now_of(t), expiry = expiry_after(t, now, AMQ_DEFAULT_TIMEOUT);
	struct item item;

	sender_item(t, &item, key, len);
	old = amq_timed_expiry(t, &item);
	return old >= expiry ? 1 : store(t, &item, now, expiry, 1) ?: old > now;
}

static bool timed_sweep(struct amq_table *t)
{
	struct timed *state = timed_of(t);
	u32 expiry, now = now_of(t);
	struct slot s;
	size_t len;

	if (t->frozen || (!state->swept && now < state->soonest))
		return false;
	if (!state->swept)
		state->soonest = NEVER;
	do {
		s.bucket = nth_bucket(t, state->swept++, &len);
		for (s.i = 0; s.bucket && s.i < SLOTS; s.i++) {
			expiry = stamp_of(s) / 2;
			if (expiry > now)
				state->soonest = min(state->soonest, expiry);
			else if (expiry)
				slot_write(t, s, NULL, len, 0, 0, false);
		}
	} while (s.bucket && state->swept % SWEPT_BUCKETS);
	if (!s.bucket)
		state->swept = 0;
	return s.bucket;
}

static void timed_cleared(struct amq_table *t)
{
	struct timed *state = timed_of(t);

	memset(state->in_use, 0, sizeof(state->in_use));
	memset(state->entries, 0, sizeof(state->entries));
	memset(state->held, 0, sizeof(state->held));
	memset(state->sent, 0, sizeof(state->sent));
}

bool amq_timed_next(const struct amq_table *t, u64 *cursor, struct amq_entry *e)
{
	struct slot s;
	size_t len;

	/* One reading of the clock does for a walk. */
	if (!*cursor)
		WRITE_ONCE(timed_of(t)->now, now_of(t));
	do {
		if (!next_slot(t, cursor, &s, &len))
			return false;
	} while (stamp_of(s) / 2 <= READ_ONCE(timed_of(t)->now));

	*e = (struct amq_entry){ .key_len = len, .prefix_len = has_prefixes(t) ? 8 * len : 0,
				 .found = 1, .time = unix_time(t, stamp_of(s) / 2) };
	memcpy(e->key, key_of(s, len), len);
	if (stamp_of(s) & 1) {
		e->prefix_len = prefix_len_of(e->key, len);
		amq_addr_fill(e->key, len, e->prefix_len, 0);
	}
	return true;
}

/* Gives an entry its tag. Its hash must lead to it, and to no entry that has one already. */
static bool tag_slot(const struct amq_table *t, struct slot s, size_t len)
{
	const u8 *key = key_of(s, len);
	bool is_zero = prefix_len_of(key, len) < 0, is_prefix = stamp_of(s) & 1;
	u8 *tag = tag_at(t, s, len);
	struct slot found;
	u64 hash;

	if (!stamp_of(s))
		return is_zero;
	if (is_prefix && (!has_prefixes(t) || is_zero))
		return false;
	hash = amq_hash(&t->hasher, key, len);
	*tag = ~hash;
	if (find_key(t, key, len, is_prefix, hash, &found))
		return false;
	*tag = hash;
	return s.bucket == bucket_for(t, len, hash) || s.bucket == bucket_for(t, len, hash >> 32);
}

/* Makes the tags and the writer's counts as well. */
static bool timed_verify(const struct amq_table *t)
{
	struct slot s;
	size_t len;
	u64 n = 0;

	while ((s.bucket = nth_bucket(t, n++, &len))) {
		for (s.i = 0; s.i < SLOTS; s.i++) {
			if (!tag_slot(t, s, len))
				return false;
			if (!stamp_of(s)) {
				*senders_at(t, s, len) &= ~BIT(s.i);
				continue;
			}
			count_length(t, s, len, 1);
			timed_of(t)->held[amq_family_of(len)]++;
			timed_of(t)->sent[amq_family_of(len)] += is_senders(t, s, len);
		}
		if (!(n % SWEPT_BUCKETS))
			cond_resched();
	}
	return timed_of(t)->held[AMQ_IPV4] + timed_of(t)->held[AMQ_IPV6] == t->head.count[0];
}

static void share_clock(struct amq_table *t, const struct amq_table *from)
{
	timed_of(t)->skew = timed_of(from)->skew;
	timed_of(t)->epoch = timed_of(from)->epoch;
}

/*
 * The part for keys of @len doubles. Bucket n becomes 2n and 2n + 1, so each entry can
 * keep its half of the hash and its slot. Keys that find no room in a table that is
 * not a quarter full were aimed, and could go on doubling it.
 */
static struct amq_table *timed_grow(const struct amq_table *t, size_t len, struct amq_why *why)
{
	struct amq_shape shape = t->head.shape;
	u32 *cells = amq_family_of(len) ? &shape.cells2 : &shape.cells;
	struct amq_table *large;
	u64 hash, cursor = 0;
	struct slot s;
	u32 half;

	if (t->head.count[0] < *cells * (SLOTS / 4))
		return ERR_PTR(amq_refuse(why, -ENOSPC,
					  "too many keys collide: give the filter a new seed"));
	*cells *= 2;
	large = amq_table_new(&shape, why);
	if (IS_ERR(large))
		return large;
	share_clock(large, t);

	while (next_slot(t, &cursor, &s, &len)) {
		hash = amq_hash(&t->hasher, key_of(s, len), len);
		half = bucket_for(t, len, hash) == s.bucket ? hash : hash >> 32;
		slot_write(large, (struct slot){ bucket_for(large, len, half), s.i },
			   key_of(s, len), len, stamp_of(s), hash, is_senders(t, s, len));
	}
	return large;
}

/* The new shape is at most half full, so that it need not grow again soon. */
static bool timed_shrink(const struct amq_table *t, struct amq_shape *shape)
{
	*shape = t->head.shape;
	t->ops->fit(shape, 0);
	shape->cells += READ_ONCE(timed_of(t)->held[AMQ_IPV4]) / (SLOTS / 2);
	shape->cells2 += READ_ONCE(timed_of(t)->held[AMQ_IPV6]) / (SLOTS / 2);
	return amq_shape_size(shape) <= t->size / (t->head.count[0] ? 2 : 1) - 1;
}

static int timed_refill(struct amq_table *t, const struct amq_table *from)
{
	struct slot s, to;
	struct item item;
	u64 cursor = 0;

	share_clock(t, from);
	while (next_slot(from, &cursor, &s, &item.len)) {
		item.hash = amq_hash(&t->hasher, key_of(s, item.len), item.len);
		if (!make_room(t, &item, now_of(t), 0, &to))
			return -ENOSPC;
		slot_write(t, to, key_of(s, item.len), item.len, stamp_of(s), item.hash,
			   is_senders(from, s, item.len));
	}
	return 0;
}

/* The counts are equal, so it is enough that one has all keys of the other. */
static bool timed_agree(const struct amq_table *t, const struct amq_table *idle)
{
	struct amq_entry e;
	struct item item;
	u64 cursor = 0;

	while (amq_timed_next(idle, &cursor, &e)) {
		item_init(t, &item, e.key, e.key_len, e.prefix_len);
		if (amq_timed_expiry(t, &item) <= now_of(t))
			return false;
	}
	return true;
}

static int timed_check(const struct amq_shape *shape, struct amq_why *why)
{
	const struct amq_key_traits *key = &amq_key_types[shape->key_type];

	if (!key->has_families && !key->has_directions)
		return amq_refuse(why, -EINVAL, "the timed kind takes ip and flow keys only");
	if (shape->hash > AMQ_HASH_SIPHASH)
		return amq_refuse(why, -EINVAL,
				  "the timed kind takes the hashes fast and siphash only");
	return 0;
}

/* Senders get seven slots of a bucket, and can count on filling six. */
static void timed_fit(struct amq_shape *shape, unsigned int bits)
{
	shape->cells = shape->capacity / (SLOTS - 2) + int_sqrt(shape->capacity) / 2 + 2;
	if (!amq_key_types[shape->key_type].has_families)
		return;
	shape->cells2 = shape->cells;
	shape->prefix[AMQ_IPV4] = shape->prefix[AMQ_IPV4] ?: 32;
	shape->prefix[AMQ_IPV6] = shape->prefix[AMQ_IPV6] ?: 128;
}

static bool timed_valid(const struct amq_shape *shape)
{
	const u8 *prefix = shape->prefix;

	if (shape->width || shape->probes)
		return false;
	if (!amq_key_types[shape->key_type].has_families)
		return !shape->cells2 && !prefix[AMQ_IPV4] && !prefix[AMQ_IPV6];
	return shape->cells2 && prefix[AMQ_IPV4] && prefix[AMQ_IPV4] <= 32 &&
	       prefix[AMQ_IPV6] && prefix[AMQ_IPV6] <= 128;
}

static u64 timed_stored(const struct amq_shape *shape)
{
	return (u64)shape->cells * bucket_size(amq_key_types[shape->key_type].shortest) +
	       (u64)shape->cells2 * bucket_size(16);
}

static u64 timed_size(const struct amq_shape *shape)
{
	return timed_stored(shape) + (SLOTS + 1) * ((u64)shape->cells + shape->cells2);
}

static void timed_init(struct amq_table *t)
{
	struct timed *state = timed_of(t);

	state->tags[AMQ_IPV4] = t->data + timed_stored(&t->head.shape);
	state->tags[AMQ_IPV6] = state->tags[AMQ_IPV4] + SLOTS * t->head.shape.cells;
	state->tick = jiffies - 1;
	state->skew = 1 - ktime_get_boottime_seconds();
	state->epoch = amq_timed_epoch(t);
}

const struct amq_table_ops amq_timed_ops = {
	.exact		= true,
	.fills_up	= true,
	.takes_floods	= true,
	.expires	= true,
	.own_size	= sizeof(struct timed),
	.check		= timed_check,
	.fit		= timed_fit,
	.valid		= timed_valid,
	.size		= timed_size,
	.stored		= timed_stored,
	.init		= timed_init,
	.verify		= timed_verify,
	.add		= timed_add,
	.del		= timed_del,
	.contains	= timed_contains,
	.grow		= timed_grow,
	.shrink		= timed_shrink,
	.refill		= timed_refill,
	.agree		= timed_agree,
	.foresee	= timed_foresee,
	.renew		= timed_renew,
	.entry		= timed_entry,
	.sweep		= timed_sweep,
	.cleared	= timed_cleared,
};
