/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQ_PACKET_DEVICES_H
#define AMQ_PACKET_DEVICES_H

#include "list.h"

/* These three need RTNL. The first readies a list, and the second tidies up after any. */
int amq_devices_open(struct net *net, struct amq_hooks *hooks, struct amq_list *list);
void amq_devices_prune(struct net *net, struct amq_hooks *hooks);
int amq_devices_event(struct amq_hooks *hooks, struct net_device *dev, unsigned long event);

/* Returns 0 if packets can reach @a, -ENODEV if it has no device, or -EINVAL. */
int amq_device_check(struct net *net, const struct amq_attachment *a, struct amq_why *why);

#endif
