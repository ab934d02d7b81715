/* SPDX-License-Identifier: GPL-2.0 */
/* A filter and its attachments, as netlink attributes. */
#ifndef AMQCTL_DESCRIPTION_H
#define AMQCTL_DESCRIPTION_H

#include "request.h"
#include "store.h"

int description_parse(struct nlattr **attrs, struct nlmsghdr *reply,
		      struct filter_info *info);
void attachment_put(struct nl_msg *msg, const struct attachment *a);

#endif
