/* SPDX-License-Identifier: GPL-2.0 */
/* Requests to the module. */
#ifndef AMQCTL_REQUEST_H
#define AMQCTL_REQUEST_H

#include <netlink/attr.h>
#include <netlink/msg.h>

#include "store.h"

/* Takes the attributes of one reply. Returns 0, or -1 if they are amiss. */
typedef int reply_fn(struct nlattr **attrs, struct nlmsghdr *reply, void *ctx);

/**
 * struct request - one request
 * @msg: has room for any command's attributes, so adding them cannot fail
 * @kernel: where it goes
 * @name: of its filter, or NULL
 * @subject: starts the error message
 * @expected: an error number that is no failure
 * @error: the error number that the kernel gave, or 0
 */
struct request {
	struct nl_msg *msg;
	struct kernel *kernel;
	const char *name;
	const char *subject;
	int expected;
	int error;
};

/* Starts a request, with the name of @f if it has one and @cmd takes one. */
struct request request_new(const struct filter *f, enum amq_cmd cmd);
int request_check_name(const char *name);

/* Sends it, gives any replies to @on_reply, and frees it. Returns 0 or -1. */
int request_send(struct request *req, reply_fn *on_reply, void *ctx);

static inline int request_plain(const struct filter *f, enum amq_cmd cmd)
{
	struct request req = request_new(f, cmd);

	return request_send(&req, NULL, NULL);
}

static inline u32 u32_of(struct nlattr *attr)
{
	return attr ? nla_get_u32(attr) : 0;
}

static inline u64 u64_of(struct nlattr *attr)
{
	return attr ? nla_get_u64(attr) : 0;
}

#endif
