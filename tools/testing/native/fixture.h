/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of the table code share. */
#ifndef AMQ_NATIVE_FIXTURE_H
#define AMQ_NATIVE_FIXTURE_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>
#include <linux/err.h>

#include "kunit/samples.h"
#include "shape/kinds.h"

/* The sentence of the last refusal. */
static struct amq_why why;

/* An assertion that says which of many cases failed. */
#define check(condition, ...) do {					\
	if (!(condition)) {						\
		char text[256];						\
									\
		snprintf(text, sizeof(text), __VA_ARGS__);		\
		_assert_true(false, text, __FILE__, __LINE__);		\
	}								\
} while (0)

#define assert_ok(err) assert_int_equal(err, 0)

#define assert_refused(err, wanted, words) do {				\
	const char *phrase = words;					\
									\
	assert_int_equal(err, wanted);					\
	check(strstr(why.text, phrase), "no '%s' in '%s'", phrase, why.text);\
} while (0)

/* The same sequence on every run. */
static inline u32 random_below(u32 limit)
{
	static u32 drawn = SAMPLE_SEED;

	return amq_scale(sample_scatter(drawn++), limit);
}

static inline struct amq_shape shape_of(enum amq_kind kind, unsigned int bits,
					u32 capacity)
{
	struct amq_shape shape = sample_shape(kind, capacity);

	assert_ok(amq_shape_fit(&shape, bits, &why));
	return shape;
}

/* Sizes @shape as amqctl does. */
static inline struct amq_shape sized(struct amq_shape shape, double rate)
{
	shape.goal.rate = cpu_to_le64(rate * AMQ_RATE_ONE);
	assert_ok(sizing_fit(&shape));
	return shape;
}

static inline struct amq_set *set_new(struct amq_shape shape)
{
	struct amq_contents parts = { .table = amq_table_new(&shape, &why) };
	struct amq_set *set = malloc(sizeof(*set));

	assert_false(IS_ERR(parts.table));
	assert_non_null(set);
	assert_ok(amq_set_init(set, &parts));
	return set;
}

static inline void set_free(struct amq_set *set)
{
	amq_set_destroy(set);
	free(set);
}

static inline struct amq_table *table_of(const struct amq_set *set)
{
	return amq_set_locked(set)->table;
}

static inline u64 count_of(const struct amq_set *set)
{
	return amq_head_count(&table_of(set)->head);
}

/* Writes the key with a number, and returns its length. */
typedef size_t key_fn(u8 *key, u32 number);

#define KEY_ROOM 64

static inline size_t random_ipv4(u8 *key, u32 number)
{
	return sample_keys(key, 4, number, 1).len;
}

/* The chunk that starts at number @first. It lasts until the next call. */
static inline struct amq_keys chunk_of(key_fn *make, u32 first, u32 left)
{
	static u8 room[AMQ_CHUNK * KEY_ROOM];
	struct amq_keys keys = { room, 0, min_t(u32, left, AMQ_CHUNK) };
	u32 i;

	for (i = 0; i < keys.count; i++)
		keys.len = make(room + i * keys.len, first + i);
	return keys;
}

/* Adds keys until one is refused, never growing, and returns how many. */
static inline u32 add_keys(struct amq_set *set, key_fn *make, u32 first,
			   u32 count)
{
	unsigned int i, done;
	int err = 0;

	for (i = 0; i < count && !err; i += done)
		err = amq_set_add_batch(set, chunk_of(make, first + i, count - i),
					&done);
	return i;
}

static inline u32 find_keys(const struct amq_set *set, key_fn *make, u32 first,
			    u32 count)
{
	u8 answers[AMQ_CHUNK];
	u32 i, hits = 0;

	for (i = 0; i < count; i += AMQ_CHUNK)
		hits += amq_set_lookup_batch(set, chunk_of(make, first + i, count - i),
					     answers).hits;
	return hits;
}

static inline struct amq_set *fill(struct amq_set *set, u32 first, u32 count)
{
	assert_int_equal(add_keys(set, random_ipv4, first, count), count);
	return set;
}

static inline u32 found(const struct amq_set *set, u32 first, u32 count)
{
	return find_keys(set, random_ipv4, first, count);
}

/* Within five deviations of sampling, and a share @slack for the table's luck. */
static inline bool is_near(double observed, double expected, double slack)
{
	return fabs(observed - expected) <= 5 * sqrt(expected) + slack * expected +
					    (expected > 0);
}

static inline double expected_rate(const struct amq_set *set)
{
	return sizing_rate(&table_of(set)->head);
}

/* Returns a snapshot for free(). */
static inline u8 *save(struct amq_set *set, size_t *size)
{
	u8 *data;

	*size = amq_snapshot_size(set);
	data = malloc(*size);
	assert_non_null(data);
	amq_snapshot_encode(set, data);
	return data;
}

/* Compares the set with a snapshot of it, and frees that. */
static inline void assert_unchanged(struct amq_set *set, u8 *before, size_t size)
{
	size_t new_size;
	u8 *after = save(set, &new_size);

	assert_int_equal(new_size, size);
	assert_true(sample_snapshots_agree(before, after, size));
	free(before);
	free(after);
}

/* Commits a snapshot of @from to @to. */
static inline int commit_set(struct amq_set *to, enum amq_op op,
			     struct amq_set *from)
{
	size_t size;
	u8 *data = save(from, &size);
	int err = amq_set_commit(to, op, data, size, &why);

	free(data);
	return err;
}

#endif
