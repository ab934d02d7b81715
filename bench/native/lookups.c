// SPDX-License-Identifier: GPL-2.0
/* Batched lookups beside the peers and the limit, at one size. */
#include <stdio.h>

#include "amq.h"
#include "table/simd/simd.h"

/* Both give about 0.1%. */
#define BLOCK_BITS	17
#define BLOOM_BITS	15

/* Above this, only the block filters run: the others take minutes to fill. */
#define MOST_KEYS	100000000

struct field {
	struct contender all[16];
	unsigned int count;
	u32 keys;
};

static struct contender *enter(struct field *f, struct contender c)
{
	fill_all(&c, f->keys);
	f->all[f->count] = c;
	return &f->all[f->count++];
}

static u64 enter_amq(struct field *f, const char *name, enum amq_kind kind,
		     unsigned int bits)
{
	struct amq_shape shape = shape_for(kind, AMQ_KEY_U64, f->keys, bits);

	return enter(f, amq_contender(name, shape))->bytes;
}

/* Each back end builds its own table, which must come out as scalar's does. */
static u64 enter_blocks(struct field *f)
{
	static const char * const names[] = {
		[AMQ_BACKEND_SCALAR] = "block, scalar",
		[AMQ_BACKEND_AVX2] = "block, AVX2",
		[AMQ_BACKEND_AVX512] = "block, AVX-512",
	};
	struct amq_shape shape = shape_for(AMQ_KIND_BLOCK, AMQ_KEY_U64, f->keys,
					   BLOCK_BITS);
	const struct amq_table *scalar = NULL;
	enum amq_backend backend;

	for (backend = 0; backend <= amq_simd_best(); backend++) {
		struct contender c = amq_contender(names[backend], shape);
		struct amq_table *t = table_of(c.state);

		t->backend = backend;
		c.like_previous = scalar;
		enter(f, c);
		scalar = scalar ?: t;
		if (memcmp(t->data, scalar->data, t->size))
			errx(1, "%s set other bits than scalar", c.name);
	}
	return scalar->size;
}

static void enter_others(struct field *f)
{
	u64 bytes;

	enter_amq(f, "semisort-13", AMQ_KIND_SEMISORT, 13);
	bytes = enter_amq(f, "cuckoo-12", AMQ_KIND_CUCKOO, 12);
	enter(f, limit_contender("two-load limit, 12", bytes, 2));
	bytes = enter_amq(f, "cuckoo-16", AMQ_KIND_CUCKOO, 16);
	enter(f, limit_contender("two-load limit, 16", bytes, 2));
	enter_amq(f, "bloom", AMQ_KIND_BLOOM, BLOOM_BITS);
	enter(f, libbloom_contender("libbloom", f->keys, 0.001));
}

void bench_lookups(u32 keys)
{
	struct field f = { .keys = keys };
	u64 bytes = enter_blocks(&f);
	char name[32];
	struct race race = { name, KEYS_U64, keys, 50, 1 << 20, 21 };

	snprintf(name, sizeof(name), "%u keys", keys);
	enter(&f, limit_contender("limit", bytes, 1));
#ifdef HAVE_BOOST
	enter(&f, boost_contender("Boost.Bloom, bulk", bytes, true));
	enter(&f, boost_contender("Boost.Bloom, single", bytes, false));
#endif
	if (keys <= MOST_KEYS)
		enter_others(&f);
	run(&race, f.all, f.count);
	release(f.all, f.count);
}
