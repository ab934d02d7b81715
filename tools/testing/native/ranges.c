// SPDX-License-Identifier: GPL-2.0
/*
 * A set of addresses against a flag for each. The model's addresses are runs
 * at both ends of each family and across its carries. Between two runs lies
 * one more, which no edit names and which stands for the whole gap.
 */
#include "fixture.h"

#define RUNS	9
#define RUN	12
#define POINTS	(RUNS * (RUN + 1) - 1)

struct model {
	struct amq_set *set;
	bool exact;
	struct point {
		u8 copies;
		bool in_range;
		bool exempt;
	} point[AMQ_FAMILIES][POINTS];
};

static bool is_gap(u32 i)
{
	return i % (RUN + 1) == RUN;
}

static const u8 *address(u8 *out, enum amq_family family, u32 i)
{
	const u32 run = i / (RUN + 1), len = amq_addr_len(family);
	const int before = !run ? 0 : run == RUNS - 1 ? RUN : RUN / 2;
	int offset = is_gap(i) ? 1 << 20 : (int)(i % (RUN + 1)) - before;
	u32 byte;

	/* The runs straddle the eighths, so the last wraps round to the top. */
	for (byte = len; byte--; offset >>= 8)
		out[byte] = offset;
	out[0] += run << 5;
	return out;
}

static u32 random_point(void)
{
	return random_below(RUNS) * (RUN + 1) + random_below(RUN);
}

static void edit_range(struct model *m, enum amq_op op, enum amq_family family,
		       u32 first, u32 last)
{
	u8 from[16], to[16];
	u32 i;

	assert_ok(sample_commit_range(m->set, op, address(from, family, first),
				      address(to, family, last),
				      amq_addr_len(family)));
	for (i = 0; i < POINTS; i++) {
		struct point *p = &m->point[family][i];
		bool inside = i >= first && i <= last;

		if (op == AMQ_OP_EXEMPT) {
			p->exempt = inside;
			m->point[!family][i].exempt = false;
		} else if (inside) {
			p->in_range = op == AMQ_OP_ADD_RANGES;
			if (m->exact)
				p->copies = 0;
		}
	}
}

/* Mostly short, at times long, and at times the whole family. */
static void edit_random_range(struct model *m, enum amq_op op,
			      enum amq_family family)
{
	u32 first = random_point(), last = random_point(), dice = random_below(40);

	if (!dice) {
		first = 0;
		last = POINTS - 1;
	} else if (dice > 4) {
		last = first - first % (RUN + 1) + random_below(RUN);
	}
	edit_range(m, op, family, min(first, last), max(first, last));
}

static void edit_address(struct model *m, enum amq_family family, bool add)
{
	const u32 i = random_point();
	struct point *p = &m->point[family][i];
	u8 room[16];
	struct amq_keys key = amq_one_key(address(room, family, i),
					  amq_addr_len(family));
	unsigned int done;

	if (add && m->exact && family == AMQ_IPV6) {
		edit_range(m, AMQ_OP_ADD_RANGES, family, i, i);
	} else if (add && p->copies < 3) {
		assert_ok(amq_set_insert(m->set, key, &done, &why));
		p->copies = m->exact ? !p->in_range : p->copies + 1;
	} else if (!add) {
		/* The table is spared under a range: it may never have had the key. */
		if (p->in_range) {
			assert_ok(amq_set_remove(m->set, key, &done, &why));
			assert_int_equal(done, 1);
			edit_range(m, AMQ_OP_DEL_RANGES, family, i, i);
		}
		/* So a copy that was added takes another delete, as amqctl says. */
		assert_ok(amq_set_remove(m->set, key, &done, &why));
		assert_int_equal(done, !!p->copies);
		p->copies -= done;
	}
}

static void edit(struct model *m)
{
	const enum amq_family family = random_below(AMQ_FAMILIES);
	const u32 dice = random_below(20);

	if (dice < 14)
		edit_address(m, family, dice < 8);
	else
		edit_random_range(m, dice < 17 ? AMQ_OP_ADD_RANGES :
				  dice < 19 ? AMQ_OP_DEL_RANGES : AMQ_OP_EXEMPT,
				  family);
}

/* Exact has to grow, and 32-bit tags give no false positive here. */
static void model_init(struct model *m, bool exact)
{
	*m = (struct model){ .exact = exact };
	m->set = set_new(exact ? shape_of(AMQ_KIND_EXACT, 0, 1) :
			 shape_of(AMQ_KIND_CUCKOO, 32, 20000));
}

static void reload(struct model *m, enum amq_op op)
{
	struct model new;
	u32 i, family;

	model_init(&new, m->exact);
	for (i = random_below(100); i; i--)
		edit(&new);
	assert_ok(commit_set(m->set, op, new.set));
	set_free(new.set);
	for (family = 0; family < AMQ_FAMILIES && op == AMQ_OP_LOAD; family++)
		for (i = 0; i < POINTS; i++)
			new.point[family][i].exempt = m->point[family][i].exempt;
	memcpy(m->point, new.point, sizeof(m->point));
}

static enum amq_answer expected(const struct model *m, const struct point *p)
{
	if (p->exempt || (!p->in_range && !p->copies))
		return AMQ_NO;
	return p->in_range || m->exact ? AMQ_YES : AMQ_MAYBE;
}

static void compare(const struct model *m, u32 step)
{
	u8 keys[POINTS * 16], answers[POINTS];
	u32 i, family, ranges = 0, count = 0;

	for (family = 0; family < AMQ_FAMILIES; family++) {
		const struct amq_keys all = { keys, amq_addr_len(family), POINTS };
		const struct point *p = m->point[family];

		for (i = 0; i < POINTS; i++)
			address(keys + i * all.len, family, i);
		amq_set_lookup_batch(m->set, all, answers);
		for (i = 0; i < POINTS; i++, p++) {
			check(answers[i] == expected(m, p) &&
			      answers[i] == amq_set_lookup(m->set,
							   amq_key_at(all, i),
							   all.len),
			      "step %u, family %u, point %u", step, family, i);
			ranges += p->in_range && (!i || !p[-1].in_range);
			count += p->copies;
		}
	}
	assert_int_equal(amq_ranges_count(amq_set_locked(m->set)->ranges), ranges);
	assert_int_equal(count_of(m->set), count);
}

static void run_model(bool exact)
{
	struct model m;
	u32 step;

	model_init(&m, exact);
	for (step = 0; step < 30000; step++) {
		if (random_below(300))
			edit(&m);
		else
			reload(&m, random_below(2) ? AMQ_OP_LOAD : AMQ_OP_RESTORE);
		compare(&m, step);
	}
	set_free(m.set);
}

static void an_exact_set_agrees_with_the_model(void **state)
{
	run_model(true);
}

static void a_cuckoo_set_agrees_with_the_model(void **state)
{
	run_model(false);
}

/* Enough ranges for the widest index: one in each stretch of addresses. */
static void a_large_table_knows_the_ends_of_each_range(void **state)
{
	const u32 count = 100000, stretch = U32_MAX / count;
	struct amq_set *set = set_new(shape_of(AMQ_KIND_EXACT, 0, 1));
	__be32 *list = calloc(count + 1, 2 * sizeof(*list)), *bounds = list + 2;
	u32 i;

	put_unaligned_le32(count, list);
	for (i = 0; i < count; i++) {
		u32 first = i * stretch + 1 + random_below(stretch / 2);

		bounds[2 * i] = cpu_to_be32(first);
		bounds[2 * i + 1] = cpu_to_be32(first + random_below(stretch / 2));
	}
	assert_ok(amq_set_commit(set, AMQ_OP_ADD_RANGES, list,
				 (count + 1) * 2 * sizeof(*list), &why));
	for (i = 0; i < 2 * count; i++) {
		u32 end = be32_to_cpu(bounds[i]);

		assert_int_equal(sample_ask_ipv4(set, end), AMQ_YES);
		assert_int_equal(sample_ask_ipv4(set, i % 2 ? end + 1 : end - 1),
				 AMQ_NO);
	}
	free(list);
	set_free(set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_exact_set_agrees_with_the_model),
		cmocka_unit_test(a_cuckoo_set_agrees_with_the_model),
		cmocka_unit_test(a_large_table_knows_the_ends_of_each_range),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
