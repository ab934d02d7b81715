// SPDX-License-Identifier: GPL-2.0
/* What all kinds of table share: shapes, memory and dispatch. */
#include <linux/err.h>
#include <linux/irqflags.h>

#include "lookup.h"
#include "semisort.h"
#include "simd/simd.h"

#define LINE_BYTES 64

static const struct amq_table_ops *const kinds[] = {
	[AMQ_KIND_BLOCK]	= &amq_block_ops,
	[AMQ_KIND_BLOOM]	= &amq_bloom_ops,
	[AMQ_KIND_CUCKOO]	= &amq_cuckoo_ops,
	[AMQ_KIND_SEMISORT]	= &amq_semisort_ops,
	[AMQ_KIND_EXACT]	= &amq_exact_ops,
	[AMQ_KIND_WINDOW]	= &amq_window_ops,
	[AMQ_KIND_FUSE]		= &amq_fuse_ops,
	[AMQ_KIND_TIMED]	= &amq_timed_ops,
};

void amq_tables_init(void)
{
	amq_semisort_init();
}

const struct amq_table_ops *amq_kind_ops(enum amq_kind kind)
{
	static const struct amq_table_ops unknown;

	return kind && kind < ARRAY_SIZE(kinds) ? kinds[kind] : &unknown;
}

/* The fields that a caller chooses, as against the geometry. */
static int check_request(const struct amq_shape *shape, struct amq_why *why)
{
	const struct amq_table_ops *ops = amq_kind_ops(shape->kind);
	int err;

	if (!ops->size)
		return amq_refuse(why, -EINVAL, "unknown kind");
	if (!shape->key_type || shape->key_type >= ARRAY_SIZE(amq_key_types))
		return amq_refuse(why, -EINVAL, "unknown key type");
	if (shape->symmetric && !amq_key_types[shape->key_type].has_directions)
		return amq_refuse(why, -EINVAL, "only flow keys can be symmetric");
	err = amq_hash_check(shape->hash, shape->key_type, why);
	if (!err && ops->check)
		err = ops->check(shape, why);
	if (err)
		return err;
	if (!shape->capacity)
		return amq_refuse(why, -EINVAL, "the capacity is zero");
	if (shape->capacity > AMQ_MAX_CAPACITY)
		return amq_refuse(why, -E2BIG,
				  "the capacity is past the limit of "
				  __stringify(AMQ_MAX_CAPACITY) " keys");
	if (ops->ages ? !shape->lifetime : shape->lifetime && !ops->expires)
		return amq_refuse(why, -EINVAL,
				  "a window needs a lifetime, and only timed has one too");
	if (shape->note && !ops->expires)
		return amq_refuse(why, -EINVAL, "only a timed filter has a note");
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

int amq_shape_check(const struct amq_shape *shape, struct amq_why *why)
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
int amq_shape_fit(struct amq_shape *shape, unsigned int bits, struct amq_why *why)
{
	int err = check_request(shape, why);

	if (err)
		return err;
	if (bits > AMQ_MAX_BITS)
		return amq_refuse(why, -E2BIG, "the bits are past the limit of "
				  __stringify(AMQ_MAX_BITS));
	shape->width = 0;
	shape->probes = 0;
	shape->cells2 = 0;
	kinds[shape->kind]->fit(shape, bits);
	return amq_shape_check(shape, why);
}

u64 amq_shape_size(const struct amq_shape *shape)
{
	return kinds[shape->kind]->size(shape);
}

/* The vector code hashes too, and knows one hash and keys of fixed sizes. */
static enum amq_backend backend_for(const struct amq_table *t)
{
	const struct amq_shape *shape = &t->head.shape;

	if (!t->vectors || shape->hash != AMQ_HASH_FAST ||
	    amq_key_types[shape->key_type].any_length ||
	    (amq_simd_best() == AMQ_BACKEND_NEON && t->vectors != AMQ_BLOCK_VECTORS))
		return AMQ_BACKEND_SCALAR;
	return amq_simd_best();
}

/* Returns an empty table, or an ERR_PTR(). */
struct amq_table *amq_table_new(const struct amq_shape *shape, struct amq_why *why)
{
	struct amq_table *t;
	int err;

	err = amq_shape_check(shape, why);
	if (err)
		return ERR_PTR(err);
	t = amq_alloc(kinds[shape->kind]->own_size ?: sizeof(*t));
	if (!t)
		return ERR_PTR(-ENOMEM);

	t->head.shape = *shape;
	t->ops = kinds[shape->kind];
	t->size = amq_shape_size(shape);
	seqcount_init(&t->seq);
	err = amq_hasher_init(&t->hasher, shape->hash, shape->seed, why);
	if (err)
		goto fail;

	err = -ENOMEM;
	t->memory = amq_alloc(LINE_BYTES + t->size + sizeof(u64));
	if (!t->memory)
		goto fail;
	t->data = PTR_ALIGN(t->memory, LINE_BYTES);

	if (t->ops->init)
		t->ops->init(t);
	t->backend = backend_for(t);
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
	*done = 0;
	return t->ops->add ? t->ops->add(t, keys, done) : -EOPNOTSUPP;
}

int amq_table_del(struct amq_table *t, const void *key, size_t len)
{
	return t->ops->del ? t->ops->del(t, key, len) : -EOPNOTSUPP;
}

/* Whether they surely have the same keys. It may sleep. */
bool amq_tables_agree(const struct amq_table *t, const struct amq_table *idle)
{
	size_t at;

	if (t->ops != idle->ops || amq_head_count(&t->head) != amq_head_count(&idle->head))
		return false;
	if (t->ops->agree)
		return t->ops->agree(t, idle);
	if (t->size != idle->size || t->head.shape.seed != idle->head.shape.seed ||
	    t->head.shape.hash != idle->head.shape.hash ||
	    t->head.shape.lifetime != idle->head.shape.lifetime)
		return false;
	for (at = 0; at < t->size; at += AMQ_PIECE) {
		if (memcmp(t->data + at, idle->data + at, min_t(size_t, t->size - at, AMQ_PIECE)))
			return false;
		cond_resched();
	}
	return true;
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
 * Answers one chunk of keys, and adds them to @totals. It checks for a writer as
 * amq_buckets_probe() does, but once. After one it goes key by key, because a
 * busy writer could spoil every try at the whole chunk.
 */
void amq_table_contains_batch(const struct amq_table *t, struct amq_keys keys,
			      u8 *answers, struct amq_totals *totals)
{
	unsigned int i, seq = raw_read_seqcount_begin(&t->seq);
	struct amq_vector_job job = { .keys = keys, .answers = answers };
	bool vectored = amq_simd_run(t, &job);

	if (!vectored)
		t->ops->contains(t, keys, answers);
	if (read_seqcount_retry(&t->seq, seq)) {
		vectored = false;
		for (i = 0; i < keys.count; i++)
			answers[i] = amq_table_answer(t, amq_key_at(keys, i), keys.len);
	}
	totals->hits += vectored ? job.hits : count_hits(answers, keys.count);
	totals->vectored += vectored ? keys.count : 0;
}

/* How many of AMQ_STRANGERS match: see there. */
u32 amq_table_try_strangers(const struct amq_table *t)
{
	u32 i, hits = 0;

	if (t->ops->fills_up || !t->ops->takes_floods ||
	    amq_head_count(&t->head) <= t->head.shape.capacity / 2)
		return 0;
	for (i = 1; i <= AMQ_STRANGERS; i++) {
		__le64 key = cpu_to_le64(amq_fast_stir(i, AMQ_GOLDEN));

		hits += !!amq_table_answer(t, &key, sizeof(key));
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
	/* Or a sweep between two pieces would take keys off a count that is already 0. */
	t->frozen = at + len < t->size;
	if (!t->frozen && t->ops->cleared)
		t->ops->cleared(t);
	return at + len;
}
