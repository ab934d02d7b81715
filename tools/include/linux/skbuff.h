/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_SKBUFF_H
#define SHIM_LINUX_SKBUFF_H

#include <linux/types.h>
#include <string.h>

/* A packet that starts at its network header. */
struct sk_buff {
	const u8 *data;
	unsigned int len;
};

static inline int skb_network_offset(const struct sk_buff *skb)
{
	return 0;
}

/* It always copies, because a captured header may lie at any alignment. */
static inline void *skb_header_pointer(const struct sk_buff *skb, int offset,
				       int len, void *buffer)
{
	if ((size_t)offset + len > skb->len)
		return NULL;
	return memcpy(buffer, skb->data + offset, len);
}

#endif
