// SPDX-License-Identifier: GPL-2.0
#include "request.h"

int attachment_append(struct nlattr *nest, struct buffer *all)
{
	struct nlattr *attrs[AMQ_ATTACH_A_MAX + 1];
	struct attachment a;
	int type;

	if (nla_parse_nested(attrs, AMQ_ATTACH_A_MAX, nest, NULL))
		return -1;
	a = (struct attachment){
		.running	= attrs[AMQ_ATTACH_A_RUNNING],
		.position	= u32_of(attrs[AMQ_ATTACH_A_POSITION]),
		.packets	= u64_of(attrs[AMQ_ATTACH_A_PACKETS]),
		.matched	= u64_of(attrs[AMQ_ATTACH_A_MATCHED]),
		.keyless	= u64_of(attrs[AMQ_ATTACH_A_KEYLESS]),
	};
	for (type = 0; type <= AMQ_ATTACH_A_MAX; type++)
		if (attrs[type] &&
		    !amq_attachment_set(&a.is, type, nla_data(attrs[type]), nla_len(attrs[type])))
			return -1;
	if (a.is.hook == AMQ_HOOK_XDP)
		a.xdp = xdp_mode_of(a.is.dev);
	buffer_append(all, &a, sizeof(a));
	return 0;
}

/* Puts the member @type of @a, if it has it, as the attribute @as. */
static void put_member(struct nl_msg *msg, int as, const struct amq_attachment *a, int type)
{
	size_t len;
	const void *value = amq_attachment_get(a, type, &len);

	if (value)
		nla_put(msg, as, len, value);
}

static void put_attachment(struct nl_msg *msg, const struct amq_attachment *a, bool with_filter)
{
	struct nlattr *nest = nla_nest_start(msg, AMQ_A_ATTACHMENT | NLA_F_NESTED);
	int type;

	for (type = 0; type <= AMQ_ATTACH_A_MAX; type++)
		if (type != AMQ_ATTACH_A_FILTER || with_filter)
			put_member(msg, type, a, type);
	nla_nest_end(msg, nest);
}

static int send_attach(struct filter *f, const struct amq_attachment *a)
{
	struct request req = request_new(f, AMQ_CMD_ATTACH);

	put_attachment(req.msg, a, false);
	return request_send(&req, NULL, NULL);
}

int attachments_replace(struct kernel *kernel, const struct buffer *all)
{
	struct request req = request_new(&(struct filter){ .kernel = kernel }, AMQ_CMD_REPLACE);
	const struct amq_attachment *a;

	/* No attachment's attributes take twice its size. */
	if (nlmsg_expand(req.msg, nlmsg_get_max_size(req.msg) + 2 * all->size + 1))
		out_of_memory();
	for_each_in(a, all)
		put_attachment(req.msg, a, true);
	return request_send(&req, NULL, NULL);
}

static int send_detach(struct filter *f, const struct amq_attachment *like, bool by_hook)
{
	struct request req = request_new(f, AMQ_CMD_DETACH);

	if (by_hook)
		nla_put_u32(req.msg, AMQ_A_HOOK, like->hook);
	put_member(req.msg, AMQ_A_DEV, like, AMQ_ATTACH_A_DEV);
	put_member(req.msg, AMQ_A_MATCH, like, AMQ_ATTACH_A_MATCH);
	put_member(req.msg, AMQ_A_PORTS, like, AMQ_ATTACH_A_PORTS);
	return request_send(&req, NULL, NULL);
}

int attachment_tidy_device(struct kernel *kernel, const char *dev)
{
	struct buffer all __cleanup(buffer_free) = {};
	const struct amq_attachment *a;

	if (attachments_of_all(kernel, &all))
		return -1;
	for_each_in(a, &all)
		if (a->hook == AMQ_HOOK_XDP && !strcmp(a->dev, dev))
			return 0;
	return xdp_remove(dev);
}

/* The program comes first. Alone it passes everything, and so a failure has changed nothing. */
int attachment_make(struct filter *f, const struct attachment *a)
{
	bool generic = a->xdp == XDP_GENERIC;

	if (a->is.hook != AMQ_HOOK_XDP || !if_nametoindex(a->is.dev))
		return send_attach(f, &a->is);
	if (xdp_check(a->is.dev, generic) || xdp_install(a->is.dev, generic))
		return -1;
	if (!send_attach(f, &a->is))
		return 0;
	attachment_tidy_device(f->kernel, a->is.dev);
	return -1;
}

int attachment_remove(struct filter *f, const struct amq_attachment *like, bool by_hook)
{
	int err = send_detach(f, like, by_hook);
	const struct attachment *a;

	for_each_attachment(a, &f->info)
		if (!err && a->is.hook == AMQ_HOOK_XDP)
			err = attachment_tidy_device(f->kernel, a->is.dev);
	return err;
}

int attachments_of_all(struct kernel *kernel, struct buffer *all)
{
	struct buffer infos __cleanup(infos_free) = {};
	const struct filter_info *info;
	const struct attachment *a;
	int err = kernel_dump(kernel, &infos);

	for_each_in(info, &infos)
		for_each_attachment(a, info)
			buffer_append(all, &a->is, sizeof(a->is));
	return err;
}
