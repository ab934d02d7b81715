/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A probe of a large table is a cache miss. A batch overlaps the misses: it
 * takes the keys a group at a time, and prefetches the cells of one group while
 * it probes those of the group before.
 *
 * A group is hashed first, in a loop of its own. That leaves no call and no
 * test of the hash or the key length in the loop that probes.
 */
#ifndef AMQ_TABLE_BATCH_H
#define AMQ_TABLE_BATCH_H

#include "table.h"

/* A 32-bit kernel allows a frame half as large. */
#define AMQ_AHEAD (4 * sizeof(long))

/* Where a key goes: a hash in the Bloom kinds, and buckets in the others. */
struct amq_position {
	union {
		u64 hash;
		u64 tag;
	};
	u32 home;
	u32 other;
};

/*
 * What a probe needs of a table, by value. That keeps it in registers through
 * a batch, where each store of an answer could otherwise alias the table.
 */
struct amq_layout {
	const struct amq_table *t;
	u8 *data;
	u64 lanes;
	u64 tops;
	u32 cells;
	u32 width;
};

static __always_inline struct amq_layout amq_layout_of(const struct amq_table *t)
{
	return (struct amq_layout){ t, t->data, .cells = t->head.shape.cells,
				    .width = t->head.shape.width };
}

typedef void amq_hash_fn(const struct amq_hasher *h, const u8 *keys, size_t len,
			 size_t count, u64 *hashes);
typedef struct amq_position amq_locate_fn(struct amq_layout l, u64 hash);
typedef void amq_fetch_fn(struct amq_layout l, struct amq_position pos);
typedef u8 amq_probe_fn(struct amq_layout l, struct amq_position pos);
typedef int amq_insert_fn(struct amq_table *t, struct amq_position pos);

static __always_inline struct amq_position amq_locate_hash(struct amq_layout l, u64 hash)
{
	return (struct amq_position){ .hash = hash };
}

static __always_inline struct amq_position
amq_locate_key(const struct amq_table *t, const void *key, size_t len)
{
	return amq_locate_hash(amq_layout_of(t), amq_hash(&t->hasher, key, len));
}

/* Hashes the group that starts at key @at, and returns its size. */
static __always_inline size_t amq_group(const struct amq_table *t,
					struct amq_keys keys, size_t at,
					amq_hash_fn *hash, u64 *hashes)
{
	size_t count = min_t(size_t, keys.count - at, AMQ_AHEAD);

	hash(&t->hasher, amq_key_at(keys, at), keys.len, count, hashes);
	return count;
}

/* Callers pass inline functions, so no call here is indirect. */
static __always_inline void
amq_batch_contains(const struct amq_layout l, struct amq_keys keys,
		   u8 *answers, amq_hash_fn *hash,
		   amq_locate_fn *locate, amq_fetch_fn *fetch,
		   amq_probe_fn *probe)
{
	struct amq_position ring[AMQ_AHEAD];
	u64 hashes[AMQ_AHEAD];
	size_t at, i, count;

	for (at = 0; at < keys.count; at += count) {
		count = amq_group(l.t, keys, at, hash, hashes);
		for (i = 0; i < count; i++) {
			struct amq_position pos = locate(l, hashes[i]);

			fetch(l, pos);
			if (at)
				answers[at - AMQ_AHEAD + i] = probe(l, ring[i]);
			ring[i] = pos;
		}
	}
	for (i = at - min_t(size_t, at, AMQ_AHEAD); i < at; i++)
		answers[i] = probe(l, ring[i % AMQ_AHEAD]);
}

static __always_inline int
amq_batch_add(struct amq_table *t, const struct amq_layout l, struct amq_keys keys,
	      unsigned int *done, amq_hash_fn *hash, amq_locate_fn *locate,
	      amq_fetch_fn *fetch, amq_insert_fn *insert)
{
	struct amq_position ring[AMQ_AHEAD];
	u64 hashes[AMQ_AHEAD];
	size_t i, next = 0;
	int err = 0;

	for (i = 0; i < keys.count; i++) {
		for (; next < keys.count && next < i + AMQ_AHEAD; next++) {
			size_t place = next % AMQ_AHEAD;

			if (!place)
				amq_group(t, keys, next, hash, hashes);
			ring[place] = locate(l, hashes[place]);
			fetch(l, ring[place]);
		}
		err = insert(t, ring[i % AMQ_AHEAD]);
		if (err)
			break;
	}
	*done = i;
	return err;
}

#endif
