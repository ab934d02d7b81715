// SPDX-License-Identifier: GPL-2.0
/* The vector back ends against the scalar one. */
#include "fixture.h"
#include "table/simd/simd.h"

typedef void backend_fn(const struct amq_table *t, struct amq_vector_job *job);

static unsigned int look_up(backend_fn *backend, const struct amq_table *t,
			    struct amq_keys keys, u8 *answers)
{
	struct amq_vector_job job = { .keys = keys, .answers = answers };

	backend(t, &job);
	return job.hits;
}

#ifndef CONFIG_AMQ_X86_SIMD
#define amq_avx2	NULL
#define amq_avx512	NULL
#endif
#ifndef CONFIG_AMQ_NEON
#define amq_neon	NULL
#endif

static void compare_batch(backend_fn *backend, size_t len, unsigned int count,
			  u32 capacity)
{
	struct amq_shape shape = shape_of(AMQ_KIND_BLOCK, 8, capacity);
	u8 want[AMQ_CHUNK + 1], got[AMQ_CHUNK + 1];
	/* No room to spare, so that a sanitizer sees a read past the keys. */
	u8 *room = malloc(count * len + 1);
	struct amq_keys keys = sample_keys(room + 1, len, 0, count);
	struct amq_table *scalar, *vector;
	struct amq_totals totals = {};
	unsigned int done;

	shape.seed += count;
	scalar = amq_table_new(&shape, &why);
	vector = amq_table_new(&shape, &why);
	scalar->backend = AMQ_BACKEND_SCALAR;
	assert_ok(amq_table_add(scalar, keys, &done));
	backend(vector, &(struct amq_vector_job){ .keys = keys, .adds = true });
	check(!memcmp(scalar->data, vector->data, scalar->size),
	      "bits of %u keys of %zu bytes", count, len);

	sample_keys(room + 1, len, count / 2, count);
	memset(want, 0xee, sizeof(want));
	memset(got, 0xee, sizeof(got));
	amq_table_contains_batch(scalar, keys, want, &totals);
	assert_int_equal(look_up(backend, vector, keys, got), totals.hits);
	check(!memcmp(want, got, sizeof(got)), "answers to %u keys of %zu bytes",
	      count, len);
	amq_table_free(scalar);
	amq_table_free(vector);
	free(room);
}

/* Half of the keys are in a table so full that many lie in their other bucket. */
static void compare_lookups(backend_fn *backend, struct amq_shape shape, size_t len)
{
	u8 want[AMQ_CHUNK], got[AMQ_CHUNK + 1], *room = malloc(AMQ_CHUNK * len + 1);
	struct amq_table *t = amq_table_new(&shape, &why);
	unsigned int i, count, done;

	for (i = 0; i < shape.capacity; i += done)
		assert_ok(amq_table_add(t, sample_keys(room, len, i, AMQ_CHUNK), &done));
	t->backend = AMQ_BACKEND_SCALAR;
	for (count = 0; count <= AMQ_CHUNK; count++) {
		struct amq_keys keys = sample_keys(room + 1 + (AMQ_CHUNK - count) * len,
						   len, shape.capacity - count / 2, count);
		struct amq_totals totals = {};

		amq_table_contains_batch(t, keys, want, &totals);
		memset(got, 0xee, sizeof(got));
		assert_int_equal(look_up(backend, t, keys, got), totals.hits);
		check(!memcmp(want, got, count) && got[count] == 0xee,
		      "answers to %u keys of %zu bytes, at width %u", count, len,
		      shape.width);
		assert_true(totals.hits >= count / 2);
	}
	amq_table_free(t);
	free(room);
}

static void compare(enum amq_backend needs, backend_fn *backend)
{
	static const size_t lens[] = { 4, 8, 16, sizeof(struct amq_flow) };
	static const unsigned int widths[] = { 8, 12, 16, 9, 13, 17 };
	unsigned int count;

	if (!backend || amq_simd_best() < needs)
		skip();
	for_each_item(len, lens) {
		for (count = 0; count <= AMQ_CHUNK; count++) {
			compare_batch(backend, *len, count, count + 1);
			/* A table this large is prefetched. */
			compare_batch(backend, *len, count, 1000000);
		}
		if (needs == AMQ_BACKEND_NEON)
			continue;
		for_each_item(width, widths)
			compare_lookups(backend,
					shape_of(*width & 1 ? AMQ_KIND_SEMISORT : AMQ_KIND_CUCKOO,
						 *width, 32 * AMQ_CHUNK), *len);
	}
}

static void avx2_agrees_with_scalar(void **state)
{
	compare(AMQ_BACKEND_AVX2, amq_avx2);
}

static void avx512_agrees_with_scalar(void **state)
{
	compare(AMQ_BACKEND_AVX512, amq_avx512);
}

static void neon_agrees_with_scalar(void **state)
{
	compare(AMQ_BACKEND_NEON, amq_neon);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(avx2_agrees_with_scalar),
		cmocka_unit_test(avx512_agrees_with_scalar),
		cmocka_unit_test(neon_agrees_with_scalar),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
