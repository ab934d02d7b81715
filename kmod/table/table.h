/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A table holds single keys. Any number of lookups may run beside one writer;
 * keeping writers apart is up to the caller. Keys arrive with a valid length
 * and in canonical form: see set.c.
 */
#ifndef AMQ_TABLE_TABLE_H
#define AMQ_TABLE_TABLE_H

#include <linux/seqlock.h>

#include "hash.h"

/* The most keys that one hold of the writers' lock covers. */
#define AMQ_CHUNK 256

/*
 * The most keys that one lookup section covers. Prefetching starts afresh in
 * each, which at 256 keys costs a large block table a fifth of its speed.
 */
#define AMQ_LOOKUP_CHUNK 2048

/* &struct amq_snapshot_shape describes the fields. */
struct amq_shape {
	enum amq_kind kind;
	enum amq_key_type key_type;
	enum amq_hash hash;
	bool symmetric;
	u8 width;
	u8 probes;
	u32 cells;
	u32 capacity;
	u32 lifetime;
	u64 seed;
	struct amq_goal goal;
};

/* All of a table but its bytes, as in &struct amq_snapshot_header. */
struct amq_head {
	struct amq_shape shape;
	u32 folds;
	u32 fold[AMQ_MAX_FOLDS];
	u64 count[AMQ_GENERATIONS];
};

/**
 * struct amq_table - a table of any kind
 * @data: the cells, on a cache line, with a word of slack after them
 * @hasher: the keyed hash
 * @lanes: cuckoo kinds: the lowest bit of each tag in a word
 * @seq: cuckoo kinds: odd while a bucket changes
 * @newest: window: which of its tables takes the adds
 * @backend: what answers a batch, where the FPU is usable
 * @head: the shape and the count
 * @ops: the kind
 * @size: the bytes of @data
 * @mirror: cuckoo kinds: a copy under way, which gets every write as well
 * @queue: cuckoo kinds: the writer's search queue
 * @memory: the allocation that holds @data
 */
struct amq_table {
	u8 *data;
	struct amq_hasher hasher;
	u64 lanes;
	seqcount_t seq;
	u32 newest;
	enum amq_backend backend;
	struct amq_head head;
	const struct amq_table_ops *ops;
	size_t size;
	u8 *mirror;
	u32 *queue;
	void *memory;
};

/* Keys of one length, end to end. */
struct amq_keys {
	const u8 *data;
	size_t len;
	unsigned int count;
};

/* What the keys of a batch came to. */
struct amq_tally {
	unsigned int hits;
	unsigned int vectored;
};

/**
 * struct amq_table_ops - one kind of table
 * @fit: sets the geometry from the capacity and @bits, which is not checked
 * @valid: whether the kind can have this geometry
 * @size: the bytes of such a table in memory
 * @init: optional; prepares a new table
 * @verify: optional; whether bytes from a snapshot agree with the head
 * @add: adds keys in order, and counts in @done those that went in
 * @del: optional; removes one copy of a key, or returns -ENOENT
 * @contains: writes an &enum amq_answer for each key, right unless @seq moved
 *
 * @add and @contains take one chunk of keys. Single lookups are not here: an
 * indirect call would cost more than the probe.
 */
struct amq_table_ops {
	void (*fit)(struct amq_shape *shape, unsigned int bits);
	bool (*valid)(const struct amq_shape *shape);
	u64 (*size)(const struct amq_shape *shape);
	int (*init)(struct amq_table *t);
	bool (*verify)(const struct amq_table *t);
	int (*add)(struct amq_table *t, struct amq_keys keys,
		   unsigned int *done);
	int (*del)(struct amq_table *t, const void *key, size_t len);
	void (*contains)(const struct amq_table *t, struct amq_keys keys,
			 u8 *answers);
};

extern const struct amq_table_ops amq_block_ops, amq_bloom_ops, amq_cuckoo_ops,
	amq_semisort_ops, amq_exact_ops, amq_window_ops;

/* Must run once, before any table is made. */
void amq_tables_init(void);

int amq_shape_fit(struct amq_shape *shape, unsigned int bits, const char **why);
int amq_shape_check(const struct amq_shape *shape, const char **why);
u64 amq_shape_size(const struct amq_shape *shape);

struct amq_table *amq_table_new(const struct amq_shape *shape,
				const char **why);
void amq_table_free(struct amq_table *t);

int amq_table_add(struct amq_table *t, struct amq_keys keys,
		  unsigned int *done);
int amq_table_del(struct amq_table *t, const void *key, size_t len);
void amq_table_contains_batch(const struct amq_table *t, struct amq_keys keys,
			      u8 *answers, struct amq_tally *tally);
u32 amq_table_try_strangers(const struct amq_table *t);
size_t amq_table_clear_piece(struct amq_table *t, size_t at);

bool amq_block_contains(const struct amq_table *t, const void *key, size_t len);
bool amq_bloom_contains(const struct amq_table *t, const void *key, size_t len);
bool amq_cuckoo_contains(const struct amq_table *t, const void *key, size_t len);
bool amq_semisort_contains(const struct amq_table *t, const void *key,
			   size_t len);
bool amq_exact_contains(const struct amq_table *t, const void *key, size_t len);
bool amq_window_contains(const struct amq_table *t, const void *key, size_t len);

static __always_inline bool amq_table_contains(const struct amq_table *t,
					       const void *key, size_t len)
{
	switch (t->head.shape.kind) {
	case AMQ_KIND_EXACT:
		return amq_exact_contains(t, key, len);
	case AMQ_KIND_BLOCK:
		return amq_block_contains(t, key, len);
	case AMQ_KIND_CUCKOO:
		return amq_cuckoo_contains(t, key, len);
	case AMQ_KIND_SEMISORT:
		return amq_semisort_contains(t, key, len);
	case AMQ_KIND_BLOOM:
		return amq_bloom_contains(t, key, len);
	default:
		return amq_window_contains(t, key, len);
	}
}

static __always_inline u8 amq_table_answer(const struct amq_table *t,
					   const void *key, size_t len)
{
	return amq_table_contains(t, key, len) *
	       (t->head.shape.kind == AMQ_KIND_EXACT ? AMQ_YES : AMQ_MAYBE);
}

static inline const u8 *amq_key_at(struct amq_keys keys, unsigned int i)
{
	return keys.data + i * keys.len;
}

static inline struct amq_keys amq_one_key(const void *key, size_t len)
{
	return (struct amq_keys){ key, len, 1 };
}

/* At most @most keys, from key @i on. */
static inline struct amq_keys amq_keys_at(struct amq_keys keys, unsigned int i,
					  unsigned int most)
{
	return (struct amq_keys){ amq_key_at(keys, i), keys.len,
				  min(keys.count - i, most) };
}

/* The chunk that starts at key @i. Long keys come fewer at a time. */
static inline struct amq_keys amq_chunk_at(struct amq_keys keys, unsigned int i)
{
	return amq_keys_at(keys, i, keys.len > 64 ? 8 : AMQ_CHUNK);
}

static inline struct amq_keys amq_lookup_chunk_at(struct amq_keys keys,
						  unsigned int i)
{
	return keys.len > 8 ? amq_chunk_at(keys, i) :
			      amq_keys_at(keys, i, AMQ_LOOKUP_CHUNK);
}

static inline u64 amq_head_count(const struct amq_head *head)
{
	u64 count = 0;
	int i;

	for (i = 0; i < AMQ_GENERATIONS; i++)
		count += head->count[i];
	return count;
}

/* The cuckoo kinds store tags. The others set bits, and never fill up. */
static inline bool amq_kind_has_tags(enum amq_kind kind)
{
	return kind == AMQ_KIND_CUCKOO || kind == AMQ_KIND_SEMISORT ||
	       kind == AMQ_KIND_EXACT;
}

#endif
