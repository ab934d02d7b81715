// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "request.h"

#define LOCK "/run/amq-xdp.lock"

int attachment_parse(struct nlattr *nest, struct attachment *a)
{
	struct nlattr *attrs[AMQ_ATTACH_A_MAX + 1];

	if (nla_parse_nested(attrs, AMQ_ATTACH_A_MAX, nest, NULL))
		return -1;
	*a = (struct attachment){
		.hook		= u32_of(attrs[AMQ_ATTACH_A_HOOK]),
		.match		= u32_of(attrs[AMQ_ATTACH_A_MATCH]),
		.action		= u32_of(attrs[AMQ_ATTACH_A_ACTION]),
		.mark		= u32_of(attrs[AMQ_ATTACH_A_MARK]),
		.mask		= u32_of(attrs[AMQ_ATTACH_A_MASK]),
		.first_seen	= attrs[AMQ_ATTACH_A_FIRST_SEEN],
		.invert		= attrs[AMQ_ATTACH_A_INVERT],
		.log		= attrs[AMQ_ATTACH_A_LOG],
		.if_mark	= u32_of(attrs[AMQ_ATTACH_A_IF_MARK]),
		.if_mask	= u32_of(attrs[AMQ_ATTACH_A_IF_MASK]),
		.position	= u32_of(attrs[AMQ_ATTACH_A_POSITION]),
		.packets	= u64_of(attrs[AMQ_ATTACH_A_PACKETS]),
		.matched	= u64_of(attrs[AMQ_ATTACH_A_MATCHED]),
		.keyless	= u64_of(attrs[AMQ_ATTACH_A_KEYLESS]),
	};
	if (attrs[AMQ_ATTACH_A_DEV])
		nla_strlcpy(a->dev, attrs[AMQ_ATTACH_A_DEV], sizeof(a->dev));
	if (a->hook == AMQ_HOOK_XDP)
		a->xdp = xdp_mode_of(a->dev);
	return 0;
}

static bool adds(const struct attachment *a)
{
	return a->action == AMQ_ACTION_ADD;
}

const struct attachment *attachment_like(const struct filter_info *info,
					 const struct attachment *a)
{
	const struct attachment *old;

	for (old = info->attachments; old < info->attachments + info->attachment_count; old++)
		if (old->hook == a->hook && !strcmp(old->dev, a->dev) && adds(old) == adds(a))
			return old;
	return NULL;
}

static int send_attach(struct filter *f, const struct attachment *a)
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
	if (a->invert)
		nla_put_flag(req.msg, AMQ_ATTACH_A_INVERT);
	if (a->log)
		nla_put_flag(req.msg, AMQ_ATTACH_A_LOG);
	if (a->hook != AMQ_HOOK_PREROUTING)
		nla_put_u32(req.msg, AMQ_ATTACH_A_HOOK, a->hook);
	nla_nest_end(req.msg, nest);
	return request_finish(&req, NULL, NULL);
}

static int send_detach(struct filter *f, const enum amq_hook *hook, const char *dev)
{
	struct request req;

	if (request_start(&req, f, AMQ_CMD_DETACH))
		return -1;
	if (dev)
		nla_put_string(req.msg, AMQ_A_DEV, dev);
	if (hook)
		nla_put_u32(req.msg, AMQ_A_HOOK, *hook);
	return request_finish(&req, NULL, NULL);
}

/* Keeps one amqctl from removing an XDP program that another has just come to need. */
static int lock_programs(void)
{
	int fd = open(LOCK, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);

	if (fd < 0)
		return fail("cannot open " LOCK ": %m");
	flock(fd, LOCK_EX);
	return fd;
}

int attachment_make(struct filter *f, const struct attachment *a)
{
	bool generic = a->xdp == XDP_GENERIC;
	int err, lock;

	if (a->hook != AMQ_HOOK_XDP)
		return send_attach(f, a);
	lock = lock_programs();
	if (lock < 0)
		return -1;
	/* The attachment comes first, since it loads the module that the program calls. */
	err = xdp_check(a->dev, generic) ?: send_attach(f, a);
	if (!err && xdp_install(a->dev, generic)) {
		if (!attachment_like(&f->info, a))
			send_detach(f, &a->hook, a->dev);
		err = -1;
	}
	close(lock);
	return err;
}

static int remove_idle_program(const struct filter_info *info, size_t count, void *dev)
{
	struct attachment a = { .hook = AMQ_HOOK_XDP };

	snprintf(a.dev, sizeof(a.dev), "%s", (char *)dev);
	for (; count; count--, info++)
		if (attachment_like(info, &a))
			return 0;
	return xdp_remove(dev);
}

int attachment_remove(struct filter *f, const enum amq_hook *hook, const char *dev)
{
	struct attachment *a = f->info.attachments;
	int lock, err = send_detach(f, hook, dev);

	for (; !err && a < f->info.attachments + f->info.attachment_count; a++) {
		if (a->hook != AMQ_HOOK_XDP)
			continue;
		lock = lock_programs();
		if (lock < 0)
			return -1;
		err = filters_describe(f->kernel, (char *[]){ NULL }, remove_idle_program, a->dev);
		close(lock);
	}
	return err;
}
