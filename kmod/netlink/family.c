// SPDX-License-Identifier: GPL-2.0
/* The family's policy and commands, and what every request goes through. */
#include <linux/module.h>

#include "family.h"

#define A(name) BIT(AMQ_A_##name)

static_assert(AMQ_A_MAX < 32, "a set of attributes is a u32");

/* Names have no length here, so that the refusal can state the limit. */
static const struct nla_policy policy[AMQ_A_MAX + 1] = {
	[AMQ_A_NAME]	= { .type = NLA_NUL_STRING },
	[AMQ_A_OTHER]	= { .type = NLA_NUL_STRING },
	[AMQ_A_SHAPE]	= NLA_POLICY_EXACT_LEN(sizeof(struct amq_snapshot_shape)),
	[AMQ_A_PERCENT]	= NLA_POLICY_RANGE(NLA_U32, 1, 99),
	[AMQ_A_KEY_LEN]	= { .type = NLA_U32 },
	[AMQ_A_KEYS]	= { .type = NLA_BINARY },
	[AMQ_A_SIZE]	= { .type = NLA_U32 },
	[AMQ_A_OFFSET]	= { .type = NLA_U32 },
	[AMQ_A_DATA]	= { .type = NLA_BINARY },
	[AMQ_A_OP]	= NLA_POLICY_RANGE(NLA_U32, AMQ_OP_RESTORE, AMQ_OP_EXEMPT),
	[AMQ_A_LOADED]	= { .type = NLA_U64 },
	[AMQ_A_ATTACHMENT] = NLA_POLICY_NESTED(amq_attachment_policy),
	[AMQ_A_DEV]	= { .type = NLA_NUL_STRING },
};

static const struct command {
	int (*run)(struct amq_request *req);
	bool needs_filter;
	u32 required;
	u32 optional;
} commands[] = {
	[AMQ_CMD_CREATE]   = { amq_nl_create, false, A(NAME) | A(SHAPE) },
	[AMQ_CMD_GET]      = { amq_nl_get, false, A(NAME) },
	[AMQ_CMD_FLUSH]    = { amq_nl_flush, true, A(NAME) },
	[AMQ_CMD_DESTROY]  = { amq_nl_destroy, false, A(NAME) },
	[AMQ_CMD_RENAME]   = { amq_nl_rename, false, A(NAME) | A(OTHER) },
	[AMQ_CMD_SWAP]     = { amq_nl_swap, true, A(NAME) | A(OTHER) },
	[AMQ_CMD_COMPRESS] = { amq_nl_compress, true, A(NAME) | A(PERCENT) },
	[AMQ_CMD_TEST]     = { amq_nl_test, true, A(NAME) | A(KEY_LEN) | A(KEYS) },
	[AMQ_CMD_ADD]      = { amq_nl_add, true, A(NAME) | A(KEY_LEN) | A(KEYS) },
	[AMQ_CMD_DEL]      = { amq_nl_del, true, A(NAME) | A(KEY_LEN) | A(KEYS) },
	[AMQ_CMD_UPLOAD]   = { amq_nl_upload, false, A(OFFSET) | A(DATA), A(SIZE) },
	[AMQ_CMD_COMMIT]   = { amq_nl_commit, false, A(NAME) | A(OP), A(LOADED) },
	[AMQ_CMD_SAVE]     = { amq_nl_save, true, A(NAME) },
	[AMQ_CMD_DOWNLOAD] = { amq_nl_download, false, A(OFFSET) },
	[AMQ_CMD_ATTACH]   = { amq_nl_attach, false, A(NAME) | A(ATTACHMENT) },
	[AMQ_CMD_DETACH]   = { amq_nl_detach, true, A(NAME), A(DEV) },
};

/*
 * Checks the set of attributes that a policy has passed. A policy lets the
 * last of two attributes win, which would silently drop a batch of keys.
 */
int amq_attrs_check(const struct nlattr *head, int len, u32 required,
		    u32 optional, const char **why)
{
	const struct nlattr *attr;
	u32 seen = 0;
	int rest;

	nla_for_each_attr(attr, head, len, rest) {
		u32 bit = BIT(nla_type(attr));

		if (seen & bit)
			return amq_refuse(why, -EINVAL, "an attribute is repeated");
		if (!(bit & (required | optional)))
			return amq_refuse(why, -EINVAL,
					  "an attribute does not belong to this command");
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

static int check_name(const struct nlattr *attr, const char **why)
{
	if (!attr)
		return 0;
	if (strlen(nla_data(attr)) + 1 != nla_len(attr))
		return amq_refuse(why, -EINVAL, "a name goes on after its end");
	return amq_name_check(nla_data(attr), why);
}

static int run(const struct command *command, struct amq_request *req)
{
	const struct nlmsghdr *nlh = req->info->nlhdr;
	int err;

	err = amq_attrs_check(nlmsg_attrdata(nlh, GENL_HDRLEN),
			      nlmsg_attrlen(nlh, GENL_HDRLEN), command->required,
			      command->optional, &req->why) ?:
	      check_name(req->attrs[AMQ_A_NAME], &req->why) ?:
	      check_name(req->attrs[AMQ_A_OTHER], &req->why);
	if (err)
		return err;
	if (req->attrs[AMQ_A_NAME])
		req->name = nla_data(req->attrs[AMQ_A_NAME]);
	if (!command->needs_filter)
		return command->run(req);

	req->filter = amq_names_find(req->net, req->name, &req->why);
	if (IS_ERR(req->filter))
		return PTR_ERR(req->filter);
	err = command->run(req);
	amq_filter_put(req->filter);
	return err;
}

static int doit(struct sk_buff *skb, struct genl_info *info)
{
	struct amq_request req = {
		.info	= info,
		.attrs	= info->attrs,
		.net	= genl_info_net(info),
	};
	int err = run(&commands[info->genlhdr->cmd], &req);

	/* The lower layers' sentences are constants, as an ack needs. */
	if (err == -ENOMEM)
		GENL_SET_ERR_MSG(info, "the kernel is out of memory");
	else if (err)
		info->extack->_msg = req.why ?: "the reply could not be sent";
	return err;
}

/*
 * Returns a reply with room for @payload bytes of attributes, or NULL. A
 * command gets it before it changes anything, so that it cannot fail after.
 */
struct sk_buff *amq_reply_try(const struct amq_request *req, size_t payload,
			      gfp_t flags)
{
	struct sk_buff *skb = genlmsg_new(payload, GFP_KERNEL | __GFP_NOWARN | flags);

	if (skb && !genlmsg_put_reply(skb, req->info, &amq_family, 0,
				      req->info->genlhdr->cmd)) {
		nlmsg_free(skb);
		return NULL;
	}
	return skb;
}

int amq_reply_send(const struct amq_request *req, struct sk_buff *skb)
{
	nlmsg_end(skb, (struct nlmsghdr *)skb->data);
	return genlmsg_reply(skb, req->info);
}

#define OP(name) .cmd = AMQ_CMD_##name, .doit = doit, .flags = GENL_ADMIN_PERM

static const struct genl_ops ops[] = {
	{ OP(CREATE) },
	{ OP(GET), .start = amq_nl_dump_start, .dumpit = amq_nl_dump },
	{ OP(FLUSH) },
	{ OP(DESTROY) },
	{ OP(RENAME) },
	{ OP(SWAP) },
	{ OP(COMPRESS) },
	{ OP(TEST) },
	{ OP(ADD) },
	{ OP(DEL) },
	{ OP(UPLOAD) },
	{ OP(COMMIT) },
	{ OP(SAVE) },
	{ OP(DOWNLOAD) },
	{ OP(ATTACH) },
	{ OP(DETACH) },
};

struct genl_family amq_family __ro_after_init = {
	.name		= AMQ_GENL_NAME,
	.version	= AMQ_GENL_VERSION,
	.maxattr	= AMQ_A_MAX,
	.policy		= policy,
	.netnsok	= true,
	.parallel_ops	= true,
	.module		= THIS_MODULE,
	.ops		= ops,
	.n_ops		= ARRAY_SIZE(ops),
};

int __init amq_netlink_init(void)
{
	int err = amq_staging_init();

	if (err)
		return err;
	err = genl_register_family(&amq_family);
	if (err)
		amq_staging_exit();
	return err;
}

void amq_netlink_exit(void)
{
	genl_unregister_family(&amq_family);
	amq_staging_exit();
}
