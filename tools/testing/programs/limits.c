// SPDX-License-Identifier: GPL-2.0
/* Each limit of uapi/: what is at it passes, and what is past it is refused. */
#include <sys/stat.h>

#include "cases.h"

#define CGROUP "/sys/fs/cgroup/amq-limits"

#define past(c, error, limit) \
	expect(c, error, E2BIG, "limit of " __stringify(limit))

static void names(struct client *c)
{
	const struct amq_shape shape = make_shape(AMQ_KIND_BLOCK, 1);
	char text[AMQ_MAX_NAME_LEN + 2] = {};

	memset(text, 'x', AMQ_MAX_NAME_LEN + 1);
	succeeds(c, create(c, text + 1, shape));
	past(c, create(c, text, shape), AMQ_MAX_NAME_LEN);
	past(c, ask(c, AMQ_CMD_RENAME,
		    ATTRS(NAMED(text + 1), { AMQ_A_OTHER, .text = text })),
	     AMQ_MAX_NAME_LEN);
	succeeds(c, attach(c, text + 1, "fifteen-letters"));
	past(c, attach(c, text + 1, "sixteen-letters!"), 15);
}

static int add_zeros(struct client *c, u32 key_len, size_t len)
{
	static const char zeros[AMQ_MAX_DATA + 1];

	return ask(c, AMQ_CMD_ADD,
		   ATTRS(NAMED("f"), { AMQ_A_KEY_LEN, key_len },
			 { AMQ_A_KEYS, .data = zeros, .len = len }));
}

static void keys(struct client *c)
{
	struct amq_shape shape = make_shape(AMQ_KIND_BLOCK, 1);

	shape.key_type = AMQ_KEY_BYTES;
	succeeds(c, create(c, "f", shape));
	succeeds(c, add_zeros(c, AMQ_MAX_KEY_LEN, AMQ_MAX_DATA));
	check(reply_u32(c, AMQ_A_DONE) == AMQ_MAX_DATA / AMQ_MAX_KEY_LEN);
	past(c, add_zeros(c, AMQ_MAX_KEY_LEN + 1, AMQ_MAX_KEY_LEN + 1),
	     AMQ_MAX_KEY_LEN);
	past(c, add_zeros(c, 1, AMQ_MAX_DATA + 1), AMQ_MAX_DATA);
	expect(c, add_zeros(c, 0, 0), EINVAL, "length");
}

static void shapes(struct client *c)
{
	struct amq_shape shape = make_shape(AMQ_KIND_WINDOW, 1);

	shape.capacity = AMQ_MAX_CAPACITY;
	succeeds(c, create(c, "f", shape));
	shape.capacity++;
	past(c, create(c, "g", shape), AMQ_MAX_CAPACITY);
	shape.capacity = 1;
	shape.lifetime = AMQ_MAX_LIFETIME + 1;
	past(c, create(c, "g", shape), 30 days);

	for (int kind = AMQ_KIND_BLOCK; kind <= AMQ_KIND_WINDOW; kind++) {
		shape = make_shape(kind, 1);
		/* Sizes that would wrap to nothing, and to little, in a u32. */
		shape.cells = 1U << 31;
		past(c, create(c, "g", shape), 1 GiB);
		shape.cells = U32_MAX - 1;
		past(c, create(c, "g", shape), 1 GiB);
	}
	shape = make_shape(AMQ_KIND_BLOOM, 1);
	shape.cells = AMQ_MAX_TABLE_BYTES / sizeof(u64) + 1;
	past(c, create(c, "g", shape), 1 GiB);
}

static int commit_counts(struct client *c, u32 ipv4, u32 ipv6)
{
	struct amq_range_list list = { { cpu_to_le32(ipv4), cpu_to_le32(ipv6) } };

	return apply(c, "f", AMQ_OP_ADD_RANGES,
		     (struct blob){ (char *)&list, sizeof(list) });
}

static void ranges(struct client *c)
{
	succeeds(c, create(c, "f", make_shape(AMQ_KIND_EXACT, 1)));
	expect(c, commit_counts(c, AMQ_MAX_RANGES, 0), EBADMSG, "cut short");
	past(c, commit_counts(c, AMQ_MAX_RANGES, 1), AMQ_MAX_RANGES);
	past(c, commit_counts(c, U32_MAX, 1), AMQ_MAX_RANGES);
}

static void staged(struct client *c)
{
	struct client *other = client_open();
	const struct blob b = { "x" };

	past(c, upload_piece(c, b, 0, 1, AMQ_MAX_STAGED + 1U), 2 GiB);
	past(c, upload_piece(c, b, 0, 1, U32_MAX), 2 GiB);
	succeeds(other, upload_piece(other, b, 0, 1, 1000));
	past(c, upload_piece(c, b, 0, 1, AMQ_MAX_STAGED - 999), 2 GiB);
	check(upload_piece(c, b, 0, 1, AMQ_MAX_STAGED - 1000) != E2BIG);
	client_close(other);
}

static const char *numbered(int i)
{
	static char text[16];

	snprintf(text, sizeof(text), "%015d", i);
	return text;
}

static void count_attachments(struct client *c, struct nlmsghdr *reply)
{
	struct nlattr *attr;
	int rest, *count = c->ctx;

	nlmsg_for_each_attr(attr, reply, GENL_HDRLEN, rest)
		if (nla_type(attr) == AMQ_A_ATTACHMENT)
			++*count;
}

static void attachments(struct client *c)
{
	int count = 0;

	succeeds(c, create(c, "f", make_shape(AMQ_KIND_BLOCK, 1)));
	for (int i = 0; i < AMQ_MAX_ATTACHMENTS; i++)
		succeeds(c, attach(c, "f", numbered(i)));
	past(c, attach(c, "f", "eth0"), AMQ_MAX_ATTACHMENTS);
	succeeds(c, attach(c, "f", numbered(0)));

	c->on_reply = count_attachments;
	c->ctx = &count;
	succeeds(c, ask(c, AMQ_CMD_GET, ATTRS(NAMED("f"))));
	succeeds(c, ask_with(c, AMQ_CMD_GET, NLM_F_DUMP, NULL));
	check(count == 2 * AMQ_MAX_ATTACHMENTS);

	succeeds(c, ask(c, AMQ_CMD_DETACH, ATTRS(NAMED("f"))));
	succeeds(c, attach(c, "f", "eth0"));
}

static void create_many(struct client *c, int count)
{
	const struct amq_shape shape = make_shape(AMQ_KIND_BLOCK, 1);

	for (int i = 0; i < count; i++)
		succeeds(c, create(c, numbered(i), shape));
}

static void filters(struct client *c)
{
	const struct amq_shape shape = make_shape(AMQ_KIND_BLOCK, 1);

	create_many(c, AMQ_MAX_FILTERS);
	past(c, create(c, "f", shape), AMQ_MAX_FILTERS);
	past(c, apply(c, "f", AMQ_OP_LOAD, make_snapshot(shape, 0, false)),
	     AMQ_MAX_FILTERS);
	succeeds(c, ask(c, AMQ_CMD_DESTROY, ATTRS(NAMED(numbered(0)))));
	succeeds(c, create(c, "f", shape));
}

struct dump {
	struct client *destroyer;
	int seen;
};

/* Destroying what was shown would make a dump that resumes by index skip. */
static void destroy_shown(struct client *c, struct nlmsghdr *reply)
{
	const char *name = nla_get_string(c->attrs[AMQ_A_NAME]);
	struct dump *d = c->ctx;

	check(!strcmp(name, numbered(d->seen++)));
	succeeds(d->destroyer, ask(d->destroyer, AMQ_CMD_DESTROY, ATTRS(NAMED(name))));
}

static void dump(struct client *c)
{
	/* One message holds about 40. */
	const int count = 200;
	struct dump d = { client_open() };

	create_many(c, count);
	c->on_reply = destroy_shown;
	c->ctx = &d;
	succeeds(c, ask_with(c, AMQ_CMD_GET, NLM_F_DUMP, NULL));
	check(d.seen == count);
	client_close(d.destroyer);
}

static void exceed_cgroup(void)
{
	struct amq_shape shape = make_shape(AMQ_KIND_BLOOM, 1);
	struct client *c = client_open();
	const u32 size = 64 << 20;

	write_file(CGROUP "/cgroup.procs", "0");
	shape.cells = size / sizeof(u64);
	expect(c, create(c, "f", shape), ENOMEM, "out of memory");
	expect(c, upload_piece(c, (struct blob){ "x" }, 0, 1, size), ENOMEM,
	       "out of memory");
	shape.cells = U32_MAX;
	past(c, create(c, "f", shape), 1 GiB);
	succeeds(c, create(c, "f", make_shape(AMQ_KIND_BLOOM, 1)));
}

/* The caller lives to hear of it: the OOM killer stays out. */
static void cgroup_limit(struct client *c)
{
	write_file("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
	check(!mkdir(CGROUP, 0755));
	write_file(CGROUP "/memory.max", "8M");
	in_child(exceed_cgroup);
	check(!rmdir(CGROUP));
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "names", names },
		{ "keys", keys },
		{ "shapes", shapes },
		{ "ranges", ranges },
		{ "staged", staged },
		{ "attachments", attachments },
		{ "filters", filters },
		{ "dump", dump },
		{ "memory", cgroup_limit },
		{}
	};

	return run_cases(argv, cases);
}
