/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQ_NETLINK_COMMANDS_H
#define AMQ_NETLINK_COMMANDS_H

#include "request.h"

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

/* In attach.c. */
extern const struct nla_policy amq_attachment_policy[AMQ_ATTACH_A_MAX + 1];

int amq_nl_attach(struct amq_request *req);
int amq_nl_detach(struct amq_request *req);
int amq_nl_replace(struct amq_request *req);
size_t amq_nl_attachments_size(struct net *net);
int amq_nl_put_attachments(struct sk_buff *skb, struct net *net, const struct amq_filter *f);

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
int amq_nl_lock(struct amq_request *req);
int amq_nl_unlock(struct amq_request *req);

/* In top.c. */
int amq_nl_top(struct amq_request *req);

#endif
