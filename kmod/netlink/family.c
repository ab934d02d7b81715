// SPDX-License-Identifier: GPL-2.0
/* The family's policy and commands, and what every request goes through. */
#include <linux/module.h>

#include "commands.h"
#include "family.h"

#define A(name) BIT_ULL(AMQ_A_##name)

static_assert(AMQ_A_MAX < 64, "a set of attributes is a u64");

/* Names have no length here, so that the refusal can state the limit. */
#define STRING(name) \
	[AMQ_A_##name] = { .type = NLA_NUL_STRING }
#define NUMBER(name) \
	[AMQ_A_##name] = { .type = NLA_U32 }
#define BYTES(name) \
	[AMQ_A_##name] = { .type = NLA_BINARY }

static const struct nla_policy empty_policy[AMQ_A_PAD + 1];
static const struct nla_policy name_policy[] = { STRING(NAME) };
static const struct nla_policy pair_policy[] = { STRING(NAME), STRING(OTHER) };
static const struct nla_policy keys_policy[] = { STRING(NAME), NUMBER(KEY_LEN), BYTES(KEYS) };
static const struct nla_policy upload_policy[] = { NUMBER(SIZE), NUMBER(OFFSET), BYTES(DATA) };
static const struct nla_policy download_policy[] = { NUMBER(OFFSET) };
static const struct nla_policy entries_policy[] = { STRING(NAME), BYTES(ENTRIES) };
static const struct nla_policy create_policy[] = {
	STRING(NAME), [AMQ_A_SHAPE] = NLA_POLICY_EXACT_LEN(sizeof(struct amq_snapshot_shape)),
	[AMQ_A_NOTE] = { .type = NLA_U64 },
};

static const struct nla_policy get_policy[] = {
	STRING(NAME), [AMQ_A_EVERYTHING] = { .type = NLA_FLAG },
};

static const struct nla_policy compress_policy[] = {
	STRING(NAME), [AMQ_A_PERCENT] = NLA_POLICY_RANGE(NLA_U32, 1, 99),
};

static const struct nla_policy commit_policy[] = {
	STRING(NAME), [AMQ_A_OP] = NLA_POLICY_RANGE(NLA_U32, AMQ_OP_RESTORE, AMQ_OP_DEL_EXEMPT),
	BYTES(DATA), [AMQ_A_LOADED] = { .type = NLA_U64 }, [AMQ_A_CHANGED] = { .type = NLA_U64 },
};

static const struct nla_policy save_policy[] = {
	STRING(NAME), [AMQ_A_OP] = NLA_POLICY_RANGE(NLA_U32, AMQ_OP_EXEMPT, AMQ_OP_EXEMPT),
};

static const struct nla_policy attach_policy[] = {
	STRING(NAME), [AMQ_A_ATTACHMENT] = NLA_POLICY_NESTED(amq_attachment_policy),
};

static const struct nla_policy detach_policy[] = {
	STRING(NAME), STRING(DEV), [AMQ_A_HOOK] = NLA_POLICY_MAX(NLA_U32, AMQ_HOOK_POSTROUTING),
	[AMQ_A_MATCH] = NLA_POLICY_RANGE(NLA_U32, AMQ_MATCH_SRC, AMQ_MATCH_EITHER), BYTES(PORTS),
};

static const struct nla_policy replace_policy[] = {
	NUMBER(GENERATION), [AMQ_A_ATTACHMENT] = NLA_POLICY_NESTED(amq_attachment_policy),
};

static const struct command {
	int (*run)(struct amq_request *req);
	u64 required;
	bool needs_filter;
	u64 repeatable;
} commands[] = {
	[AMQ_CMD_CREATE]   = { amq_nl_create, A(NAME) | A(SHAPE) },
	[AMQ_CMD_GET]      = { amq_nl_get, A(NAME) },
	[AMQ_CMD_FLUSH]    = { amq_nl_flush, A(NAME), true },
	[AMQ_CMD_DESTROY]  = { amq_nl_destroy, A(NAME) },
	[AMQ_CMD_RENAME]   = { amq_nl_rename, A(NAME) | A(OTHER) },
	[AMQ_CMD_SWAP]     = { amq_nl_swap, A(NAME) | A(OTHER), true },
	[AMQ_CMD_COMPRESS] = { amq_nl_compress, A(NAME) | A(PERCENT), true },
	[AMQ_CMD_TEST]     = { amq_nl_test, A(NAME) | A(KEY_LEN) | A(KEYS), true },
	[AMQ_CMD_ADD]      = { amq_nl_add, A(NAME) | A(KEY_LEN) | A(KEYS), true },
	[AMQ_CMD_DEL]      = { amq_nl_del, A(NAME) | A(KEY_LEN) | A(KEYS), true },
	[AMQ_CMD_UPLOAD]   = { amq_nl_upload, A(OFFSET) | A(DATA) },
	[AMQ_CMD_COMMIT]   = { amq_nl_commit, A(NAME) | A(OP) },
	[AMQ_CMD_SAVE]     = { amq_nl_save, A(NAME), true },
	[AMQ_CMD_DOWNLOAD] = { amq_nl_download, A(OFFSET) },
	[AMQ_CMD_ATTACH]   = { amq_nl_attach, A(NAME) | A(ATTACHMENT) },
	[AMQ_CMD_DETACH]   = { amq_nl_detach, A(NAME), true },
	[AMQ_CMD_ENTRIES]  = { amq_nl_entries, A(NAME) | A(ENTRIES), true },
	[AMQ_CMD_EXPLAIN]  = { amq_nl_explain, A(NAME) | A(KEY_LEN) | A(KEYS), true },
	[AMQ_CMD_REPLACE]  = { amq_nl_replace, .repeatable = A(ATTACHMENT) },
	[AMQ_CMD_TOP]      = { amq_nl_top, A(NAME), true },
	[AMQ_CMD_LOCK]     = { amq_nl_lock },
	[AMQ_CMD_UNLOCK]   = { amq_nl_unlock },
};

/* The core's own array of attributes ends where the command's policy does. */
static int take_attributes(struct amq_request *req)
{
	const struct nlattr *attr;
	int rest, err;

	nlmsg_for_each_attr(attr, req->info->nlhdr, GENL_HDRLEN, rest) {
		req->attrs[nla_type(attr)] = attr;
		if (nla_type(attr) != AMQ_A_NAME && nla_type(attr) != AMQ_A_OTHER)
			continue;
		if (strlen(nla_data(attr)) + 1 != nla_len(attr))
			return amq_refuse(&req->why, -EINVAL, "a name goes on after its end");
		err = amq_name_check(nla_data(attr), &req->why);
		if (err)
			return err;
	}
	if (req->attrs[AMQ_A_NAME])
		req->name = nla_data(req->attrs[AMQ_A_NAME]);
	return 0;
}

static int run(const struct command *command, struct amq_request *req)
{
	const struct nlmsghdr *nlh = req->info->nlhdr;
	int err;

	err = amq_attrs_check(nlmsg_attrdata(nlh, GENL_HDRLEN), nlmsg_attrlen(nlh, GENL_HDRLEN),
			      command->required, command->repeatable, &req->why);
	if (!err)
		err = take_attributes(req);
	if (err)
		return err;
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
	struct amq_request req = { .info = info, .net = genl_info_net(info) };
	int err = run(&commands[info->genlhdr->cmd], &req);

	/* The lower layers' sentences are constants, as an ack needs. */
	if (err == -ENOMEM)
		GENL_SET_ERR_MSG(info, "the kernel is out of memory");
	else if (err)
		info->extack->_msg = req.why.text ?: "the reply could not be sent";
	if (err && req.why.cause) {
		put_unaligned(req.why.cause, (u32 *)info->extack->cookie);
		info->extack->cookie_len = sizeof(u32);
	}
	return err;
}

#define OP(name, rules) .cmd = AMQ_CMD_##name, .doit = doit, .flags = GENL_ADMIN_PERM, \
	.policy = rules##_policy, .maxattr = ARRAY_SIZE(rules##_policy) - 1

static const struct genl_ops ops[] = {
	{ OP(CREATE, create) },
	{ OP(GET, get), .start = amq_nl_dump_start, .dumpit = amq_nl_dump },
	{ OP(FLUSH, name) },
	{ OP(DESTROY, name) },
	{ OP(RENAME, pair) },
	{ OP(SWAP, pair) },
	{ OP(COMPRESS, compress) },
	{ OP(TEST, keys) },
	{ OP(ADD, keys) },
	{ OP(DEL, keys) },
	{ OP(UPLOAD, upload) },
	{ OP(COMMIT, commit) },
	{ OP(SAVE, save) },
	{ OP(DOWNLOAD, download) },
	{ OP(ATTACH, attach) },
	{ OP(DETACH, detach) },
	{ OP(ENTRIES, entries) },
	{ OP(EXPLAIN, keys) },
	{ OP(REPLACE, replace) },
	{ OP(TOP, name) },
	{ OP(LOCK, empty) },
	{ OP(UNLOCK, empty) },
};

static struct genl_family family __ro_after_init = {
	.name		= AMQ_GENL_NAME,
	.version	= AMQ_GENL_VERSION,
	.maxattr	= AMQ_A_MAX,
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
	err = genl_register_family(&family);
	if (err)
		amq_staging_exit();
	return err;
}

void amq_netlink_exit(void)
{
	genl_unregister_family(&family);
	amq_staging_exit();
}
