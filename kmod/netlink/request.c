// SPDX-License-Identifier: GPL-2.0
#include "request.h"

/*
 * Checks the set of attributes that a policy has passed. A policy lets the
 * last of two attributes win, which would silently drop a batch of keys.
 */
int amq_attrs_check(const struct nlattr *head, int len, u64 required, u64 repeatable,
		    struct amq_why *why)
{
	const struct nlattr *attr;
	u64 seen = 0;
	int rest;

	nla_for_each_attr(attr, head, len, rest) {
		u64 bit = BIT_ULL(nla_type(attr));

		if (seen & bit & ~repeatable)
			return amq_refuse(why, -EINVAL, "an attribute is repeated");
		if (nla_len(attr) > AMQ_MAX_DATA)
			return amq_refuse(why, -E2BIG,
					  "an attribute is past the limit of "
					  __stringify(AMQ_MAX_DATA) " bytes");
		seen |= bit;
	}
	if (required & ~seen)
		return amq_refuse(why, -EINVAL, "a required attribute is missing");
	return 0;
}

/* A reply has the family, the number and the command of its @request. */
struct nlmsghdr *amq_reply_start(struct sk_buff *skb, const struct nlmsghdr *request, u32 port,
				 int flags)
{
	struct nlmsghdr *reply = nlmsg_put(skb, port, request->nlmsg_seq, request->nlmsg_type,
					   GENL_HDRLEN, flags);
	const struct genlmsghdr *asked = nlmsg_data(request);
	const struct genlmsghdr header = { .cmd = asked->cmd, .version = AMQ_GENL_VERSION };

	if (reply)
		memcpy(nlmsg_data(reply), &header, sizeof(header));
	return reply;
}

/*
 * Returns a reply with room for @payload bytes of attributes, or NULL. A
 * command gets it before it changes anything, so that it cannot fail after.
 */
struct sk_buff *amq_reply_new(const struct amq_request *req, size_t payload, gfp_t flags)
{
	struct sk_buff *skb = genlmsg_new(payload, GFP_KERNEL | __GFP_NOWARN | flags);

	if (skb)
		amq_reply_start(skb, req->info->nlhdr, req->info->snd_portid, 0);
	return skb;
}

int amq_reply_send(const struct amq_request *req, struct sk_buff *skb)
{
	nlmsg_end(skb, (struct nlmsghdr *)skb->data);
	return genlmsg_reply(skb, req->info);
}
