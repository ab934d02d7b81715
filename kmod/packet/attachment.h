/* SPDX-License-Identifier: GPL-2.0 */
/* What an attachment is, for the module and for amqctl alike. */
#ifndef AMQ_PACKET_ATTACHMENT_H
#define AMQ_PACKET_ATTACHMENT_H

#include "table/base.h"

/* IFNAMSIZ, whose header clashes with the C library's. */
#define AMQ_DEV_SIZE 16

/*
 * Each member is the attribute of its name in uapi/amq_attach.h, and is zero where that
 * is absent. Two of these are compared as bytes, so a string is padded with zeros.
 */
struct amq_attachment {
	enum amq_hook hook;
	enum amq_match match;
	enum amq_action action;
	u32 mark;
	u32 mask;
	u32 if_mark;
	u32 if_mask;
	u32 over;
	u32 period;
	u32 memory;
	bool first_seen;
	bool invert;
	bool log;
	bool spare_replies;
	char dev[AMQ_DEV_SIZE];
	char filter[AMQ_MAX_NAME_LEN + 1];
	struct amq_port_range ports[AMQ_MAX_PORT_RANGES];
};

#define amq_for_each_port_range(range, ports) \
	for (range = (ports); range < (ports) + AMQ_MAX_PORT_RANGES && range->proto; range++)

static inline bool amq_hook_takes_frames(enum amq_hook hook)
{
	return hook == AMQ_HOOK_INGRESS || hook == AMQ_HOOK_XDP;
}

static inline bool amq_hook_is_outbound(enum amq_hook hook)
{
	return hook == AMQ_HOOK_OUTPUT || hook == AMQ_HOOK_POSTROUTING;
}

static inline bool amq_attachment_writes(const struct amq_attachment *a)
{
	return a->first_seen || a->action == AMQ_ACTION_ADD;
}

int amq_attachment_check(const struct amq_attachment *a, struct amq_why *why);

/* Whether one would take the other's place. */
bool amq_attachments_alike(const struct amq_attachment *a, const struct amq_attachment *b);

/* Whether a detach that names the members of @like, and with @by_hook its hook, takes @a. */
bool amq_attachment_fits(const struct amq_attachment *a, const struct amq_attachment *like,
			 bool by_hook);

/* The value of an attribute and its length; or NULL, if a message would leave it out. */
const void *amq_attachment_get(const struct amq_attachment *a, int type, size_t *len);

/* Passes over an attribute that is no member. Returns false if the value is too long. */
bool amq_attachment_set(struct amq_attachment *a, int type, const void *value, size_t len);

#endif
