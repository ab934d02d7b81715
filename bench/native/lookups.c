// SPDX-License-Identifier: GPL-2.0
/* The block filter's batched lookups beside Boost.Bloom's, at one size. */
#include <stdio.h>

#include "amq.h"
#include "table/simd/simd.h"

/* This gives about 0.1%. */
#define BLOCK_BITS 17

struct field {
	struct contender all[16];
	unsigned int count;
	u32 keys;
};

static void enter(struct field *f, struct contender c)
{
	fill_all(&c, f->keys);
	f->all[f->count++] = c;
}

/* Each back end builds its own table, which must come out as scalar's does. */
static void enter_blocks(struct field *f)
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
}

void bench_lookups(u32 keys)
{
	struct field f = { .keys = keys };
	char name[32];
	struct race race = { name, KEYS_U64, keys, 50, 1 << 20, 21, 1 << 19 };

	snprintf(name, sizeof(name), "%u keys", keys);
	enter_blocks(&f);
#ifdef HAVE_BOOST
	enter(&f, boost_contender("Boost.Bloom, bulk", f.all[0].bytes, true));
	enter(&f, boost_contender("Boost.Bloom, single", f.all[0].bytes, false));
#endif
	run(&race, f.all, f.count);
	release(f.all, f.count);
}
