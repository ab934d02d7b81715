/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A table holds single keys. Any number of lookups may run beside one writer;
 * keeping writers apart is up to the caller. Keys arrive with a valid length
 * and in canonical form: see set/set.c.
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

/* The slots of a bucket in the cuckoo kinds, and the most keys that a cell lists. */
#define AMQ_SLOTS 4

/* Which vector code answers a batch. */
enum amq_vectors { AMQ_NO_VECTORS, AMQ_BLOCK_VECTORS, AMQ_BUCKET_VECTORS };

/* &struct amq_snapshot_shape describes the fields. */
struct amq_shape {
	enum amq_kind kind;
	enum amq_key_type key_type;
	enum amq_hash hash;
	bool symmetric;
	u8 width;
	u8 probes;
	u8 prefix[AMQ_FAMILIES];
	u32 cells;
	u32 cells2;
	u32 capacity;
	u32 lifetime;
	u64 seed;
	struct amq_goal goal;
	u64 note;	/* see AMQ_A_NOTE */
};

/* All of a table but its bytes, as in &struct amq_snapshot_header. */
struct amq_head {
	u64 count[AMQ_GENERATIONS];
	struct amq_shape shape;
	u32 folds;
	u32 fold[AMQ_MAX_FOLDS];
};

/**
 * struct amq_table - what all kinds of table have
 * @data: the cells, on a cache line, with a word of slack after them
 * @hasher: the keyed hash
 * @seq: odd while a change could mislead a reader
 * @vectors: set by the kind, if vector code can answer for it
 * @head: the shape and the count
 * @backend: what answers a batch, where the FPU is usable
 * @ops: the kind
 * @size: the bytes of @data
 * @frozen: it is being copied or cleared, so a kind that packets can fill refuses changes
 * @mirror: a copy under way, in which a kind that moves keys repeats each write
 * @memory: the allocation that holds @data
 *
 * A kind with more to keep has a structure of its own, which starts with this.
 */
struct amq_table {
	u8 *data;
	struct amq_hasher hasher;
	seqcount_t seq;
	enum amq_vectors vectors;
	struct amq_head head;
	enum amq_backend backend;
	const struct amq_table_ops *ops;
	size_t size;
	bool frozen;
	u8 *mirror;
	void *memory;
};

/* Keys of one length, end to end. */
struct amq_keys {
	const u8 *data;
	size_t len;
	unsigned int count;
};

/* How many keys of a batch were found, and how many vector code answered. */
struct amq_totals {
	unsigned int hits;
	unsigned int vectored;
};

/**
 * struct amq_table_ops - one kind of table, and what it can do
 * @exact: it never matches a key that it was not given
 * @fills_up: it refuses keys when it is full, and does not just match more
 * @takes_floods: anyone may add any keys to it, and at any rate
 * @combines: its bits can be ORed, ANDed and XORed with those of its like
 * @expires: it has entries, each with its own expiry, and no ranges
 * @ages: it forgets its keys a generation at a time
 * @own_size: of its own structure, if it has one
 * @hash: the default hash, if that is not the fast one
 * @check: optional; refuses a request that the kind cannot meet
 * @fit: sets the geometry from the capacity and @bits, which is not checked
 * @valid: whether the kind can have this geometry
 * @size: the bytes of such a table in memory
 * @stored: optional; those that a snapshot has, if they are fewer
 * @first: with @ages; the byte from which on a snapshot has them, round and round
 * @init: optional; prepares a new table
 * @verify: optional; whether bytes from a snapshot agree with the head
 * @add: optional; adds keys in order, and counts in @done those that went in
 * @del: optional; removes one copy of a key, or returns -ENOENT
 * @contains: writes an &enum amq_answer for each key, right unless @seq moved
 * @list: optional; gives the addresses in a cell, and returns their number
 * @grow: optional; returns a copy with room for a key of @len, or an ERR_PTR()
 * @shrink: optional; gives a far smaller shape, if one would do for its keys
 * @refill: with @shrink; puts the keys of a table into an empty one, or returns -ENOSPC
 * @agree: optional; whether two of this kind have the same keys, however they lie
 * @compress: optional; returns a smaller copy, or an ERR_PTR()
 * @age: with @ages; starts a generation, and retires the oldest
 * @forget: with @ages; clears that one, once no lookup can be in it
 * @foresee: optional; takes no lock. Returns 1 if a sender's key would last no longer for
 *	being added, -ENOSPC if it would be refused, or else 0. It also gives the key's hash.
 * @renew: with @foresee; adds that key, and returns as amq_set_test_and_add()
 * @entry: with @expires; applies a valid entry. Returns 0, 1 to stop, or -ENOSPC.
 * @sweep: with @expires; counts out some expired keys, and says whether to go on
 * @cleared: optional; forgets what it has noted about keys, now that @data is zero
 *
 * @add and @contains take one chunk of keys. @list, @grow and @compress need a
 * table that nobody is writing. Single lookups are not here: an indirect call
 * would cost more than the probe.
 */
struct amq_table_ops {
	bool exact;
	bool fills_up;
	bool takes_floods;
	bool combines;
	bool expires;
	bool ages;
	size_t own_size;
	enum amq_hash hash;
	int (*check)(const struct amq_shape *shape, struct amq_why *why);
	void (*fit)(struct amq_shape *shape, unsigned int bits);
	bool (*valid)(const struct amq_shape *shape);
	u64 (*size)(const struct amq_shape *shape);
	u64 (*stored)(const struct amq_shape *shape);
	size_t (*first)(const struct amq_table *t);
	void (*init)(struct amq_table *t);
	bool (*verify)(const struct amq_table *t);
	int (*add)(struct amq_table *t, struct amq_keys keys, unsigned int *done);
	int (*del)(struct amq_table *t, const void *key, size_t len);
	void (*contains)(const struct amq_table *t, struct amq_keys keys, u8 *answers);
	unsigned int (*list)(const struct amq_table *t, u32 cell, __be32 *addrs);
	struct amq_table *(*grow)(const struct amq_table *t, size_t len, struct amq_why *why);
	bool (*shrink)(const struct amq_table *t, struct amq_shape *shape);
	int (*refill)(struct amq_table *t, const struct amq_table *from);
	bool (*agree)(const struct amq_table *t, const struct amq_table *idle);
	struct amq_table *(*compress)(const struct amq_table *t, unsigned int percent,
				      struct amq_why *why);
	void (*age)(struct amq_table *t);
	void (*forget)(struct amq_table *t);
	int (*foresee)(const struct amq_table *t, const void *key, size_t len, u64 *hash);
	int (*renew)(struct amq_table *t, const void *key, size_t len, u64 hash);
	int (*entry)(struct amq_table *t, struct amq_entry *entry);
	bool (*sweep)(struct amq_table *t);
	void (*cleared)(struct amq_table *t);
};

extern const struct amq_table_ops amq_block_ops, amq_bloom_ops, amq_cuckoo_ops,
	amq_semisort_ops, amq_exact_ops, amq_window_ops, amq_fuse_ops, amq_timed_ops;

/* Must run once, before any table is made. */
void amq_tables_init(void);

/* A kind that is unknown can do nothing. */
const struct amq_table_ops *amq_kind_ops(enum amq_kind kind);

int amq_shape_fit(struct amq_shape *shape, unsigned int bits, struct amq_why *why);
int amq_shape_check(const struct amq_shape *shape, struct amq_why *why);
u64 amq_shape_size(const struct amq_shape *shape);

struct amq_table *amq_table_new(const struct amq_shape *shape,
				struct amq_why *why);
void amq_table_free(struct amq_table *t);

int amq_table_add(struct amq_table *t, struct amq_keys keys,
		  unsigned int *done);
int amq_table_del(struct amq_table *t, const void *key, size_t len);
void amq_table_contains_batch(const struct amq_table *t, struct amq_keys keys,
			      u8 *answers, struct amq_totals *totals);
u32 amq_table_try_strangers(const struct amq_table *t);
size_t amq_table_clear_piece(struct amq_table *t, size_t at);

bool amq_tables_agree(const struct amq_table *t, const struct amq_table *idle);
int amq_tables_alike(const struct amq_table *a, const struct amq_table *b,
		     struct amq_why *why);
size_t amq_table_combine_piece(struct amq_table *t, enum amq_op op,
			       const struct amq_table *other, size_t at, u64 *total);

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

#endif
