// SPDX-License-Identifier: GPL-2.0
/* A timed set against an expiry for each entry, on a clock that the test moves. */
#include <time.h>

#include "fixture.h"
#include "table/timed.h"
#include "table/timed_slots.h"
#include "tools/testing/seal.h"

/* Entries are the prefixes of three lengths over this many addresses of each family. */
#define HOSTS	2048
#define LEVELS	3
#define FOR_EVER U32_MAX

static u32 clock_now = 1800000000;

/* This stands in for the C library's. */
time_t time(time_t *out)
{
	return out ? *out = clock_now : (time_t)clock_now;
}

static u32 expiry[AMQ_FAMILIES][LEVELS][HOSTS];

/* Host 0 has the key of an empty slot. */
static struct amq_entry entry_of(enum amq_family family, u32 level, u32 host)
{
	struct amq_entry e = { .key_len = amq_addr_len(family) };

	put_unaligned_be16(host >> 3 * level << 3 * level, e.key + e.key_len - 2);
	e.prefix_len = 8 * e.key_len - 3 * level;
	return e;
}

static struct amq_set *timed_new(u32 capacity, enum amq_hash hash)
{
	struct amq_shape shape = sample_shape(AMQ_KIND_TIMED, capacity);

	shape.hash = hash;
	shape.lifetime = 100;
	assert_ok(amq_shape_fit(&shape, 0, &why));
	return set_new(shape);
}

static void edit(struct amq_set *set, u32 levels)
{
	u32 family = random_below(AMQ_FAMILIES);
	u32 level = random_below(40) ? 0 : random_below(levels);
	u32 host = random_below(HOSTS), *mine = &expiry[family][level][host >> 3 * level];
	struct amq_entry e = entry_of(family, level, host);
	bool there = *mine > clock_now;
	u32 timeout = random_below(300);
	unsigned int done;

	e.op = random_below(2) ? AMQ_ENTRY_ADD : AMQ_ENTRY_ADD + random_below(5);
	e.time = timeout;
	assert_ok(amq_set_entries(set, &e, 1, &done, &why));
	assert_int_equal(e.found, there);
	assert_int_equal(done, there ? e.op != AMQ_ENTRY_ADD_NEW : e.op != AMQ_ENTRY_DEL_OLD);
	if (e.op == AMQ_ENTRY_ADD || (e.op == AMQ_ENTRY_ADD_NEW && !there))
		*mine = timeout ? clock_now + timeout + 1 : FOR_EVER;
	if (e.op == AMQ_ENTRY_DEL || e.op == AMQ_ENTRY_DEL_OLD)
		*mine = 0;
	else
		assert_int_equal(e.time, *mine > clock_now && *mine != FOR_EVER ? *mine : 0);
}

/* A refusal changes nothing, and an add never shortens. */
static void add_as_packet(struct amq_set *set)
{
	u32 family = random_below(AMQ_FAMILIES), host = random_below(HOSTS);
	struct amq_entry e = entry_of(family, 0, host);
	int ret = amq_set_test_and_add(set, e.key, e.key_len);
	u32 *mine = &expiry[family][0][host];

	assert_true(ret == (*mine > clock_now) || (ret == -ENOSPC && *mine <= clock_now));
	if (ret >= 0)
		*mine = max(*mine, (u32)clock_now + 101);
}

static void compare(struct amq_set *set, bool sweep)
{
	u32 family, level, host, live = 0, listed = 0;
	struct amq_entry e;
	u64 cursor = 0;

	for (family = 0; family < AMQ_FAMILIES; family++) {
		for (host = 0; host < HOSTS; host++) {
			bool covered = false;

			for (level = 0; level < LEVELS; level++) {
				covered |= expiry[family][level][host >> 3 * level] > clock_now;
				live += expiry[family][level][host] > clock_now;
			}
			e = entry_of(family, 0, host);
			check(amq_set_lookup(set, e.key, e.key_len) == AMQ_YES * covered,
			      "family %u, host %u", family, host);
		}
	}
	for (; amq_timed_next(table_of(set), &cursor, &e); listed++) {
		level = (8 * e.key_len - e.prefix_len) / 3;
		host = get_unaligned_be16(e.key + e.key_len - 2) >> 3 * level;
		assert_int_equal(e.time ?: FOR_EVER, expiry[e.key_len == 16][level][host]);
	}
	assert_int_equal(listed, live);
	if (sweep) {
		amq_set_sweep(set, SIZE_MAX);
		assert_int_equal(count_of(set), live);
	}
}

static void agrees_with_the_model(enum amq_hash hash, u32 levels)
{
	struct amq_set *set = timed_new(1, hash);
	size_t size, first_size = table_of(set)->size;
	u32 round, step;
	u8 *saved;

	memset(expiry, 0, sizeof(expiry));
	for (round = 0; round < 400; round++) {
		for (step = 0; step < 300; step++) {
			if (step % 4)
				edit(set, levels);
			else
				add_as_packet(set);
		}
		saved = random_below(8) ? NULL : save(set, &size);
		clock_now += random_below(30);
		if (saved)
			assert_ok(amq_set_commit(set, AMQ_OP_RESTORE, saved, size, &why));
		free(saved);
		compare(set, !random_below(4));
	}
	assert_true(table_of(set)->size > 16 * first_size);
	set_free(set);
}

static void a_timed_set_agrees_with_the_model(void **state)
{
	agrees_with_the_model(AMQ_HASH_FAST, LEVELS);
	agrees_with_the_model(AMQ_HASH_SIPHASH, LEVELS);
}

/* Its IPv4 lookups take a path of their own. */
static void a_set_without_prefixes_agrees_with_the_model(void **state)
{
	agrees_with_the_model(AMQ_HASH_FAST, 1);
}

static u32 flood(struct amq_set *set, size_t len, u32 first, u32 count)
{
	u32 i, taken = 0;
	u8 key[16];

	for (i = 0; i < count; i++) {
		int ret = amq_set_test_and_add(set, sample_keys(key, len, first + i, 1).data, len);

		assert_true(!ret || ret == -ENOSPC);
		assert_int_equal(amq_set_lookup(set, key, len), ret ? AMQ_NO : AMQ_YES);
		taken += !ret;
	}
	return taken;
}

static void a_flood_matches_no_stranger_and_its_room_comes_back(void **state)
{
	u32 capacity, round;

	for (capacity = 1; capacity <= 100000; capacity *= 10) {
		struct amq_set *set = timed_new(capacity, AMQ_HASH_FAST);
		size_t size = table_of(set)->size;
		struct amq_entry ban = entry_of(AMQ_IPV4, 0, 0);
		unsigned int done;

		for (round = 0; round < 2; round++, clock_now += 101) {
			amq_set_sweep(set, SIZE_MAX);
			assert_int_equal(flood(set, 4, round << 24, capacity), capacity);
			assert_int_equal(flood(set, 16, round << 24, capacity), capacity);
			assert_ok(flood(set, 4, (round << 24) + capacity, 10 * capacity + 99));
			assert_int_equal(found(set, SAMPLE_ABSENT, 100000), 0);
			/* The flood has left the operator room. */
			ban.op = AMQ_ENTRY_ADD;
			ban.time = 1;
			assert_ok(amq_set_entries(set, &ban, 1, &done, &why));
			assert_int_equal(table_of(set)->size, size);
		}
		set_free(set);
	}
}

static void ban(struct amq_set *set, u32 first, u32 count, u32 timeout)
{
	struct amq_entry e = { .key_len = 4, .prefix_len = 32, .op = AMQ_ENTRY_ADD };
	unsigned int done;

	while (count--) {
		sample_keys(e.key, 4, first + count, 1);
		e.time = timeout;
		assert_ok(amq_set_entries(set, &e, 1, &done, &why));
	}
}

/* A packet asks this before it takes the set's lock. */
static void a_full_trap_refuses_before_the_lock(void **state)
{
	struct amq_set *set = timed_new(1000, AMQ_HASH_FAST);
	const struct amq_table *t = table_of(set);
	u8 key[4];
	u64 hash;

	sample_keys(key, 4, SAMPLE_ABSENT, 1);
	assert_ok(t->ops->foresee(t, key, 4, &hash));
	assert_int_equal(flood(set, 4, 0, 1000), 1000);
	for (u32 i = 0; i < 1000; i++) {
		sample_keys(key, 4, SAMPLE_ABSENT + i, 1);
		assert_int_equal(t->ops->foresee(t, key, 4, &hash), -ENOSPC);
	}
	set_free(set);
}

static void a_table_gives_back_the_memory_of_bans_that_ended(void **state)
{
	struct amq_set *set = timed_new(1000, AMQ_HASH_FAST);
	size_t size = table_of(set)->size;

	ban(set, 0, 100, 200);
	ban(set, 100, 50000, 100);
	amq_set_shrink(set);
	assert_true(table_of(set)->size > 10 * size);
	for (u32 left = 200; left;) {
		left -= 100;
		clock_now += 101;
		amq_set_sweep(set, SIZE_MAX);
		amq_set_shrink(set);
		assert_in_range(table_of(set)->size, size, left ? 2 * size : size);
		assert_int_equal(found(set, 0, 1000), left);
	}
	set_free(set);
}

/* Saves at the present time, and restores at @then. */
static void reboot(struct amq_set **set, u32 then)
{
	size_t size;
	u8 *saved = save(*set, &size);

	set_free(*set);
	clock_now = then;
	*set = timed_new(1, AMQ_HASH_FAST);
	assert_ok(amq_set_commit(*set, AMQ_OP_RESTORE, saved, size, &why));
	free(saved);
}

static void senders_keep_to_the_capacity_of_a_table_that_grew(void **state)
{
	struct amq_set *set = timed_new(1000, AMQ_HASH_FAST);

	ban(set, 0, 20000, 0);
	assert_int_equal(flood(set, 4, 1 << 24, 100000), 1000);
	assert_int_equal(flood(set, 16, 1 << 24, 600), 600);
	reboot(&set, clock_now + 1);
	assert_int_equal(flood(set, 4, 2 << 24, 100000), 0);
	assert_int_equal(flood(set, 16, 2 << 24, 100000), 400);
	reboot(&set, clock_now + 101);
	amq_set_sweep(set, SIZE_MAX);
	assert_int_equal(flood(set, 4, 3 << 24, 100000), 1000);
	set_free(set);
}

static void assert_ends_in(struct amq_set *set, u32 count, u32 seconds)
{
	clock_now += seconds;
	assert_int_equal(found(set, 0, count), count);
	clock_now++;
	assert_int_equal(found(set, 0, count), 0);
}

static void a_ban_lasts_what_it_had_left_under_a_clock_that_is_behind(void **state)
{
	const u32 day = 86400, start = clock_now, unset = 1000;
	/* The time at each boot, and how long the ban then has. Saving takes no time. */
	const u32 boots[][3] = {
		{ unset, unset, 3600 }, { start, start - day, 3600 },
		{ unset, start + 300 * day, 3600 }, { start, start + 300 * day, 3600 },
		{ start + 200 * day + 600, start + 200 * day + 1000, 2600 },
	};

	for_each_item(boot, boots) {
		struct amq_set *set;

		clock_now = start;
		set = timed_new(1, AMQ_HASH_FAST);
		clock_now += 200 * day;
		ban(set, 0, 10, 3600);
		reboot(&set, (*boot)[0]);
		reboot(&set, (*boot)[1]);
		assert_ends_in(set, 10, (*boot)[2]);
		set_free(set);
	}
}

/* Such a snapshot does not say what its clock read. */
static void no_ban_of_an_older_snapshot_outlasts_the_limit(void **state)
{
	struct amq_set *set = timed_new(1, AMQ_HASH_FAST);
	size_t size;
	u8 *saved;

	clock_now += 200 * 86400;
	ban(set, 0, 10, 3600);
	saved = save(set, &size);
	seal(saved, size -= 32);
	clock_now -= 300 * 86400;
	assert_ok(amq_set_commit(set, AMQ_OP_RESTORE, saved, size, &why));
	assert_ends_in(set, 10, AMQ_MAX_LIFETIME);
	free(saved);
	set_free(set);
}

static void senders_in_sequence_have_the_whole_capacity(void **state)
{
	/* The length of the key, and where the sequence counts: IPv4, IPv6, and its /64. */
	static const u8 sequences[][2] = { { 4, 0 }, { 16, 12 }, { 16, 4 } };
	const u32 capacity = 100000;

	for_each_item(sequence, sequences) {
		struct amq_set *set = timed_new(capacity, AMQ_HASH_FAST);
		u8 key[16] = { 0x20, 0x01, 0x0d, 0xb8 };

		for (u32 i = 0; i < capacity; i++) {
			put_unaligned_be32(i, key + (*sequence)[1]);
			assert_ok(amq_set_test_and_add(set, key, (*sequence)[0]));
		}
		set_free(set);
	}
}

/* With the seed: the next key whose buckets are both in the first 256th of any table. */
static struct amq_entry aim(const struct amq_set *set, size_t len)
{
	struct amq_entry e = { .key_len = len, .prefix_len = 8 * len, .op = AMQ_ENTRY_ADD };
	static u32 number = 1 << 24;

	do {
		sample_keys(e.key, len, number++, 1);
	} while (amq_hash(&table_of(set)->hasher, e.key, len) & 0xff000000ff000000);
	return e;
}

static void aimed_keys_get_adds_refused_and_do_no_more(void **state)
{
	for (size_t len = 4; len <= 16; len += 12) {
		struct amq_set *set = timed_new(1000, AMQ_HASH_FAST);
		size_t size = table_of(set)->size;
		struct amq_entry e, bans[40];
		unsigned int i, done, taken = 0;

		for (i = 0; i < 20; i++) {
			e = aim(set, len);
			taken += !amq_set_test_and_add(set, e.key, len);
		}
		assert_int_equal(taken, 7);
		assert_int_equal(flood(set, len, 0, 500), 500);
		assert_int_equal(table_of(set)->size, size);

		/* The operator's own adds double the table once, and then it is too empty. */
		for (i = 0; i < ARRAY_SIZE(bans); i++)
			bans[i] = aim(set, len);
		assert_refused(amq_set_entries(set, bans, ARRAY_SIZE(bans), &done, &why), -ENOSPC,
			       "new seed");
		assert_in_range(table_of(set)->size, size + 1, 2 * size);
		for (i = 0; i < ARRAY_SIZE(bans); i++)
			assert_int_equal(!!amq_set_lookup(set, bans[i].key, len), i < done);
		assert_int_equal(flood(set, len, 500, 500), 500 - taken);
		assert_int_equal(found(set, SAMPLE_ABSENT, 100000), 0);
		set_free(set);
	}
}

/* This is a flush with no memory for a second table. Listing a filter sweeps it. */
static void a_table_that_is_swept_while_it_is_cleared_ends_up_empty(void **state)
{
	struct amq_set *set = timed_new(100000, AMQ_HASH_FAST);
	struct amq_entry prefix = entry_of(AMQ_IPV4, 1, 0);
	struct amq_table *t = table_of(set);
	const struct timed *notes = timed_of(t);
	size_t size;
	u8 *saved;

	prefix.op = AMQ_ENTRY_ADD;
	assert_ok(amq_set_entry(set, &prefix, &why));
	assert_int_equal(flood(set, 4, 0, 1000), 1000);
	clock_now += 101;
	for (size_t at = 0; at < t->size; amq_set_sweep(set, SIZE_MAX))
		at = amq_table_clear_piece(t, at);
	assert_int_equal(count_of(set), 0);

	/* A length that seemed to be in use would slow every lookup. */
	assert_int_equal(notes->in_use[AMQ_IPV4][0], 0);
	assert_ok(amq_set_entry(set, &prefix, &why));
	prefix.op = AMQ_ENTRY_DEL;
	assert_ok(amq_set_entry(set, &prefix, &why));
	assert_int_equal(notes->in_use[AMQ_IPV4][0], 0);

	assert_int_equal(flood(set, 4, 0, 10), 10);
	saved = save(set, &size);
	assert_ok(amq_set_commit(set, AMQ_OP_RESTORE, saved, size, &why));
	assert_int_equal(count_of(set), 10);
	free(saved);
	set_free(set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_timed_set_agrees_with_the_model),
		cmocka_unit_test(a_set_without_prefixes_agrees_with_the_model),
		cmocka_unit_test(a_flood_matches_no_stranger_and_its_room_comes_back),
		cmocka_unit_test(senders_keep_to_the_capacity_of_a_table_that_grew),
		cmocka_unit_test(a_full_trap_refuses_before_the_lock),
		cmocka_unit_test(a_table_gives_back_the_memory_of_bans_that_ended),
		cmocka_unit_test(a_ban_lasts_what_it_had_left_under_a_clock_that_is_behind),
		cmocka_unit_test(no_ban_of_an_older_snapshot_outlasts_the_limit),
		cmocka_unit_test(senders_in_sequence_have_the_whole_capacity),
		cmocka_unit_test(aimed_keys_get_adds_refused_and_do_no_more),
		cmocka_unit_test(a_table_that_is_swept_while_it_is_cleared_ends_up_empty),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
