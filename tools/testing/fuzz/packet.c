// SPDX-License-Identifier: GPL-2.0
/* The module's parser of packet headers, on bytes that start at the IP header. */
#include "fuzz.h"
#include "packet/key.h"

/* A flow has the addresses that the other matches give, mapped if IPv4. */
static void check_address(const u8 *data, size_t size, enum amq_match match,
			  const __be32 *in_flow)
{
	union amq_packet_key key;
	int len = amq_skb_key(&(struct sk_buff){ data, size }, match, &key);

	assert(len == 4 || len == 16 || (len == -ENODATA && !in_flow));
	assert(!in_flow || !memcmp(&key, (const u8 *)in_flow + 16 - len, len));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	enum amq_key_type type = AMQ_KEY_FLOW;
	union amq_packet_key key;
	int len;

	memset(&key, 0xff, sizeof(key));
	len = amq_skb_key(&(struct sk_buff){ data, size }, AMQ_MATCH_FLOW, &key);
	check_address(data, size, AMQ_MATCH_SRC, len < 0 ? NULL : key.flow.src);
	check_address(data, size, AMQ_MATCH_DST, len < 0 ? NULL : key.flow.dst);
	/* Whatever flow a packet has, a user can spell it. */
	if (len >= 0)
		check_entry(&(struct entry){ .key = &key, .len = len }, &type);
	else
		assert(len == -ENODATA || len == -EPROTO);
	return 0;
}
