// SPDX-License-Identifier: GPL-2.0
/*
 * The cost of one edit through netlink, in the filters that jobs/edits has made.
 *
 * A system call of this kernel costs many times as much as an edit, and would
 * hide it. So a burst of requests, each for one entry, shares one send(), and
 * only that is timed.
 */
#include <time.h>

#include "bench/keys.h"
#include "tools/testing/programs/client.h"

#define BURST	512
#define ROUNDS	21

enum form { ADDRESS, SUBNET, ADDRESS6 };

static const struct edit {
	const char *name;
	const char *held;
	enum form form;
} edits[] = {
	{ "IPv4 address", "addresses", ADDRESS },
	{ "IPv6 address", "addresses6", ADDRESS6 },
	{ "IPv4 prefix", "subnets", SUBNET },
};

static const u32 sizes[] = { 20000, 200000, 2000000 };

struct trial {
	struct client *client;
	const struct edit *edit;
	u32 size;
	char filter[32];
};

static u64 nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* Writes the first and last address of an entry, and returns the length of each. */
static size_t write_bounds(enum form form, u32 n, u8 *bounds)
{
	if (form == ADDRESS6) {
		nth_address6(n, bounds);
		nth_address6(n, bounds + 16);
		return 16;
	}
	put_unaligned_be32(form == SUBNET ? nth_subnet(n) : nth_address(n), bounds);
	put_unaligned_be32(form == SUBNET ? nth_subnet(n) | 15 : nth_address(n), bounds + 4);
	return 4;
}

static struct nl_msg *request(const struct trial *t, u32 n, bool add)
{
	struct {
		struct amq_range_list head;
		u8 bounds[32];
	} list = {};
	size_t len = write_bounds(t->edit->form, n, list.bounds);

	if (t->edit->form == ADDRESS)
		return compose(t->client, add ? AMQ_CMD_ADD : AMQ_CMD_DEL, 0,
			       ATTRS(NAMED(t->filter), { AMQ_A_KEY_LEN, len },
				     { AMQ_A_KEYS, .data = list.bounds, .len = len }));
	list.head.count[len == 16] = cpu_to_le32(1);
	return compose(t->client, AMQ_CMD_COMMIT, 0,
		       ATTRS(NAMED(t->filter),
			     { AMQ_A_OP, add ? AMQ_OP_ADD_RANGES : AMQ_OP_DEL_RANGES },
			     { AMQ_A_DATA, .data = &list, .len = sizeof(list.head) + 2 * len }));
}

/* Returns the nanoseconds of the send(). */
static u64 time_requests(const struct trial *t, u32 first, u32 count, bool add)
{
	static u8 burst[BURST * 128];
	struct client *c = t->client;
	u64 start, sent;
	size_t size = 0;

	for (u32 i = 0; i < count; i++) {
		struct nl_msg *msg = request(t, first + i, add);
		const struct nlmsghdr *h = nlmsg_hdr(msg);

		check(size + h->nlmsg_len <= sizeof(burst));
		memcpy(burst + size, h, h->nlmsg_len);
		size += h->nlmsg_len;
		nlmsg_free(msg);
	}
	start = nanoseconds();
	check(send(nl_socket_get_fd(c->sock), burst, size, 0) == (ssize_t)size);
	sent = nanoseconds();
	for (u32 i = 0; i < count; i++)
		succeeds(c, collect(c));
	return sent - start;
}

static void check_held(const struct trial *t, u32 first, u32 count, bool held)
{
	u8 keys[(BURST + 1) * 16];
	struct client *c = t->client;
	const u8 *answers;
	size_t len = 0;

	for (u32 i = 0; i < count; i++)
		len = write_bounds(t->edit->form, first + i, keys + i * len);
	succeeds(c, ask(c, AMQ_CMD_TEST,
			ATTRS(NAMED(t->filter), { AMQ_A_KEY_LEN, len },
			      { AMQ_A_KEYS, .data = keys, .len = count * len })));
	answers = nla_data(c->attrs[AMQ_A_ANSWERS]);
	for (u32 i = 0; i < count; i++)
		check(answers[i] == (held ? AMQ_YES : AMQ_NO));
}

static void time_edits(const struct trial *t, u32 first, bool add)
{
	u64 burst = time_requests(t, first, BURST, add);

	check_held(t, first, BURST, add);
	printf("figure: Edits/%s|%u|%s|%.3f\n", t->edit->name, t->size, add ? "add" : "del",
	       burst / 1000.0 / BURST);
}

int main(void)
{
	struct trial t = { client_open() };
	int room = 1 << 24;

	/* Each line must be a kernel message of its own. */
	setlinebuf(stdout);
	check(!setsockopt(nl_socket_get_fd(t.client->sock), SOL_SOCKET, SO_RCVBUFFORCE,
			  &room, sizeof(room)));
	for (u32 round = 0; round < ROUNDS; round++) {
		for (t.edit = edits; t.edit < edits + ARRAY_SIZE(edits); t.edit++) {
			for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
				u32 first = sizes[i] + round * BURST;

				t.size = sizes[i];
				snprintf(t.filter, sizeof(t.filter), "%s-%u", t.edit->held, t.size);
				time_edits(&t, first, true);
				time_edits(&t, first, false);
			}
		}
	}
	return 0;
}
