/* SPDX-License-Identifier: GPL-2.0 */
/* A packet as a hook has it, and what an attachment may ask about it. */
#ifndef AMQ_PACKET_PACKET_H
#define AMQ_PACKET_PACKET_H

#include <linux/netfilter.h>

#include "attachment.h"
#include "key.h"

/**
 * struct amq_packet - what a hook knows of a packet
 * @skb: NULL in XDP
 * @state: likewise
 * @addresses: the source, and straight after it the destination, in their header
 * @len: of each; 0 if the packet is not IP, or is cut short
 * @frame: the IP header, where that may not be the network header of @skb
 *
 * It is passed by value, so that the usual path keeps it in registers.
 */
struct amq_packet {
	struct sk_buff *skb;
	const struct nf_hook_state *state;
	const u8 *addresses;
	size_t len;
	const struct amq_cursor *frame;
};

/* Rules out most packets, by the IP header alone, for amq_packet_keeps_link(). */
static __always_inline bool amq_packet_may_keep_link(struct amq_packet p)
{
	const u8 *src = p.addresses;

	if (p.len == 4)
		return !get_unaligned_be32(src) || get_unaligned_be32(src + 4) == U32_MAX;
	/* The hop limit comes just before the source. */
	return src[-1] == U8_MAX || src[0] == 0xfe || !src[0];
}

bool amq_packet_keeps_link(struct amq_packet p);
bool amq_packet_has_port(struct amq_packet p, const struct amq_attachment *a);
bool amq_packet_is_reply(struct amq_packet p);
int amq_packet_key(struct amq_packet p, const struct amq_attachment *a,
		   union amq_packet_key *room, const u8 **key);

#endif
