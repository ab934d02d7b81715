// SPDX-License-Identifier: GPL-2.0
/* A timed set against an expiry for each entry, on a clock that the test moves. */
#include <time.h>

#include "fixture.h"
#include "table/timed.h"

/* Entries are the prefixes of three lengths over this many addresses of each family. */
#define HOSTS	2048
#define LEVELS	3
#define FOR_EVER U32_MAX

static u32 clock_now = 1700000000;

/* This stands in for the C library's. */
time_t time(time_t *out)
{
	return out ? *out = clock_now : (time_t)clock_now;
}

static u32 expiry[AMQ_FAMILIES][LEVELS][HOSTS];

static struct amq_entry entry_of(enum amq_family family, u32 level, u32 host)
{
	struct amq_entry e = { .key = { 198, 18 }, .key_len = amq_addr_len(family) };

	put_unaligned_be16(host >> 3 * level << 3 * level, e.key + e.key_len - 2);
	e.prefix_len = 8 * e.key_len - 3 * level;
	return e;
}

static struct amq_set *timed_new(u32 capacity)
{
	struct amq_shape shape = sample_shape(AMQ_KIND_TIMED, capacity);

	shape.lifetime = 100;
	assert_ok(amq_shape_fit(&shape, 0, &why));
	return set_new(shape);
}

static void edit(struct amq_set *set)
{
	u32 family = random_below(AMQ_FAMILIES);
	u32 level = random_below(40) ? 0 : random_below(LEVELS);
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
		amq_set_sweep(set);
		assert_int_equal(count_of(set), live);
	}
}

static void a_timed_set_agrees_with_the_model(void **state)
{
	struct amq_set *set = timed_new(1);
	size_t size, first_size = table_of(set)->size;
	u32 round, step;
	u8 *saved;

	for (round = 0; round < 400; round++) {
		for (step = 0; step < 300; step++)
			(step % 4 ? edit : add_as_packet)(set);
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
		struct amq_set *set = timed_new(capacity);
		size_t size = table_of(set)->size;
		struct amq_entry ban = entry_of(AMQ_IPV4, 0, 0);
		unsigned int done;

		for (round = 0; round < 2; round++, clock_now += 101) {
			assert_int_equal(flood(set, 4, round << 24, capacity), capacity);
			assert_int_equal(flood(set, 16, round << 24, capacity), capacity);
			assert_in_range(flood(set, 4, (round << 24) + capacity, 10 * capacity + 99),
					0, capacity / 2 + 20);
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_timed_set_agrees_with_the_model),
		cmocka_unit_test(a_flood_matches_no_stranger_and_its_room_comes_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
