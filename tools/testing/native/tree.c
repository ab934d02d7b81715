// SPDX-License-Identifier: GPL-2.0
/*
 * The tree of ranges, at several levels, against a flag for each address. Its
 * addresses are consecutive, so that IPv6 has whole nodes inside one /64, or else
 * spread out, when each stands for all up to the next.
 */
#include "fixture.h"

#define POINTS 262144

struct model {
	struct amq_set *set;
	size_t len;
	unsigned int shift;	/* in bytes, from the end of the address */
	bool in[POINTS];
};

/* Consecutive IPv6 addresses start just below a carry into the high half. */
static u8 *address(const struct model *m, u8 *out, u32 i, u8 rest)
{
	memset(out, 0, m->len);
	memset(out + m->len - m->shift, rest, m->shift);
	if (m->len == 16 && !m->shift) {
		put_unaligned_be64(i >= POINTS / 2, out);
		put_unaligned_be64((u64)i - POINTS / 2, out + 8);
	} else {
		put_unaligned_be32(i, out + m->len - m->shift - 4);
	}
	return out;
}

/* One list of about @count ranges, each up to @longest long and as far from the last. */
static void edit(struct model *m, bool add, u32 count, u32 longest)
{
	u8 *list = calloc(1, 8 + count * 2 * m->len), *at = list + 8;
	u32 n, last, first = count > 1000 ? 0 : random_below(POINTS);

	for (n = 0; n < count && first < POINTS; n++, at += 2 * m->len) {
		last = first + random_below(longest);
		last = min(last, POINTS - 1U);
		address(m, at, first, 0);
		address(m, at + m->len, last, 0xff);
		memset(m->in + first, add, last - first + 1);
		first = last + 2 + random_below(longest);
	}
	put_unaligned_le32(n, list + (m->len == 16 ? 4 : 0));
	assert_ok(amq_set_commit(m->set, add ? AMQ_OP_ADD_RANGES : AMQ_OP_DEL_RANGES, list,
				 at - list, &why));
	free(list);
}

static void compare(const struct model *m)
{
	const struct amq_ranges *r = amq_set_locked(m->set)->ranges;
	u8 *list = malloc(amq_range_list_size(r)), *at = list + 8;
	u8 keys[AMQ_CHUNK * 16], answers[AMQ_CHUNK], end[16];
	u32 i, j, count = 0;
	struct amq_range range;

	amq_range_list_encode(r, list);
	for (i = 0; i < POINTS; i += AMQ_CHUNK) {
		for (j = 0; j < AMQ_CHUNK; j++)
			address(m, keys + j * m->len, i + j, random_below(2) ? 0xff : 0);
		memset(answers, 0, sizeof(answers));
		if (r)
			amq_ranges_mark(r, (struct amq_keys){ keys, m->len, AMQ_CHUNK },
					answers, 1);
		for (j = 0; j < AMQ_CHUNK; j++)
			check(answers[j] == m->in[i + j] &&
			      amq_ranges_contain(r, keys + j * m->len, m->len) == m->in[i + j],
			      "address %u", i + j);
	}
	i = 0;
	for (range = (struct amq_range){}; amq_ranges_next(r, m->len, &range);) {
		while (i < POINTS && !m->in[i])
			i++;
		assert_memory_equal(range.first, address(m, end, i, 0), m->len);
		while (i < POINTS && m->in[i])
			i++;
		assert_memory_equal(range.last, address(m, end, i - 1, 0xff), m->len);
		assert_memory_equal(at, range.first, m->len);
		assert_memory_equal(at + m->len, range.last, m->len);
		at += 2 * m->len;
		count++;
	}
	assert_int_equal(amq_ranges_count(r), count);
	/* Nodes stay a third full. */
	assert_in_range(r ? r->size : 0, 0, 4 * amq_range_list_size(r) + 8192);
	free(list);
}

static void run_model(size_t len, unsigned int shift)
{
	struct model *m = calloc(1, sizeof(*m));
	u32 round, step;

	m->set = set_new(shape_of(AMQ_KIND_BLOCK, 8, 1));
	m->len = len;
	m->shift = shift;
	for (round = 0; round < 6; round++) {
		edit(m, round % 3 != 2, POINTS / 2, 1 + round % 3);
		for (step = 0; step < 1500; step++)
			edit(m, random_below(2), 1 + random_below(3), step % 150 ? 40 : 40000);
		compare(m);
	}
	set_free(m->set);
	free(m);
}

static void ipv4_agrees_with_the_model(void **state)
{
	run_model(4, 0);
}

static void ipv6_within_one_half_agrees_with_the_model(void **state)
{
	run_model(16, 0);
}

static void ipv6_prefixes_agree_with_the_model(void **state)
{
	run_model(16, 10);
}

static void an_edit_copies_little_and_a_load_wastes_little(void **state)
{
	struct model *m = calloc(1, sizeof(*m));
	const u8 one[8 + 32] = { [4] = 1, [12] = 1, [23] = 1, [28] = 1, [39] = 1 };
	struct amq_ranges *old, *new;

	m->set = set_new(shape_of(AMQ_KIND_BLOCK, 8, 1));
	m->len = 16;
	m->shift = 10;
	edit(m, true, POINTS / 2, 1);
	old = amq_set_locked(m->set)->ranges;
	assert_in_range(amq_ranges_size(old), 0, 1.1 * amq_range_list_size(old));
	new = amq_ranges_edit(old, one, true, &why);
	assert_in_range(new->own.count, 1, 8);
	assert_in_range(new->replaced.count, 1, 8);
	amq_ranges_free(new);
	compare(m);
	set_free(m->set);
	free(m);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ipv4_agrees_with_the_model),
		cmocka_unit_test(ipv6_within_one_half_agrees_with_the_model),
		cmocka_unit_test(ipv6_prefixes_agree_with_the_model),
		cmocka_unit_test(an_edit_copies_little_and_a_load_wastes_little),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
