// SPDX-License-Identifier: GPL-2.0
/* The kernel refuses a damaged snapshot, and the filter keeps its contents. */
#include "cases.h"
#include "tools/testing/specimen.h"

static const struct sample_kind bloom = { "bloom", AMQ_KIND_BLOOM, 16 };

static struct blob old;
static unsigned int refusals;

static struct blob blob_of(struct specimen *s)
{
	return (struct blob){ (char *)s->data, s->size };
}

/* Makes the filter, and returns another snapshot, to damage. */
static struct specimen set_up(struct client *c, const struct sample_kind *k)
{
	old = make_snapshot(make_shape(k->kind, 8), 2, true);
	succeeds(c, apply(c, "f", AMQ_OP_RESTORE, old));
	return specimen_of(k);
}

/* Takes the operations in turn, onto the filter and onto a free name. */
static void refuse(struct client *c, struct specimen *s, const char *text)
{
	enum amq_op op = AMQ_OP_RESTORE + refusals % AMQ_OP_XOR;
	int error = apply(c, op <= AMQ_OP_LOAD && refusals & 1 ? "g" : "f", op,
			  blob_of(s));

	expect(c, error, error == EINVAL || error == E2BIG ? error : EBADMSG, text);
	refusals++;
}

/* That @whole loads shows that only the damage was at fault. */
static void conclude(struct client *c, struct specimen *whole)
{
	check(same(save(c, "f"), old));
	expect(c, ask(c, AMQ_CMD_GET, ATTRS(NAMED("g"))), ENOENT, "");
	succeeds(c, apply(c, "f", AMQ_OP_RESTORE, blob_of(whole)));
	check(same(save(c, "f"), blob_of(whole)));
}

static void lengths(struct client *c)
{
	struct specimen whole = set_up(c, &bloom);

	for (size_t size = 1; size <= whole.size + 64; size++) {
		bool in_lists = size >= whole.size - LISTS_SIZE && size < whole.size;
		struct specimen s = whole;

		if (size == whole.size)
			continue;
		s.size = size;
		refuse(c, &s, "snapshot");
		if (size < HEADER_SIZE + CRC_SIZE)
			continue;
		seal(s.data, s.size);
		refuse(c, &s, in_lists ? "cut short" : "does not fit");
	}
	conclude(c, &whole);
}

static void bits(struct client *c)
{
	struct specimen whole = set_up(c, &bloom);

	for (size_t bit = 0; bit < 8 * whole.size; bit++) {
		struct specimen s = whole;

		s.data[bit / 8] ^= 1 << bit % 8;
		refuse(c, &s, "snapshot");
	}
	conclude(c, &whole);
}

/* A specimen of bloom is compressed, and so has earlier sizes to bound its own. */
static void oversized_bloom(struct client *c)
{
	struct specimen whole = set_up(c, &bloom), s = { .size = old.size };

	memcpy(s.data, old.data, old.size);
	header_of(blob_of(&s))->shape.cells = cpu_to_le32(1 << 22);
	seal(s.data, s.size);
	refuse(c, &s, "does not fit");
	conclude(c, &whole);
}

static void fields(struct client *c)
{
	oversized_bloom(c);
	for_each_item(k, sample_kinds) {
		struct specimen whole = set_up(c, k);

		for_each_item(f, forgeries) {
			struct specimen s = whole;

			if (forge(&s, k->kind, f))
				refuse(c, &s, f->words);
		}
		conclude(c, &whole);
	}
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "lengths", lengths },
		{ "bits", bits },
		{ "fields", fields },
		{}
	};

	run_cases(argv, cases);
	printf("%u snapshots refused\n", refusals);
	return 0;
}
