/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each namespace has a list of attachments for each hook, which packets walk
 * under RCU. Netfilter calls us only where some attachment needs it, so that a
 * namespace or device without any pays nothing.
 */
#ifndef AMQ_PACKET_HOOKS_H
#define AMQ_PACKET_HOOKS_H

#include <linux/rculist.h>
#include <net/net_namespace.h>
#include <net/netns/generic.h>

#include "attachment.h"

#define AMQ_HOOKS (AMQ_HOOK_XDP + 1)

/* The places in the IP layer. The late one is for those that wait for a mark. */
enum amq_stage { AMQ_STAGE_EARLY, AMQ_STAGE_LATE, AMQ_STAGE_OUTPUT, AMQ_STAGES };

/**
 * struct amq_hooks - the attachments of a namespace
 * @lists: by hook, with those that pass first
 * @marks_in: the bits that attachments with a mask set on arriving packets
 * @marks_out: and on those that the host sends
 * @count: of all attachments
 * @stages: each has a hook function while it is registered
 * @ports: the devices whose ingress is hooked
 * @mutex: it is taken under RTNL, but under no other lock of amq's.
 */
struct amq_hooks {
	struct list_head lists[AMQ_HOOKS];
	u32 marks_in;
	u32 marks_out;
	unsigned int count;
	struct nf_hook_ops stages[AMQ_STAGES];
	struct list_head ports;
	struct mutex mutex;	/* for changes to the rest */
};

extern unsigned int amq_hooks_id;

static inline struct amq_hooks *amq_hooks_of(const struct net *net)
{
	return net_generic(net, amq_hooks_id);
}

/* In routed.c. */
extern const struct nf_hook_ops amq_stages[AMQ_STAGES];

/* In frame.c. */
nf_hookfn amq_run_ingress;
void amq_clear_stale_marks(const struct amq_hooks *hooks, struct amq_packet p);

/* In ports.c. The last two need the mutex. */
int amq_ports_init(void);
void amq_ports_exit(void);
int amq_port_open(struct net *net, const char *name);
void amq_ports_prune(struct net *net);

#endif
