// SPDX-License-Identifier: GPL-2.0
/* The validator of snapshots, against damage of every sort. */
#include "fixture.h"
#include "tools/testing/specimen.h"

/*
 * A refusal must come with a sentence. A snapshot that is taken must answer
 * lookups, and encode to the same bytes: so no bit of it went unread.
 */
static bool is_taken(const struct specimen *s)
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
		found(&set, 0, 2 * SPECIMEN_KEYS);
	assert_unchanged(&set, copy, s->size);
	amq_set_destroy(&set);
	return true;
}

static void a_sound_snapshot_is_taken(void **state)
{
	for_each_item(k, sample_kinds) {
		struct specimen s = specimen_of(k);

		assert_true(is_taken(&s));
		seal(s.data, s.size);
		assert_true(is_taken(&s));
	}
}

static void any_other_length_is_refused(void **state)
{
	for_each_item(k, sample_kinds) {
		const struct specimen whole = specimen_of(k);
		size_t size;

		for (size = 0; size < 2 * whole.size; size++) {
			struct specimen s = whole;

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
		const struct specimen whole = specimen_of(k);
		size_t bit;

		for (bit = 0; bit < 8 * whole.size; bit++) {
			struct specimen s = whole;

			s.data[bit / 8] ^= 1 << bit % 8;
			check(!is_taken(&s), "%s, bit %zu", k->name, bit);
		}
	}
}

static void a_changed_bit_under_a_good_checksum_is_refused_or_kept(void **state)
{
	for_each_item(k, sample_kinds) {
		const struct specimen whole = specimen_of(k);
		size_t bit, taken = 0;

		for (bit = 0; bit < 8 * (whole.size - CRC_SIZE); bit++) {
			struct specimen s = whole;

			s.data[bit / 8] ^= 1 << bit % 8;
			seal(s.data, s.size);
			taken += is_taken(&s);
		}
		/* Any seed will do, and none of the unused earlier sizes. */
		assert_in_range(taken, 64, bit - 32 * (AMQ_MAX_FOLDS - 2));
	}
}

static void an_impossible_field_is_refused_by_name(void **state)
{
	for_each_item(k, sample_kinds) {
		const struct specimen whole = specimen_of(k);

		for_each_item(f, forgeries) {
			struct specimen s = whole;

			if (!forge(&s, k->kind, f))
				continue;
			check(!is_taken(&s) && strstr(why, f->words),
			      "%s, row %td: %s", k->name, f - forgeries,
			      why ?: "taken");
		}
	}
}

static void format_2_is_held_to_the_same(void **state)
{
	for_each_item(kind, tagged_kinds) {
		const struct specimen whole = tagged_specimen(*kind);
		/* A time that lies ahead is taken, but not kept as it is. */
		size_t at, kept = whole.size - CRC_SIZE - (*kind == AMQ_KIND_TIMED ? 8 : 0);
		struct specimen s;

		assert_true(is_taken(&whole));
		for (at = CRC_SIZE; at < whole.size + 64; at++) {
			s = whole;
			s.size = at;
			seal(s.data, s.size);
			assert_int_equal(is_taken(&s), at == whole.size);
		}
		assert_non_null(strstr(why, "unknown section"));
		for (at = 0; at < 8 * kept; at++) {
			s = whole;
			s.data[at / 8] ^= 1 << at % 8;
			assert_false(is_taken(&s));
			seal(s.data, s.size);
			is_taken(&s);
		}
		for_each_item(f, tagged_forgeries) {
			s = whole;
			if (forge(&s, *kind, f))
				check(!is_taken(&s) && strstr(why, f->words), "kind %d, row %td: %s",
				      *kind, f - tagged_forgeries, why ?: "taken");
		}
	}
}

/* Whether an empty table is taken once its first word is @word. */
static bool takes_word(enum amq_kind kind, unsigned int bits, u64 word, u64 count)
{
	struct amq_set *set = set_new(shape_of(kind, bits, 1));
	struct specimen s = { .size = amq_snapshot_size(set) };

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

/* Whether a timed table is taken once a ban's key is also in the next slot, with @stamp. */
static bool takes_copy(u32 flipped, u32 stamp)
{
	struct amq_set *set = set_new(shape_of(AMQ_KIND_TIMED, 0, 1));
	struct amq_entry ban = { { 192, 0, 2, 7 }, 4, 32, AMQ_ENTRY_ADD };
	struct specimen s = { .size = amq_snapshot_size(set) };
	struct amq_table *t = table_of(set);
	u8 *key;

	assert_ok(amq_set_entry(set, &ban));
	key = memmem(t->data, t->size, ban.key, 4);
	put_unaligned_be32(get_unaligned_be32(key) ^ flipped, key + 4);
	put_unaligned_le32(stamp, key + 4 - 32);
	t->head.count[0] += !!stamp;
	amq_snapshot_encode(set, s.data);
	set_free(set);
	return is_taken(&s);
}

static void a_ban_that_a_lookup_would_miss_is_refused(void **state)
{
	unsigned int taken = 0;

	assert_true(takes_copy(0xc0000207, 0));
	assert_false(takes_copy(1, 0));
	assert_false(takes_copy(0, 2));

	/* Some other keys belong in this bucket, and some do not. */
	for (u32 flipped = 1; flipped <= 100; flipped++)
		taken += takes_copy(flipped, 2);
	assert_in_range(taken, 1, 99);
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
		cmocka_unit_test(format_2_is_held_to_the_same),
		cmocka_unit_test(a_ban_that_a_lookup_would_miss_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
