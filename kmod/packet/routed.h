/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQ_PACKET_ROUTED_H
#define AMQ_PACKET_ROUTED_H

#include "list.h"

/* Both need RTNL. They register what @list needs, and unregister what the one in use does not. */
int amq_routed_open(struct net *net, struct amq_hooks *hooks, const struct amq_list *list);
void amq_routed_prune(struct net *net, struct amq_hooks *hooks);

#endif
