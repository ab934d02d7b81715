// SPDX-License-Identifier: GPL-2.0
/* The vector back ends against the scalar one, and the guard around them. */
#include <linux/irq_work.h>
#ifdef CONFIG_AMQ_X86_SIMD
#include <asm/fpu/api.h>
#endif

#include "fixture.h"
#include "table/simd/simd.h"

#define PAST_TWO(chunk) (2 * (chunk) + AMQ_SIMD_MIN_KEYS + 9)
#define LONGEST PAST_TWO(AMQ_CHUNK)
#define LONGEST_LOOKUP PAST_TWO(AMQ_LOOKUP_CHUNK)
#define UNTOUCHED 0xee

static u64 vectored(const struct amq *amq)
{
	struct amq_details details;
	struct amq_info info;

	amq_filter_describe(amq->filter, &info, &details);
	return details.vectored;
}

static bool can_run(enum amq_backend backend)
{
	return backend == AMQ_BACKEND_SCALAR || backend == amq_simd_best() ||
	       (backend == AMQ_BACKEND_AVX2 && amq_simd_best() == AMQ_BACKEND_AVX512);
}

static struct amq *block_on(struct kunit *test, enum amq_backend backend,
			    enum amq_key_type type)
{
	struct amq_params params = params_of(AMQ_KIND_BLOCK, 12, LONGEST);
	struct amq *amq;

	if (!can_run(backend))
		kunit_skip(test, "this CPU or build lacks the instructions");
	params.key_type = type;
	amq = create_from(test, &params);
	table_of(amq->filter)->backend = backend;
	return amq;
}

/* Adds @count keys to an empty table, and asks for as many, half of them in. */
static void run_batch(struct kunit *test, struct amq *amq, const u8 *keys,
		      size_t len, unsigned int count, u8 *answers)
{
	struct amq_table *t = table_of(amq->filter);

	memset(t->data, 0, t->size);
	memset(answers, UNTOUCHED, LONGEST + 1);
	ASSERT_OK(test, amq_add_batch(amq, keys, len, count, NULL));
	KUNIT_ASSERT_GE(test, amq_contains_batch(amq, keys + count / 2 * len,
						 len, count, answers),
			count - count / 2);
}

static void compare(struct kunit *test, enum amq_backend backend,
		    enum amq_key_type type, size_t len)
{
	struct amq *vector = block_on(test, backend, type);
	struct amq *scalar = block_on(test, AMQ_BACKEND_SCALAR, type);
	u8 *want = zeroed(test, LONGEST + 1), *got = zeroed(test, LONGEST + 1);
	const struct amq_table *a = table_of(vector->filter);
	const struct amq_table *b = table_of(scalar->filter);
	/* Keys need no alignment. */
	u8 *keys = zeroed(test, 2 * LONGEST * len + 1) + 1;
	u64 expected = 0;
	unsigned int n;

	sample_keys(keys, len, 0, 2 * LONGEST);
	for (n = 0; n <= LONGEST; n++) {
		unsigned int tail = n % (len > 8 ? AMQ_CHUNK : AMQ_LOOKUP_CHUNK);

		run_batch(test, scalar, keys, len, n, want);
		run_batch(test, vector, keys, len, n, got);
		KUNIT_ASSERT_FALSE_MSG(test, memcmp(a->data, b->data, a->size),
				       "bits of %u keys of %zu bytes", n, len);
		KUNIT_ASSERT_FALSE_MSG(test, memcmp(got, want, LONGEST + 1),
				       "answers to %u keys of %zu bytes", n, len);
		expected += tail < AMQ_SIMD_MIN_KEYS ? n - tail : n;
		cond_resched();
	}
	KUNIT_EXPECT_EQ(test, a->head.count[0], b->head.count[0]);
	KUNIT_EXPECT_EQ(test, vectored(vector), expected);
	KUNIT_EXPECT_EQ(test, vectored(scalar), 0);
}

/* Short keys are looked up in longer chunks than they are added in. */
static void compare_long_lookups(struct kunit *test, enum amq_backend backend)
{
	struct amq *amq = block_on(test, AMQ_BACKEND_SCALAR, AMQ_KEY_IP);
	const __be32 *addrs = addresses(test, 0, LONGEST_LOOKUP);
	u8 *want = zeroed(test, LONGEST_LOOKUP);
	u8 *got = zeroed(test, LONGEST_LOOKUP + 1);
	unsigned int n;

	for (n = 0; n < LONGEST_LOOKUP; n += 3)
		ASSERT_OK(test, amq_add(amq, &addrs[n], 4));
	amq_contains_batch(amq, addrs, 4, LONGEST_LOOKUP, want);
	table_of(amq->filter)->backend = backend;
	for (n = LONGEST; n <= LONGEST_LOOKUP; n++) {
		memset(got, UNTOUCHED, n + 1);
		amq_contains_batch(amq, addrs, 4, n, got);
		KUNIT_ASSERT_TRUE_MSG(test, !memcmp(got, want, n) && got[n] == UNTOUCHED,
				      "answers to %u keys", n);
		cond_resched();
	}
	KUNIT_EXPECT_GT(test, vectored(amq), 0);
}

static void compare_buckets(struct kunit *test, enum amq_backend backend,
			    enum amq_kind kind, unsigned int bits)
{
	struct amq_params params = params_of(kind, bits, LONGEST);
	const __be32 *addrs = addresses(test, 0, 2 * LONGEST);
	u8 *want = zeroed(test, LONGEST), *got = zeroed(test, LONGEST);
	struct amq *amq = create_from(test, &params);
	unsigned int n;

	for (n = 0; n < LONGEST; n++)
		ASSERT_OK(test, amq_add(amq, &addrs[2 * n], 4));
	for (n = 0; n < LONGEST; n++)
		want[n] = amq_contains(amq, &addrs[n], 4);
	table_of(amq->filter)->backend = backend;
	for (n = 0; n <= LONGEST; n++) {
		memset(got, UNTOUCHED, n);
		amq_contains_batch(amq, addrs, 4, n, got);
		KUNIT_ASSERT_FALSE_MSG(test, memcmp(got, want, n),
				       "answers to %u keys at width %u", n, bits);
	}
	KUNIT_EXPECT_GT(test, vectored(amq), 0);
}

static void compare_every_length(struct kunit *test, enum amq_backend backend)
{
	compare(test, backend, AMQ_KEY_IP, 4);
	compare(test, backend, AMQ_KEY_U64, 8);
	compare(test, backend, AMQ_KEY_IP, 16);
	compare(test, backend, AMQ_KEY_FLOW, sizeof(struct amq_flow));
	compare_long_lookups(test, backend);
	if (backend == AMQ_BACKEND_NEON)
		return;
	compare_buckets(test, backend, AMQ_KIND_CUCKOO, 12);
	compare_buckets(test, backend, AMQ_KIND_SEMISORT, 13);
}

#ifdef CONFIG_AMQ_NEON
static void neon_agrees_with_scalar(struct kunit *test)
{
	compare_every_length(test, AMQ_BACKEND_NEON);
}
#else
static void avx2_agrees_with_scalar(struct kunit *test)
{
	compare_every_length(test, AMQ_BACKEND_AVX2);
}

static void avx512_agrees_with_scalar(struct kunit *test)
{
	compare_every_length(test, AMQ_BACKEND_AVX512);
}
#endif

static void vectors_are_chosen_where_they_apply(struct kunit *test)
{
	struct amq_params params = params_of(AMQ_KIND_BLOCK, 12, 100);

	KUNIT_EXPECT_EQ(test, info_of(create_from(test, &params)->filter).backend,
			amq_simd_best());
	params.hash = AMQ_HASH_SIPHASH;
	KUNIT_EXPECT_EQ(test, info_of(create_from(test, &params)->filter).backend,
			AMQ_BACKEND_SCALAR);
}

/* A chunk of addresses, of which the first half is in the filter. */
struct batch {
	struct irq_work work;
	bool in_hardirq;
	struct amq *amq;
	const __be32 *addrs;
	u8 answers[AMQ_CHUNK];
};

static struct batch *batch_new(struct kunit *test, enum amq_backend backend)
{
	struct batch *b = zeroed(test, sizeof(*b));

	b->amq = block_on(test, backend, AMQ_KEY_IP);
	b->addrs = addresses(test, 0, AMQ_CHUNK);
	return b;
}

static int batch_add(struct batch *b)
{
	return amq_add_batch(b->amq, b->addrs, 4, AMQ_CHUNK / 2, NULL);
}

static void batch_ask(struct batch *b)
{
	amq_contains_batch(b->amq, b->addrs, 4, AMQ_CHUNK, b->answers);
}

static void expect_scalar_answers(struct kunit *test, const struct batch *b)
{
	unsigned int i;

	for (i = 0; i < AMQ_CHUNK; i++)
		KUNIT_ASSERT_EQ(test, b->answers[i], i < AMQ_CHUNK / 2);
	KUNIT_EXPECT_EQ(test, vectored(b->amq), 0);
}

static void a_batch_is_right_inside_an_fpu_section(struct kunit *test)
{
	struct batch *b = batch_new(test, AMQ_BACKEND_AVX2);
	int err = -ENODEV;

#ifdef CONFIG_AMQ_X86_SIMD
	kernel_fpu_begin();
	err = batch_add(b);
	batch_ask(b);
	kernel_fpu_end();
#endif
	ASSERT_OK(test, err);
	expect_scalar_answers(test, b);
}

static void ask_in_interrupt(struct irq_work *work)
{
	struct batch *b = container_of(work, struct batch, work);

	b->in_hardirq = in_hardirq();
	batch_ask(b);
}

static void a_batch_is_right_in_a_hard_interrupt(struct kunit *test)
{
	struct batch *b = batch_new(test, amq_simd_best());

	ASSERT_OK(test, batch_add(b));
	b->work = IRQ_WORK_INIT_HARD(ask_in_interrupt);
	irq_work_queue(&b->work);
	irq_work_sync(&b->work);
	KUNIT_EXPECT_TRUE(test, b->in_hardirq);
	expect_scalar_answers(test, b);
}

static struct kunit_case simd_cases[] = {
#ifdef CONFIG_AMQ_NEON
	KUNIT_CASE_SLOW(neon_agrees_with_scalar),
#else
	KUNIT_CASE_SLOW(avx2_agrees_with_scalar),
	KUNIT_CASE_SLOW(avx512_agrees_with_scalar),
#endif
	KUNIT_CASE(vectors_are_chosen_where_they_apply),
	KUNIT_CASE(a_batch_is_right_inside_an_fpu_section),
	KUNIT_CASE(a_batch_is_right_in_a_hard_interrupt),
	{}
};

static struct kunit_suite simd_suite = {
	.name		= "amq-simd",
	.test_cases	= simd_cases,
};

kunit_test_suite(simd_suite);
