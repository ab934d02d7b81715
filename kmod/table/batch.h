/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A probe of a large table is a cache miss. A batch overlaps the misses: it
 * hashes each key and prefetches its cells some keys before it probes them.
 */
#ifndef AMQ_TABLE_BATCH_H
#define AMQ_TABLE_BATCH_H

#include "table.h"

#define AMQ_AHEAD 32

/* Where a key goes: a hash in the Bloom kinds, and buckets in the others. */
union amq_spot {
	u64 hash;
	struct {
		u32 home;
		u32 other;
		u32 tag;
	};
};

typedef union amq_spot amq_locate_fn(const struct amq_table *t, const u8 *key,
				     size_t len);
typedef void amq_fetch_fn(const struct amq_table *t, union amq_spot spot);
typedef u8 amq_probe_fn(const struct amq_table *t, union amq_spot spot);
typedef int amq_insert_fn(struct amq_table *t, union amq_spot spot);

static __always_inline union amq_spot
amq_locate_hash(const struct amq_table *t, const u8 *key, size_t len)
{
	return (union amq_spot){ .hash = amq_hash(&t->hasher, key, len) };
}

/* Callers pass inline functions, so no call here is indirect. */
static __always_inline void
amq_batch_contains(const struct amq_table *t, struct amq_keys keys, u8 *answers,
		   amq_locate_fn *locate, amq_fetch_fn *fetch,
		   amq_probe_fn *probe)
{
	union amq_spot ring[AMQ_AHEAD];
	unsigned int i;

	for (i = 0; i < keys.count; i++) {
		union amq_spot *spot = &ring[i % AMQ_AHEAD];

		if (i >= AMQ_AHEAD)
			answers[i - AMQ_AHEAD] = probe(t, *spot);
		*spot = locate(t, amq_key_at(keys, i), keys.len);
		fetch(t, *spot);
	}
	for (i -= min_t(unsigned int, i, AMQ_AHEAD); i < keys.count; i++)
		answers[i] = probe(t, ring[i % AMQ_AHEAD]);
}

static __always_inline int
amq_batch_add(struct amq_table *t, struct amq_keys keys, unsigned int *done,
	      amq_locate_fn *locate, amq_fetch_fn *fetch, amq_insert_fn *insert)
{
	union amq_spot ring[AMQ_AHEAD];
	unsigned int i, next = 0;
	int err = 0;

	for (i = 0; i < keys.count; i++) {
		for (; next < keys.count && next < i + AMQ_AHEAD; next++) {
			union amq_spot *spot = &ring[next % AMQ_AHEAD];

			*spot = locate(t, amq_key_at(keys, next), keys.len);
			fetch(t, *spot);
		}
		err = insert(t, ring[i % AMQ_AHEAD]);
		if (err)
			break;
	}
	*done = i;
	return err;
}

#endif
