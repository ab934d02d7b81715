/* SPDX-License-Identifier: GPL-2.0 */
/* A small snapshot to damage, for the tests of the validator and of the module. */
#ifndef TESTING_SPECIMEN_H
#define TESTING_SPECIMEN_H

#include <err.h>
#include <linux/err.h>

#include "kunit/samples.h"
#include "seal.h"
#include "table/timed.h"

#define SPECIMEN_KEYS	20
#define HEADER_SIZE	sizeof(struct amq_snapshot_header)

/* After the table: two IPv4 ranges, and then one exempt IPv6 range. */
#define RANGES_SIZE	(8 + 2 * 8)
#define LISTS_SIZE	(RANGES_SIZE + 8 + 32)

/* Zeros follow the snapshot, for as many bytes again. */
struct specimen {
	u8 data[4096];
	size_t size;
};

/* Returns nonzero if a step failed. */
static inline int specimen_fill(struct amq_set *set)
{
	static const u8 ipv6[2][16] = { { 0x20, 1, 0xd, 0xb8 }, { 0x20, 2 } };
	struct amq_entry prefix = { { 192, 0, 2 }, 4, 24, AMQ_ENTRY_ADD };
	struct amq_table *t = amq_set_locked(set)->table;
	u8 keys[SPECIMEN_KEYS * 4];
	struct amq_why why;
	unsigned int done;

	if (sample_commit_range(set, AMQ_OP_EXEMPT, ipv6[0], ipv6[1], 16))
		return -1;
	if (t->ops->expires) {
		amq_timed_set_clock(t, (struct amq_timed_clock){ SAMPLE_EPOCH });
		return amq_set_entry(set, &prefix, &why);
	}
	/* Any cells make a sound fuse table. */
	if (!t->ops->add) {
		t->head.count[0] = sample_keys(t->data, 4, 0, 6).count;
		return 0;
	}
	if (amq_set_add_batch(set, sample_keys(keys, 4, 0, SPECIMEN_KEYS), &done) ||
	    sample_commit_ipv4(set, AMQ_OP_ADD_RANGES, 10, 19) ||
	    sample_commit_ipv4(set, AMQ_OP_ADD_RANGES, 30, 39))
		return -1;
	/* From 10 words to 8 to 4. */
	return t->ops->compress &&
	       (amq_set_compress(set, 20, &why) || amq_set_compress(set, 50, &why));
}

static inline struct specimen specimen_of(const struct sample_kind *k)
{
	struct amq_shape shape = sample_shape(k->kind, k->kind == AMQ_KIND_TIMED ? 1 :
							2 * SPECIMEN_KEYS);
	struct amq_contents parts = {};
	struct specimen s = {};
	struct amq_set set;
	struct amq_why why;

	if (!amq_shape_fit(&shape, k->bits, &why))
		parts.table = amq_table_new(&shape, &why);
	if (IS_ERR_OR_NULL(parts.table) || amq_set_init(&set, &parts) || specimen_fill(&set) ||
	    amq_snapshot_size(&set) > sizeof(s.data) / 2)
		errx(1, "cannot make a specimen of %s", k->name);
	s.size = amq_snapshot_size(&set);
	amq_snapshot_encode(&set, s.data);
	amq_set_destroy(&set);
	return s;
}

/* A place in the range lists, counted back from the end. */
#define LISTS(at, size) { (at) - LISTS_SIZE - CRC_SIZE, size }

#define KIND(name)	(1 << AMQ_KIND_##name)
#define TAGS		(KIND(CUCKOO) | KIND(SEMISORT) | KIND(EXACT))
#define TAGGED		(KIND(FUSE) | KIND(TIMED))
#define UNTAGGED	(~TAGGED)
#define ALL		(~0)

#define SECTION(at, size) { HEADER_SIZE + (at), size }

/* The offset and the size of a field of the header. */
#define FIELD(name) { offsetof(struct amq_snapshot_header, name), \
		      sizeof(((struct amq_snapshot_header *)0)->name) }

/* Impossible values, and what the refusal of each must say. */
static const struct forgery {
	int kinds;
	struct { long at; size_t size; };
	u64 value;
	const char *words;
} forgeries[] = {
	{ ALL, FIELD(magic), 0, "not an amq snapshot" },
	{ ALL, FIELD(version), 0, "version" },
	{ UNTAGGED, FIELD(version), AMQ_SNAPSHOT_TAGGED, "version" },
	{ ALL, FIELD(version), AMQ_SNAPSHOT_TAGGED + 1, "version" },
	{ UNTAGGED, FIELD(shape.kind), 0, "unknown kind" },
	{ ALL, FIELD(shape.kind), AMQ_KIND_TIMED + 1, "unknown kind" },
	{ ALL, FIELD(shape.key_type), 0, "key type" },
	{ ALL, FIELD(shape.key_type), AMQ_KEY_BYTES + 1, "key type" },
	{ ~KIND(TIMED), FIELD(shape.key_type), AMQ_KEY_U64, "ip keys" },
	{ ALL, FIELD(shape.hash), 0, "hash" },
	{ ALL, FIELD(shape.hash), AMQ_HASH_NULL + 1, "hash" },
	{ ALL, FIELD(shape.hash), AMQ_HASH_NULL, "u64" },
	{ KIND(EXACT) | TAGGED, FIELD(shape.hash), AMQ_HASH_MD5, "hash" },
	{ ALL, FIELD(shape.symmetric), 1, "symmetric" },
	{ ALL, FIELD(shape.symmetric), 2, "reserved" },
	{ ALL, FIELD(shape.width), 1, "geometry" },
	{ ALL, FIELD(shape.width), 18, "geometry" },
	{ ALL, FIELD(shape.width), 64, "geometry" },
	{ TAGS, FIELD(shape.width), 0, "geometry" },
	{ KIND(EXACT), FIELD(shape.width), 8, "geometry" },
	{ KIND(EXACT), FIELD(shape.width), 16, "geometry" },
	{ ~KIND(BLOOM), FIELD(shape.probes), 1, "geometry" },
	{ KIND(BLOOM), FIELD(shape.probes), 0, "geometry" },
	{ ALL, FIELD(shape.probes), AMQ_MAX_PROBES + 1, "geometry" },
	{ UNTAGGED, FIELD(shape.zero), 1, "reserved" },
	{ UNTAGGED, FIELD(shape.zero), 0x100, "reserved" },
	{ UNTAGGED, FIELD(shape.zero2), 1, "reserved" },
	{ UNTAGGED, FIELD(shape.zero2), 0x1000000, "reserved" },
	{ ALL, FIELD(shape.cells), 0, "geometry" },
	{ TAGS, FIELD(shape.cells), 1001, "geometry" },
	{ ~KIND(BLOOM), FIELD(shape.cells), 1000, "does not fit" },
	{ ~KIND(BLOOM), FIELD(shape.cells), 1 << 22, "does not fit" },
	{ KIND(BLOOM), FIELD(shape.cells), 1000, "earlier sizes" },
	{ ALL, FIELD(shape.cells), 1U << 31, "limit of 1 GiB" },
	{ ALL, FIELD(shape.cells), U32_MAX - 1, "limit of 1 GiB" },
	{ ALL, FIELD(shape.capacity), 0, "capacity" },
	{ ALL, FIELD(shape.capacity), AMQ_MAX_CAPACITY + 1, "limit" },
	{ TAGS, FIELD(shape.capacity), 1000, "geometry" },
	{ ALL, FIELD(shape.lifetime), U32_MAX, "lifetime" },
	{ ~KIND(WINDOW) & ~KIND(TIMED), FIELD(shape.lifetime), 1, "lifetime" },
	{ KIND(WINDOW), FIELD(shape.lifetime), 0, "lifetime" },
	{ KIND(WINDOW), FIELD(shape.lifetime), AMQ_MAX_LIFETIME + 1, "limit" },
	{ ~KIND(TIMED), FIELD(shape.goal.rate), AMQ_RATE_ONE, "goal" },
	{ ALL, FIELD(shape.goal.bits), AMQ_MAX_BITS + 1, "goal" },
	{ ALL, FIELD(shape.goal.min_bytes), AMQ_MAX_TABLE_BYTES + 1, "goal" },
	{ ALL, FIELD(shape.goal.max_bytes), AMQ_MAX_TABLE_BYTES + 1, "goal" },
	{ ALL, FIELD(shape.goal.min_probes), AMQ_MAX_PROBES + 1, "goal" },
	{ ALL, FIELD(shape.goal.max_probes), AMQ_MAX_PROBES + 1, "goal" },
	{ ALL, FIELD(shape.goal.zero), 1, "goal" },
	{ ALL, FIELD(count[0]), U64_MAX, "count" },
	{ ~KIND(WINDOW), FIELD(count[1]), 1, "count" },
	{ ALL, FIELD(count[2]), U64_MAX, "count" },
	{ TAGS, FIELD(count[0]), SPECIMEN_KEYS - 1, "does not agree" },
	{ TAGS, FIELD(count[0]), SPECIMEN_KEYS + 1, "does not agree" },
	{ ALL, FIELD(folds), 1, "earlier sizes" },
	{ ALL, FIELD(folds), 3, "earlier sizes" },
	{ ALL, FIELD(folds), AMQ_MAX_FOLDS + 1, "earlier sizes" },
	{ ALL, FIELD(folds), U32_MAX, "earlier sizes" },
	{ ALL, FIELD(fold[0]), U32_MAX, "earlier sizes" },
	{ ALL, FIELD(fold[1]), 10, "earlier sizes" },
	{ ALL, FIELD(fold[1]), 4, "earlier sizes" },
	{ ALL, FIELD(fold[AMQ_MAX_FOLDS - 1]), 1, "earlier sizes" },
	{ KIND(SEMISORT), { HEADER_SIZE, 8 }, U64_MAX, "does not agree" },
	{ KIND(EXACT), { HEADER_SIZE, 4 }, U32_MAX, "does not agree" },
	{ UNTAGGED, LISTS(0, 4), U32_MAX, "limit" },
	{ UNTAGGED, LISTS(0, 4), AMQ_MAX_RANGES + 1, "limit" },
	{ UNTAGGED, LISTS(0, 8), U64_MAX, "limit" },
	{ UNTAGGED, LISTS(4, 4), 1000, "cut short" },
	{ UNTAGGED, LISTS(8, 4), U32_MAX, "not sorted and merged" },
	/* The first range runs backwards, overlaps the second, touches it. */
	{ UNTAGGED, LISTS(15, 1), 9, "not sorted and merged" },
	{ UNTAGGED, LISTS(15, 1), 30, "not sorted and merged" },
	{ UNTAGGED, LISTS(15, 1), 29, "not sorted and merged" },
	{ UNTAGGED, LISTS(RANGES_SIZE + 4, 4), 0, "size" },
	{ UNTAGGED, LISTS(RANGES_SIZE + 8, 1), 0xff, "not sorted and merged" },
	{ TAGGED, FIELD(version), AMQ_SNAPSHOT_VERSION, "version" },
	{ TAGGED, SECTION(0, 4), 0x77656e21, "unknown section" },
	{ TAGGED, SECTION(4, 4), 0, "does not fit" },
	{ TAGGED, SECTION(4, 4), U32_MAX, "does not fit" },
	{ TAGGED, FIELD(shape.cells2), 0, "geometry" },
	{ TAGGED, FIELD(shape.width), 12, "geometry" },
	{ TAGGED, FIELD(shape.prefix[0]), 33, "geometry" },
	{ TAGGED, FIELD(shape.prefix[1]), 129, "geometry" },
	{ KIND(FUSE), FIELD(shape.cells2), 3, "geometry" },
	{ KIND(FUSE), FIELD(shape.cells2), 1 << 19, "geometry" },
	{ KIND(TIMED), FIELD(shape.cells2), U32_MAX, "limit of 1 GiB" },
	{ KIND(TIMED), FIELD(shape.key_type), AMQ_KEY_U64, "ip and flow" },
	{ KIND(TIMED), FIELD(count[0]), 2, "does not agree" },
	/* The stamp of a prefix, in a slot whose key has no length. */
	{ KIND(TIMED), SECTION(8 + 4 * 7, 4), 3, "does not agree" },
	{ KIND(TIMED), { -52 - (long)CRC_SIZE, 8 }, 1ULL << 62, "time is impossible" },
	{ KIND(TIMED), { -24 - (long)CRC_SIZE, 8 }, 1ULL << 31, "time is impossible" },
	{ KIND(TIMED), { -8 - (long)CRC_SIZE, 8 }, 2, "time is impossible" },
};

/* Puts the value in, under a right checksum, unless it is not for this kind. */
static inline bool forge(struct specimen *s, enum amq_kind kind,
			 const struct forgery *f)
{
	const __le64 value = cpu_to_le64(f->value);

	if (!(f->kinds & 1 << kind))
		return false;
	memcpy(s->data + (f->at < 0 ? s->size : 0) + f->at, &value, f->size);
	seal(s->data, s->size);
	return true;
}

#endif
