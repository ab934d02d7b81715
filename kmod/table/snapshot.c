// SPDX-License-Identifier: GPL-2.0
/*
 * A set as bytes; uapi/amq_snapshot.h has the format. This is the one
 * validator, in the kernel and in amqctl. It checks every field before it
 * allocates. No table bytes can send a lookup out of bounds, since each index
 * is reduced to the table's size; verifying them only keeps counts true.
 */
#include <linux/crc32.h>
#include <linux/err.h>

#include "snapshot.h"
#include "window.h"

#define HEADER_SIZE	sizeof(struct amq_snapshot_header)
#define MAGIC_SIZE	(sizeof(AMQ_SNAPSHOT_MAGIC) - 1)
#define CRC_SIZE	sizeof(__le32)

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

	if (shape->kind == AMQ_KIND_WINDOW)
		return size / AMQ_WINDOW_TABLES * AMQ_GENERATIONS;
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
		if (shape->key_type != AMQ_KEY_IP &&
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
	size_t start = t->newest * (t->size / AMQ_WINDOW_TABLES);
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

	end = amq_range_list_encode(c->ranges, end);
	end = amq_range_list_encode(c->exempt, end);
	put_unaligned_le32(checksum(out, end - out), end);
}
