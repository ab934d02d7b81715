/* SPDX-License-Identifier: GPL-2.0 */
/* What the rest of amq asks of attachments. */
#ifndef AMQ_PACKET_ATTACH_H
#define AMQ_PACKET_ATTACH_H

#include <linux/if.h>

#include "core/hold.h"

/**
 * struct amq_attach_params - which packets an attachment takes, and its action
 * @hook: where they pass
 * @dev: the name of their device, or empty for every device
 * @match: the key to take from each
 * @action: what to do with those that match
 * @mark: for %AMQ_ACTION_MARK, the bits to set
 * @mask: likewise, the bits to clear first
 * @first_seen: a packet adds its key, and matches if that was new
 * @invert: a packet matches if its key is neither listed nor exempt
 * @log: log those that match
 * @if_mark: for %AMQ_ACTION_ADD, the mark that a packet must have
 * @if_mask: in these bits; 0 takes every packet
 */
struct amq_attach_params {
	enum amq_hook hook;
	char dev[IFNAMSIZ];
	enum amq_match match;
	enum amq_action action;
	u32 mark;
	u32 mask;
	bool first_seen;
	bool invert;
	bool log;
	u32 if_mark;
	u32 if_mask;
};

struct net_device;

struct amq_attach_counts {
	u64 packets;
	u64 matched;
	u64 keyless;
};

static inline bool amq_hook_needs_device(enum amq_hook hook)
{
	return hook == AMQ_HOOK_INGRESS || hook == AMQ_HOOK_XDP;
}

int amq_hook_init(void);
void amq_hook_exit(void);

int amq_hook_attach(struct net *net, const char *name,
		    const struct amq_attach_params *params, struct amq_why *why);
int amq_hook_detach(struct net *net, const struct amq_filter *f, unsigned long which,
		    const char *dev, struct amq_why *why);

unsigned int amq_hook_count(struct net *net);

/* Must not sleep. A nonzero result ends the walk. */
typedef int amq_attachment_fn(const struct amq_attach_params *params, u32 position,
			      const struct amq_attach_counts *counts, void *ctx);

int amq_hook_walk(struct net *net, const struct amq_filter *f,
		  amq_attachment_fn *visit, void *ctx);

/* Needs rcu_read_lock(). */
bool amq_xdp_drops(struct net_device *dev, const u8 *frame, unsigned int len);

#endif
