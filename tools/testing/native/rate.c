// SPDX-License-Identifier: GPL-2.0
/* The table of rates against exact counts, under floods and in races. */
#include <pthread.h>

#include "fixture.h"

/* If this is set, it runs after each of the table's shared accesses, as another CPU might. */
static void (*intruder)(void);

static inline void intrude(void)
{
	if (unlikely(intruder))
		intruder();
}

#undef READ_ONCE
#undef WRITE_ONCE
#define READ_ONCE(place) ({						\
	__auto_type seen = __atomic_load_n(&(place), __ATOMIC_RELAXED);	\
									\
	intrude();							\
	seen;								\
})
#define WRITE_ONCE(place, value) (__atomic_store_n(&(place), value, __ATOMIC_RELAXED), intrude())

#include "table/rate.c"

#define SMALLEST	4096
#define MIB		(1024 * 1024)
#define TOP		100

/* The model knows this many sources and periods. Its periods wrap round. */
#define SOURCES		512
#define PERIODS		4096
#define FIRST_PERIOD	(U32_MAX - 10)

static struct amq_rate *table;
static struct amq_talker sources[SOURCES];
static u32 truth[PERIODS][SOURCES];

static void start(size_t bytes, u64 seed)
{
	amq_rate_free(table);
	table = amq_rate_new(bytes, seed);
	assert_non_null(table);
}

/* Sources come in fours that differ only in family, or in one half. Number 0 is all zeros. */
static void start_model(size_t bytes, u64 seed)
{
	u32 n;

	start(bytes, seed);
	memset(truth, 0, sizeof(truth));
	for (n = 0; n < SOURCES; n++) {
		sources[n] = (struct amq_talker){ .len = n % 4 ? 16 : 4 };
		put_unaligned_be32(n / 4, sources[n].addr);
		sources[n].addr[7] = n % 4 == 2;
		sources[n].addr[15] = n % 4 == 3;
	}
}

static u32 truth_of(u32 n, u32 period)
{
	return __atomic_load_n(&truth[period % PERIODS][n], __ATOMIC_SEQ_CST);
}

static u32 best_truth_of(u32 n, u32 period)
{
	return max(truth_of(n, period), truth_of(n, period - 1));
}

static u32 send_from(u32 n, u32 period)
{
	__atomic_add_fetch(&truth[period % PERIODS][n], 1, __ATOMIC_SEQ_CST);
	return amq_rate_count(table, sources[n].addr, sources[n].len, period);
}

static bool is_counted_fairly(u32 n, u32 period)
{
	u32 count = send_from(n, period);

	return count <= truth_of(n, period);
}

/* Gives SOURCES for an address that nobody has. */
static u32 number_of(struct amq_talker talker)
{
	u32 n = 0;

	talker.packets = 0;
	while (n < SOURCES && memcmp(&talker, &sources[n], sizeof(talker)))
		n++;
	return n;
}

static bool top_is_fair(u32 period)
{
	struct amq_talker top[TOP];
	u32 i, n, listed = amq_rate_top(table, period, top, TOP);
	bool seen[SOURCES] = {};

	for (i = 0; i < listed; i++) {
		n = number_of(top[i]);
		if (n == SOURCES || seen[n])
			return false;
		if (!top[i].packets || top[i].packets > best_truth_of(n, period))
			return false;
		if (i && top[i].packets > top[i - 1].packets)
			return false;
		seen[n] = true;
	}
	return true;
}

static u32 skewed_source(void)
{
	return random_below(1 + random_below(SOURCES));
}

static void assert_top_is_exact(u32 period, u32 most)
{
	struct amq_talker *top = test_calloc(most, sizeof(*top));
	u32 i, n, listed = amq_rate_top(table, period, top, most);
	u32 least = listed == most ? top[most - 1].packets : 0;
	bool seen[SOURCES] = {};

	assert_true(top_is_fair(period));
	for (i = 0; i < listed; i++) {
		n = number_of(top[i]);
		assert_int_equal(top[i].packets, best_truth_of(n, period));
		seen[n] = true;
	}
	for (n = 0; n < SOURCES; n++)
		assert_true(seen[n] || best_truth_of(n, period) <= least);
	test_free(top);
}

static void counts_and_top_are_exact_while_there_is_room(void **state)
{
	u32 i, n, count, round, period = FIRST_PERIOD;

	start_model(MIB, SAMPLE_SEED);
	for (round = 0; round < 40; round++) {
		for (i = random_below(2) ? 50 : 5000; i; i--) {
			n = skewed_source();
			count = send_from(n, period);
			assert_int_equal(count, truth_of(n, period));
		}
		assert_top_is_exact(period, 1);
		assert_top_is_exact(period, TOP);
		assert_top_is_exact(period + 1, TOP);
		assert_top_is_exact(period + 2, TOP);
		period += random_below(4) ? 1 : 2;
	}
	assert_int_equal(amq_rate_top(table, period - 1, NULL, 0), 0);
}

static void a_crowded_table_never_overcounts(void **state)
{
	u32 i, period = FIRST_PERIOD;

	start_model(SMALLEST, SAMPLE_SEED);
	for (i = 0; i < 1000000; i++) {
		period += !random_below(2000);
		assert_true(is_counted_fairly(skewed_source(), period - !random_below(20)));
		if (!random_below(1000))
			assert_true(top_is_fair(period - 1 + random_below(3)));
	}
}

static void a_source_starts_afresh_after_any_idleness(void **state)
{
	struct amq_talker top;
	u32 bit, period = 7;

	start_model(SMALLEST, SAMPLE_SEED);
	for (bit = 1; bit < 32; bit++) {
		assert_int_equal(send_from(0, period), 1);
		assert_int_equal(send_from(0, period), 2);
		period += (1U << bit) + (bit == 31);
		assert_int_equal(amq_rate_top(table, period, &top, 1), 0);
	}
	assert_int_equal(send_from(0, period), 1);
}

static void a_late_packet_leaves_the_new_period_alone(void **state)
{
	start_model(SMALLEST, SAMPLE_SEED);
	assert_int_equal(send_from(0, 8), 1);
	assert_int_equal(send_from(0, 7), 0);
	assert_int_equal(send_from(0, 8), 2);
}

static u64 hash_of(const struct amq_talker *source)
{
	return amq_hash(&table->hasher, source->addr, source->len);
}

static struct bucket *bucket_of(const struct amq_talker *source)
{
	return &table->buckets[amq_scale(hash_of(source) >> 32, table->nr_buckets)];
}

static void a_count_stops_at_its_greatest(void **state)
{
	start_model(SMALLEST, SAMPLE_SEED);
	send_from(0, 1);
	bucket_of(&sources[0])->slots[0].tally.counter += U32_MAX - 2;
	assert_int_equal(send_from(0, 1), U32_MAX);
	assert_int_equal(send_from(0, 1), U32_MAX);
	assert_int_equal(send_from(0, 2), 1);
}

/* Races are between rivals: sources that only their whole addresses tell apart. */
#define RIVALS 12

static bool is_rival(const struct amq_talker *source)
{
	return bucket_of(source) == table->buckets && !(hash_of(source) & 0xff00);
}

/* The first two differ only in family. The others share one half or the other with them. */
static void start_race(void)
{
	static u64 seed;
	u32 n, word = 0;

	start_model(SMALLEST, seed);
	while (!is_rival(&sources[0]) || !is_rival(&sources[1]))
		amq_hasher_init(&table->hasher, AMQ_HASH_FAST, ++seed, &why);
	for (n = 2; n < RIVALS; n++) {
		sources[n] = sources[1];
		do
			put_unaligned_be32(++word, sources[n].addr + 4 + n % 2 * 8);
		while (!is_rival(&sources[n]));
	}
}

static u32 cell_of(const struct amq_talker *source)
{
	return amq_scale(hash_of(source), DOOR_CELLS);
}

static void two_senders_that_take_turns_at_a_cell_both_get_in(void **state)
{
	struct amq_talker *one = &sources[SLOTS], *other = &sources[SLOTS + 1];
	u32 n, word = 0;

	start_race();
	do
		put_unaligned_be32(++word, other->addr);
	while (!is_rival(other) || cell_of(other) != cell_of(one));
	for (n = 0; n < SLOTS + 2; n++)
		send_from(n, 1);
	assert_int_not_equal(send_from(SLOTS, 1), 0);
	assert_int_not_equal(send_from(SLOTS + 1, 1), 0);
}

static void a_newcomer_outlasts_sources_that_have_fallen_silent(void **state)
{
	u32 i, count = 0;

	start_race();
	for (i = 0; i < 10 * SLOTS; i++)
		send_from(i % SLOTS, 1);
	for (i = 0; i < 100; i++) {
		count = send_from(SLOTS, 1);
		send_from(SLOTS + 1 + i % (RIVALS - SLOTS - 1), 1);
	}
	assert_in_range(count, 90, 100);
}

static u32 race_period;
static bool unfair;

static void race_once(u32 dice)
{
	u32 period = __atomic_load_n(&race_period, __ATOMIC_RELAXED) - !(dice & 0x7);
	u32 n = amq_scale(dice, dice & 0x8 ? RIVALS : 2);

	if (!(dice & 0xff0 ? is_counted_fairly(n, period) : top_is_fair(period)))
		__atomic_store_n(&unfair, true, __ATOMIC_RELAXED);
}

static void send_meanwhile(void)
{
	u32 i;

	if (random_below(16))
		return;
	intruder = NULL;
	race_period += !random_below(8);
	for (i = random_below(32); i; i--)
		race_once(random_below(U32_MAX) | 0x10);
	intruder = send_meanwhile;
}

static void a_cpu_that_stalls_anywhere_never_overcounts(void **state)
{
	u32 round;

	for (round = 0; round < 20; round++) {
		start_race();
		unfair = false;
		race_period = FIRST_PERIOD;
		intruder = send_meanwhile;
		while (race_period - FIRST_PERIOD < PERIODS / 2)
			race_once(random_below(U32_MAX) & ~(random_below(200) ? 0 : 0xff0));
		intruder = NULL;
		assert_false(unfair);
	}
}

static void look_meanwhile(void)
{
	intruder = NULL;
	unfair |= !random_below(16) && !top_is_fair(race_period);
	intruder = look_meanwhile;
}

static void top_never_shows_half_of_a_change(void **state)
{
	u32 i;

	start_race();
	unfair = false;
	intruder = look_meanwhile;
	for (i = 0; i < 5000; i++) {
		race_period = i / 50;
		send_from(random_below(1 + random_below(RIVALS)), race_period);
	}
	intruder = NULL;
	assert_false(unfair);
}

#define THREADS 4

static pthread_barrier_t line;

static void run_threads(void *(*work)(void *))
{
	pthread_t threads[THREADS];
	uintptr_t i;

	assert_ok(pthread_barrier_init(&line, NULL, THREADS));
	for (i = 0; i < THREADS; i++)
		assert_ok(pthread_create(&threads[i], NULL, work, (void *)i));
	for (i = 0; i < THREADS; i++)
		assert_ok(pthread_join(threads[i], NULL));
	pthread_barrier_destroy(&line);
}

static void *race(void *thread)
{
	u32 i;

	pthread_barrier_wait(&line);
	for (i = 0; i < 1000 * (PERIODS / THREADS - 1); i++) {
		if (!(i % 1000))
			__atomic_add_fetch(&race_period, 1, __ATOMIC_RELAXED);
		race_once(sample_scatter(i * THREADS + (uintptr_t)thread));
	}
	return NULL;
}

static void threads_never_overcount(void **state)
{
	start_race();
	unfair = false;
	race_period = FIRST_PERIOD;
	run_threads(race);
	assert_false(unfair);
}

#define SPREAD_RATE 2000000

static void *send_a_share(void *thread)
{
	u32 i;

	pthread_barrier_wait(&line);
	for (i = 0; i < 2 * SPREAD_RATE / THREADS; i++)
		amq_rate_count(table, sources[0].addr, sources[0].len, 1);
	return NULL;
}

static void a_source_spread_over_threads_is_caught(void **state)
{
	start_model(MIB, SAMPLE_SEED);
	/* Unlike a CPU, a thread can be preempted while it holds the lock to enter. */
	send_from(0, 1);
	run_threads(send_a_share);
	assert_in_range(send_from(0, 1), SPREAD_RATE + 1, 2 * SPREAD_RATE + 2);
}

static void count_meanwhile(void)
{
	intruder = NULL;
	send_from(0, 1);
	intruder = count_meanwhile;
}

static void a_packet_that_another_overtakes_is_still_counted(void **state)
{
	u32 count;

	start_model(SMALLEST, SAMPLE_SEED);
	send_from(0, 1);
	intruder = count_meanwhile;
	count = send_from(0, 1);
	intruder = NULL;
	assert_int_equal(count, truth_of(0, 1));
}

/* Sources are numbered in this order, and then come the forged ones. */
#define HEAVY	100
#define HONEST	10000

struct flood {
	size_t len;
	u32 rate;
	u32 honest;	/* sources at 0.9 of the rate */
	u32 packets;	/* forged ones, in a period */
	u32 repeats;	/* the packets of each forged source */
	u32 at_once;	/* the forged sources that take turns until they have sent those */
};

static u32 send_as(const struct flood *f, u32 number, u32 period)
{
	u8 addr[16] = { 0x20, 0x01, 0x0d, 0xb8 };

	put_unaligned_be32(number, addr + f->len - 4);
	return amq_rate_count(table, addr, f->len, period);
}

/*
 * Runs a period, and returns how many senders at twice the rate passed it. Their packets
 * are evenly spaced, which gives the flood the most time to make the table forget them.
 */
static u32 caught_in(const struct flood *f, u32 period)
{
	u32 step, steps = 2 * f->rate * HEAVY, count, number, caught = 0;
	u32 first = HEAVY + HONEST + period * f->packets, batch = f->repeats * f->at_once;
	u64 honest_packets = (u64)f->honest * (f->rate * 9 / 10);
	u32 forged = 0, honest = 0;
	bool passed[HEAVY] = {};

	for (step = 1; step <= steps; step++) {
		for (; (u64)forged * steps < (u64)f->packets * step; forged++) {
			number = first + forged / batch * f->at_once + forged % f->at_once;
			check(send_as(f, number, period) <= f->repeats, "a forged source passed");
		}
		for (; (u64)honest * steps < honest_packets * step; honest++) {
			count = send_as(f, HEAVY + honest % f->honest, period);
			check(count <= honest / f->honest + 1, "an honest source was overcounted");
		}
		if (send_as(f, step % HEAVY, period) > f->rate && !passed[step % HEAVY]) {
			passed[step % HEAVY] = true;
			caught++;
		}
	}
	return caught;
}

static void assert_caught(struct flood f, u32 periods)
{
	u32 period, caught;

	start(MIB, SAMPLE_SEED + f.rate + f.repeats);
	for (period = 1; period <= periods; period++) {
		caught = caught_in(&f, period);
		check(caught >= 99, "%u caught: %zu bytes, rate %u, %u repeats, period %u",
		      caught, f.len, f.rate, f.repeats, period);
	}
}

static void ten_million_forged_sources_hide_no_heavy_sender(void **state)
{
	size_t len;

	for (len = 4; len <= 16; len *= 4) {
		assert_caught((struct flood){ len, 30, HONEST, 10000000, 1, 1 }, 3);
		assert_caught((struct flood){ len, 1000, HONEST, 10000000, 1, 1 }, 3);
	}
}

/* The bound that the manual gives: packets in a period, for each MiB, over the rate. */
#define BOUND 10000

static void sources_that_repeat_hide_no_heavy_sender_within_the_bound(void **state)
{
	static const u32 repeats[] = { 2, 5, 10, 29 };
	size_t len;
	u32 i;

	for (len = 4; len <= 16; len *= 4) {
		for (i = 0; i < ARRAY_SIZE(repeats); i++) {
			assert_caught((struct flood){ len, 30, 0, 30 * BOUND, repeats[i], 1 }, 3);
			assert_caught((struct flood){ len, 30, 0, 30 * BOUND, repeats[i], BOUND },
				      3);
		}
		assert_caught((struct flood){ len, 1000, 0, 1000 * BOUND, 999, 1 }, 2);
	}
}

static void top_recalls_the_last_period_through_a_flood(void **state)
{
	struct flood f = { 4, 1000, 0, 10000000, 1, 1 };
	struct amq_talker top[HEAVY];
	u32 i;

	start(MIB, SAMPLE_SEED);
	caught_in(&f, 1);
	for (i = 0; i < f.packets; i++)
		send_as(&f, HEAVY + i, 2);
	assert_int_equal(amq_rate_top(table, 2, top, HEAVY), HEAVY);
	for (i = 0; i < HEAVY; i++) {
		assert_in_range(get_unaligned_be32(top[i].addr), 0, HEAVY - 1);
		assert_in_range(top[i].packets, f.rate, 2 * f.rate);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counts_and_top_are_exact_while_there_is_room),
		cmocka_unit_test(a_crowded_table_never_overcounts),
		cmocka_unit_test(a_source_starts_afresh_after_any_idleness),
		cmocka_unit_test(a_late_packet_leaves_the_new_period_alone),
		cmocka_unit_test(a_count_stops_at_its_greatest),
		cmocka_unit_test(two_senders_that_take_turns_at_a_cell_both_get_in),
		cmocka_unit_test(a_newcomer_outlasts_sources_that_have_fallen_silent),
		cmocka_unit_test(a_cpu_that_stalls_anywhere_never_overcounts),
		cmocka_unit_test(top_never_shows_half_of_a_change),
		cmocka_unit_test(threads_never_overcount),
		cmocka_unit_test(a_source_spread_over_threads_is_caught),
		cmocka_unit_test(a_packet_that_another_overtakes_is_still_counted),
		cmocka_unit_test(ten_million_forged_sources_hide_no_heavy_sender),
		cmocka_unit_test(sources_that_repeat_hide_no_heavy_sender_within_the_bound),
		cmocka_unit_test(top_recalls_the_last_period_through_a_flood),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	amq_rate_free(table);
	return failed;
}
