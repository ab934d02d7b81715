// SPDX-License-Identifier: GPL-2.0
/*
 * A set that is large enough for a map, against flags for each address. The model
 * has the first and the last eight /16s, and a range may span the gap between them.
 */
#include "fixture.h"

#define POINTS	(16 << 16)
#define MANY	40000

struct model {
	struct amq_set *set;
	bool in[POINTS];
	bool exempt[POINTS];
};

struct list {
	u32 count;
	u32 bounds[2 * MANY];
};

static u32 address(u32 i)
{
	return i < POINTS / 2 ? i : i - POINTS;
}

static const struct amq_ranges *ranges_of(const struct amq_set *set)
{
	return amq_set_locked(set)->ranges;
}

/* Returns a range list for free(). */
static __be32 *encode(const struct list *list)
{
	__be32 *data = calloc(list->count + 1, 2 * sizeof(*data));
	u32 i;

	put_unaligned_le32(list->count, data);
	for (i = 0; i < 2 * list->count; i++)
		data[2 + i] = cpu_to_be32(list->bounds[i]);
	return data;
}

static void commit(struct amq_set *set, enum amq_op op, const struct list *list)
{
	__be32 *data = encode(list);

	assert_ok(amq_set_commit(set, op, data, (list->count + 1) * 2 * sizeof(*data), &why));
	free(data);
}

/* A little past @i, and at times the start of a word, a /24 or a /16. */
static u32 step_from(u32 i)
{
	const u32 dice = random_below(6000), next = i + 1 + random_below(8);

	return round_up(next, !dice ? 65536U : dice < 60 ? 256 : dice < 300 ? 64 : 1);
}

/* Up to @count ranges from @first on. Returns the point after the last. */
static u32 edit(struct model *m, enum amq_op op, u32 first, u32 count, u32 stretch)
{
	bool *flags = op == AMQ_OP_ADD_EXEMPT || op == AMQ_OP_DEL_EXEMPT ? m->exempt : m->in;
	const bool adds = op == AMQ_OP_ADD_RANGES || op == AMQ_OP_ADD_EXEMPT;
	static struct list list;
	u32 end = first;

	for (list.count = 0; list.count < count && first < POINTS; first = step_from(end)) {
		end = step_from(first + stretch);
		end = min_t(u32, end, POINTS);
		memset(flags + first, adds, end - first);
		list.bounds[2 * list.count] = address(first);
		list.bounds[2 * list.count++ + 1] = address(end - 1);
	}
	commit(m->set, op, &list);
	return end;
}

static void add_host(struct model *m, u32 i)
{
	const __be32 addr = cpu_to_be32(address(i));
	unsigned int done;

	assert_ok(amq_set_insert(m->set, amq_one_key(&addr, sizeof(addr)), &done, &why));
	m->in[i] = true;
}

static void compare(const struct model *m, u32 first, u32 end)
{
	for (end = min_t(u32, end, POINTS); first < end; first++)
		check(sample_ask_ipv4(m->set, address(first)) ==
		      AMQ_YES * (m->in[first] && !m->exempt[first]), "address %#x", address(first));
}

static struct model *model_new(void)
{
	struct model *m = calloc(1, sizeof(*m));

	m->set = set_new(shape_of(AMQ_KIND_EXACT, 0, 1));
	return m;
}

static void model_free(struct model *m)
{
	set_free(m->set);
	free(m);
}

static void reload(struct model *m, enum amq_op op)
{
	struct model *new = model_new();
	u32 i;

	edit(new, AMQ_OP_ADD_RANGES, random_below(2), MANY, 0);
	edit(new, AMQ_OP_ADD_EXEMPT, random_below(2), random_below(2) ? MANY : 10, 0);
	for (i = 0; i < 500; i++)
		add_host(new, random_below(POINTS));
	assert_ok(commit_set(m->set, op, new->set));
	memcpy(m->in, new->in, sizeof(m->in));
	if (op == AMQ_OP_RESTORE)
		memcpy(m->exempt, new->exempt, sizeof(m->exempt));
	model_free(new);
}

static void answers_agree_through_edits_reloads_and_exemptions(void **state)
{
	static const enum amq_op ops[] = {
		AMQ_OP_ADD_RANGES, AMQ_OP_DEL_RANGES, AMQ_OP_ADD_EXEMPT, AMQ_OP_DEL_EXEMPT,
	};
	struct model *m = model_new();
	u32 round, step, first, end, mapped = 0;

	for (round = 0; round < 8; round++) {
		reload(m, round % 2 ? AMQ_OP_LOAD : AMQ_OP_RESTORE);
		assert_non_null(ranges_of(m->set)->map);
		compare(m, 0, POINTS);
		/* A few edits leave most of a map in use, and a long list has it drawn anew. */
		for (step = 1; step <= 60; step++) {
			first = random_below(POINTS);
			add_host(m, random_below(POINTS));
			end = edit(m, ops[random_below(4)], first, step % 20 ? 1 : 6000,
				   step % 16 == 1 ? random_below(100000) : 0);
			mapped += !!ranges_of(m->set)->map;
			compare(m, first - min(first, 300U), end + 300);
		}
		compare(m, 0, POINTS);
	}
	assert_in_range(mapped, 8 * 60 / 2, 8 * 60);
	model_free(m);
}

/* A set of @count ranges of @size addresses, each @stride after the last. */
static struct amq_set *regular(u32 count, u32 size, u32 stride)
{
	struct amq_set *set = set_new(shape_of(AMQ_KIND_EXACT, 0, 1));
	static struct list list;

	for (list.count = 0; list.count < count; list.count++) {
		list.bounds[2 * list.count] = list.count * stride;
		list.bounds[2 * list.count + 1] = list.count * stride + size - 1;
	}
	commit(set, AMQ_OP_ADD_RANGES, &list);
	return set;
}

static u32 blanks(const struct amq_set *set)
{
	u32 block, count = 0;

	for (block = 0; block < AMQ_MAP_BLOCKS; block++)
		count += ranges_of(set)->map->index[block] == AMQ_LINE_BLANK;
	return count;
}

static void a_small_set_has_no_map(void **state)
{
	struct amq_set *set = regular(20000, 256, 512);

	assert_null(ranges_of(set)->map);
	set_free(set);
}

static void a_set_that_shrinks_loses_its_map(void **state)
{
	struct amq_set *set = regular(32000, 1, 2);

	assert_non_null(ranges_of(set)->map);
	assert_ok(sample_commit_ipv4(set, AMQ_OP_DEL_RANGES, 100, 65535));
	assert_null(ranges_of(set)->map);
	set_free(set);
}

static void scattered_ranges_are_mapped_in_part_or_not_at_all(void **state)
{
	struct amq_set *set = regular(MANY, 16, 5000);
	u32 i;

	assert_in_range(blanks(set), 1, 4096);
	assert_in_range(amq_ranges_size(ranges_of(set)), 0, 32 * MANY);
	for (i = 0; i < MANY; i++) {
		assert_int_equal(sample_ask_ipv4(set, i * 5000 + 15), AMQ_YES);
		assert_int_equal(sample_ask_ipv4(set, i * 5000 + 16), AMQ_NO);
	}
	set_free(set);

	set = regular(MANY, 16, 100000);
	assert_null(ranges_of(set)->map);
	set_free(set);
}

static void edits_share_a_map_until_it_has_worn(void **state)
{
	struct amq_set *set = regular(MANY, 256, 512);
	u32 i;

	for (i = 1; i <= MANY / 8 + 1; i++) {
		if (i % 250 == 1)
			assert_int_equal(blanks(set), i - 1);
		assert_ok(sample_commit_ipv4(set, AMQ_OP_DEL_RANGES, -(i << 16), -(i << 16)));
	}
	assert_int_equal(blanks(set), 0);
	set_free(set);
}

/* A lookup may still be in the old version, and a failed commit goes back to it. */
static void an_edit_changes_no_answer_of_the_old_version(void **state)
{
	static const struct list cut = { 1, { 0, 0x2ffff } };
	struct amq_set *set = regular(MANY, 256, 512);
	__be32 *data = encode(&cut);
	struct amq_ranges *new = amq_ranges_edit(ranges_of(set), data, true, &why);
	u32 addr;

	assert_ptr_equal(new->map, ranges_of(set)->map);
	amq_ranges_free(new);
	for (addr = 0; addr < 0x40000; addr += 128)
		assert_int_equal(sample_ask_ipv4(set, addr), addr & 256 ? AMQ_NO : AMQ_YES);
	free(data);
	set_free(set);
}

/* Its table is too large to be listed for the sieve, yet holds few enough to ask that. */
static void a_roomy_table_keeps_its_addresses_through_a_snapshot(void **state)
{
	struct amq_set *from = fill(set_new(shape_of(AMQ_KIND_EXACT, 0, 200000)), 0, 100);
	struct amq_set *to = set_new(shape_of(AMQ_KIND_EXACT, 0, 1));
	u8 key[4];
	u32 i;

	assert_ok(commit_set(to, AMQ_OP_RESTORE, from));
	for (i = 0; i < 100; i++)
		assert_int_equal(amq_set_lookup(to, key, random_ipv4(key, i)), AMQ_YES);
	set_free(from);
	set_free(to);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(answers_agree_through_edits_reloads_and_exemptions),
		cmocka_unit_test(a_small_set_has_no_map),
		cmocka_unit_test(a_set_that_shrinks_loses_its_map),
		cmocka_unit_test(scattered_ranges_are_mapped_in_part_or_not_at_all),
		cmocka_unit_test(edits_share_a_map_until_it_has_worn),
		cmocka_unit_test(an_edit_changes_no_answer_of_the_old_version),
		cmocka_unit_test(a_roomy_table_keeps_its_addresses_through_a_snapshot),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
