/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A netlink client that sends whatever it is told to, which amqctl never
 * would. Anything unexpected ends the program with status 1.
 */
#ifndef TESTING_CLIENT_H
#define TESTING_CLIENT_H

#include <err.h>
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "kunit/samples.h"
#include "table/base.h"

#define MESSAGE_SIZE 65536

#define check(condition) \
	((condition) ? (void)0 : \
	 errx(1, "%s:%d: not true: %s", __FILE__, __LINE__, #condition))

/* It is a nest, a string or bytes if it has one of those, and else a u32. */
struct attr {
	u16 type;
	u32 number;
	const char *text;
	const void *data;
	size_t len;
	const struct attr *nest;
};

/* A list of attributes ends with type 0. */
#define ATTRS(...) ((const struct attr[]){ __VA_ARGS__, {} })
#define NAMED(name) { AMQ_A_NAME, .text = (name) }

struct blob {
	char *data;
	size_t size;
};

/**
 * struct client - a socket, and what came of its last request
 * @sock: the socket
 * @family: the number of amq
 * @on_reply: optional; sees each reply, with @attrs set
 * @ctx: for @on_reply
 * @attrs: of the last reply
 * @why: the extended ack, or ""
 * @ack_lost: netlink had no memory for the ack, so the outcome is unknown
 * @reply: holds @attrs
 */
struct client {
	struct nl_sock *sock;
	int family;
	void (*on_reply)(struct client *c, struct nlmsghdr *reply);
	void *ctx;
	struct nlattr *attrs[AMQ_A_MAX + 1];
	char why[256];
	bool ack_lost;
	u32 reply[MESSAGE_SIZE / sizeof(u32)];
};

static inline struct client *client_open(void)
{
	struct client *c = calloc(1, sizeof(*c));
	int fd, on = 1;

	check(c);
	c->sock = nl_socket_alloc();
	check(c->sock && !genl_connect(c->sock));
	c->family = genl_ctrl_resolve(c->sock, AMQ_GENL_NAME);
	check(c->family > 0);
	check(!nl_socket_set_buffer_size(c->sock, 2 * MESSAGE_SIZE,
					 2 * MESSAGE_SIZE));
	fd = nl_socket_get_fd(c->sock);
	check(!setsockopt(fd, SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on)));
	check(!setsockopt(fd, SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on)));
	return c;
}

static inline void client_close(struct client *c)
{
	nl_socket_free(c->sock);
	free(c);
}

static inline void put_attrs(struct nl_msg *msg, const struct attr *a)
{
	for (; a && a->type; a++) {
		if (a->nest) {
			struct nlattr *nest = nla_reserve(msg, a->type | NLA_F_NESTED, 0);

			put_attrs(msg, a->nest);
			nest->nla_len = (char *)nlmsg_tail(nlmsg_hdr(msg)) - (char *)nest;
		} else if (a->text) {
			check(!nla_put_string(msg, a->type, a->text));
		} else if (a->data) {
			check(!nla_put(msg, a->type, a->len, a->data));
		} else {
			check(!nla_put_u32(msg, a->type, a->number));
		}
	}
}

static inline struct nl_msg *compose(const struct client *c, int cmd, int flags,
				     const struct attr *attrs)
{
	struct nl_msg *msg = nlmsg_alloc_size(2 * MESSAGE_SIZE);

	check(msg && genlmsg_put(msg, 0, 0, c->family, 0,
				 NLM_F_REQUEST | NLM_F_ACK | flags, cmd,
				 AMQ_GENL_VERSION));
	put_attrs(msg, attrs);
	return msg;
}

/* The kernel has done all of the work when this returns 0 and not an errno. */
static inline int transmit(struct client *c, struct nl_msg *msg)
{
	struct nlmsghdr *h = nlmsg_hdr(msg);

	memset(c->attrs, 0, sizeof(c->attrs));
	c->why[0] = 0;
	c->ack_lost = false;
	return send(nl_socket_get_fd(c->sock), h, h->nlmsg_len, 0) < 0 ? errno : 0;
}

/* An ack and the end of a dump both start with the error. */
static inline int read_verdict(struct client *c, struct nlmsghdr *h)
{
	int head = h->nlmsg_type == NLMSG_DONE ? sizeof(int) : sizeof(struct nlmsgerr);
	struct nlattr *why = nlmsg_find_attr(h, head, NLMSGERR_ATTR_MSG);

	if (why)
		nla_strlcpy(c->why, why, sizeof(c->why));
	return -*(int *)nlmsg_data(h);
}

/* Reads all that a request brought, and returns its errno. */
static inline int collect(struct client *c)
{
	u32 buffer[MESSAGE_SIZE / sizeof(u32)];
	struct nlmsghdr *h;
	int len;

	for (;;) {
		len = recv(nl_socket_get_fd(c->sock), buffer, sizeof(buffer),
			   MSG_DONTWAIT);
		if (len < 0 && errno == ENOBUFS)
			c->ack_lost = true;
		else if (len < 0 && c->ack_lost)
			return ENOBUFS;
		else if (len < 0)
			err(1, "no answer");

		for (h = (void *)buffer; nlmsg_ok(h, len); h = nlmsg_next(h, &len)) {
			if (h->nlmsg_type < NLMSG_MIN_TYPE)
				return read_verdict(c, h);
			memcpy(c->reply, h, h->nlmsg_len);
			check(!genlmsg_parse((void *)c->reply, 0, c->attrs,
					     AMQ_A_MAX, NULL));
			if (c->on_reply)
				c->on_reply(c, h);
		}
	}
}

static inline int ask_with(struct client *c, int cmd, int flags,
			   const struct attr *attrs)
{
	struct nl_msg *msg = compose(c, cmd, flags, attrs);
	int error = transmit(c, msg) ?: collect(c);

	nlmsg_free(msg);
	return error;
}

static inline int ask(struct client *c, int cmd, const struct attr *attrs)
{
	return ask_with(c, cmd, 0, attrs);
}

/* A request ended with @wanted and, unless that is 0, a message with @text. */
#define expect(c, error, wanted, text) \
	expect_at(__FILE__, __LINE__, c, error, wanted, text)
#define succeeds(c, error) expect(c, error, 0, "")

static inline void expect_at(const char *file, int line, const struct client *c,
			     int error, int wanted, const char *text)
{
	if (error != wanted || !error != !*c->why || !strstr(c->why, text))
		errx(1, "%s:%d: wanted %s '%s', got %s '%s'", file, line,
		     strerrorname_np(wanted), text, strerrorname_np(error), c->why);
}

static inline u32 reply_u32(const struct client *c, enum amq_attr type)
{
	check(c->attrs[type]);
	return nla_get_u32(c->attrs[type]);
}

/* Sends @len bytes of @b from @at on. With a @size, that starts an upload. */
static inline int upload_piece(struct client *c, struct blob b, u32 at, u32 len,
			       u32 size)
{
	return ask(c, AMQ_CMD_UPLOAD,
		   ATTRS({ AMQ_A_OFFSET, at },
			 { AMQ_A_DATA, .data = b.data + at, .len = len },
			 { size ? AMQ_A_SIZE : 0, size }));
}

static inline void upload(struct client *c, struct blob b)
{
	for (size_t at = 0; at < b.size; at += AMQ_MAX_DATA)
		succeeds(c, upload_piece(c, b, at, min(b.size - at, AMQ_MAX_DATA),
					 at ? 0 : b.size));
}

static inline int commit(struct client *c, const char *name, enum amq_op op)
{
	return ask(c, AMQ_CMD_COMMIT, ATTRS(NAMED(name), { AMQ_A_OP, op }));
}

static inline int apply(struct client *c, const char *name, enum amq_op op,
			struct blob b)
{
	upload(c, b);
	return commit(c, name, op);
}

static inline struct blob save(struct client *c, const char *name)
{
	struct blob b;

	succeeds(c, ask(c, AMQ_CMD_SAVE, ATTRS(NAMED(name))));
	b.size = reply_u32(c, AMQ_A_SIZE);
	b.data = malloc(b.size);
	for (size_t at = 0; at < b.size; at += nla_len(c->attrs[AMQ_A_DATA])) {
		succeeds(c, ask(c, AMQ_CMD_DOWNLOAD, ATTRS({ AMQ_A_OFFSET, at })));
		check(nla_memcpy(b.data + at, c->attrs[AMQ_A_DATA], b.size - at) > 0);
	}
	return b;
}

static inline bool same(struct blob a, struct blob b)
{
	return a.size == b.size && sample_snapshots_agree((u8 *)a.data, b.data, a.size);
}

/*
 * Whether any socket of the namespace has a buffer: only then is a request for
 * the whole allowance past the limit. kmemleak cannot tell, since a buffer that
 * outlives its socket is still on a list.
 */
static inline bool anything_staged(void)
{
	struct client *c = client_open();
	int error = upload_piece(c, (struct blob){ "" }, 0, 1, AMQ_MAX_STAGED);

	check(!error || error == ENOMEM || error == E2BIG);
	client_close(c);
	return error == E2BIG;
}

#endif
