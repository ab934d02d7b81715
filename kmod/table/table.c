// SPDX-License-Identifier: GPL-2.0
/* What all kinds of table share: shapes, memory and dispatch. */
#include <linux/err.h>
#include <linux/irqflags.h>

#include "buckets.h"
#include "semisort.h"
#include "simd.h"
#include "table.h"

#define LINE_BYTES 64

static const struct amq_table_ops *const kinds[] = {
	[AMQ_KIND_BLOCK]	= &amq_block_ops,
	[AMQ_KIND_BLOOM]	= &amq_bloom_ops,
	[AMQ_KIND_CUCKOO]	= &amq_cuckoo_ops,
	[AMQ_KIND_SEMISORT]	= &amq_semisort_ops,
	[AMQ_KIND_EXACT]	= &amq_exact_ops,
	[AMQ_KIND_WINDOW]	= &amq_window_ops,
};

void amq_tables_init(void)
{
	amq_semisort_init();
}

static int check_keys(const struct amq_shape *shape, const char **why)
{
	if (shape->key_type < AMQ_KEY_IP || shape->key_type > AMQ_KEY_BYTES)
		return amq_refuse(why, -EINVAL, "unknown key type");
	if (shape->symmetric && shape->key_type != AMQ_KEY_FLOW)
		return amq_refuse(why, -EINVAL,
				  "only flow keys can be symmetric");
	if (shape->kind == AMQ_KIND_EXACT && shape->key_type != AMQ_KEY_IP)
		return amq_refuse(why, -EINVAL,
				  "the exact kind takes ip keys only");
	return amq_hash_check(shape->hash, shape->key_type, why);
}

/* The fields that a caller chooses, as against the geometry. */
static int check_request(const struct amq_shape *shape, const char **why)
{
	int err;

	if (shape->kind < AMQ_KIND_BLOCK || shape->kind >= ARRAY_SIZE(kinds))
		return amq_refuse(why, -EINVAL, "unknown kind");
	err = check_keys(shape, why);
	if (err)
		return err;
	if (shape->kind == AMQ_KIND_EXACT && shape->hash > AMQ_HASH_SIPHASH)
		return amq_refuse(why, -EINVAL,
				  "the exact kind takes the hashes fast and siphash only");
	if (!shape->capacity)
		return amq_refuse(why, -EINVAL, "the capacity is zero");
	if (shape->capacity > AMQ_MAX_CAPACITY)
		return amq_refuse(why, -E2BIG,
				  "the capacity is past the limit of "
				  __stringify(AMQ_MAX_CAPACITY) " keys");
	if (shape->kind == AMQ_KIND_WINDOW ? !shape->lifetime : shape->lifetime)
		return amq_refuse(why, -EINVAL,
				  "a window needs a lifetime, and no other kind has one");
	if (shape->lifetime > AMQ_MAX_LIFETIME)
		return amq_refuse(why, -E2BIG,
				  "the lifetime is past the limit of 30 days");
	return 0;
}

static bool goal_valid(const struct amq_goal *goal)
{
	return le64_to_cpu(goal->rate) < AMQ_RATE_ONE &&
	       !(goal->rate && goal->bits) &&
	       le16_to_cpu(goal->bits) <= AMQ_MAX_BITS &&
	       le32_to_cpu(goal->min_bytes) <= AMQ_MAX_TABLE_BYTES &&
	       le32_to_cpu(goal->max_bytes) <= AMQ_MAX_TABLE_BYTES &&
	       goal->min_probes <= AMQ_MAX_PROBES &&
	       goal->max_probes <= AMQ_MAX_PROBES &&
	       !get_unaligned_le32(goal->zero);
}

int amq_shape_check(const struct amq_shape *shape, const char **why)
{
	int err = check_request(shape, why);

	if (err)
		return err;
	if (!shape->cells || !kinds[shape->kind]->valid(shape))
		return amq_refuse(why, -EINVAL,
				  "this kind cannot have that geometry");
	if (!goal_valid(&shape->goal))
		return amq_refuse(why, -EINVAL, "the sizing goal is impossible");
	if (amq_shape_size(shape) > AMQ_MAX_TABLE_BYTES)
		return amq_refuse(why, -E2BIG,
				  "the table is past the limit of 1 GiB");
	return 0;
}

/*
 * Gives @shape the geometry for its capacity. @bits is the tag width, or the
 * bits a key in the Bloom kinds; exact picks its own width.
 */
int amq_shape_fit(struct amq_shape *shape, unsigned int bits, const char **why)
{
	int err = check_request(shape, why);

	if (err)
		return err;
	if (bits > AMQ_MAX_BITS)
		return amq_refuse(why, -E2BIG, "the bits are past the limit of "
				  __stringify(AMQ_MAX_BITS));
	shape->width = 0;
	shape->probes = 0;
	kinds[shape->kind]->fit(shape, bits);
	return amq_shape_check(shape, why);
}

u64 amq_shape_size(const struct amq_shape *shape)
{
	return kinds[shape->kind]->size(shape);
}

/* The vector code hashes too, and knows one hash and keys of fixed sizes. */
static bool suits_vectors(const struct amq_shape *shape)
{
	if (shape->hash != AMQ_HASH_FAST || shape->key_type == AMQ_KEY_BYTES)
		return false;
	if (amq_simd_best() == AMQ_BACKEND_NEON)
		return shape->kind == AMQ_KIND_BLOCK;
	return shape->kind == AMQ_KIND_BLOCK || shape->kind == AMQ_KIND_SEMISORT ||
	       (shape->kind == AMQ_KIND_CUCKOO && shape->width <= AMQ_NARROW_WIDTH);
}

/* Returns an empty table, or an ERR_PTR(). */
struct amq_table *amq_table_new(const struct amq_shape *shape, const char **why)
{
	struct amq_table *t;
	int err;

	err = amq_shape_check(shape, why);
	if (err)
		return ERR_PTR(err);
	t = amq_alloc(sizeof(*t));
	if (!t)
		return ERR_PTR(-ENOMEM);

	t->head.shape = *shape;
	t->ops = kinds[shape->kind];
	t->size = amq_shape_size(shape);
	t->backend = suits_vectors(shape) ? amq_simd_best() : AMQ_BACKEND_SCALAR;
	seqcount_init(&t->seq);
	err = amq_hasher_init(&t->hasher, shape->hash, shape->seed, why);
	if (err)
		goto fail;

	err = -ENOMEM;
	t->memory = amq_alloc(LINE_BYTES + t->size + sizeof(u64));
	if (!t->memory)
		goto fail;
	t->data = PTR_ALIGN(t->memory, LINE_BYTES);

	err = t->ops->init ? t->ops->init(t) : 0;
	if (err)
		goto fail;
	return t;

fail:
	amq_table_free(t);
	return ERR_PTR(err);
}

void amq_table_free(struct amq_table *t)
{
	if (!t)
		return;
	amq_hasher_destroy(&t->hasher);
	kvfree(t->queue);
	kvfree(t->memory);
	kvfree(t);
}

/*
 * Adds one chunk of keys. @done says how many went in. The key after those
 * changed nothing: -ENOSPC if the table is full, -EMLINK if it has too many
 * copies of the key, -EAFNOSUPPORT for IPv6 in an exact table.
 */
int amq_table_add(struct amq_table *t, struct amq_keys keys, unsigned int *done)
{
	if (t->head.shape.kind == AMQ_KIND_BLOCK &&
	    t->backend != AMQ_BACKEND_SCALAR && amq_simd_add(t, keys)) {
		t->head.count[0] += keys.count;
		*done = keys.count;
		return 0;
	}
	return t->ops->add(t, keys, done);
}

int amq_table_del(struct amq_table *t, const void *key, size_t len)
{
	return t->ops->del ? t->ops->del(t, key, len) : -EOPNOTSUPP;
}

/* Eight answers at a time; each is 0, 1 or 2. */
static unsigned int count_hits(const u8 *answers, unsigned int count)
{
	const u64 ones = U64_MAX / U8_MAX;
	unsigned int hits = 0;

	for (; count >= 8; count -= 8, answers += 8) {
		u64 word = get_unaligned_le64(answers);

		hits += ((word | word >> 1) & ones) * ones >> 56;
	}
	while (count--)
		hits += !!answers[count];
	return hits;
}

/*
 * Answers one chunk of keys, and adds them to @tally. It checks for a writer as
 * amq_buckets_probe() does, but once. After one it goes key by key, because a
 * busy writer could spoil every try at the whole chunk.
 */
void amq_table_contains_batch(const struct amq_table *t, struct amq_keys keys,
			      u8 *answers, struct amq_tally *tally)
{
	unsigned int i, hits, seq = raw_read_seqcount_begin(&t->seq);
	bool vectored = t->backend != AMQ_BACKEND_SCALAR &&
			amq_simd_contains(t, keys, answers, &hits);

	if (!vectored)
		t->ops->contains(t, keys, answers);
	if (read_seqcount_retry(&t->seq, seq)) {
		vectored = false;
		for (i = 0; i < keys.count; i++)
			answers[i] = amq_table_answer(t, amq_key_at(keys, i), keys.len);
	}
	tally->hits += vectored ? hits : count_hits(answers, keys.count);
	tally->vectored += vectored ? keys.count : 0;
}

/* How many of AMQ_STRANGERS match: see there. */
u32 amq_table_try_strangers(const struct amq_table *t)
{
	u32 i, hits = 0;

	if (amq_kind_has_tags(t->head.shape.kind) ||
	    amq_head_count(&t->head) <= t->head.shape.capacity / 2)
		return 0;
	for (i = 1; i <= AMQ_STRANGERS; i++) {
		__le64 key = cpu_to_le64(amq_fast_stir(i, AMQ_GOLDEN));

		hits += amq_table_contains(t, &key, sizeof(key));
	}
	return hits;
}

/*
 * Clears the piece that starts at byte @at, and returns where the next does.
 * Half a tag would be another key's, so a piece is whole buckets, and readers
 * retry as for any write to one.
 */
size_t amq_table_clear_piece(struct amq_table *t, size_t at)
{
	size_t unit = amq_bucket_bytes(t->head.shape.width) ?: 1;
	size_t len = min(t->size - at, AMQ_PIECE / unit * unit);
	unsigned long flags;

	local_irq_save(flags);
	raw_write_seqcount_begin(&t->seq);
	memset(t->data + at, 0, len);
	raw_write_seqcount_end(&t->seq);
	local_irq_restore(flags);
	if (!at)
		memset(t->head.count, 0, sizeof(t->head.count));
	return at + len;
}
