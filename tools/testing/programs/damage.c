// SPDX-License-Identifier: GPL-2.0
/* The kernel refuses a damaged snapshot, and the filter keeps its contents. */
#include "cases.h"
#include "tools/testing/forgery.h"

/* Two lists from make_ranges() and the checksum end a snapshot. */
#define LIST_SIZE	48
#define TAIL_SIZE	(2 * LIST_SIZE + CRC_SIZE)

static struct blob old;
static unsigned int refusals;

/* Returns a snapshot to damage, with room for it to grow. */
static struct blob set_up(struct client *c, enum amq_kind kind)
{
	struct blob b = make_snapshot(make_shape(kind, 8), 4, true);

	old = make_snapshot(make_shape(kind, 8), 2, true);
	succeeds(c, apply(c, "f", AMQ_OP_RESTORE, old));
	b.data = realloc(b.data, 2 * b.size);
	memset(b.data + b.size, 0, b.size);
	return b;
}

/* Takes the operations in turn, onto the filter and onto a free name. */
static void refuse(struct client *c, struct blob b, const char *text)
{
	enum amq_op op = AMQ_OP_RESTORE + refusals % AMQ_OP_XOR;
	int error = apply(c, op <= AMQ_OP_LOAD && refusals & 1 ? "g" : "f", op, b);

	expect(c, error, error == EINVAL || error == E2BIG ? error : EBADMSG, text);
	refusals++;
}

/* @b is whole again, and that it loads shows that only the damage was at fault. */
static void conclude(struct client *c, struct blob b)
{
	check(same(save(c, "f"), old));
	expect(c, ask(c, AMQ_CMD_GET, ATTRS(NAMED("g"))), ENOENT, "");
	succeeds(c, apply(c, "f", AMQ_OP_RESTORE, b));
	check(same(save(c, "f"), b));
}

static void refuse_sealed(struct client *c, struct blob b, const char *text)
{
	b.data = kmemdup(b.data, b.size, 0);
	seal(b.data, b.size);
	refuse(c, b, text);
	free(b.data);
}

static void lengths(struct client *c)
{
	struct blob b = set_up(c, AMQ_KIND_BLOOM);

	for (size_t size = 1; size <= b.size + 64; size++) {
		struct blob resized = { b.data, size };

		if (size == b.size)
			continue;
		refuse(c, resized, "snapshot");
		if (size >= HEADER_SIZE + CRC_SIZE)
			refuse_sealed(c, resized, size < b.size - 2 * LIST_SIZE ||
				      size > b.size ? "does not fit" : "cut short");
	}
	conclude(c, b);
}

static void bits(struct client *c)
{
	struct blob b = set_up(c, AMQ_KIND_BLOOM);

	for (size_t bit = 0; bit < 8 * b.size; bit++) {
		b.data[bit / 8] ^= 1 << bit % 8;
		refuse(c, b, "snapshot");
		b.data[bit / 8] ^= 1 << bit % 8;
	}
	conclude(c, b);
}

/* An @at below zero counts from the end. Kind 0 stands for every kind. */
static const struct lie {
	enum amq_kind kind;
	struct { long at; size_t len; };
	u64 value;
	const char *text;
} lies[] = {
	{ 0, FIELD(magic), 0, "not an amq snapshot" },
	{ 0, FIELD(version), AMQ_SNAPSHOT_VERSION + 1, "version" },
	{ 0, FIELD(folds), 1, "earlier sizes" },
	{ 0, FIELD(folds), U32_MAX, "earlier sizes" },
	{ 0, FIELD(fold[AMQ_MAX_FOLDS - 1]), 1, "earlier sizes" },
	{ 0, FIELD(shape.kind), 0, "unknown kind" },
	{ 0, FIELD(shape.kind), AMQ_KIND_WINDOW + 1, "unknown kind" },
	{ 0, FIELD(shape.key_type), AMQ_KEY_BYTES + 1, "key type" },
	{ 0, FIELD(shape.key_type), AMQ_KEY_U64, "ip keys" },
	{ 0, FIELD(shape.hash), 0, "hash" },
	{ 0, FIELD(shape.hash), AMQ_HASH_NULL + 1, "hash" },
	{ 0, FIELD(shape.symmetric), 1, "symmetric" },
	{ 0, FIELD(shape.symmetric), 2, "reserved" },
	{ 0, FIELD(shape.width), 64, "geometry" },
	{ 0, FIELD(shape.probes), AMQ_MAX_PROBES + 1, "geometry" },
	{ 0, FIELD(shape.zero), 1, "reserved" },
	{ 0, FIELD(shape.zero2), 1, "reserved" },
	{ 0, FIELD(shape.cells), 0, "geometry" },
	{ 0, FIELD(shape.cells), 1 << 22, "does not fit" },
	{ 0, FIELD(shape.cells), 1U << 31, "limit of 1 GiB" },
	{ 0, FIELD(shape.capacity), 0, "capacity" },
	{ 0, FIELD(shape.capacity), AMQ_MAX_CAPACITY + 1, "limit" },
	{ 0, FIELD(shape.lifetime), U32_MAX, "lifetime" },
	{ 0, FIELD(shape.goal.rate), AMQ_RATE_ONE, "goal" },
	{ 0, FIELD(shape.goal.bits), AMQ_MAX_BITS + 1, "goal" },
	{ 0, FIELD(shape.goal.zero), 1, "goal" },
	{ 0, FIELD(count[0]), U64_MAX, "count" },
	{ 0, { -(long)TAIL_SIZE, 4 }, U32_MAX, "limit" },
	{ 0, { -(long)TAIL_SIZE + 4, 4 }, 1000, "cut short" },
	{ 0, { -(long)TAIL_SIZE + 8, 4 }, U32_MAX, "not sorted" },
	{ 0, { -(long)TAIL_SIZE + LIST_SIZE + 16, 1 }, 0xff, "not sorted" },
	{ AMQ_KIND_BLOCK, FIELD(count[1]), 1, "count" },
	{ AMQ_KIND_BLOOM, FIELD(shape.probes), 0, "geometry" },
	{ AMQ_KIND_WINDOW, FIELD(shape.lifetime), 0, "lifetime" },
	{ AMQ_KIND_CUCKOO, FIELD(shape.cells), 9, "geometry" },
	{ AMQ_KIND_CUCKOO, FIELD(shape.capacity), 1000, "geometry" },
	{ AMQ_KIND_CUCKOO, FIELD(count[0]), 3, "does not agree" },
	{ AMQ_KIND_SEMISORT, { HEADER_SIZE, 8 }, U64_MAX, "does not agree" },
	{ AMQ_KIND_EXACT, FIELD(shape.width), 8, "geometry" },
	{ AMQ_KIND_EXACT, FIELD(shape.hash), AMQ_HASH_MD5, "hash" },
	{ AMQ_KIND_EXACT, { HEADER_SIZE, 4 }, U32_MAX, "does not agree" },
};

static void fields(struct client *c)
{
	for (enum amq_kind kind = AMQ_KIND_BLOCK; kind <= AMQ_KIND_WINDOW; kind++) {
		struct blob b = set_up(c, kind);

		for (const struct lie *l = lies; l < lies + ARRAY_SIZE(lies); l++) {
			char *at = b.data + (l->at < 0 ? b.size : 0) + l->at;
			__le64 truth, value = cpu_to_le64(l->value);

			if (l->kind && l->kind != kind)
				continue;
			memcpy(&truth, at, l->len);
			memcpy(at, &value, l->len);
			refuse_sealed(c, b, l->text);
			memcpy(at, &truth, l->len);
		}
		conclude(c, b);
	}
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "lengths", lengths },
		{ "bits", bits },
		{ "fields", fields },
		{}
	};

	run_cases(argv, cases);
	printf("%u snapshots refused\n", refusals);
	return 0;
}
