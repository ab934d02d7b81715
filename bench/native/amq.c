// SPDX-License-Identifier: GPL-2.0
#include <linux/err.h>

#include "amq.h"

struct amq_shape shape_for(enum amq_kind kind, enum amq_key_type key_type,
			   u32 keys, unsigned int bits)
{
	struct amq_shape shape = {
		.kind = kind,
		.key_type = key_type,
		.hash = kind == AMQ_KIND_WINDOW ? AMQ_HASH_SIPHASH : AMQ_HASH_FAST,
		.lifetime = kind == AMQ_KIND_WINDOW ? 3600 : 0,
		.capacity = keys,
		.seed = 1,
	};
	struct amq_why why;

	if (amq_shape_fit(&shape, bits, &why))
		errx(2, "%s", why.text);
	return shape;
}

static struct amq_table *table_new(struct amq_shape shape)
{
	struct amq_why why = { "out of memory" };
	struct amq_table *table = amq_table_new(&shape, &why);

	if (IS_ERR(table))
		errx(2, "%s", why.text);
	return table;
}

static struct amq_set *set_of(struct amq_table *table)
{
	struct amq_set *set = zalloc(sizeof(*set));
	struct amq_contents parts = { .table = table };

	if (amq_set_init(set, &parts))
		errx(2, "out of memory");
	return set;
}

struct amq_set *set_new(struct amq_shape shape)
{
	return set_of(table_new(shape));
}

void set_free(void *set)
{
	amq_set_destroy(set);
	free(set);
}

/* Returns how many went in. */
u32 set_add(struct amq_set *set, struct amq_keys keys)
{
	unsigned int added;

	amq_set_add_batch(set, keys, &added);
	return added;
}

static u32 add(void *set, const void *keys, u32 count)
{
	return set_add(set, (struct amq_keys){ keys, sizeof(__le64), count });
}

static void lookup(void *set, const void *keys, u32 count, u8 *answers)
{
	amq_set_lookup_batch(set, (struct amq_keys){ keys, sizeof(__le64), count },
			     answers);
}

struct contender amq_contender(const char *name, struct amq_shape shape)
{
	struct amq_table *table = table_new(shape);

	return (struct contender){
		.name = name,
		.state = set_of(table),
		.bytes = table->size,
		.add = add,
		.lookup = lookup,
		.release = set_free,
	};
}
