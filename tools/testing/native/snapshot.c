// SPDX-License-Identifier: GPL-2.0
/* The validator of snapshots, against damage of every sort. */
#include "fixture.h"
#include "tools/testing/specimen.h"

#define RATE_AT offsetof(struct amq_snapshot_header, shape.goal.rate)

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

	why.text = NULL;
	if (amq_snapshot_decode(copy, s->size, &parts, &why)) {
		assert_non_null(why.text);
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
			/* The last three sections of a timed one are optional. */
			if (k->kind == AMQ_KIND_TIMED &&
			    (size == whole.size - 16 || size == whole.size - 32 ||
			     size == whole.size - 44))
				continue;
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
		bool expires = amq_kind_ops(k->kind)->expires;
		size_t bit, taken = 0;

		/* A time that lies ahead is taken but not kept, as is the bit of an empty slot. */
		for (bit = 0; bit < 8 * (whole.size - CRC_SIZE - (expires ? 52 : 0)); bit++) {
			struct specimen s = whole;

			s.data[bit / 8] ^= 1 << bit % 8;
			seal(s.data, s.size);
			/* So is a rate, which becomes the note. */
			if (expires && bit / 64 == RATE_AT / 8)
				continue;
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
			check(!is_taken(&s) && strstr(why.text, f->words),
			      "%s, row %td: %s", k->name, f - forgeries,
			      why.text ?: "taken");
		}
	}
}

static void a_note_comes_back_from_its_section_or_from_the_rate(void **state)
{
	struct specimen s = specimen_of(&(struct sample_kind){ "timed", AMQ_KIND_TIMED });
	struct amq_set *set = set_new(shape_of(AMQ_KIND_TIMED, 0, 1));
	size_t size;
	u8 *saved;

	put_unaligned_le64(77, s.data + RATE_AT);
	seal(s.data, s.size);
	assert_ok(amq_set_commit(set, AMQ_OP_RESTORE, s.data, s.size, &why));
	saved = save(set, &size);
	assert_int_equal(size, s.size + 16);
	assert_int_equal(get_unaligned_le64(saved + RATE_AT), 0);
	assert_ok(amq_set_commit(set, AMQ_OP_RESTORE, saved, size, &why));
	assert_int_equal(table_of(set)->head.shape.note, 77);
	assert_unchanged(set, saved, size);
	set_free(set);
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

	assert_ok(amq_set_entry(set, &ban, &why));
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
		cmocka_unit_test(a_note_comes_back_from_its_section_or_from_the_rate),
		cmocka_unit_test(an_impossible_bucket_is_refused),
		cmocka_unit_test(a_ban_that_a_lookup_would_miss_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
