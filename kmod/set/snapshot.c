// SPDX-License-Identifier: GPL-2.0
/*
 * A set as bytes; uapi/amq_snapshot.h has the format. This is the one
 * validator, in the kernel and in amqctl. It checks every field before it
 * allocates. No table bytes can send a lookup out of bounds, since each index
 * is reduced to the table's size; verifying them only keeps counts true.
 */
#include <linux/bits.h>
#include <linux/crc32.h>
#include <linux/err.h>

#include "snapshot.h"
#include "table/timed.h"

#define HEADER_SIZE	sizeof(struct amq_snapshot_header)
#define MAGIC_SIZE	(sizeof(AMQ_SNAPSHOT_MAGIC) - 1)
#define CRC_SIZE	sizeof(__le32)
#define HEADER_FIELD(name) offsetof(struct amq_snapshot_header, name)

/* Decades of adds at any speed, and no sum of counts can overflow. */
#define MAX_COUNT BIT_ULL(60)

/* Format 1 is written wherever it will do, so that every release can read it. */
static bool is_tagged(const struct amq_shape *shape)
{
	return shape->kind > AMQ_KIND_WINDOW;
}

static u32 version_of(const struct amq_shape *shape)
{
	return is_tagged(shape) ? AMQ_SNAPSHOT_TAGGED : AMQ_SNAPSHOT_VERSION;
}

void amq_shape_encode(const struct amq_shape *shape, void *out)
{
	const struct amq_snapshot_shape wire = {
		.kind		= shape->kind,
		.key_type	= shape->key_type,
		.hash		= shape->hash,
		.symmetric	= shape->symmetric,
		.width		= shape->width,
		.probes		= shape->probes,
		.prefix		= { shape->prefix[AMQ_IPV4], shape->prefix[AMQ_IPV6] },
		.cells		= cpu_to_le32(shape->cells),
		.cells2		= cpu_to_le32(shape->cells2),
		.capacity	= cpu_to_le32(shape->capacity),
		.lifetime	= cpu_to_le32(shape->lifetime),
		.seed		= cpu_to_le64(shape->seed),
		.goal		= shape->goal,
	};

	memcpy(out, &wire, sizeof(wire));
}

int amq_shape_decode(const void *in, struct amq_shape *shape, struct amq_why *why)
{
	struct amq_snapshot_shape wire;

	memcpy(&wire, in, sizeof(wire));
	*shape = (struct amq_shape){
		.kind		= wire.kind,
		.key_type	= wire.key_type,
		.hash		= wire.hash,
		.symmetric	= wire.symmetric,
		.width		= wire.width,
		.probes		= wire.probes,
		.prefix		= { wire.prefix[AMQ_IPV4], wire.prefix[AMQ_IPV6] },
		.cells		= le32_to_cpu(wire.cells),
		.cells2		= le32_to_cpu(wire.cells2),
		.capacity	= le32_to_cpu(wire.capacity),
		.lifetime	= le32_to_cpu(wire.lifetime),
		.seed		= le64_to_cpu(wire.seed),
		.goal		= wire.goal,
	};

	/* Snapshots without a section for the note have it here. */
	if (amq_kind_ops(shape->kind)->expires) {
		shape->note = le64_to_cpu(wire.goal.rate);
		shape->goal.rate = 0;
	}
	if (wire.symmetric > 1 ||
	    (!is_tagged(shape) && (wire.cells2 || wire.prefix[AMQ_IPV4] || wire.prefix[AMQ_IPV6])))
		return amq_refuse(why, -EINVAL, "the shape has reserved bits set");
	return amq_shape_check(shape, why);
}

void amq_head_encode(const struct amq_head *head, void *out)
{
	int i;

	memcpy(out, AMQ_SNAPSHOT_MAGIC, HEADER_FIELD(version));
	put_unaligned_le32(version_of(&head->shape), out + HEADER_FIELD(version));
	put_unaligned_le32(head->folds, out + HEADER_FIELD(folds));
	amq_shape_encode(&head->shape, out + HEADER_FIELD(shape));
	for (i = 0; i < AMQ_GENERATIONS; i++)
		put_unaligned_le64(head->count[i], out + HEADER_FIELD(count[i]));
	for (i = 0; i < AMQ_MAX_FOLDS; i++)
		put_unaligned_le32(head->fold[i], out + HEADER_FIELD(fold[i]));
}

static bool counts_valid(const struct amq_head *head)
{
	int i, used = amq_kind_ops(head->shape.kind)->ages ? AMQ_GENERATIONS : 1;

	for (i = 0; i < AMQ_GENERATIONS; i++)
		if (head->count[i] > (i < used ? MAX_COUNT : 0))
			return false;
	return true;
}

/* Each size is less than the one before, down to the present one. */
static bool folds_valid(const struct amq_head *head)
{
	u32 i, before = AMQ_MAX_TABLE_BYTES / sizeof(__le64) + 1;

	if (head->folds > (amq_kind_ops(head->shape.kind)->compress ? AMQ_MAX_FOLDS : 0))
		return false;
	for (i = 0; i < head->folds; before = head->fold[i++])
		if (head->fold[i] >= before || head->fold[i] <= head->shape.cells)
			return false;
	for (; i < AMQ_MAX_FOLDS; i++)
		if (head->fold[i])
			return false;
	return true;
}

/* The caller has checked the magic and the version. */
int amq_head_decode(const void *in, struct amq_head *head, struct amq_why *why)
{
	int i, err;

	err = amq_shape_decode(in + HEADER_FIELD(shape), &head->shape, why);
	if (err)
		return err;
	head->folds = get_unaligned_le32(in + HEADER_FIELD(folds));
	for (i = 0; i < AMQ_GENERATIONS; i++)
		head->count[i] = get_unaligned_le64(in + HEADER_FIELD(count[i]));
	for (i = 0; i < AMQ_MAX_FOLDS; i++)
		head->fold[i] = get_unaligned_le32(in + HEADER_FIELD(fold[i]));

	if (!counts_valid(head))
		return amq_refuse(why, -EBADMSG,
				  "the snapshot is damaged: its count is impossible");
	if (!folds_valid(head))
		return amq_refuse(why, -EBADMSG,
				  "the snapshot is damaged: its earlier sizes are impossible");
	return 0;
}

static u32 checksum(const u8 *data, size_t size)
{
	u32 crc = ~0;
	size_t at;

	for (at = 0; at < size; at += AMQ_PIECE) {
		crc = crc32_le(crc, data + at, min_t(size_t, size - at, AMQ_PIECE));
		cond_resched();
	}
	return ~crc;
}

static size_t stored_size(const struct amq_shape *shape)
{
	const struct amq_table_ops *ops = amq_kind_ops(shape->kind);

	return ops->stored ? ops->stored(shape) : ops->size(shape);
}

bool amq_snapshot_has_magic(const void *data, size_t size)
{
	return size >= MAGIC_SIZE && !memcmp(data, AMQ_SNAPSHOT_MAGIC, MAGIC_SIZE);
}

static int check_envelope(const u8 *data, size_t size, struct amq_why *why)
{
	if (!amq_snapshot_has_magic(data, size))
		return amq_refuse(why, -EBADMSG, "not an amq snapshot");
	if (size < HEADER_SIZE + CRC_SIZE)
		return amq_refuse(why, -EBADMSG,
				  "the snapshot is damaged: it is cut short");
	if (get_unaligned_le32(data + MAGIC_SIZE) - 1 >= AMQ_SNAPSHOT_TAGGED)
		return amq_refuse(why, -EBADMSG,
				  "the snapshot has an unknown version: it is damaged, or from a newer amq");
	size -= CRC_SIZE;
	if (checksum(data, size) != get_unaligned_le32(data + size))
		return amq_refuse(why, -EBADMSG,
				  "the snapshot is damaged or cut short: its checksum is wrong");
	return 0;
}

/* The parts after the header. Those from EPOCH on are of a kind that expires. */
enum part { TABLE, RANGES, EXEMPTIONS, EPOCH, NOTE, SENDERS, READING, BEHIND, PARTS };

#define FIRST_OPTIONAL NOTE

static const char tags[PARTS][5] = {
	"tabl", "rang", "exem", "time", "note", "sent", "read", "slow"
};

/* Of any part but a range list. */
static size_t fixed_size(const struct amq_shape *shape, enum part part)
{
	if (part == TABLE)
		return stored_size(shape);
	return part == SENDERS ? amq_timed_buckets(shape) : sizeof(__le64);
}

static enum part parts_in(const struct amq_shape *shape)
{
	return amq_kind_ops(shape->kind)->expires ? PARTS : EPOCH;
}

static size_t label_size(const struct amq_shape *shape)
{
	return is_tagged(shape) ? sizeof(struct amq_section) : 0;
}

static int misfit(struct amq_why *why)
{
	return amq_refuse(why, -EBADMSG,
			  "the snapshot is damaged: its size does not fit its shape");
}

static int unknown_section(struct amq_why *why)
{
	return amq_refuse(why, -EBADMSG,
			  "the snapshot has an unknown section: it is damaged, or from a newer amq");
}

/* Returns the size of the part at @at, which must fit in @room. */
static ssize_t check_part(enum part part, const u8 *at, size_t room,
			  const struct amq_shape *shape, struct amq_why *why)
{
	ssize_t size = fixed_size(shape, part);

	if (part == TABLE || part >= EPOCH)
		return (size_t)size > room ? misfit(why) : size;
	size = amq_range_list_check(at, room, why);
	if (size <= (ssize_t)sizeof(struct amq_range_list))
		return size;
	if (!amq_key_types[shape->key_type].has_families)
		return amq_refuse(why, -EBADMSG,
				  "the snapshot is damaged: it has ranges but no ip keys");
	return part == RANGES && amq_kind_ops(shape->kind)->expires ? misfit(why) : size;
}

static u64 number_at(const u8 *part)
{
	return part ? get_unaligned_le64(part) : 0;
}

/* Finds and checks the parts, which must fill the snapshot. */
static int check_body(const u8 *data, size_t size, const struct amq_shape *shape,
		      const u8 *found[PARTS], struct amq_why *why)
{
	const u8 *at = data + HEADER_SIZE, *end = data + size - CRC_SIZE;
	size_t label = label_size(shape);
	enum part part;
	ssize_t used;

	if (get_unaligned_le32(data + MAGIC_SIZE) != version_of(shape))
		return amq_refuse(why, -EBADMSG,
				  "the snapshot is damaged: its version does not suit its kind");
	for (part = 0; part < parts_in(shape); part++) {
		if (part >= FIRST_OPTIONAL && (end - at < 4 || memcmp(at, tags[part], 4)))
			continue;
		if ((size_t)(end - at) < label)
			return misfit(why);
		if (label && memcmp(at, tags[part], 4))
			return unknown_section(why);
		found[part] = at + label;
		used = check_part(part, found[part], end - found[part], shape, why);
		if (used < 0)
			return used;
		if (label && get_unaligned_le32(at + 4) != (size_t)used)
			return misfit(why);
		at += label + used;
	}
	if (label && (size_t)(end - at) >= label)
		return unknown_section(why);
	if (number_at(found[EPOCH]) + BIT_ULL(32) >= BIT_ULL(40) ||
	    number_at(found[READING]) > U32_MAX / 2 || number_at(found[BEHIND]) > 1)
		return amq_refuse(why, -EBADMSG, "the snapshot is damaged: its time is impossible");
	return at == end ? 0 : misfit(why);
}

static int decode_list(const u8 *list, struct amq_ranges **out)
{
	struct amq_ranges *r = amq_range_list_decode(list);

	if (IS_ERR(r))
		return PTR_ERR(r);
	*out = r;
	return 0;
}

/* On success, the caller owns @parts. */
int amq_snapshot_decode(const void *data, size_t size,
			struct amq_contents *parts, struct amq_why *why)
{
	const u8 *found[PARTS] = {};
	struct amq_table *t;
	struct amq_head head;
	int err;

	err = check_envelope(data, size, why) ?:
	      amq_head_decode(data, &head, why) ?:
	      check_body(data, size, &head.shape, found, why);
	if (err)
		return err;

	t = amq_table_new(&head.shape, why);
	if (IS_ERR(t))
		return PTR_ERR(t);
	t->head = head;
	amq_copy(t->data, found[TABLE], stored_size(&head.shape));
	if (found[EPOCH])
		amq_timed_set_clock(t, (struct amq_timed_clock){
			number_at(found[EPOCH]), number_at(found[READING]),
			number_at(found[BEHIND]) });
	if (found[NOTE])
		t->head.shape.note = get_unaligned_le64(found[NOTE]);
	if (found[SENDERS])
		amq_copy(amq_timed_senders(t), found[SENDERS], amq_timed_buckets(&head.shape));
	*parts = (struct amq_contents){ .table = t };

	if (t->ops->verify && !t->ops->verify(t))
		err = amq_refuse(why, -EBADMSG,
				 "the snapshot is damaged: its table does not agree with its header");
	else
		err = decode_list(found[RANGES], &parts->ranges) ?:
		      decode_list(found[EXEMPTIONS], &parts->exempt);
	if (err)
		amq_contents_free(parts);
	return err;
}

static u64 number_in(const struct amq_table *t, struct amq_timed_clock clock, enum part part)
{
	if (part == NOTE)
		return t->head.shape.note;
	return part == EPOCH ? clock.epoch : part == READING ? clock.reading : clock.is_behind;
}

static bool is_written(const struct amq_table *t, enum part part)
{
	return part < parts_in(&t->head.shape) && (part != NOTE || t->head.shape.note);
}

static size_t part_size(const struct amq_contents *c, enum part part)
{
	if (part == TABLE || part >= EPOCH)
		return fixed_size(&c->table->head.shape, part);
	return amq_range_list_size(part == RANGES ? c->ranges : c->exempt);
}

size_t amq_snapshot_size(const struct amq_set *set)
{
	const struct amq_contents *c = amq_set_locked(set);
	size_t size = HEADER_SIZE + CRC_SIZE;
	enum part part;

	for (part = 0; part < PARTS; part++)
		if (is_written(c->table, part))
			size += label_size(&c->table->head.shape) + part_size(c, part);
	return size;
}

/*
 * Writers carry on between the pieces. The Bloom kinds only gain bits. A
 * cuckoo tag could move from ahead of the copy to behind it, so the writer
 * repeats each write in the mirror, and the copy is the table as of its end.
 */
static void encode_table(struct amq_set *set, struct amq_table *t, u8 *out, u8 *copy)
{
	size_t at, len, size = stored_size(&t->head.shape);
	size_t start = t->ops->ages ? t->ops->first(t) : 0;

	for (at = 0; at < size; at += len) {
		size_t from = (start + at) % t->size;

		len = min3(size - at, t->size - from, (size_t)AMQ_PIECE);
		spin_lock_bh(&set->lock);
		memcpy(copy + at, t->data + from, len);
		if (at + len < size) {
			t->mirror = copy;
		} else {
			t->mirror = NULL;
			amq_head_encode(&t->head, out);
		}
		spin_unlock_bh(&set->lock);
		cond_resched();
	}
}

void amq_snapshot_encode(struct amq_set *set, void *out)
{
	const struct amq_contents *c = amq_set_locked(set);
	struct amq_table *t = c->table;
	struct amq_timed_clock clock = {};
	void *at = out + HEADER_SIZE;
	enum part part;

	lockdep_assert_held(&set->mutex);
	if (t->ops->expires)
		clock = amq_timed_clock(t);
	for (part = 0; part < PARTS; part++) {
		if (!is_written(t, part))
			continue;
		if (is_tagged(&t->head.shape)) {
			memcpy(at, tags[part], 4);
			put_unaligned_le32(part_size(c, part), at + 4);
			at += sizeof(struct amq_section);
		}
		if (part == TABLE)
			encode_table(set, t, out, at);
		else if (part == SENDERS)
			amq_copy(at, amq_timed_senders(t), part_size(c, part));
		else if (part >= EPOCH)
			put_unaligned_le64(number_in(t, clock, part), at);
		else
			amq_range_list_encode(part == RANGES ? c->ranges : c->exempt, at);
		at += part_size(c, part);
	}
	put_unaligned_le32(checksum(out, at - out), at);
}
