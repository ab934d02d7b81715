/* SPDX-License-Identifier: GPL-2.0 */
/* A filter's attachments, which only the kernel has. */
#ifndef AMQCTL_ATTACHMENT_H
#define AMQCTL_ATTACHMENT_H

#include <net/if.h>
#include <stdbool.h>

#include "packet/attachment.h"
#include "xdp.h"

/* The bytes in which --over counts. */
#define DEFAULT_RATE_MEMORY (1024 * 1024)

struct attachment {
	struct amq_attachment is;
	enum xdp_mode xdp;	/* at that hook: how the device runs it, or is to */
	bool running;
	u32 position;
	u64 packets;
	u64 matched;
	u64 keyless;
};

struct buffer;
struct filter;
struct kernel;
struct nlattr;

/* Appends the &struct attachment that @nest describes. */
int attachment_append(struct nlattr *nest, struct buffer *all);

/* Appends each &struct amq_attachment of the namespace, filter by filter. */
int attachments_of_all(struct kernel *kernel, struct buffer *all);

/* Puts such a list in place of theirs, in one step. XDP programs are left as they are. */
int attachments_replace(struct kernel *kernel, const struct buffer *all);

/* Takes our XDP program off the device, unless an attachment needs it. */
int attachment_tidy_device(struct kernel *kernel, const char *dev);

/*
 * @f is open for writing. Those go that agree with @like in its device, match and ports,
 * where it has them.
 */
int attachment_make(struct filter *f, const struct attachment *a);
int attachment_remove(struct filter *f, const struct amq_attachment *like, bool by_hook);

#endif
