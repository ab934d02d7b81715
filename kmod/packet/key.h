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

/* What remains of a packet: offsets from @at up to @end, in @skb or else in @data. */
struct amq_cursor {
	const struct sk_buff *skb;
	const u8 *data;
	int at;
	int end;
};

static inline struct amq_cursor amq_cursor_of(const struct sk_buff *skb)
{
	return (struct amq_cursor){ .skb = skb, .at = skb_network_offset(skb), .end = skb->len };
}

/* Returns the next @len bytes, perhaps copied to @room; or NULL if there are fewer. */
static __always_inline const void *amq_peek(const struct amq_cursor *c, int len, void *room)
{
	if (c->end - c->at < len)
		return NULL;
	return c->skb ? skb_header_pointer(c->skb, c->at, len, room) : c->data + c->at;
}

int amq_skb_key(const struct sk_buff *skb, enum amq_match match,
		union amq_packet_key *key);
int amq_cursor_flow(struct amq_cursor *c, size_t len, union amq_packet_key *key);

#endif
