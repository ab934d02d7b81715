/* SPDX-License-Identifier: GPL-2.0 */
/* The generic-netlink family. uapi/amq.h describes the protocol. */
#ifndef AMQ_NETLINK_FAMILY_H
#define AMQ_NETLINK_FAMILY_H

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
	const char *why;
};

extern struct genl_family amq_family;

int amq_netlink_init(void);
void amq_netlink_exit(void);

int amq_attrs_check(const struct nlattr *head, int len, u64 required, const char **why);
struct sk_buff *amq_reply_try(const struct amq_request *req, size_t payload,
			      gfp_t flags);
int amq_reply_send(const struct amq_request *req, struct sk_buff *skb);

static inline struct sk_buff *amq_reply_new(const struct amq_request *req,
					    size_t payload)
{
	return amq_reply_try(req, payload, 0);
}

/* Takes the set's mutex; or frees @reply, if the caller is killed first. */
static inline int amq_lock_for_reply(struct amq_set *set, struct sk_buff *reply)
{
	int err = mutex_lock_killable(&set->mutex);

	if (err)
		nlmsg_free(reply);
	return err;
}

/* In manage.c. */
int amq_nl_create(struct amq_request *req);
int amq_nl_flush(struct amq_request *req);
int amq_nl_destroy(struct amq_request *req);
int amq_nl_rename(struct amq_request *req);
int amq_nl_swap(struct amq_request *req);
int amq_nl_compress(struct amq_request *req);

/* In describe.c. */
int amq_nl_get(struct amq_request *req);
int amq_nl_dump_start(struct netlink_callback *cb);
int amq_nl_dump(struct sk_buff *skb, struct netlink_callback *cb);

/* In attach.c. At most: a nest, a device, six u32, two flags, three padded u64. */
#define AMQ_ATTACHMENT_SIZE (16 * NLA_HDRLEN + IFNAMSIZ + \
			     6 * sizeof(u32) + 3 * sizeof(u64))

extern const struct nla_policy amq_attachment_policy[AMQ_ATTACH_A_MAX + 1];

int amq_nl_attach(struct amq_request *req);
int amq_nl_detach(struct amq_request *req);
int amq_nl_put_attachments(struct sk_buff *skb, struct net *net,
			   const struct amq_filter *f);

/* In keys.c. */
int amq_nl_test(struct amq_request *req);
int amq_nl_add(struct amq_request *req);
int amq_nl_del(struct amq_request *req);
int amq_nl_entries(struct amq_request *req);
int amq_nl_explain(struct amq_request *req);

/* In staging.c. */
int amq_staging_init(void);
void amq_staging_exit(void);
int amq_nl_upload(struct amq_request *req);
int amq_nl_commit(struct amq_request *req);
int amq_nl_save(struct amq_request *req);
int amq_nl_download(struct amq_request *req);

#endif
