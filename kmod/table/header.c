// SPDX-License-Identifier: GPL-2.0
/* The header of a snapshot, which netlink also uses to describe a filter. */
#include <linux/bits.h>

#include "snapshot.h"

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
	int i, used = head->shape.kind == AMQ_KIND_WINDOW ? AMQ_GENERATIONS : 1;

	for (i = 0; i < AMQ_GENERATIONS; i++)
		if (head->count[i] > (i < used ? MAX_COUNT : 0))
			return false;
	return true;
}

/* Each size is less than the one before, down to the present one. */
static bool folds_valid(const struct amq_head *head)
{
	u32 i, before = AMQ_MAX_TABLE_BYTES / sizeof(__le64) + 1;

	if (head->folds > (head->shape.kind == AMQ_KIND_BLOOM ? AMQ_MAX_FOLDS : 0))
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
