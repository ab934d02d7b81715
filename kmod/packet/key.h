/* SPDX-License-Identifier: GPL-2.0 */
/* The key of a packet, for the module and for amqctl alike. */
#ifndef AMQ_PACKET_KEY_H
#define AMQ_PACKET_KEY_H

#include <linux/skbuff.h>

#include "uapi/amq_key.h"

union amq_packet_key {
	__be32 addr[4];
	struct amq_flow flow;
};

int amq_skb_key(const struct sk_buff *skb, enum amq_match match,
		union amq_packet_key *key);

#endif
