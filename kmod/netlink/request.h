/* SPDX-License-Identifier: GPL-2.0 */
/* What each command is given, and how it replies. */
#ifndef AMQ_NETLINK_REQUEST_H
#define AMQ_NETLINK_REQUEST_H

#include <net/genetlink.h>

#include "core/names.h"

/**
 * struct amq_request - a request that has the attributes its command takes
 * @info: the message
 * @attrs: its attributes
 * @net: the caller's namespace
 * @name: its AMQ_A_NAME, if it has one
 * @filter: that filter, for a command that asks for it
 * @why: the extended-ack message, should the command fail
 */
struct amq_request {
	struct genl_info *info;
	const struct nlattr *attrs[AMQ_A_MAX + 1];
	struct net *net;
	const char *name;
	struct amq_filter *filter;
	struct amq_why why;
};

int amq_attrs_check(const struct nlattr *head, int len, u64 required, u64 repeatable,
		    struct amq_why *why);
struct nlmsghdr *amq_reply_start(struct sk_buff *skb, const struct nlmsghdr *request, u32 port,
				 int flags);
struct sk_buff *amq_reply_new(const struct amq_request *req, size_t payload, gfp_t flags);
int amq_reply_send(const struct amq_request *req, struct sk_buff *skb);

/* Takes the set's mutex; or frees @reply, if the caller is killed first. */
static inline int amq_lock_for_reply(struct amq_set *set, struct sk_buff *reply)
{
	int err = mutex_lock_killable(&set->mutex);

	if (err)
		nlmsg_free(reply);
	return err;
}

#endif
