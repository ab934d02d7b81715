// SPDX-License-Identifier: GPL-2.0
/* The writer's side of a cuckoo hash table. buckets.h has the theory. */
#include <linux/bitops.h>
#include <linux/bits.h>
#include <linux/irqflags.h>
#include <linux/math64.h>

#include "buckets.h"
#include "semisort.h"

static u8 side_bit(const struct amq_table *t)
{
	return amq_buckets_of(t)->side_bit;
}

/* Room at 95% load, and more in small tables, where chance weighs more. */
u32 amq_buckets_for(u32 capacity)
{
	u32 slots = DIV_ROUND_UP_ULL(capacity * 20ULL, 19) +
		    2 * int_sqrt(capacity) + 16;

	return 2 * DIV_ROUND_UP(slots, 2 * AMQ_SLOTS);
}

bool amq_buckets_valid(const struct amq_shape *shape)
{
	return !shape->probes && !(shape->cells & 1) &&
	       (u64)shape->cells * AMQ_SLOTS >= shape->capacity;
}

u64 amq_buckets_size(const struct amq_shape *shape)
{
	return (u64)shape->cells * amq_bucket_bytes(shape->width);
}

void amq_buckets_init(struct amq_table *t)
{
	struct amq_buckets *b = amq_buckets_of(t);
	u32 i, width = t->head.shape.width - (b->sorted ? AMQ_SORTED_BITS : 0);

	for (i = 0; i < (width > AMQ_NARROW_WIDTH ? 2 : AMQ_SLOTS); i++)
		b->lanes |= BIT_ULL(i * width);
	b->tops = b->lanes << (width - 1);
}

static __always_inline void bucket_read(const struct amq_table *t, u32 bucket,
					u32 *tags)
{
	const u8 *at = amq_bucket_at(amq_buckets_layout(t), bucket);
	u32 width = t->head.shape.width, mask = U32_MAX >> (32 - width);
	u64 word = get_unaligned_le64(at);

	if (amq_buckets_of(t)->sorted) {
		amq_semisort_unpack(at, width, tags);
		return;
	}
	tags[0] = word & mask;
	tags[1] = word >> width & mask;
	if (width > AMQ_NARROW_WIDTH)
		word = get_unaligned_le64(at + width / 4);
	else
		word >>= 2 * width;
	tags[2] = word & mask;
	tags[3] = word >> width & mask;
}

/* Only for the writer, or for a table that has none. */
void amq_bucket_read(const struct amq_table *t, u32 bucket, u32 *tags)
{
	bucket_read(t, bucket, tags);
}

/* Stores the low @bytes of @word, and rewrites the bytes above unchanged. */
static void store(u8 *at, u64 word, u32 bytes)
{
	u64 keep = ~(U64_MAX >> (64 - 8 * bytes));

	put_unaligned_le64((get_unaligned_le64(at) & keep) | word, at);
}

static void bucket_write(struct amq_table *t, u32 bucket, const u32 *tags)
{
	u32 width = t->head.shape.width, bytes = amq_bucket_bytes(width);
	u64 low = tags[0] | (u64)tags[1] << width;
	u64 high = tags[2] | (u64)tags[3] << width;
	u8 *at = amq_bucket_at(amq_buckets_layout(t), bucket);

	if (amq_buckets_of(t)->sorted) {
		store(at, amq_semisort_pack(tags, width), bytes);
	} else if (width > AMQ_NARROW_WIDTH) {
		store(at, low, bytes / 2);
		store(at + bytes / 2, high, bytes / 2);
	} else {
		store(at, low | high << 2 * width, bytes);
	}
	if (unlikely(t->mirror))
		memcpy(t->mirror + (at - t->data), at, bytes);
}

/* One bit for each slot that holds @tag. */
static __always_inline unsigned int slots_with(const u32 *tags, u32 tag)
{
	return (tags[0] == tag) | (tags[1] == tag) << 1 |
	       (tags[2] == tag) << 2 | (tags[3] == tag) << 3;
}

static bool has_room(const struct amq_table *t, u32 bucket)
{
	u32 tags[AMQ_SLOTS];

	if (!amq_buckets_of(t)->sorted)
		return amq_bucket_match(amq_buckets_layout(t), bucket, 0);
	bucket_read(t, bucket, tags);
	return slots_with(tags, 0);
}

/*
 * Turns one @old into @new, if the bucket has one. Interrupts are off for the
 * write, so that no reader spins on top of it.
 */
static bool bucket_replace(struct amq_table *t, u32 bucket, u32 old, u32 new)
{
	u32 tags[AMQ_SLOTS];
	unsigned long flags;
	unsigned int slots;

	bucket_read(t, bucket, tags);
	slots = slots_with(tags, old);
	if (!slots)
		return false;
	tags[__builtin_ctz(slots)] = new;

	local_irq_save(flags);
	raw_write_seqcount_begin(&t->seq);
	bucket_write(t, bucket, tags);
	raw_write_seqcount_end(&t->seq);
	local_irq_restore(flags);
	return true;
}

/*
 * The search is breadth-first, and its queue is a complete tree: entries 0 and
 * 1 are the key's own buckets, and the tags of entry i lead to entries 4i + 2
 * to 4i + 5. Returns the first entry with room, or -ENOSPC. A shortest path
 * never meets a bucket twice, so the tags that it found stay put until moved.
 */
static int search(struct amq_table *t, struct amq_position pos)
{
	u32 tags[AMQ_SLOTS], *queue = amq_buckets_of(t)->queue;
	int head, slot, tail = 2;

	queue[0] = pos.home;
	queue[1] = pos.other;
	for (head = 0; head < tail; head++) {
		if (has_room(t, queue[head]))
			return head;
		if (tail + AMQ_SLOTS > AMQ_QUEUE_LEN)
			continue;
		bucket_read(t, queue[head], tags);
		for (slot = 0; slot < AMQ_SLOTS; slot++, tail++) {
			queue[tail] = amq_other_bucket(t->head.shape.cells,
						       queue[head],
						       tags[slot] >> side_bit(t));
			amq_prefetch(amq_bucket_at(amq_buckets_layout(t), queue[tail]));
		}
	}
	return -ENOSPC;
}

static unsigned int copies_in(const struct amq_table *t, u32 bucket, u32 tag)
{
	u32 tags[AMQ_SLOTS];

	bucket_read(t, bucket, tags);
	return hweight32(slots_with(tags, tag));
}

/*
 * Why a key has no room. Copies crowd their two buckets, so a table in which
 * many keys repeat refuses one of them early, and well short of eight copies.
 */
static int refusal(const struct amq_table *t, struct amq_position pos)
{
	unsigned int copies = copies_in(t, pos.home, pos.tag) +
			      copies_in(t, pos.other, pos.tag ^ side_bit(t));

	if (copies == 2 * AMQ_SLOTS ||
	    (copies && t->head.count[0] < t->head.shape.capacity))
		return -EMLINK;
	return -ENOSPC;
}

/*
 * Finds a whole path before it writes, so a refusal has changed nothing. Then
 * it works back from the free slot, and copies each tag before it overwrites
 * the original, so no tag is ever out of the table.
 */
static int make_room_and_insert(struct amq_table *t, struct amq_position pos)
{
	u32 tags[AMQ_SLOTS], vacant = 0, *queue = amq_buckets_of(t)->queue;
	int at = search(t, pos);

	if (at < 0)
		return refusal(t, pos);

	while (at >= 2) {
		int parent = (at - 2) / AMQ_SLOTS;
		u32 tag;

		bucket_read(t, queue[parent], tags);
		tag = tags[(at - 2) % AMQ_SLOTS];
		bucket_replace(t, queue[at], vacant, tag ^ side_bit(t));
		vacant = tag;
		at = parent;
	}
	bucket_replace(t, queue[at], vacant, pos.tag ^ (at & side_bit(t)));
	return 0;
}

int amq_buckets_insert(struct amq_table *t, struct amq_position pos)
{
	if (!bucket_replace(t, pos.home, 0, pos.tag) &&
	    !bucket_replace(t, pos.other, 0, pos.tag ^ side_bit(t))) {
		int err = make_room_and_insert(t, pos);

		if (err)
			return err;
	}
	t->head.count[0]++;
	return 0;
}

int amq_buckets_remove(struct amq_table *t, struct amq_position pos)
{
	if (!bucket_replace(t, pos.home, pos.tag, 0) &&
	    !bucket_replace(t, pos.other, pos.tag ^ side_bit(t), 0))
		return -ENOENT;
	t->head.count[0]--;
	return 0;
}

bool amq_buckets_verify(const struct amq_table *t)
{
	u32 bucket, tags[AMQ_SLOTS];
	u64 count = 0;

	for (bucket = 0; bucket < t->head.shape.cells; bucket++) {
		bucket_read(t, bucket, tags);
		count += !!tags[0] + !!tags[1] + !!tags[2] + !!tags[3];
		if (!(bucket % AMQ_PIECE))
			cond_resched();
	}
	return count == t->head.count[0];
}
