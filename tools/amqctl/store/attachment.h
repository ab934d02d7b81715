/* SPDX-License-Identifier: GPL-2.0 */
/* A filter's attachments, which only the kernel has. */
#ifndef AMQCTL_ATTACHMENT_H
#define AMQCTL_ATTACHMENT_H

#include <net/if.h>
#include <stdbool.h>

#include "table/base.h"

struct attachment {
	char dev[IFNAMSIZ];	/* empty for every device */
	enum amq_match match;
	enum amq_action action;
	u32 mark;
	u32 mask;
	bool first_seen;
	u32 if_mark;
	u32 if_mask;		/* 0 for every packet */
	u32 position;
	u64 packets;
	u64 matched;
	u64 keyless;
};

struct filter;
struct nlattr;

int attachment_parse(struct nlattr *nest, struct attachment *a);
int attachment_make(struct filter *f, const struct attachment *a);
int attachment_remove(struct filter *f, const char *dev);

#endif
