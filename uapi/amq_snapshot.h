/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The snapshot: a filter's contents and exemptions as bytes. Format 1 has, in order
 * and with no padding between them:
 *
 *	struct amq_snapshot_header
 *	the table, whose size follows from the shape
 *	a range list: the ranges
 *	a range list: the exemptions
 *	__le32: the CRC-32, as zlib and Ethernet define it, of all the above
 *
 * Format 2, for the kinds after AMQ_KIND_WINDOW, puts a struct amq_section before
 * each part between the header and the checksum. Their tags are, in order, "tabl",
 * "rang" and "exem". A timed filter then has these, each a __le64 but for "sent":
 *
 *	"time"	the Unix time at which its table's clock read zero
 *	"note"	optional: see AMQ_A_NOTE
 *	"sent"	optional: a byte for each bucket, with a bit for each entry that a packet made
 *	"read"	optional: what the table's clock read when it was saved
 *	"slow"	optional: 1 if Unix time was then known to be behind, or else 0
 *
 * docs/snapshot.md gives the layout of each kind of table, and the hashes.
 */
#ifndef _UAPI_AMQ_SNAPSHOT_H
#define _UAPI_AMQ_SNAPSHOT_H

#include <linux/types.h>

#define AMQ_SNAPSHOT_MAGIC	"\211amq\r\n\032\n"
#define AMQ_SNAPSHOT_VERSION	1
#define AMQ_SNAPSHOT_TAGGED	2	/* the version that has sections */

#define AMQ_MAX_CAPACITY	1000000000
#define AMQ_MAX_TABLE_BYTES	1073741824
#define AMQ_MAX_RANGES		15000000	/* in one range list */
#define AMQ_MAX_BITS		1024		/* a key, in the Bloom kinds */
#define AMQ_MAX_PROBES		64
#define AMQ_MAX_FOLDS		128
#define AMQ_MAX_LIFETIME	2592000		/* seconds: 30 days */

/* The live tables of a window. */
#define AMQ_GENERATIONS		3

/* A false-positive rate of 1, in the units of &amq_goal.rate. */
#define AMQ_RATE_ONE		1000000000000000000ULL

enum amq_kind {
	AMQ_KIND_BLOCK = 1,
	AMQ_KIND_BLOOM,
	AMQ_KIND_CUCKOO,
	AMQ_KIND_SEMISORT,
	AMQ_KIND_EXACT,
	AMQ_KIND_WINDOW,
	AMQ_KIND_FUSE,
	AMQ_KIND_TIMED,
};

enum amq_hash {
	AMQ_HASH_FAST = 1,
	AMQ_HASH_SIPHASH,
	AMQ_HASH_MULTIPLY_SHIFT,
	AMQ_HASH_JENKINS,
	AMQ_HASH_MURMUR3,
	AMQ_HASH_SUPERFAST,
	AMQ_HASH_MD5,
	AMQ_HASH_SHA1,
	AMQ_HASH_NULL,
};

/**
 * struct amq_goal - what a table was sized for
 * @rate: the false-positive rate at capacity, in parts of %AMQ_RATE_ONE. Timed
 *	has no rate, and takes one as its note.
 * @min_bytes: the least size of a bloom table
 * @max_bytes: its greatest size
 * @bits: in place of @rate: the tag width, or bits a key in the Bloom kinds
 * @min_probes: the least number of hashes of a bloom table
 * @max_probes: its greatest number of hashes
 * @zero: must be zero
 *
 * Zero stands for "not given". The kernel only keeps the goal, so that a later
 * load can size another table alike.
 */
struct amq_goal {
	__le64 rate;
	__le32 min_bytes;
	__le32 max_bytes;
	__le16 bits;
	__u8 min_probes;
	__u8 max_probes;
	__u8 zero[4];
};

/**
 * struct amq_snapshot_shape - everything that decides where a key goes
 * @kind: an &enum amq_kind
 * @key_type: an &enum amq_key_type
 * @hash: an &enum amq_hash
 * @symmetric: 1 if both directions of a flow are one key, otherwise 0
 * @width: the bits of a tag in cuckoo, semisort, exact and fuse, otherwise 0
 * @probes: the number of hashes in bloom, otherwise 0
 * @zero: zero, except as @prefix
 * @prefix: in timed, the length at which packets add an IPv4 and an IPv6 address
 * @cells: 256-bit blocks (block, and each generation of a window), 64-bit
 *	words (bloom), four-tag buckets (cuckoo, semisort, exact), segments in which
 *	a key can start (fuse), or buckets for IPv4 or flows (timed)
 * @capacity: the number of keys that the table was sized for
 * @lifetime: the seconds for which a window remembers a key, or a timed filter's
 *	default timeout; otherwise 0
 * @zero2: zero, except as @cells2
 * @cells2: the tags in a segment (fuse), or the buckets for IPv6 (timed)
 * @seed: the key of the hash
 * @goal: what was asked for
 */
struct amq_snapshot_shape {
	__u8 kind;
	__u8 key_type;
	__u8 hash;
	__u8 symmetric;
	__u8 width;
	__u8 probes;
	union {
		__u8 zero[2];
		__u8 prefix[2];
	};
	__le32 cells;
	__le32 capacity;
	__le32 lifetime;
	union {
		__u8 zero2[4];
		__le32 cells2;
	};
	__le64 seed;
	struct amq_goal goal;
};

/**
 * struct amq_snapshot_header - the start of a snapshot
 * @magic: %AMQ_SNAPSHOT_MAGIC, without its terminator
 * @version: %AMQ_SNAPSHOT_VERSION or %AMQ_SNAPSHOT_TAGGED
 * @folds: how often a bloom table was compressed
 * @shape: the table's shape
 * @count: the keys in each generation of a window, newest first. The other
 *	kinds have one generation.
 * @fold: the cells that the table had before each compression, oldest first,
 *	and then zeros
 */
struct amq_snapshot_header {
	__u8 magic[8];
	__le32 version;
	__le32 folds;
	struct amq_snapshot_shape shape;
	__le64 count[AMQ_GENERATIONS];
	__le32 fold[AMQ_MAX_FOLDS];
};

/**
 * struct amq_section - the start of a part of format 2
 * @tag: what it is
 * @size: the bytes that follow
 */
struct amq_section {
	char tag[4];
	__le32 size;
};

/**
 * struct amq_range_list - the start of a range list
 * @count: how many IPv4 ranges follow, and how many IPv6 ranges after those
 *
 * A range is its first and its last address, in network order. The ranges of
 * a family ascend, and neither overlap nor touch.
 */
struct amq_range_list {
	__le32 count[2];
};

#endif /* _UAPI_AMQ_SNAPSHOT_H */
