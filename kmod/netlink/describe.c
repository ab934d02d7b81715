// SPDX-License-Identifier: GPL-2.0
/* AMQ_CMD_GET, for one filter and as a dump. */
#include <linux/sizes.h>
#include <net/sock.h>

#include "commands.h"
#include "set/snapshot.h"

/*
 * Room for a filter that has every attachment of its namespace, and some that
 * are made meanwhile. That is usually one page, which can always be had.
 */
static size_t description_size(struct net *net)
{
	return SZ_1K + SZ_2K + amq_nl_attachments_size(net);
}

struct description {
	struct sk_buff *skb;
	struct net *net;
	struct netlink_callback *dump;
};

static int put_filter(struct amq_filter *f, void *ctx)
{
	unsigned int holders = READ_ONCE(f->holders);
	const struct description *d = ctx;
	struct sk_buff *skb = d->skb;
	struct amq_details details;
	struct nlattr *header;
	struct amq_info info;
	u64 note;

	amq_filter_describe(f, &info, &details);
	header = nla_reserve(skb, AMQ_A_HEADER, sizeof(struct amq_snapshot_header));
	if (!header)
		return -EMSGSIZE;
	amq_head_encode(&details.head, nla_data(header));
	note = details.head.shape.note;

	if (nla_put_string(skb, AMQ_A_NAME, f->name) ||
	    nla_put_u32(skb, AMQ_A_ID, f->id) ||
	    nla_put_u32(skb, AMQ_A_RANGES, info.ranges) ||
	    nla_put_u32(skb, AMQ_A_EXEMPTIONS, details.exemptions) ||
	    nla_put_u32(skb, AMQ_A_BACKEND, info.backend) ||
	    nla_put_u32(skb, AMQ_A_STRANGERS, details.strangers) ||
	    (holders & AMQ_WRITE && nla_put_flag(skb, AMQ_A_HAS_WRITER)) ||
	    (holders & AMQ_FOR_RULE && nla_put_flag(skb, AMQ_A_HAS_RULE)) ||
	    (note && nla_put_u64_64bit(skb, AMQ_A_NOTE, note, AMQ_A_PAD)) ||
	    nla_put_u64_64bit(skb, AMQ_A_BYTES, info.bytes, AMQ_A_PAD) ||
	    nla_put_u64_64bit(skb, AMQ_A_LOOKUPS, info.lookups, AMQ_A_PAD) ||
	    nla_put_u64_64bit(skb, AMQ_A_REFUSED, details.refused, AMQ_A_PAD) ||
	    nla_put_u64_64bit(skb, AMQ_A_HITS, info.hits, AMQ_A_PAD) ||
	    nla_put_u64_64bit(skb, AMQ_A_VECTOR_LOOKUPS, details.vectored,
			      AMQ_A_PAD) ||
	    nla_put_u64_64bit(skb, AMQ_A_CHANGED, READ_ONCE(f->set.changed), AMQ_A_PAD) ||
	    nla_put_u64_64bit(skb, AMQ_A_EDITS, READ_ONCE(f->set.edits), AMQ_A_PAD) ||
	    nla_put_u64_64bit(skb, AMQ_A_LOADED, READ_ONCE(f->loaded), AMQ_A_PAD))
		return -EMSGSIZE;
	return amq_nl_put_attachments(skb, d->net, f);
}

int amq_nl_get(struct amq_request *req)
{
	struct description d = { .net = req->net };
	int err;

	d.skb = amq_reply_new(req, description_size(req->net), 0);
	if (!d.skb)
		return -ENOMEM;
	err = amq_names_visit(req->net, req->name, put_filter, &d, &req->why);
	if (err) {
		nlmsg_free(d.skb);
		return err;
	}
	return amq_reply_send(req, d.skb);
}

static int dump_filter(struct amq_filter *f, void *ctx)
{
	const struct description *d = ctx;
	struct nlmsghdr *header;
	int err;

	header = amq_reply_start(d->skb, d->dump->nlh, NETLINK_CB(d->dump->skb).portid,
				 NLM_F_MULTI);
	if (!header)
		return -EMSGSIZE;
	err = put_filter(f, ctx);
	if (err)
		nlmsg_cancel(d->skb, header);
	else
		nlmsg_end(d->skb, header);
	return err;
}

int amq_nl_dump_start(struct netlink_callback *cb)
{
	cb->min_dump_alloc = description_size(sock_net(cb->skb->sk));
	return 0;
}

int amq_nl_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct description d = { skb, sock_net(cb->skb->sk), cb };
	unsigned long cursor = cb->args[0];
	int err;

	/* Not at the start of the dump, which has no extended ack in 6.1. */
	if (nlmsg_find_attr(cb->nlh, GENL_HDRLEN, AMQ_A_NAME)) {
		NL_SET_ERR_MSG(cb->extack, "a dump takes no name");
		return -EINVAL;
	}
	err = amq_names_walk(d.net, &cursor, dump_filter, &d);
	cb->args[0] = cursor;
	cb->min_dump_alloc = description_size(d.net);
	return skb->len ?: err;
}
