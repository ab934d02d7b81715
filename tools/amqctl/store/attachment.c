// SPDX-License-Identifier: GPL-2.0
#include "request.h"

int attachment_parse(struct nlattr *nest, struct attachment *a)
{
	struct nlattr *attrs[AMQ_ATTACH_A_MAX + 1];

	if (nla_parse_nested(attrs, AMQ_ATTACH_A_MAX, nest, NULL))
		return -1;
	*a = (struct attachment){
		.match		= u32_of(attrs[AMQ_ATTACH_A_MATCH]),
		.action		= u32_of(attrs[AMQ_ATTACH_A_ACTION]),
		.mark		= u32_of(attrs[AMQ_ATTACH_A_MARK]),
		.mask		= u32_of(attrs[AMQ_ATTACH_A_MASK]),
		.first_seen	= attrs[AMQ_ATTACH_A_FIRST_SEEN],
		.if_mark	= u32_of(attrs[AMQ_ATTACH_A_IF_MARK]),
		.if_mask	= u32_of(attrs[AMQ_ATTACH_A_IF_MASK]),
		.position	= u32_of(attrs[AMQ_ATTACH_A_POSITION]),
		.packets	= u64_of(attrs[AMQ_ATTACH_A_PACKETS]),
		.matched	= u64_of(attrs[AMQ_ATTACH_A_MATCHED]),
		.keyless	= u64_of(attrs[AMQ_ATTACH_A_KEYLESS]),
	};
	if (attrs[AMQ_ATTACH_A_DEV])
		nla_strlcpy(a->dev, attrs[AMQ_ATTACH_A_DEV], sizeof(a->dev));
	return 0;
}

int attachment_make(struct filter *f, const struct attachment *a)
{
	struct nlattr *nest;
	struct request req;

	if (request_start(&req, f, AMQ_CMD_ATTACH))
		return -1;
	nest = nla_nest_start(req.msg, AMQ_A_ATTACHMENT | NLA_F_NESTED);
	nla_put_u32(req.msg, AMQ_ATTACH_A_MATCH, a->match);
	nla_put_u32(req.msg, AMQ_ATTACH_A_ACTION, a->action);
	if (*a->dev)
		nla_put_string(req.msg, AMQ_ATTACH_A_DEV, a->dev);
	if (a->action == AMQ_ACTION_MARK) {
		nla_put_u32(req.msg, AMQ_ATTACH_A_MARK, a->mark);
		nla_put_u32(req.msg, AMQ_ATTACH_A_MASK, a->mask);
	}
	if (a->if_mask) {
		nla_put_u32(req.msg, AMQ_ATTACH_A_IF_MARK, a->if_mark);
		nla_put_u32(req.msg, AMQ_ATTACH_A_IF_MASK, a->if_mask);
	}
	if (a->first_seen)
		nla_put_flag(req.msg, AMQ_ATTACH_A_FIRST_SEEN);
	nla_nest_end(req.msg, nest);
	return request_finish(&req);
}

int attachment_remove(struct filter *f, const char *dev)
{
	struct request req;

	if (request_start(&req, f, AMQ_CMD_DETACH))
		return -1;
	if (dev)
		nla_put_string(req.msg, AMQ_A_DEV, dev);
	return request_finish(&req);
}
