/* SPDX-License-Identifier: GPL-2.0 */
/* The generic-netlink family. uapi/amq.h describes the protocol. */
#ifndef AMQ_NETLINK_FAMILY_H
#define AMQ_NETLINK_FAMILY_H

int amq_netlink_init(void);
void amq_netlink_exit(void);

#endif
