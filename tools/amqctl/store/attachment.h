/* SPDX-License-Identifier: GPL-2.0 */
/* A filter's attachments, which only the kernel has. */
#ifndef AMQCTL_ATTACHMENT_H
#define AMQCTL_ATTACHMENT_H

#include <net/if.h>
#include <stdbool.h>

#include "table/base.h"
#include "xdp.h"

struct attachment {
	enum amq_hook hook;
	char dev[IFNAMSIZ];	/* empty for every device */
	enum amq_match match;
	enum amq_action action;
	u32 mark;
	u32 mask;
	bool first_seen;
	bool invert;
	bool log;
	enum xdp_mode xdp;	/* at that hook: how the device runs it, or is to */
	u32 if_mark;
	u32 if_mask;		/* 0 for every packet */
	u32 position;
	u64 packets;
	u64 matched;
	u64 keyless;
};

struct filter;
struct filter_info;
struct nlattr;

int attachment_parse(struct nlattr *nest, struct attachment *a);

/* The attachment that @a would replace, or NULL. */
const struct attachment *attachment_like(const struct filter_info *info,
					 const struct attachment *a);

/* @f is open. A @hook or @dev of NULL stands for all. */
int attachment_make(struct filter *f, const struct attachment *a);
int attachment_remove(struct filter *f, const enum amq_hook *hook, const char *dev);

#endif
