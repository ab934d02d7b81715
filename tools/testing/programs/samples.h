/* SPDX-License-Identifier: GPL-2.0 */
/* A valid request for each path through the family, and the state it needs. */
#ifndef TESTING_SAMPLES_H
#define TESTING_SAMPLES_H

#include "cases.h"

/* A table this small comes from kmalloc() alone. */
#define SAMPLE_CAPACITY 32

/* Without %BITS or %PLAIN, filter "f" is exact, full, and has ranges. */
enum needs {
	BITS		= 1 << 0,	/* f is a bloom filter */
	PLAIN		= 1 << 1,	/* and has no ranges */
	OTHER		= 1 << 2,	/* there is a filter "g" */
	ATTACHED	= 1 << 3,
	SNAPSHOT	= 1 << 4,	/* one is uploaded */
	RANGES		= 1 << 5,	/* a range list is */
	BEGUN		= 1 << 6,	/* an upload has its first byte */
	SAVED		= 1 << 7,
	TIMED		= 1 << 8,	/* f is a timed filter, and full */
};

struct sample {
	const char *what;
	enum amq_cmd cmd;
	unsigned int needs;
	const struct attr *attrs;
	int flags;
};

static struct amq_snapshot_shape sample_shapes[3];
static __be32 present_key, refused_key;

#define SHAPE(i) { AMQ_A_SHAPE, .data = &sample_shapes[i], .len = sizeof(*sample_shapes) }
#define KEY(key) \
	ATTRS(NAMED("f"), { AMQ_A_KEY_LEN, 4 }, { AMQ_A_KEYS, .data = &(key), .len = 4 })
#define COMMIT(op) ATTRS(NAMED("f"), { AMQ_A_OP, AMQ_OP_##op })
#define BYTE { AMQ_A_DATA, .data = "x", .len = 1 }

static const struct attr sample_attachment[] = {
	{ AMQ_ATTACH_A_MATCH, AMQ_MATCH_SRC },
	{ AMQ_ATTACH_A_ACTION, AMQ_ACTION_MARK },
	{ AMQ_ATTACH_A_MARK, 1 },
	{ AMQ_ATTACH_A_MASK, 1 },
	{ AMQ_ATTACH_A_DEV, .text = "eth0" },
	{ AMQ_ATTACH_A_FIRST_SEEN, .data = "" },
	{}
};

static const struct amq_entry sample_entry = { { 198, 51, 100 }, 4, 24, AMQ_ENTRY_ADD };
static const u8 sample_list[] = { 1, [8] = 203, 0, 113, 100, 203, 0, 113, 200 };

static const struct attr sample_trap[] = {
	{ AMQ_ATTACH_A_MATCH, AMQ_MATCH_SRC },
	{ AMQ_ATTACH_A_ACTION, AMQ_ACTION_ADD },
	{ AMQ_ATTACH_A_IF_MARK, 1 },
	{ AMQ_ATTACH_A_OVER, 30 },
	{ AMQ_ATTACH_A_PERIOD, 60 },
	{ AMQ_ATTACH_A_MEMORY, AMQ_MIN_RATE_BYTES },
	{}
};

static const struct attr sample_ingress[] = {
	{ AMQ_ATTACH_A_MATCH, AMQ_MATCH_EITHER },
	{ AMQ_ATTACH_A_ACTION, AMQ_ACTION_MARK },
	{ AMQ_ATTACH_A_MARK, 1 },
	{ AMQ_ATTACH_A_MASK, 1 },
	{ AMQ_ATTACH_A_DEV, .text = "lo" },
	{ AMQ_ATTACH_A_HOOK, AMQ_HOOK_INGRESS },
	{}
};

static const struct amq_port_range sample_ports[] = { { 6, 22, 22 }, { 17, 0, 65535 } };

static const struct attr sample_listed[] = {
	{ AMQ_ATTACH_A_FILTER, .text = "f" },
	{ AMQ_ATTACH_A_MATCH, AMQ_MATCH_DST },
	{ AMQ_ATTACH_A_ACTION, AMQ_ACTION_DROP },
	{ AMQ_ATTACH_A_HOOK, AMQ_HOOK_POSTROUTING },
	{ AMQ_ATTACH_A_PORTS, .data = sample_ports, .len = sizeof(sample_ports) },
	{}
};

static const struct attr sample_attach[] = {
	NAMED("f"), { AMQ_A_ATTACHMENT, .nest = sample_attachment }, {}
};

static const struct sample samples[] = {
	{ "create cuckoo", AMQ_CMD_CREATE, 0, ATTRS(NAMED("g"), SHAPE(0)) },
	{ "create window", AMQ_CMD_CREATE, 0, ATTRS(NAMED("g"), SHAPE(1)) },
	{ "create with md5", AMQ_CMD_CREATE, 0, ATTRS(NAMED("g"), SHAPE(2)) },
	{ "get", AMQ_CMD_GET, 0, ATTRS(NAMED("f")) },
	{ "dump", AMQ_CMD_GET, 0, ATTRS({}), NLM_F_DUMP },
	{ "flush", AMQ_CMD_FLUSH, 0, ATTRS(NAMED("f")) },
	{ "destroy", AMQ_CMD_DESTROY, 0, ATTRS(NAMED("f")) },
	{ "rename", AMQ_CMD_RENAME, 0, ATTRS(NAMED("f"), { AMQ_A_OTHER, .text = "g" }) },
	{ "swap", AMQ_CMD_SWAP, OTHER, ATTRS(NAMED("f"), { AMQ_A_OTHER, .text = "g" }) },
	{ "compress", AMQ_CMD_COMPRESS, BITS, ATTRS(NAMED("f"), { AMQ_A_PERCENT, 50 }) },
	{ "test", AMQ_CMD_TEST, 0, KEY(present_key) },
	{ "add", AMQ_CMD_ADD, BITS, KEY(refused_key) },
	{ "add and grow", AMQ_CMD_ADD, 0, KEY(refused_key) },
	{ "del", AMQ_CMD_DEL, 0, KEY(present_key) },
	{ "start an upload", AMQ_CMD_UPLOAD, 0,
	  ATTRS({ AMQ_A_SIZE, 2 }, { AMQ_A_OFFSET, 0 }, BYTE) },
	{ "go on uploading", AMQ_CMD_UPLOAD, BEGUN, ATTRS({ AMQ_A_OFFSET, 1 }, BYTE) },
	{ "restore anew", AMQ_CMD_COMMIT, SNAPSHOT,
	  ATTRS(NAMED("g"), { AMQ_A_OP, AMQ_OP_RESTORE }) },
	{ "restore", AMQ_CMD_COMMIT, SNAPSHOT, COMMIT(RESTORE) },
	{ "load", AMQ_CMD_COMMIT, SNAPSHOT, COMMIT(LOAD) },
	{ "union", AMQ_CMD_COMMIT, BITS | SNAPSHOT, COMMIT(UNION) },
	{ "intersect", AMQ_CMD_COMMIT, BITS | PLAIN | SNAPSHOT, COMMIT(INTERSECT) },
	{ "xor", AMQ_CMD_COMMIT, BITS | PLAIN | SNAPSHOT, COMMIT(XOR) },
	{ "add ranges", AMQ_CMD_COMMIT, RANGES, COMMIT(ADD_RANGES) },
	{ "del ranges", AMQ_CMD_COMMIT, RANGES, COMMIT(DEL_RANGES) },
	{ "exempt", AMQ_CMD_COMMIT, RANGES, COMMIT(EXEMPT) },
	{ "add exemptions at once", AMQ_CMD_COMMIT, 0,
	  ATTRS(NAMED("f"), { AMQ_A_OP, AMQ_OP_ADD_EXEMPT },
		{ AMQ_A_DATA, .data = sample_list, .len = sizeof(sample_list) }) },
	{ "ban and grow", AMQ_CMD_ENTRIES, TIMED | PLAIN,
	  ATTRS(NAMED("f"),
		{ AMQ_A_ENTRIES, .data = &sample_entry, .len = sizeof(sample_entry) }) },
	{ "explain", AMQ_CMD_EXPLAIN, 0,
	  ATTRS(NAMED("f"), { AMQ_A_KEY_LEN, 4 },
		{ AMQ_A_KEYS, .data = sample_list + 8, .len = 8 }) },
	{ "save", AMQ_CMD_SAVE, 0, ATTRS(NAMED("f")) },
	{ "download", AMQ_CMD_DOWNLOAD, SAVED, ATTRS({ AMQ_A_OFFSET, 0 }) },
	{ "attach", AMQ_CMD_ATTACH, BITS, sample_attach },
	{ "attach again", AMQ_CMD_ATTACH, BITS | ATTACHED, sample_attach },
	{ "attach to add", AMQ_CMD_ATTACH, TIMED | PLAIN,
	  ATTRS(NAMED("f"), { AMQ_A_ATTACHMENT, .nest = sample_trap }) },
	{ "attach at ingress", AMQ_CMD_ATTACH, PLAIN,
	  ATTRS(NAMED("f"), { AMQ_A_ATTACHMENT, .nest = sample_ingress }) },
	{ "replace", AMQ_CMD_REPLACE, ATTACHED,
	  ATTRS({ AMQ_A_ATTACHMENT, .nest = sample_listed }) },
	{ "detach", AMQ_CMD_DETACH, ATTACHED,
	  ATTRS(NAMED("f"), { AMQ_A_DEV, .text = "eth0" }) },
	{}
};

static inline void samples_init(void)
{
	struct amq_shape shapes[] = {
		make_shape(AMQ_KIND_CUCKOO, SAMPLE_CAPACITY),
		make_shape(AMQ_KIND_WINDOW, SAMPLE_CAPACITY),
		make_shape(AMQ_KIND_BLOCK, SAMPLE_CAPACITY),
	};
	struct blob full = make_snapshot(make_shape(AMQ_KIND_EXACT, SAMPLE_CAPACITY),
					 U32_MAX, false);

	shapes[2].hash = AMQ_HASH_MD5;
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++)
		amq_shape_encode(&shapes[i], &sample_shapes[i]);
	present_key = nth_address(0);
	refused_key = nth_address(le64_to_cpu(header_of(full)->count[0]));
	free(full.data);
}

/* With @keys 0 it is what "f" starts as. */
static inline struct blob sample_snapshot(const struct sample *s, u32 keys)
{
	bool bits = s->needs & BITS;

	return make_snapshot(make_shape(bits ? AMQ_KIND_BLOOM :
					s->needs & TIMED ? AMQ_KIND_TIMED : AMQ_KIND_EXACT,
					SAMPLE_CAPACITY),
			     keys ?: bits ? 8 : U32_MAX, !(s->needs & PLAIN));
}

static inline void set_up_filters(struct client *c, const struct sample *s)
{
	struct blob b = sample_snapshot(s, 0);

	if (ask(c, AMQ_CMD_DESTROY, ATTRS(NAMED("f"))) == EBUSY) {
		succeeds(c, ask(c, AMQ_CMD_DETACH, ATTRS(NAMED("f"))));
		succeeds(c, ask(c, AMQ_CMD_DESTROY, ATTRS(NAMED("f"))));
	}
	ask(c, AMQ_CMD_DESTROY, ATTRS(NAMED("g")));
	succeeds(c, apply(c, "f", AMQ_OP_RESTORE, b));
	if (s->needs & OTHER)
		succeeds(c, create(c, "g", make_shape(AMQ_KIND_BLOCK, 1)));
	if (s->needs & ATTACHED)
		succeeds(c, attach(c, "f", "eth0"));
	free(b.data);
}

static inline void set_up_socket(struct client *c, const struct sample *s)
{
	if (s->needs & (SNAPSHOT | RANGES)) {
		struct blob b = s->needs & RANGES ? make_ranges(100, 200) :
			sample_snapshot(s, s->needs & PLAIN ? 4 : 16);

		upload(c, b);
		free(b.data);
	}
	if (s->needs & BEGUN)
		succeeds(c, upload_piece(c, (struct blob){ "x" }, 0, 1, 2));
	if (s->needs & SAVED)
		succeeds(c, ask(c, AMQ_CMD_SAVE, ATTRS(NAMED("f"))));
}

static inline void record_filter(struct client *c, struct nlmsghdr *reply)
{
	struct nlattr *attachment = c->attrs[AMQ_A_ATTACHMENT];

	fprintf(c->ctx, "%s", nla_get_string(c->attrs[AMQ_A_NAME]));
	if (attachment)
		fwrite(attachment, 1, attachment->nla_len, c->ctx);
}

/* Every name, attachment and snapshot. This drops what @c has staged. */
static inline struct blob read_state(struct client *c)
{
	struct blob state, b;

	c->ctx = open_memstream(&state.data, &state.size);
	c->on_reply = record_filter;
	succeeds(c, ask_with(c, AMQ_CMD_GET, NLM_F_DUMP, ATTRS({})));
	c->on_reply = NULL;
	for (char name[] = "f"; *name <= 'g'; ++*name) {
		if (ask(c, AMQ_CMD_SAVE, ATTRS(NAMED(name))) == ENOENT)
			continue;
		succeeds(c, ask(c, AMQ_CMD_DOWNLOAD, ATTRS({ AMQ_A_OFFSET, 0 })));
		b.data = nla_data(c->attrs[AMQ_A_DATA]);
		b.size = nla_len(c->attrs[AMQ_A_DATA]);
		/* What follows in a timed filter depends on its clock. */
		if (header_of(b)->shape.kind == AMQ_KIND_TIMED)
			b.size = (char *)memmem(b.data, b.size, "time\10\0\0", 8) - b.data;
		fwrite(b.data, 1, b.size, c->ctx);
	}
	fclose(c->ctx);
	return state;
}

static inline void check_state(struct client *c, struct blob wanted)
{
	struct blob state = read_state(c);

	check(same(state, wanted));
	free(state.data);
}

#endif
