// SPDX-License-Identifier: GPL-2.0
/* The validator of snapshots, against damage of every sort. */
#include "fixture.h"
#include "tools/testing/forgery.h"

#define KEYS		20

/* After the table: two IPv4 ranges, and then one exempt IPv6 range. */
#define RANGES		(8 + 2 * 8)
#define EXEMPTIONS	(8 + 32)

struct sample {
	u8 data[4096];
	size_t size;
};

static struct sample sample_of(const struct sample_kind *k)
{
	static const u8 ipv6[2][16] = { { 0x20, 1, 0xd, 0xb8 }, { 0x20, 2 } };
	struct amq_set *set = set_new(shape_of(k->kind, k->bits, 2 * KEYS));
	struct sample s = {};

	fill(set, 0, KEYS);
	assert_ok(sample_commit_ipv4(set, AMQ_OP_ADD_RANGES, 10, 19));
	assert_ok(sample_commit_ipv4(set, AMQ_OP_ADD_RANGES, 30, 39));
	assert_ok(sample_commit_range(set, AMQ_OP_EXEMPT, ipv6[0], ipv6[1], 16));
	/* From 10 words to 8 to 4. */
	if (k->kind == AMQ_KIND_BLOOM) {
		assert_ok(amq_set_compress(set, 20, &why));
		assert_ok(amq_set_compress(set, 50, &why));
	}
	s.size = amq_snapshot_size(set);
	assert_true(s.size < sizeof(s.data) / 2);
	amq_snapshot_encode(set, s.data);
	set_free(set);
	return s;
}

/*
 * A refusal must come with a sentence. A snapshot that is taken must answer
 * lookups, and encode to the same bytes: so no bit of it went unread.
 */
static bool is_taken(const struct sample *s)
{
	/* No room to spare, so that a sanitizer sees a read past the end. */
	u8 *copy = kmemdup(s->data, s->size, 0);
	struct amq_contents parts;
	struct amq_set set;

	why = NULL;
	if (amq_snapshot_decode(copy, s->size, &parts, &why)) {
		assert_non_null(why);
		free(copy);
		return false;
	}
	assert_ok(amq_set_init(&set, &parts));
	if (set.key_type == AMQ_KEY_IP)
		found(&set, 0, 2 * KEYS);
	assert_unchanged(&set, copy, s->size);
	amq_set_destroy(&set);
	return true;
}

static void a_sound_snapshot_is_taken(void **state)
{
	for_each_item(k, sample_kinds) {
		struct sample s = sample_of(k);

		assert_true(is_taken(&s));
		seal(s.data, s.size);
		assert_true(is_taken(&s));
	}
}

static void any_other_length_is_refused(void **state)
{
	for_each_item(k, sample_kinds) {
		const struct sample whole = sample_of(k);
		size_t size;

		for (size = 0; size < 2 * whole.size; size++) {
			struct sample s = whole;

			if (size == whole.size)
				continue;
			s.size = size;
			check(!is_taken(&s), "%s, %zu bytes", k->name, size);
			if (size < CRC_SIZE)
				continue;
			seal(s.data, s.size);
			check(!is_taken(&s), "%s, %zu sealed", k->name, size);
		}
	}
}

static void any_changed_bit_is_refused(void **state)
{
	for_each_item(k, sample_kinds) {
		const struct sample whole = sample_of(k);
		size_t bit;

		for (bit = 0; bit < 8 * whole.size; bit++) {
			struct sample s = whole;

			s.data[bit / 8] ^= 1 << bit % 8;
			check(!is_taken(&s), "%s, bit %zu", k->name, bit);
		}
	}
}

static void a_changed_bit_under_a_good_checksum_is_refused_or_kept(void **state)
{
	for_each_item(k, sample_kinds) {
		const struct sample whole = sample_of(k);
		size_t bit, taken = 0;

		for (bit = 0; bit < 8 * (whole.size - CRC_SIZE); bit++) {
			struct sample s = whole;

			s.data[bit / 8] ^= 1 << bit % 8;
			seal(s.data, s.size);
			taken += is_taken(&s);
		}
		/* Any seed will do, and none of the unused earlier sizes. */
		assert_in_range(taken, 64, bit - 32 * (AMQ_MAX_FOLDS - 2));
	}
}

/* A place in the range lists, counted back from the end. */
#define LISTS(at, size) { (at) - RANGES - EXEMPTIONS - CRC_SIZE, size }

#define KIND(name)	(1 << AMQ_KIND_##name)
#define TAGS		(KIND(CUCKOO) | KIND(SEMISORT) | KIND(EXACT))
#define ALL		(~0)

static const struct forgery {
	int kinds;
	struct { long at; size_t size; };
	u64 value;
	const char *words;
} forgeries[] = {
	{ ALL, FIELD(magic), 0, "not an amq snapshot" },
	{ ALL, FIELD(version), 0, "version" },
	{ ALL, FIELD(version), AMQ_SNAPSHOT_VERSION + 1, "version" },
	{ ALL, FIELD(shape.kind), 0, "kind" },
	{ ALL, FIELD(shape.kind), AMQ_KIND_WINDOW + 1, "kind" },
	{ ALL, FIELD(shape.key_type), 0, "key type" },
	{ ALL, FIELD(shape.key_type), AMQ_KEY_BYTES + 1, "key type" },
	{ ALL, FIELD(shape.key_type), AMQ_KEY_U64, "ip keys" },
	{ ALL, FIELD(shape.hash), 0, "hash" },
	{ ALL, FIELD(shape.hash), AMQ_HASH_NULL + 1, "hash" },
	{ ALL, FIELD(shape.hash), AMQ_HASH_NULL, "u64" },
	{ KIND(EXACT), FIELD(shape.hash), AMQ_HASH_MD5, "hash" },
	{ ALL, FIELD(shape.symmetric), 1, "symmetric" },
	{ ALL, FIELD(shape.symmetric), 2, "reserved" },
	{ ALL, FIELD(shape.width), 1, "geometry" },
	{ ALL, FIELD(shape.width), 18, "geometry" },
	{ ALL, FIELD(shape.width), 64, "geometry" },
	{ TAGS, FIELD(shape.width), 0, "geometry" },
	{ KIND(EXACT), FIELD(shape.width), 16, "geometry" },
	{ ~KIND(BLOOM), FIELD(shape.probes), 1, "geometry" },
	{ KIND(BLOOM), FIELD(shape.probes), 0, "geometry" },
	{ ALL, FIELD(shape.probes), AMQ_MAX_PROBES + 1, "geometry" },
	{ ALL, FIELD(shape.zero), 0x100, "reserved" },
	{ ALL, FIELD(shape.zero2), 0x1000000, "reserved" },
	{ ALL, FIELD(shape.cells), 0, "geometry" },
	{ TAGS, FIELD(shape.cells), 1001, "geometry" },
	{ ALL, FIELD(shape.cells), 1000, "size" },
	{ ALL, FIELD(shape.cells), U32_MAX - 1, "limit" },
	{ ALL, FIELD(shape.capacity), 0, "capacity" },
	{ ALL, FIELD(shape.capacity), AMQ_MAX_CAPACITY + 1, "limit" },
	{ TAGS, FIELD(shape.capacity), 1000, "geometry" },
	{ ~KIND(WINDOW), FIELD(shape.lifetime), 1, "lifetime" },
	{ KIND(WINDOW), FIELD(shape.lifetime), 0, "lifetime" },
	{ KIND(WINDOW), FIELD(shape.lifetime), AMQ_MAX_LIFETIME + 1, "limit" },
	{ ALL, FIELD(shape.goal.rate), AMQ_RATE_ONE, "goal" },
	{ ALL, FIELD(shape.goal.bits), AMQ_MAX_BITS + 1, "goal" },
	{ ALL, FIELD(shape.goal.min_bytes), AMQ_MAX_TABLE_BYTES + 1, "goal" },
	{ ALL, FIELD(shape.goal.max_bytes), AMQ_MAX_TABLE_BYTES + 1, "goal" },
	{ ALL, FIELD(shape.goal.min_probes), AMQ_MAX_PROBES + 1, "goal" },
	{ ALL, FIELD(shape.goal.max_probes), AMQ_MAX_PROBES + 1, "goal" },
	{ ALL, FIELD(shape.goal.zero), 1, "goal" },
	{ ALL, FIELD(count[0]), U64_MAX, "count" },
	{ ~KIND(WINDOW), FIELD(count[1]), 1, "count" },
	{ ALL, FIELD(count[2]), U64_MAX, "count" },
	{ TAGS, FIELD(count[0]), KEYS - 1, "does not agree" },
	{ TAGS, FIELD(count[0]), KEYS + 1, "does not agree" },
	{ ALL, FIELD(folds), 1, "earlier sizes" },
	{ ALL, FIELD(folds), 3, "earlier sizes" },
	{ ALL, FIELD(folds), AMQ_MAX_FOLDS + 1, "earlier sizes" },
	{ ALL, FIELD(fold[0]), U32_MAX, "earlier sizes" },
	{ ALL, FIELD(fold[1]), 10, "earlier sizes" },
	{ ALL, FIELD(fold[1]), 4, "earlier sizes" },
	{ ALL, FIELD(fold[AMQ_MAX_FOLDS - 1]), 1, "earlier sizes" },
	{ ALL, LISTS(0, 4), AMQ_MAX_RANGES + 1, "limit" },
	{ ALL, LISTS(0, 8), U64_MAX, "limit" },
	{ ALL, LISTS(4, 4), 1000, "cut short" },
	/* The first range runs backwards, overlaps the second, touches it. */
	{ ALL, LISTS(15, 1), 9, "sorted and merged" },
	{ ALL, LISTS(15, 1), 30, "sorted and merged" },
	{ ALL, LISTS(15, 1), 29, "sorted and merged" },
	{ ALL, LISTS(RANGES + 4, 4), 0, "size" },
	{ ALL, LISTS(RANGES + 8, 1), 0xff, "sorted and merged" },
};

static void an_impossible_field_is_refused_by_name(void **state)
{
	for_each_item(k, sample_kinds) {
		const struct sample whole = sample_of(k);

		for_each_item(f, forgeries) {
			const __le64 value = cpu_to_le64(f->value);
			struct sample s = whole;

			if (!(f->kinds & 1 << k->kind))
				continue;
			memcpy(s.data + (f->at < 0 ? s.size : 0) + f->at, &value,
			       f->size);
			seal(s.data, s.size);
			check(!is_taken(&s) && strstr(why, f->words),
			      "%s, row %td: %s", k->name, f - forgeries,
			      why ?: "taken");
		}
	}
}

/* Whether an empty table is taken once its first word is @word. */
static bool takes_word(enum amq_kind kind, unsigned int bits, u64 word, u64 count)
{
	struct amq_set *set = set_new(shape_of(kind, bits, 1));
	struct sample s = { .size = amq_snapshot_size(set) };

	put_unaligned_le64(word, table_of(set)->data);
	table_of(set)->head.count[0] = count;
	amq_snapshot_encode(set, s.data);
	set_free(set);
	return is_taken(&s);
}

static void an_impossible_bucket_is_refused(void **state)
{
	/* Four nibbles of 15 have the last code. */
	assert_true(takes_word(AMQ_KIND_SEMISORT, 17, 3875ULL << 52, 4));
	assert_false(takes_word(AMQ_KIND_SEMISORT, 17, 3876ULL << 52, 0));

	/* Six buckets have runs of up to 715,827,883 addresses. */
	assert_true(takes_word(AMQ_KIND_EXACT, 0, 2 * 715827883, 1));
	assert_false(takes_word(AMQ_KIND_EXACT, 0, 2 * 715827884, 1));
	assert_false(takes_word(AMQ_KIND_EXACT, 0, 1, 1));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sound_snapshot_is_taken),
		cmocka_unit_test(any_other_length_is_refused),
		cmocka_unit_test(any_changed_bit_is_refused),
		cmocka_unit_test(a_changed_bit_under_a_good_checksum_is_refused_or_kept),
		cmocka_unit_test(an_impossible_field_is_refused_by_name),
		cmocka_unit_test(an_impossible_bucket_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
