// SPDX-License-Identifier: GPL-2.0
/*
 * The packets of each source in a period, counted in fixed memory.
 *
 * A source hashes to one bucket of six slots. A slot has a whole address, and a count
 * that starts when the address enters. So no count is above the truth.
 *
 * A stranger takes a vacant slot at once. If there is none, it must get past the door:
 * it leaves a mark, a byte of its hash, in one of the door's cells, and is let in if that
 * mark was there already. A source that sends once gets no further, 127 times in 128, while
 * a heavy sender soon comes back before its mark is gone. A cell holds two marks, or two
 * senders that shared it and took turns would keep each other out for ever.
 *
 * Whoever is let in replaces the lightest slot. A slot's weight is its count plus a base,
 * which is the weight of the slot that it replaced. This is the Space-Saving algorithm of
 * Metwally, Agrawal and El Abbadi. Each packet that reaches the slots adds one to their
 * total weight, and a source stays for as long as it has more than a sixth of that.
 *
 * A bucket has one period, and the first packet of another turns it over. Each count then
 * becomes the slot's last count. A quarter of that is the new base, so that a busy source
 * that has fallen silent is still there for amq_rate_top(). Periods are kept whole, and
 * one comes round again only after 136 years of seconds.
 *
 * The door, and a tag for each slot, are in the bucket's first cache line. So a forged
 * source as a rule touches one line, with no atomic operation, and a known source two.
 *
 * To change a slot's address or period takes the bucket's lock, and a packet that finds
 * it held goes uncounted. To count takes no lock. A count shares a word with a stamp, and
 * the lock's holder puts a new stamp and a count of 0 there before it changes anything.
 * A packet reads the word, checks the address and the period, and adds one by a
 * compare-and-swap, which fails if the stamp is another by then. Stamps repeat after the
 * bucket has been locked 2^31 times, which no packet stalls for.
 *
 * Sources that repeat do get past the door, and enough of them hide a sender. At a rate
 * of N, each MiB withstands 10,000 N such packets in a period. Someone who knew the seed
 * could do with far fewer, by aiming at one bucket, but could still get nobody overcounted.
 * No hash or bucket is ever shown, so the seed would have to be worked out from who
 * escapes a ban, or from timing. SipHash would prevent that, but not a search for colliding
 * addresses by the same signs, and would nearly double a packet's time. So the hash is the
 * fast one.
 */
#include <linux/atomic.h>
#include <linux/build_bug.h>
#include <linux/math64.h>
#include <linux/preempt.h>

#include "hash.h"
#include "rate.h"

#define LINE_BYTES	64
#define SLOTS		6
#define DOOR_CELLS	22

/* A failed compare-and-swap has fetched the line, so the next seldom fails. */
#define COUNT_TRIES	4
/* A flood must not be able to hold up a reader for ever. */
#define READ_TRIES	1000

struct slot {
	atomic64_t tally;	/* the stamp, above 32 bits of count */
	u64 addr[2];
	u32 base;
	u32 last;
};

struct bucket {
	atomic_t seq;		/* odd while it is locked, and then the stamp */
	u32 period;
	u16 tags[SLOTS];	/* a byte of hash above the address's length; 0 if vacant */
	u16 door[DOOR_CELLS];	/* the last two marks that were left in each cell */
	struct slot slots[SLOTS];
};

struct amq_rate {
	struct amq_hasher hasher;
	struct bucket *buckets;
	u32 nr_buckets;
};

struct source {
	u64 addr[2];
	u16 tag;
};

/**
 * amq_rate_new() - make an empty table of rates
 * @bytes: all the memory that it takes, from 4 KiB to 1 GiB
 * @seed: a secret
 *
 * Return: the table, or NULL if there is no memory for it.
 */
struct amq_rate *amq_rate_new(size_t bytes, u64 seed)
{
	struct amq_rate *r = amq_alloc(bytes);
	struct amq_why why;

	BUILD_BUG_ON(offsetof(struct bucket, slots) != LINE_BYTES);
	if (!r)
		return NULL;
	/* With this hash it cannot fail, and leaves nothing to destroy. */
	amq_hasher_init(&r->hasher, AMQ_HASH_FAST, seed, &why);
	/* The head takes a bucket's place, since kmalloc() would round more up to double. */
	r->buckets = PTR_ALIGN((void *)(r + 1), LINE_BYTES);
	r->nr_buckets = bytes / sizeof(struct bucket) - 1;
	return r;
}

/**
 * amq_rate_free() - free a table that no packet can reach any more
 * @r: the table, or NULL
 */
void amq_rate_free(struct amq_rate *r)
{
	kvfree(r);
}

static u32 count_in(s64 tally)
{
	return lower_32_bits(tally);
}

/* The holder cannot be preempted, or the bucket would lose packets all the while. */
static bool bucket_trylock(struct bucket *b)
{
	int seq = atomic_read(&b->seq);

	if (seq & 1)
		return false;
	preempt_disable();
	/* Its barrier pairs with the smp_rmb() in read_bucket(). */
	if (atomic_try_cmpxchg(&b->seq, &seq, seq + 1))
		return true;
	preempt_enable();
	return false;
}

static void bucket_unlock(struct bucket *b)
{
	/* Pairs with the next bucket_trylock(), and the acquire in read_bucket(). */
	atomic_set_release(&b->seq, atomic_read(&b->seq) + 1U);
	preempt_enable();
}

static s64 fresh_tally(const struct bucket *b)
{
	return (u64)atomic_read(&b->seq) << 32;
}

/*
 * Stops packets from counting in a slot, and returns its final count. The exchange's
 * barrier pairs with that in add_one(): whoever saw a later write cannot succeed there.
 */
static u32 close_slot(struct bucket *b, struct slot *s)
{
	return count_in(atomic64_xchg(&s->tally, fresh_tally(b)));
}

/* Returns the new count, or 0 if the packet is lost. */
static __always_inline u32 add_one(struct slot *s, s64 tally)
{
	u32 stamp = upper_32_bits(tally);
	unsigned int tries;
	s64 next;

	for (tries = 0; tries < COUNT_TRIES && upper_32_bits(tally) == stamp; tries++) {
		next = tally + (count_in(tally) < U32_MAX);
		if (atomic64_try_cmpxchg(&s->tally, &tally, next))
			return count_in(next);
	}
	return 0;
}

/* Without the lock, the answer holds only if @tally has a count and add_one() takes it. */
static __always_inline struct slot *find(struct bucket *b, const struct source *src, s64 *tally)
{
	unsigned int i;

	for (i = 0; i < SLOTS; i++) {
		struct slot *s = &b->slots[i];

		if (READ_ONCE(b->tags[i]) != src->tag)
			continue;
		/* Pairs with whatever gave the slot its first count, in enter(). */
		*tally = atomic64_read_acquire(&s->tally);
		/* The tag is read again because it alone tells the families apart. */
		if (READ_ONCE(b->tags[i]) == src->tag && READ_ONCE(s->addr[0]) == src->addr[0] &&
		    READ_ONCE(s->addr[1]) == src->addr[1])
			return s;
	}
	return NULL;
}

/* A race here can only let in a stranger, or make one knock again. */
static bool may_enter(struct bucket *b, u32 hash)
{
	u16 *cell = &b->door[amq_scale(hash, DOOR_CELLS)];
	u16 marks = READ_ONCE(*cell);
	u8 mark = hash;
	unsigned int i;

	if (marks >> 8 == mark || (marks & 0xff) == mark)
		return true;
	WRITE_ONCE(*cell, (marks & 0xff) << 8 | mark);
	for (i = 0; i < SLOTS; i++)
		if (!READ_ONCE(b->tags[i]))
			return true;
	return false;
}

/* Only a vacant slot weighs nothing. */
static u32 weight_of(const struct slot *s)
{
	return min_t(u64, (u64)s->base + count_in(atomic64_read(&s->tally)), U32_MAX);
}

/* Counts a source's first packet of the bucket's period. The caller holds the lock. */
static u32 enter(struct bucket *b, const struct source *src)
{
	unsigned int i, lightest = 0;
	struct slot *s;
	s64 tally;

	s = find(b, src, &tally);
	if (s)
		return add_one(s, tally);

	for (i = 1; i < SLOTS; i++)
		if (weight_of(&b->slots[i]) < weight_of(&b->slots[lightest]))
			lightest = i;
	s = &b->slots[lightest];
	s->base = weight_of(s);
	close_slot(b, s);
	WRITE_ONCE(b->tags[lightest], src->tag);
	WRITE_ONCE(s->addr[0], src->addr[0]);
	WRITE_ONCE(s->addr[1], src->addr[1]);
	WRITE_ONCE(s->last, 0);
	/* Pairs with the acquire in find(). */
	atomic64_set_release(&s->tally, fresh_tally(b) + 1);
	return 1;
}

/* The caller holds the lock. */
static void turn_over(struct bucket *b, u32 period)
{
	unsigned int i;

	for (i = 0; i < SLOTS; i++) {
		struct slot *s = &b->slots[i];
		u32 last = close_slot(b, s);

		if (period != b->period + 1)
			last = 0;
		WRITE_ONCE(s->last, last);
		s->base = DIV_ROUND_UP_ULL(last, 4);
		if (!last)
			WRITE_ONCE(b->tags[i], 0);
	}
	WRITE_ONCE(b->period, period);
}

/*
 * A CPU that is one period behind must not wipe out the others' counts. Any other period
 * is taken to be a later one, so that no spell of idleness can make a bucket deaf. The
 * period before 0 is never late, because 0 is also what an unused bucket has.
 */
static bool is_late(const struct bucket *b, u32 period)
{
	return READ_ONCE(b->period) == period + 1 && period != U32_MAX;
}

static noinline u32 count_locked(struct bucket *b, const struct source *src, u32 period)
{
	u32 count = 0;

	if (is_late(b, period) || !bucket_trylock(b))
		return 0;
	if (b->period != period && !is_late(b, period))
		turn_over(b, period);
	if (b->period == period)
		count = enter(b, src);
	bucket_unlock(b);
	return count;
}

/**
 * amq_rate_count() - count one packet
 * @r: the table
 * @addr: the packet's source
 * @len: the bytes of that, 4 or 16. Any address of 16 bytes is IPv6.
 * @period: a number that rises by one each period, and may wrap round
 *
 * Context: Any. It never waits.
 * Return: the source's packets in @period, or fewer; 0 if this one was not counted.
 */
u32 amq_rate_count(struct amq_rate *r, const void *addr, size_t len, u32 period)
{
	u64 hash = len == 4 ? amq_hash_fast(&r->hasher, addr, 4) :
			      amq_hash_fast(&r->hasher, addr, 16);
	struct bucket *b = &r->buckets[amq_scale(upper_32_bits(hash), r->nr_buckets)];
	struct source src = { .tag = (hash & 0xff00) | len };
	struct slot *s;
	s64 tally;

	if (len == 4) {
		src.addr[0] = get_unaligned_le32(addr);
	} else {
		src.addr[0] = get_unaligned_le64(addr);
		src.addr[1] = get_unaligned_le64(addr + 8);
	}

	s = find(b, &src, &tally);
	/* The period is read after the tally, so that the stamp vouches for it. */
	if (READ_ONCE(b->period) == period) {
		if (s && count_in(tally))
			return add_one(s, tally);
		if (!s && !may_enter(b, hash))
			return 0;
	}
	return count_locked(b, &src, period);
}

static struct amq_talker talker_of(const struct bucket *b, unsigned int i, u32 period)
{
	const struct slot *s = &b->slots[i];
	struct amq_talker talker = { .len = READ_ONCE(b->tags[i]) & 0xff };
	u32 count = count_in(atomic64_read(&s->tally)), last = READ_ONCE(s->last);
	u32 theirs = READ_ONCE(b->period);

	put_unaligned_le64(READ_ONCE(s->addr[0]), talker.addr);
	put_unaligned_le64(READ_ONCE(s->addr[1]), talker.addr + 8);
	if (theirs == period)
		talker.packets = max(count, last);
	else if (theirs == period - 1)
		talker.packets = count;
	else if (theirs == period + 1)
		talker.packets = last;
	return talker;
}

/* Takes no lock, which would cost packets. Returns false if the bucket was changing. */
static bool read_bucket(const struct bucket *b, u32 period, struct amq_talker *talkers)
{
	/* Pairs with bucket_unlock(). */
	int seq = atomic_read_acquire(&b->seq);
	unsigned int i;

	for (i = 0; i < SLOTS; i++)
		talkers[i] = talker_of(b, i, period);
	/* Pairs with bucket_trylock(). */
	smp_rmb();
	return !(seq & 1) && atomic_read(&b->seq) == seq;
}

/* Puts @talker in its place among the @listed, and returns how many there are now. */
static unsigned int rank(struct amq_talker *out, unsigned int listed, unsigned int most,
			 const struct amq_talker *talker)
{
	unsigned int at;

	for (at = listed; at && out[at - 1].packets < talker->packets; at--)
		if (at < most)
			out[at] = out[at - 1];
	if (at < most)
		out[at] = *talker;
	return min(listed + 1, most);
}

/**
 * amq_rate_top() - list the busiest sources of this period and the last
 * @r: the table, which packets may be counting in
 * @period: this period
 * @out: gets the sources, busiest first and each once
 * @most: the room in @out
 *
 * Context: It may sleep.
 * Return: the number of sources in @out.
 */
unsigned int amq_rate_top(const struct amq_rate *r, u32 period, struct amq_talker *out,
			  unsigned int most)
{
	struct amq_talker talkers[SLOTS];
	unsigned int i, tries, listed = 0;
	u32 n;

	for (n = 0; n < r->nr_buckets; n++) {
		if (!(n % (AMQ_PIECE / sizeof(struct bucket))))
			cond_resched();
		for (tries = 0; tries < READ_TRIES; tries++)
			if (read_bucket(&r->buckets[n], period, talkers))
				break;
		if (tries == READ_TRIES)
			continue;
		for (i = 0; i < SLOTS; i++)
			if (talkers[i].packets)
				listed = rank(out, listed, most, &talkers[i]);
	}
	return listed;
}
