// SPDX-License-Identifier: GPL-2.0
/* The exported calls that take a packet, which include/amq.h documents. */
#include <linux/export.h>

#include "core/hold.h"
#include "key.h"

static int key_for(const struct amq *amq, const struct sk_buff *skb,
		   enum amq_match match, union amq_packet_key *key)
{
	if (amq_match_key_type(match) != amq->filter->set.key_type)
		return -EINVAL;
	return amq_skb_key(skb, match, key);
}

int amq_contains_skb(const struct amq *amq, const struct sk_buff *skb,
		     enum amq_match match)
{
	union amq_packet_key key;
	int len = key_for(amq, skb, match, &key);

	return len < 0 ? len : amq_filter_find(amq->filter, &key, len);
}
EXPORT_SYMBOL_GPL(amq_contains_skb);

int amq_test_and_add_skb(struct amq *amq, const struct sk_buff *skb,
			 enum amq_match match)
{
	union amq_packet_key key;
	int len = key_for(amq, skb, match, &key);

	if (len < 0)
		return len;
	if (!(amq->flags & AMQ_WRITE))
		return -EPERM;
	return amq_filter_test_and_add(amq->filter, &key, len);
}
EXPORT_SYMBOL_GPL(amq_test_and_add_skb);
