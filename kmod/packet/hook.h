/* SPDX-License-Identifier: GPL-2.0 */
/* The module's own netfilter hook, and the attachments that it runs. */
#ifndef AMQ_PACKET_HOOK_H
#define AMQ_PACKET_HOOK_H

#include <linux/if.h>

#include "core/filter.h"

/**
 * struct amq_attach_params - which packets an attachment takes, and its action
 * @dev: the name of their device, or empty for every device
 * @match: the key to take from each
 * @action: what to do with those that match
 * @mark: for %AMQ_ACTION_MARK, the bits to set
 * @mask: likewise, the bits to clear first
 * @first_seen: a packet adds its key, and matches if that was new
 * @if_mark: for %AMQ_ACTION_ADD, the mark that a packet must have
 * @if_mask: in these bits; 0 takes every packet
 */
struct amq_attach_params {
	char dev[IFNAMSIZ];
	enum amq_match match;
	enum amq_action action;
	u32 mark;
	u32 mask;
	bool first_seen;
	u32 if_mark;
	u32 if_mask;
};

struct amq_attach_counts {
	u64 packets;
	u64 matched;
	u64 keyless;
};

int amq_hook_init(void);
void amq_hook_exit(void);

int amq_hook_attach(struct net *net, const char *name,
		    const struct amq_attach_params *params, const char **why);
int amq_hook_detach(struct net *net, const struct amq_filter *f,
		    const char *dev, const char **why);

unsigned int amq_hook_count(struct net *net);

/* Must not sleep. A nonzero result ends the walk. */
typedef int amq_attachment_fn(const struct amq_attach_params *params, u32 position,
			      const struct amq_attach_counts *counts, void *ctx);

int amq_hook_walk(struct net *net, const struct amq_filter *f,
		  amq_attachment_fn *visit, void *ctx);

#endif
