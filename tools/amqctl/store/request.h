/* SPDX-License-Identifier: GPL-2.0 */
/* Requests to the module, on one socket that opens at first use. */
#ifndef AMQCTL_REQUEST_H
#define AMQCTL_REQUEST_H

#include <netlink/attr.h>
#include <netlink/msg.h>
#include <stdbool.h>

#include "uapi/amq.h"

/* Takes the attributes of one reply. Returns 0, or -1 if they are amiss. */
typedef int reply_fn(struct nlattr **attrs, struct nlmsghdr *reply, void *ctx);

/**
 * struct request - one request
 * @msg: has room for any command's attributes, so adding them cannot fail
 * @subject: starts the error message
 * @on_reply: optional
 * @ctx: for @on_reply
 * @expected: an error number that is no failure
 * @may_be_too_new: nor is it one if the module's policy lacks an attribute
 * @error: the error number that the kernel gave, or 0
 */
struct request {
	struct nl_msg *msg;
	const char *subject;
	reply_fn *on_reply;
	void *ctx;
	int expected;
	bool may_be_too_new;
	int error;
};

/* Starts a request, with @name as its AMQ_A_NAME if there is one. */
int request_start(struct request *req, enum amq_cmd cmd, const char *name);
int request_put_name(struct request *req, enum amq_attr type, const char *name);

/* Sends it, takes the replies and frees it. Returns 0 or -1. */
int request_finish(struct request *req);

#endif
