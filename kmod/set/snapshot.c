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

#define HEADER_SIZE	sizeof(struct amq_snapshot_header)
#define MAGIC_SIZE	(sizeof(AMQ_SNAPSHOT_MAGIC) - 1)
#define CRC_SIZE	sizeof(__le32)
#define HEADER_FIELD(name) offsetof(struct amq_snapshot_header, name)

/* Decades of adds at any speed, and no sum of counts can overflow. */
#define MAX_COUNT BIT_ULL(60)

void amq_shape_encode(const struct amq_shape *shape, void *out)
{
	const struct amq_snapshot_shape wire = {
		.kind		= shape->kind,
		.key_type	= shape->key_type,
		.hash		= shape->hash,
		.symmetric	= shape->symmetric,
		.width		= shape->width,
		.probes		= shape->probes,
		.cells		= cpu_to_le32(shape->cells),
		.capacity	= cpu_to_le32(shape->capacity),
		.lifetime	= cpu_to_le32(shape->lifetime),
		.seed		= cpu_to_le64(shape->seed),
		.goal		= shape->goal,
	};

	memcpy(out, &wire, sizeof(wire));
}

int amq_shape_decode(const void *in, struct amq_shape *shape, const char **why)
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
		.cells		= le32_to_cpu(wire.cells),
		.capacity	= le32_to_cpu(wire.capacity),
		.lifetime	= le32_to_cpu(wire.lifetime),
		.seed		= le64_to_cpu(wire.seed),
		.goal		= wire.goal,
	};

	amq_shape_encode(shape, &wire);
	if (memcmp(&wire, in, sizeof(wire)))
		return amq_refuse(why, -EINVAL, "the shape has reserved bits set");
	return amq_shape_check(shape, why);
}

void amq_head_encode(const struct amq_head *head, void *out)
{
	int i;

	memcpy(out, AMQ_SNAPSHOT_MAGIC, HEADER_FIELD(version));
	put_unaligned_le32(AMQ_SNAPSHOT_VERSION, out + HEADER_FIELD(version));
	put_unaligned_le32(head->folds, out + HEADER_FIELD(folds));
	amq_shape_encode(&head->shape, out + HEADER_FIELD(shape));
	for (i = 0; i < AMQ_GENERATIONS; i++)
		put_unaligned_le64(head->count[i], out + HEADER_FIELD(count[i]));
	for (i = 0; i < AMQ_MAX_FOLDS; i++)
		put_unaligned_le32(head->fold[i], out + HEADER_FIELD(fold[i]));
}

static bool counts_valid(const struct amq_head *head)
{
	int i, used = amq_kind_ops(head->shape.kind)->age ? AMQ_GENERATIONS : 1;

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
int amq_head_decode(const void *in, struct amq_head *head, const char **why)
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

/* The spare table of a window is not stored. */
static size_t stored_size(const struct amq_shape *shape)
{
	size_t size = amq_shape_size(shape);

	if (amq_kind_ops(shape->kind)->age)
		return size / AMQ_RING_TABLES * AMQ_GENERATIONS;
	return size;
}

bool amq_snapshot_has_magic(const void *data, size_t size)
{
	return size >= MAGIC_SIZE && !memcmp(data, AMQ_SNAPSHOT_MAGIC, MAGIC_SIZE);
}

static int check_envelope(const u8 *data, size_t size, const char **why)
{
	if (!amq_snapshot_has_magic(data, size))
		return amq_refuse(why, -EBADMSG, "not an amq snapshot");
	if (size < HEADER_SIZE + CRC_SIZE)
		return amq_refuse(why, -EBADMSG,
				  "the snapshot is damaged: it is cut short");
	if (get_unaligned_le32(data + MAGIC_SIZE) != AMQ_SNAPSHOT_VERSION)
		return amq_refuse(why, -EBADMSG,
				  "the snapshot has an unknown version: it is damaged, or from a newer amq");
	size -= CRC_SIZE;
	if (checksum(data, size) != get_unaligned_le32(data + size))
		return amq_refuse(why, -EBADMSG,
				  "the snapshot is damaged or cut short: its checksum is wrong");
	return 0;
}

/* Finds and checks the two range lists, which must fill the snapshot. */
static int check_body(const u8 *data, size_t size, const struct amq_shape *shape,
		      const u8 *lists[2], const char **why)
{
	size_t at = HEADER_SIZE + stored_size(shape);
	int i;

	size -= CRC_SIZE;
	for (i = 0; i < 2 && at <= size; i++) {
		ssize_t used = amq_range_list_check(data + at, size - at, why);

		if (used < 0)
			return used;
		if (!amq_key_types[shape->key_type].has_families &&
		    used != sizeof(struct amq_range_list))
			return amq_refuse(why, -EBADMSG,
					  "the snapshot is damaged: it has ranges but no ip keys");
		lists[i] = data + at;
		at += used;
	}
	if (at != size)
		return amq_refuse(why, -EBADMSG,
				  "the snapshot is damaged: its size does not fit its shape");
	return 0;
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
			struct amq_contents *parts, const char **why)
{
	const u8 *lists[2] = {};
	struct amq_table *t;
	struct amq_head head;
	int err;

	err = check_envelope(data, size, why) ?:
	      amq_head_decode(data, &head, why) ?:
	      check_body(data, size, &head.shape, lists, why);
	if (err)
		return err;

	t = amq_table_new(&head.shape, why);
	if (IS_ERR(t))
		return PTR_ERR(t);
	t->head = head;
	amq_copy(t->data, data + HEADER_SIZE, stored_size(&head.shape));
	*parts = (struct amq_contents){ .table = t };

	if (t->ops->verify && !t->ops->verify(t))
		err = amq_refuse(why, -EBADMSG,
				 "the snapshot is damaged: its table does not agree with its header");
	else
		err = decode_list(lists[0], &parts->ranges) ?:
		      decode_list(lists[1], &parts->exempt);
	if (err)
		amq_contents_free(parts);
	return err;
}

size_t amq_snapshot_size(const struct amq_set *set)
{
	const struct amq_contents *c = amq_set_locked(set);

	return HEADER_SIZE + stored_size(&c->table->head.shape) +
	       amq_range_list_size(c->ranges) + amq_range_list_size(c->exempt) +
	       CRC_SIZE;
}

/*
 * Writers carry on between the pieces. The Bloom kinds only gain bits. A
 * cuckoo tag could move from ahead of the copy to behind it, so the writer
 * repeats each write in the mirror, and the copy is the table as of its end.
 */
static void *encode_table(struct amq_set *set, struct amq_table *t, u8 *out)
{
	size_t at, len, size = stored_size(&t->head.shape);
	/* A window is stored from its newest generation on. */
	size_t start = amq_generation_at(t, 0);
	u8 *copy = out + HEADER_SIZE;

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
	return copy + size;
}

void amq_snapshot_encode(struct amq_set *set, void *out)
{
	const struct amq_contents *c = amq_set_locked(set);
	void *end = encode_table(set, c->table, out);

	lockdep_assert_held(&set->mutex);
	end = amq_range_list_encode(c->ranges, end);
	end = amq_range_list_encode(c->exempt, end);
	put_unaligned_le32(checksum(out, end - out), end);
}
