// SPDX-License-Identifier: GPL-2.0
/* Compiled once against each tree, with the module's flags. */
#include <stdlib.h>

#ifdef RELEASED
#include "table/snapshot.h"
#define TREE released_tree
#define NAME "released"
#else
#include "set/snapshot.h"
#define TREE new_tree
#define NAME "new"
#endif

#include "tree.h"

struct handle {
	struct amq_set set;
	size_t len;
};

static void *open_set(const void *snapshot, size_t size, size_t len)
{
	struct handle *h = calloc(1, sizeof(*h));
	struct amq_contents parts;
	const char *why;

	if (!h || amq_snapshot_decode(snapshot, size, &parts, &why) ||
	    amq_set_init(&h->set, &parts)) {
		free(h);
		return NULL;
	}
	h->len = len;
	return h;
}

static void close_set(void *set)
{
	amq_set_destroy(set);
	free(set);
}

static size_t range_bytes(void *set)
{
	return amq_ranges_size(amq_set_locked(set)->ranges);
}

static void single(void *set, const void *keys, u32 count, u8 *answers)
{
	const struct handle *h = set;
	size_t len = h->len;

	for (; count--; keys += len)
		*answers++ = amq_set_lookup(&h->set, keys, len);
}

static void batch(void *set, const void *keys, u32 count, u8 *answers)
{
	const struct handle *h = set;

	amq_set_lookup_batch(&h->set, (struct amq_keys){ keys, h->len, count }, answers);
}

static u32 add_batch(void *set, const void *keys, u32 count)
{
	struct handle *h = set;
	unsigned int done;

	amq_set_add_batch(&h->set, (struct amq_keys){ keys, h->len, count }, &done);
	return done;
}

static u32 add_single(void *set, const void *keys, u32 count)
{
	const struct handle *h = set;
	u32 done = 0;

	while (done < count && add_batch(set, keys + done * h->len, 1))
		done++;
	return done;
}

const struct tree TREE = {
	NAME, open_set, close_set, range_bytes, single, batch, add_single, add_batch,
};
