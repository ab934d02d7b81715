// SPDX-License-Identifier: GPL-2.0
/* The vector back ends of the block kind, against the scalar one. */
#include "fixture.h"
#include "table/simd.h"

typedef void backend_fn(const struct amq_table *t, const struct amq_keys *keys,
			u8 *answers);

#ifdef CONFIG_AMQ_X86_SIMD
#define ON_X86(function) (function)
#else
#define ON_X86(function) NULL
#endif

static void compare_batch(backend_fn *backend, size_t len, unsigned int count)
{
	struct amq_shape shape = shape_of(AMQ_KIND_BLOCK, 8, count + 1);
	u8 want[AMQ_CHUNK + 1], got[AMQ_CHUNK + 1];
	/* No room to spare, so that a sanitizer sees a read past the keys. */
	u8 *room = malloc(count * len + 1);
	struct amq_keys keys = sample_keys(room + 1, len, 0, count);
	struct amq_table *scalar, *vector;
	unsigned int done;

	shape.seed += count;
	scalar = amq_table_new(&shape, &why);
	vector = amq_table_new(&shape, &why);
	scalar->backend = AMQ_BACKEND_SCALAR;
	assert_ok(amq_table_add(scalar, keys, &done));
	backend(vector, &keys, NULL);
	check(!memcmp(scalar->data, vector->data, scalar->size),
	      "bits of %u keys of %zu bytes", count, len);

	sample_keys(room + 1, len, count / 2, count);
	memset(want, 0xee, sizeof(want));
	memset(got, 0xee, sizeof(got));
	amq_table_contains_batch(scalar, keys, want);
	backend(vector, &keys, got);
	check(!memcmp(want, got, sizeof(got)), "answers to %u keys of %zu bytes",
	      count, len);
	amq_table_free(scalar);
	amq_table_free(vector);
	free(room);
}

static void compare(enum amq_backend needs, backend_fn *backend)
{
	static const size_t lens[] = { 4, 8, 16, sizeof(struct amq_flow) };
	unsigned int count;

	if (amq_simd_best() < needs)
		skip();
	for_each_item(len, lens)
		for (count = 0; count <= AMQ_CHUNK; count++)
			compare_batch(backend, *len, count);
}

static void avx2_agrees_with_scalar(void **state)
{
	compare(AMQ_BACKEND_AVX2, ON_X86(amq_block_avx2));
}

static void avx512_agrees_with_scalar(void **state)
{
	compare(AMQ_BACKEND_AVX512, ON_X86(amq_block_avx512));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(avx2_agrees_with_scalar),
		cmocka_unit_test(avx512_agrees_with_scalar),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
