// SPDX-License-Identifier: GPL-2.0
/* The commands of uapi/amq_attach.h, and attachments in a description. */
#include "commands.h"
#include "packet/devices.h"
#include "packet/ruleset.h"

#define A(name) BIT(AMQ_ATTACH_A_##name)

static_assert(AMQ_DEV_SIZE == IFNAMSIZ);

const struct nla_policy amq_attachment_policy[AMQ_ATTACH_A_MAX + 1] = {
	[AMQ_ATTACH_A_DEV]	  = { .type = NLA_NUL_STRING },
	[AMQ_ATTACH_A_MATCH]	  = NLA_POLICY_RANGE(NLA_U32, AMQ_MATCH_SRC, AMQ_MATCH_EITHER),
	[AMQ_ATTACH_A_ACTION]	  = NLA_POLICY_RANGE(NLA_U32, AMQ_ACTION_COUNT, AMQ_ACTION_PASS),
	[AMQ_ATTACH_A_MARK]	  = { .type = NLA_U32 },
	[AMQ_ATTACH_A_MASK]	  = { .type = NLA_U32 },
	[AMQ_ATTACH_A_FIRST_SEEN] = { .type = NLA_FLAG },
	[AMQ_ATTACH_A_IF_MARK]	  = { .type = NLA_U32 },
	[AMQ_ATTACH_A_IF_MASK]	  = { .type = NLA_U32 },
	[AMQ_ATTACH_A_HOOK]	  = NLA_POLICY_MAX(NLA_U32, AMQ_HOOK_POSTROUTING),
	[AMQ_ATTACH_A_INVERT]	  = { .type = NLA_FLAG },
	[AMQ_ATTACH_A_LOG]	  = { .type = NLA_FLAG },
	[AMQ_ATTACH_A_FILTER]	  = { .type = NLA_NUL_STRING },
	[AMQ_ATTACH_A_PORTS]	  = { .type = NLA_BINARY },
	[AMQ_ATTACH_A_SPARE_REPLIES] = { .type = NLA_FLAG },
	[AMQ_ATTACH_A_OVER]	  = { .type = NLA_U32 },
	[AMQ_ATTACH_A_PERIOD]	  = { .type = NLA_U32 },
	[AMQ_ATTACH_A_MEMORY]	  = { .type = NLA_U32 },
};

/* Takes an attribute that a policy has passed as the member @type of @a. */
static int read_member(struct amq_attachment *a, int type, const struct nlattr *attr,
		       struct amq_why *why)
{
	size_t len = nla_len(attr);

	if (!amq_attachment_set(a, type, nla_data(attr), len))
		return amq_refuse(why, -E2BIG, type == AMQ_ATTACH_A_DEV ?
				  "the device's name is past the limit of 15 bytes" :
				  type == AMQ_ATTACH_A_FILTER ? "the filter's name is too long" :
				  "the ports are past the limit of "
				  __stringify(AMQ_MAX_PORT_RANGES) " ranges");
	if (type == AMQ_ATTACH_A_PORTS && len % sizeof(*a->ports))
		return amq_refuse(why, -EINVAL, "the last range of ports is cut short");
	if (type == AMQ_ATTACH_A_FILTER && strlen(a->filter) + 1 != len)
		return amq_refuse(why, -EINVAL, "a name goes on after its end");
	if (type == AMQ_ATTACH_A_DEV && (strlen(a->dev) + 1 != len || !dev_valid_name(a->dev)))
		return amq_refuse_for(why, -EINVAL, AMQ_CAUSE_DEVICE_NAME,
				      "no device can have that name");
	return 0;
}

/* @a starts as zeros. Its filter is that of the request, if that names one. */
static int read_attachment(struct amq_request *req, const struct nlattr *nest,
			   struct amq_attachment *a)
{
	const struct nlattr *attr;
	u32 given = 0;
	int rest, err;

	err = amq_attrs_check(nla_data(nest), nla_len(nest),
			      A(MATCH) | A(ACTION) | (req->name ? 0 : A(FILTER)), 0, &req->why);
	if (err)
		return err;
	nla_for_each_nested(attr, nest, rest) {
		given |= BIT(nla_type(attr));
		err = read_member(a, nla_type(attr), attr, &req->why);
		if (err)
			return err;
	}
	if (req->name && given & A(FILTER))
		return amq_refuse(&req->why, -EINVAL, "the filter is named twice");
	if (req->name)
		strscpy(a->filter, req->name, sizeof(a->filter));

	if (a->action == AMQ_ACTION_MARK ? !(given & A(MARK)) : given & (A(MARK) | A(MASK)))
		return amq_refuse(&req->why, -EINVAL,
				  "the mark action needs a mark, and no other has a mark or mask");
	if (given & A(IF_MASK) && (!(given & A(IF_MARK)) || !a->if_mask))
		return amq_refuse(&req->why, -EINVAL, "every packet has that mark");
	if (given & (A(OVER) | A(PERIOD) | A(MEMORY)) && !a->over)
		return amq_refuse(&req->why, -EINVAL, "a rate needs a number of packets");
	if ((given & (A(MARK) | A(MASK))) == A(MARK))
		a->mask = U32_MAX;
	if ((given & (A(IF_MARK) | A(IF_MASK))) == A(IF_MARK))
		a->if_mask = U32_MAX;
	return amq_attachment_check(a, &req->why);
}

/* A device may appear later, so any name will do but one under which the hook sees nothing. */
int amq_nl_attach(struct amq_request *req)
{
	struct amq_attachment a = {};
	int err = read_attachment(req, req->attrs[AMQ_A_ATTACHMENT], &a);

	if (err)
		return err;
	if (amq_device_check(req->net, &a, &req->why) == -EINVAL)
		return -EINVAL;
	return amq_ruleset_change(req->net, &(struct amq_change){ .added = &a, .count = 1 },
				  &req->why);
}

int amq_nl_replace(struct amq_request *req)
{
	const struct nlattr *attr, *generation = req->attrs[AMQ_A_GENERATION];
	struct amq_change change = { .is_whole = true };
	struct amq_attachment *all;
	int rest, err = 0;
	u32 count = 0;

	nlmsg_for_each_attr(attr, req->info->nlhdr, GENL_HDRLEN, rest)
		count += nla_type(attr) == AMQ_A_ATTACHMENT;
	if (count > AMQ_MAX_ATTACHMENTS)
		return amq_refuse(&req->why, -E2BIG, "the attachments are past the limit of "
				  __stringify(AMQ_MAX_ATTACHMENTS));
	all = amq_alloc(count * sizeof(*all));
	if (!all)
		return -ENOMEM;
	nlmsg_for_each_attr(attr, req->info->nlhdr, GENL_HDRLEN, rest)
		if (!err && nla_type(attr) == AMQ_A_ATTACHMENT)
			err = read_attachment(req, attr, &all[change.count++]);

	change.added = all;
	change.generation = generation ? nla_data(generation) : NULL;
	if (!err)
		err = amq_ruleset_change(req->net, &change, &req->why);
	kvfree(all);
	return err;
}

/* What a detach names, as attributes of the request and as members of an attachment. */
static const struct {
	enum amq_attr attr;
	enum amq_attachment_attr member;
} selectors[] = {
	{ AMQ_A_NAME, AMQ_ATTACH_A_FILTER },
	{ AMQ_A_HOOK, AMQ_ATTACH_A_HOOK },
	{ AMQ_A_DEV, AMQ_ATTACH_A_DEV },
	{ AMQ_A_MATCH, AMQ_ATTACH_A_MATCH },
	{ AMQ_A_PORTS, AMQ_ATTACH_A_PORTS },
};

struct selection {
	bool by_hook;
	struct amq_attachment like;
};

static bool is_selected(const struct amq_attachment *a, const void *ctx)
{
	const struct selection *s = ctx;

	return amq_attachment_fits(a, &s->like, s->by_hook);
}

int amq_nl_detach(struct amq_request *req)
{
	struct selection s = { req->attrs[AMQ_A_HOOK] };
	int i, err = 0;

	for (i = 0; i < ARRAY_SIZE(selectors) && !err; i++)
		if (req->attrs[selectors[i].attr])
			err = read_member(&s.like, selectors[i].member,
					  req->attrs[selectors[i].attr], &req->why);
	if (err)
		return err;
	return amq_ruleset_change(req->net, &(struct amq_change){ is_selected, &s }, &req->why);
}

/* The nest, the position, a flag and three padded counters, beside the members. */
#define EXTRAS (9 * NLA_HDRLEN + sizeof(u32) + 3 * sizeof(u64))

/* Of all the namespace's attachments, and so at least of any one filter's. */
size_t amq_nl_attachments_size(struct net *net)
{
	const struct amq_list *list;
	size_t len, size = 0;
	int type;
	u32 i;

	rcu_read_lock();
	list = amq_ruleset_list(net);
	for (i = 0; i < list->count; i++, size += EXTRAS)
		for (type = 0; type <= AMQ_ATTACH_A_MAX; type++)
			if (amq_attachment_get(&list->rules[i]->is, type, &len))
				size += nla_total_size(len);
	rcu_read_unlock();
	return size;
}

static int put_count(struct sk_buff *skb, int type, u64 count)
{
	return nla_put_u64_64bit(skb, type, count, AMQ_ATTACH_A_PAD);
}

static int put_rule(struct sk_buff *skb, const struct amq_rule *r, u32 position)
{
	struct nlattr *nest = nla_nest_start(skb, AMQ_A_ATTACHMENT);
	const struct amq_outcomes o = amq_rule_outcomes(r);
	u64 keyless = o.count[AMQ_KEYLESS] + o.count[AMQ_HIDDEN];
	struct amq_why why;
	const void *value;
	size_t len;
	int type;

	if (!nest)
		return -EMSGSIZE;
	for (type = 0; type <= AMQ_ATTACH_A_MAX; type++) {
		value = amq_attachment_get(&r->is, type, &len);
		if (value && nla_put(skb, type, len, value))
			return -EMSGSIZE;
	}
	if (nla_put_u32(skb, AMQ_ATTACH_A_POSITION, position) ||
	    (!amq_device_check(r->net, &r->is, &why) && nla_put_flag(skb, AMQ_ATTACH_A_RUNNING)) ||
	    put_count(skb, AMQ_ATTACH_A_PACKETS,
		      o.count[AMQ_UNMATCHED] + o.count[AMQ_MATCHED] + keyless) ||
	    put_count(skb, AMQ_ATTACH_A_MATCHED, o.count[AMQ_MATCHED]) ||
	    put_count(skb, AMQ_ATTACH_A_KEYLESS, keyless))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

/* It takes no lock, so the caller may hold any. */
int amq_nl_put_attachments(struct sk_buff *skb, struct net *net, const struct amq_filter *f)
{
	const struct amq_list *list;
	enum amq_hook hook;
	u32 i, position;
	int err;

	rcu_read_lock();
	list = amq_ruleset_list(net);
	err = nla_put_u32(skb, AMQ_A_GENERATION, list->generation);
	for (hook = 0; hook <= AMQ_HOOK_POSTROUTING; hook++) {
		for (i = 0, position = 0; i < list->count && !err; i++) {
			position += list->rules[i]->is.hook == hook;
			if (list->rules[i]->is.hook == hook && list->rules[i]->filter == f)
				err = put_rule(skb, list->rules[i], position);
		}
	}
	rcu_read_unlock();
	return err;
}
