/* SPDX-License-Identifier: GPL-2.0 */
/* Builds the snapshots and range lists that tests upload. */
#ifndef TESTING_SNAPSHOTS_H
#define TESTING_SNAPSHOTS_H

#include <linux/err.h>

#include "client.h"
#include "kunit/samples.h"
#include "store/store.h"
#include "table/timed.h"
#include "tools/testing/modules/amq_stress.h"

/* 203.0.113.@first to 203.0.113.@last, and 2001:db8::/64, as a range list. */
static inline struct blob make_ranges(u8 first, u8 last)
{
	const u8 list[] = {
		1, 0, 0, 0, 1, 0, 0, 0,
		203, 0, 113, first, 203, 0, 113, last,
		0x20, 0x01, 0x0d, 0xb8, [32] = 0x20, 0x01, 0x0d, 0xb8,
		[40 ... 47] = 0xff,
	};

	return (struct blob){ kmemdup(list, sizeof(list), 0), sizeof(list) };
}

static inline struct amq_shape make_shape(enum amq_kind kind, u32 capacity)
{
	struct amq_shape shape = sample_shape(kind, capacity);
	struct amq_why why;

	check(!amq_shape_fit(&shape, kind == AMQ_KIND_SEMISORT ? 17 : 16, &why));
	return shape;
}

/*
 * The table has nth_address() of 0 up to @count, or as many of those as fit.
 * With @ranges, there are also ranges and exemptions, which touch no such key.
 */
static inline struct blob make_snapshot(struct amq_shape shape, u32 count,
					bool ranges)
{
	struct amq_why why;
	struct amq_contents parts = { amq_table_new(&shape, &why) };
	struct buffer saved;
	struct amq_set set;
	unsigned int done;
	struct blob b;

	check(!IS_ERR(parts.table));
	if (parts.table->ops->expires)
		amq_timed_set_clock(parts.table, (struct amq_timed_clock){ SAMPLE_EPOCH });
	for (u32 i = 0; i < count; i++) {
		__be32 key = nth_address(i);

		if (amq_table_add(parts.table, amq_one_key(&key, 4), &done))
			break;
	}
	if (ranges) {
		b = make_ranges(0, 127);
		parts.ranges = parts.table->ops->expires ? NULL : amq_range_list_decode(b.data);
		free(b.data);
		b = make_ranges(8, 15);
		parts.exempt = amq_range_list_decode(b.data);
		free(b.data);
	}
	check(!amq_set_init(&set, &parts));
	saved = set_encode(&set);
	amq_set_destroy(&set);
	return (struct blob){ (char *)saved.data, saved.size };
}

static inline struct amq_snapshot_header *header_of(struct blob b)
{
	return (struct amq_snapshot_header *)b.data;
}

static inline int create(struct client *c, const char *name,
			 struct amq_shape shape)
{
	struct amq_snapshot_shape wire;

	amq_shape_encode(&shape, &wire);
	return ask(c, AMQ_CMD_CREATE,
		   ATTRS(NAMED(name),
			 { AMQ_A_SHAPE, .data = &wire, .len = sizeof(wire) }));
}

static inline int attach(struct client *c, const char *name, const char *dev)
{
	return ask(c, AMQ_CMD_ATTACH,
		   ATTRS(NAMED(name), { AMQ_A_ATTACHMENT, .nest =
			 ATTRS({ AMQ_ATTACH_A_MATCH, AMQ_MATCH_SRC },
			       { AMQ_ATTACH_A_ACTION, AMQ_ACTION_COUNT },
			       { AMQ_ATTACH_A_DEV, .text = dev }) }));
}

/* Sends @count keys, which are nth_address() of @first and on. */
static inline int send_addresses(struct client *c, enum amq_cmd cmd,
				 const char *name, u32 first, u32 count)
{
	__be32 keys[AMQ_MAX_DATA / sizeof(__be32)];

	check(count <= ARRAY_SIZE(keys));
	for (u32 i = 0; i < count; i++)
		keys[i] = nth_address(first + i);
	return ask(c, cmd,
		   ATTRS(NAMED(name), { AMQ_A_KEY_LEN, sizeof(*keys) },
			 { AMQ_A_KEYS, .data = keys, .len = count * sizeof(*keys) }));
}

#endif
