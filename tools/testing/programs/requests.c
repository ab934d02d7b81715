// SPDX-License-Identifier: GPL-2.0
/* Requests that are malformed, that cannot be met, or that come without right. */
#include <linux/capability.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "samples.h"

#define MAX_ATTRS 8

static const char filler[AMQ_MAX_DATA + 4] = { [0 ... AMQ_MAX_DATA + 2] = 'x' };
static unsigned int refusals;

/* A list to spoil: the request's own attributes, or those of its nest. */
struct subject {
	struct client *client;
	const struct sample *sample;
	const struct attr *attrs;
	size_t count;
	bool nested;
};

/* Sends the request with attribute @at replaced by @with, which may be none. */
static void spoil(const struct subject *s, const char *how, size_t at,
		  struct attr with, int wanted, const char *text)
{
	struct attr list[MAX_ATTRS] = {};
	const struct attr *outer = ATTRS(NAMED("f"), { AMQ_A_ATTACHMENT, .nest = list });
	struct client *c = s->client;
	size_t n = 0;
	int error;

	for (size_t i = 0; i <= s->count; i++) {
		list[n] = i == at ? with : s->attrs[i];
		n += !!list[n].type;
	}
	error = ask_with(c, s->sample->cmd, s->sample->flags,
			 s->nested ? outer : list);
	/* A policy refuses a wrong length in either way. */
	if (!wanted)
		wanted = error == ERANGE || error == E2BIG ? error : EINVAL;
	if (error != wanted || !*c->why || !strstr(c->why, text))
		errx(1, "%s with %s attribute %d%s: got %s '%s'", s->sample->what,
		     how, with.type ?: s->attrs[at].type,
		     s->nested ? " in the nest" : "", strerrorname_np(error), c->why);
	refusals++;
}

static bool is_optional(const struct subject *s, int type)
{
	if (s->nested)
		return type == AMQ_ATTACH_A_DEV || type == AMQ_ATTACH_A_MASK ||
		       type == AMQ_ATTACH_A_FIRST_SEEN || type == AMQ_ATTACH_A_LOG ||
		       type == AMQ_ATTACH_A_HOOK || type == AMQ_ATTACH_A_INVERT ||
		       type == AMQ_ATTACH_A_PORTS || type == AMQ_ATTACH_A_SPARE_REPLIES;
	return (type == AMQ_A_SIZE && s->sample->cmd == AMQ_CMD_UPLOAD) ||
	       ((type == AMQ_A_LOADED || type == AMQ_A_CHANGED || type == AMQ_A_DATA) &&
		s->sample->cmd == AMQ_CMD_COMMIT) ||
	       (type == AMQ_A_OP && s->sample->cmd == AMQ_CMD_SAVE) ||
	       (type == AMQ_A_NOTE && s->sample->cmd == AMQ_CMD_CREATE) ||
	       (type == AMQ_A_EVERYTHING && s->sample->cmd == AMQ_CMD_GET) ||
	       ((type == AMQ_A_DEV || type == AMQ_A_HOOK || type == AMQ_A_MATCH ||
		 type == AMQ_A_PORTS) && s->sample->cmd == AMQ_CMD_DETACH) ||
	       ((type == AMQ_A_GENERATION || type == AMQ_A_ATTACHMENT) &&
		s->sample->cmd == AMQ_CMD_REPLACE);
}

static void omit(const struct subject *s)
{
	for (size_t i = 0; i < s->count; i++)
		if (!is_optional(s, s->attrs[i].type))
			spoil(s, "missing", i, (struct attr){}, EINVAL,
			      s->nested && s->attrs[i].type == AMQ_ATTACH_A_MARK ?
			      "needs a mark" : "missing");
}

static void repeat(const struct subject *s)
{
	for (size_t i = 0; i < s->count && s->sample->cmd != AMQ_CMD_REPLACE; i++)
		spoil(s, "repeated", s->count, s->attrs[i], EINVAL, "repeated");
}

static void resize(const struct subject *s)
{
	for (size_t i = 0; i < s->count; i++) {
		const struct attr *a = &s->attrs[i];
		struct attr with = { a->type, .data = filler, .len = sizeof(filler) };

		spoil(s, "oversized", i, with, 0, "");
		if (!s->nested && a->type == AMQ_A_DATA)
			continue;
		/* No number, shape, nest, flag, key or string looks like this. */
		with.len = 3;
		spoil(s, "undersized", i, with, 0, "");
		with.data = "f\0g";
		with.len = 4;
		if (a->text)
			spoil(s, "twice ended", i, with, EINVAL, "");
	}
}

/* A valid attribute of that type if any sample has one, or else a number. */
static struct attr example_of(int type)
{
	for (const struct sample *s = samples; s->what; s++)
		for (const struct attr *a = s->attrs; a->type; a++)
			if (a->type == type)
				return *a;
	return (struct attr){ type, 1 };
}

static void misplace(const struct subject *s)
{
	int last = s->nested ? AMQ_ATTACH_A_MAX : AMQ_A_MAX;

	for (int type = 1; type <= last; type++) {
		bool belongs = is_optional(s, type);

		for (size_t i = 0; i < s->count; i++)
			belongs |= s->attrs[i].type == type;
		if (!belongs)
			spoil(s, "misplaced", s->count,
			      s->nested ? (struct attr){ type } : example_of(type),
			      EINVAL, "");
	}
}

static void invent(const struct subject *s)
{
	/* The last is type 0. A set of types in a word would wrap at 64. */
	const u16 types[] = { (s->nested ? AMQ_ATTACH_A_MAX : AMQ_A_MAX) + 1,
			      64 + AMQ_A_NAME, (u16)NLA_TYPE_MASK,
			      NLA_F_NET_BYTEORDER };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		spoil(s, "unknown", s->count, (struct attr){ types[i] }, EINVAL, "");
}

static void spoil_list(struct subject s, void (*how)(const struct subject *s))
{
	while (s.attrs[s.count].type)
		s.count++;
	how(&s);
}

/* The request succeeds as it is afterwards, so only the spoiling was at fault. */
static void spoil_all(struct client *c, void (*how)(const struct subject *s))
{
	struct client *observer = client_open();

	samples_init();
	refusals = 0;
	for (const struct sample *s = samples; s->what; s++) {
		struct blob before;

		if (s > samples && s->cmd == s[-1].cmd && s->cmd != AMQ_CMD_GET)
			continue;
		set_up_filters(c, s);
		set_up_socket(c, s);
		before = read_state(observer);
		spoil_list((struct subject){ c, s, s->attrs }, how);
		if (s->cmd == AMQ_CMD_ATTACH)
			spoil_list((struct subject){ c, s, sample_attachment, .nested = true },
				   how);
		check_state(observer, before);
		succeeds(c, ask_with(c, s->cmd, s->flags, s->attrs));
		free(before.data);
	}
	client_close(observer);
	printf("%u requests refused\n", refusals);
}

static void missing(struct client *c)
{
	spoil_all(c, omit);
}

static void repeated(struct client *c)
{
	spoil_all(c, repeat);
}

static void missized(struct client *c)
{
	spoil_all(c, resize);
}

static void misplaced(struct client *c)
{
	spoil_all(c, misplace);
}

static void unknown(struct client *c)
{
	spoil_all(c, invent);
}

static int ask_pair(struct client *c, int cmd, const char *a, const char *b)
{
	return ask(c, cmd, ATTRS(NAMED(a), { AMQ_A_OTHER, .text = b }));
}

/* Each error that uapi/amq.h lists, where no other case brings it about. */
static void impossible(struct client *c)
{
	struct amq_shape numbers = make_shape(AMQ_KIND_BLOCK, 1);
	struct blob ranges = make_ranges(0, 1);

	samples_init();
	for (const struct sample *s = samples; s->what; s++)
		if (s->attrs->type == AMQ_A_NAME && s->cmd != AMQ_CMD_CREATE &&
		    s->cmd != AMQ_CMD_COMMIT)
			expect(c, ask(c, s->cmd, s->attrs), ENOENT, "no such filter");
	expect(c, apply(c, "f", AMQ_OP_EXEMPT, ranges), ENOENT, "no such filter");

	numbers.key_type = AMQ_KEY_U64;
	succeeds(c, create(c, "n", numbers));
	succeeds(c, create(c, "f", make_shape(AMQ_KIND_CUCKOO, 8)));
	expect(c, create(c, "f", numbers), EEXIST, "exists");
	expect(c, ask_pair(c, AMQ_CMD_RENAME, "f", "n"), EEXIST, "exists");
	expect(c, ask_pair(c, AMQ_CMD_RENAME, "f", "a\nb"), EINVAL, "printable");
	expect(c, create(c, "", numbers), EINVAL, "printable");
	expect(c, ask_pair(c, AMQ_CMD_SWAP, "f", "g"), ENOENT, "no such filter");
	expect(c, ask_pair(c, AMQ_CMD_SWAP, "f", "n"), EINVAL, "key type");
	expect(c, send_addresses(c, AMQ_CMD_ADD, "n", 0, 2), EINVAL, "length");
	expect(c, apply(c, "n", AMQ_OP_EXEMPT, ranges), EOPNOTSUPP, "ip keys");
	expect(c, apply(c, "f", AMQ_OP_DEL_EXEMPT + 1, ranges), ERANGE, "");
	expect(c, ask(c, AMQ_CMD_COMPRESS, ATTRS(NAMED("f"), { AMQ_A_PERCENT, 5 })),
	       EOPNOTSUPP, "bloom");
	expect(c, attach(c, "n", "eth0"), EPROTOTYPE, "ip keys");
	expect(c, attach(c, "f", "lo"), EINVAL, "loopback");
	expect(c, ask(c, AMQ_CMD_DETACH, ATTRS(NAMED("f"))), ENOENT, "not attached");
	succeeds(c, attach(c, "f", "eth0"));
	expect(c, ask(c, AMQ_CMD_DESTROY, ATTRS(NAMED("f"))), EBUSY, "attachment");

	expect(c, ask(c, AMQ_CMD_REPLACE, ATTRS({ AMQ_A_GENERATION, 0 })), ESTALE, "meanwhile");
	succeeds(c, ask(c, AMQ_CMD_REPLACE, ATTRS({ AMQ_A_GENERATION, 1 })));

	expect(c, ask(c, AMQ_CMD_TOP, ATTRS(NAMED("f"))), ENOENT, "no attachment with --over");

	for (int i = 0; i < 8; i++)
		succeeds(c, send_addresses(c, AMQ_CMD_ADD, "f", 0, 1));
	expect(c, send_addresses(c, AMQ_CMD_ADD, "f", 0, 1), EMLINK, "copies");
	expect(c, send_addresses(c, AMQ_CMD_ADD, "f", 1, 100), ENOSPC, "full");
	check(reply_u32(c, AMQ_A_DONE) && reply_u32(c, AMQ_A_DONE) < 100);
	free(ranges.data);
}

static void turns(struct client *c)
{
	struct client *other = client_open();

	succeeds(c, ask(c, AMQ_CMD_LOCK, NULL));
	succeeds(other, ask(other, AMQ_CMD_UNLOCK, NULL));
	expect(other, ask(other, AMQ_CMD_LOCK, NULL), EBUSY, "another program");
	succeeds(c, ask(c, AMQ_CMD_UNLOCK, NULL));
	succeeds(other, ask(other, AMQ_CMD_LOCK, NULL));
	client_close(other);
	succeeds(c, ask(c, AMQ_CMD_LOCK, NULL));
}

static void try_everything(void)
{
	struct client *c = client_open();

	check(ask(c, AMQ_CMD_LOCK, NULL) == EPERM);
	for (const struct sample *s = samples; s->what; s++)
		if (ask_with(c, s->cmd, s->flags, s->attrs) != EPERM || c->attrs[AMQ_A_NAME])
			errx(1, "%s was not forbidden", s->what);
}

static void as_root_without_net_admin(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct caps[_LINUX_CAPABILITY_U32S_3];

	check(!syscall(SYS_capget, &header, caps));
	caps->effective &= ~CAP_TO_MASK(CAP_NET_ADMIN);
	check(!syscall(SYS_capset, &header, caps));
	try_everything();
}

static void as_owner_of_a_namespace(void)
{
	struct ifreq up = { .ifr_name = "lo", .ifr_flags = IFF_UP };

	check(!unshare(CLONE_NEWUSER));
	try_everything();
	check(!unshare(CLONE_NEWNET));
	/* This takes CAP_NET_ADMIN in the new namespace. */
	check(!ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCSIFFLAGS, &up));
	try_everything();
}

static void forbid(struct client *c, void (*caller)(void))
{
	struct blob before;

	samples_init();
	set_up_filters(c, samples);
	before = read_state(c);
	in_child(caller);
	check_state(c, before);
	free(before.data);
}

static void unprivileged(struct client *c)
{
	forbid(c, as_root_without_net_admin);
}

static void user_namespace(struct client *c)
{
	forbid(c, as_owner_of_a_namespace);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "missing", missing },
		{ "repeated", repeated },
		{ "missized", missized },
		{ "misplaced", misplaced },
		{ "unknown", unknown },
		{ "impossible", impossible },
		{ "turns", turns },
		{ "unprivileged", unprivileged },
		{ "user-namespace", user_namespace },
		{}
	};

	return run_cases(argv, cases);
}
