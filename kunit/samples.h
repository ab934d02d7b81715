/* SPDX-License-Identifier: GPL-2.0 */
/* Kinds, keys and ranges for the KUnit suites and for the test programs. */
#ifndef AMQ_KUNIT_SAMPLES_H
#define AMQ_KUNIT_SAMPLES_H

#include "set/edit.h"
#include "set/snapshot.h"

#define SAMPLE_SEED 0x5eed
#define SAMPLE_EPOCH 1700000000

/* Key numbers from here up are never added. */
#define SAMPLE_ABSENT 0x80000000U

struct sample_kind {
	const char *name;
	enum amq_kind kind;
	unsigned int bits;
};

static const struct sample_kind sample_kinds[] = {
	{ "block",	 AMQ_KIND_BLOCK,    16 },
	{ "bloom",	 AMQ_KIND_BLOOM,    16 },
	{ "window",	 AMQ_KIND_WINDOW,   16 },
	{ "cuckoo-8",	 AMQ_KIND_CUCKOO,   8 },
	{ "cuckoo-12",	 AMQ_KIND_CUCKOO,   12 },
	{ "cuckoo-16",	 AMQ_KIND_CUCKOO,   16 },
	{ "cuckoo-32",	 AMQ_KIND_CUCKOO,   32 },
	{ "semisort-9",	 AMQ_KIND_SEMISORT, 9 },
	{ "semisort-13", AMQ_KIND_SEMISORT, 13 },
	{ "semisort-17", AMQ_KIND_SEMISORT, 17 },
	{ "exact",	 AMQ_KIND_EXACT,    0 },
	{ "fuse-16",	 AMQ_KIND_FUSE,     16 },
	{ "timed",	 AMQ_KIND_TIMED,    0 },
};

#define for_each_item(item, array) \
	for (typeof(&(array)[0]) item = (array); \
	     item < (array) + ARRAY_SIZE(array); item++)

/* Only amqctl can build a fuse table, so tests that add keys pass over it. */
#define for_each_kind_that_adds(k) \
	for_each_item(k, sample_kinds) \
		if (amq_kind_ops(k->kind)->add)

/* A filter of ip keys, yet to be sized. A window outlasts any test. */
static inline struct amq_shape sample_shape(enum amq_kind kind, u32 capacity)
{
	return (struct amq_shape){
		.kind		= kind,
		.key_type	= AMQ_KEY_IP,
		.hash		= AMQ_HASH_FAST,
		.capacity	= capacity,
		.lifetime	= kind == AMQ_KIND_WINDOW ? AMQ_MAX_LIFETIME : 0,
		.seed		= SAMPLE_SEED,
	};
}

/* A bijection, so that keys with different numbers differ. */
static inline u32 sample_scatter(u32 n)
{
	n = (n ^ n >> 16) * 0x7feb352d;
	n = (n ^ n >> 15) * 0x846ca68b;
	return n ^ n >> 16;
}

/* Writes the keys with numbers from @first on. @len is a multiple of 4. */
static inline struct amq_keys sample_keys(u8 *out, size_t len, u32 first,
					  unsigned int count)
{
	unsigned int i;
	size_t at;

	for (i = 0; i < count; i++) {
		u32 word = first + i;

		for (at = 0; at < len; at += sizeof(word)) {
			word = sample_scatter(word + 1);
			put_unaligned_le32(word, out + i * len + at);
		}
		if (len == sizeof(struct amq_flow))
			memset(out + i * len + offsetof(struct amq_flow, zero),
			       0, 3);
	}
	return (struct amq_keys){ out, len, count };
}

/* Commits a range list of one range. The caller holds the set's mutex. */
static inline int sample_commit_range(struct amq_set *set, enum amq_op op,
				      const void *first, const void *last,
				      size_t len)
{
	const size_t head = sizeof(struct amq_range_list);
	u8 list[sizeof(struct amq_range_list) + 2 * 16];
	struct amq_why why;

	put_unaligned_le32(len == 4, list);
	put_unaligned_le32(len == 16, list + sizeof(__le32));
	memcpy(list + head, first, len);
	memcpy(list + head + len, last, len);
	return amq_set_commit(set, op, list, head + 2 * len, &why);
}

static inline int sample_commit_ipv4(struct amq_set *set, enum amq_op op,
				     u32 first, u32 last)
{
	const __be32 bounds[] = { cpu_to_be32(first), cpu_to_be32(last) };

	return sample_commit_range(set, op, bounds, bounds + 1, 4);
}

static inline enum amq_answer sample_ask_ipv4(const struct amq_set *set,
					      u32 addr)
{
	const __be32 key = cpu_to_be32(addr);

	return amq_set_lookup(set, &key, sizeof(key));
}

/* A timed table's snapshot ends with its clock's reading, a flag and the checksum. */
#define SAMPLE_CLOCK_BYTES (8 + 16 + 4)

static inline bool sample_snapshots_agree(const u8 *a, const void *b, size_t size)
{
	bool ticks = size > sizeof(struct amq_snapshot_header) &&
		     a[offsetof(struct amq_snapshot_header, shape.kind)] == AMQ_KIND_TIMED;

	return !memcmp(a, b, size - (ticks ? SAMPLE_CLOCK_BYTES : 0));
}

#endif
