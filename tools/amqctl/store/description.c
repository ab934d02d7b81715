// SPDX-License-Identifier: GPL-2.0
#include <linux/genetlink.h>

#include "description.h"
#include "table/snapshot.h"

static u32 u32_of(struct nlattr *attr)
{
	return attr ? nla_get_u32(attr) : 0;
}

static u64 u64_of(struct nlattr *attr)
{
	return attr ? nla_get_u64(attr) : 0;
}

static int attachment_parse(struct nlattr *nest, struct attachment *a)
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
		.position	= u32_of(attrs[AMQ_ATTACH_A_POSITION]),
		.packets	= u64_of(attrs[AMQ_ATTACH_A_PACKETS]),
		.matched	= u64_of(attrs[AMQ_ATTACH_A_MATCHED]),
		.keyless	= u64_of(attrs[AMQ_ATTACH_A_KEYLESS]),
	};
	if (attrs[AMQ_ATTACH_A_DEV])
		nla_strlcpy(a->dev, attrs[AMQ_ATTACH_A_DEV], sizeof(a->dev));
	return 0;
}

void attachment_put(struct nl_msg *msg, const struct attachment *a)
{
	struct nlattr *nest = nla_nest_start(msg, AMQ_A_ATTACHMENT | NLA_F_NESTED);

	nla_put_u32(msg, AMQ_ATTACH_A_MATCH, a->match);
	nla_put_u32(msg, AMQ_ATTACH_A_ACTION, a->action);
	if (*a->dev)
		nla_put_string(msg, AMQ_ATTACH_A_DEV, a->dev);
	if (a->action == AMQ_ACTION_MARK) {
		nla_put_u32(msg, AMQ_ATTACH_A_MARK, a->mark);
		nla_put_u32(msg, AMQ_ATTACH_A_MASK, a->mask);
	}
	if (a->first_seen)
		nla_put_flag(msg, AMQ_ATTACH_A_FIRST_SEEN);
	nla_nest_end(msg, nest);
}

int description_parse(struct nlattr **attrs, struct nlmsghdr *reply,
		      struct filter_info *info)
{
	struct nlattr *attr, *header = attrs[AMQ_A_HEADER];
	struct buffer all = {};
	const char *why;
	int rest;

	if (!attrs[AMQ_A_NAME] || !header ||
	    nla_len(header) < (int)sizeof(struct amq_snapshot_header))
		return -1;
	*info = (struct filter_info){
		.name		= must(nla_strdup(attrs[AMQ_A_NAME])),
		.bytes		= u64_of(attrs[AMQ_A_BYTES]),
		.ranges		= u32_of(attrs[AMQ_A_RANGES]),
		.exemptions	= u32_of(attrs[AMQ_A_EXEMPTIONS]),
		.backend	= u32_of(attrs[AMQ_A_BACKEND]),
		.strangers	= u32_of(attrs[AMQ_A_STRANGERS]),
		.in_kernel	= true,
		.has_writer	= attrs[AMQ_A_HAS_WRITER],
		.has_rule	= attrs[AMQ_A_HAS_RULE],
		.lookups	= u64_of(attrs[AMQ_A_LOOKUPS]),
		.hits		= u64_of(attrs[AMQ_A_HITS]),
		.vector_lookups	= u64_of(attrs[AMQ_A_VECTOR_LOOKUPS]),
		.loaded		= u64_of(attrs[AMQ_A_LOADED]),
	};
	nlmsg_for_each_attr(attr, reply, GENL_HDRLEN, rest) {
		if (nla_type(attr) != AMQ_A_ATTACHMENT)
			continue;
		if (attachment_parse(attr, buffer_extend(&all, sizeof(struct attachment))))
			return -1;
		info->attachment_count++;
	}
	info->attachments = (struct attachment *)all.data;
	return amq_head_decode(nla_data(header), &info->head, &why) ? -1 : 0;
}
