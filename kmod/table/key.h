/* SPDX-License-Identifier: GPL-2.0 */
/* What each type of key is like. uapi/amq_key.h has the layouts. */
#ifndef AMQ_TABLE_KEY_H
#define AMQ_TABLE_KEY_H

#include "base.h"

enum amq_family { AMQ_IPV4, AMQ_IPV6, AMQ_FAMILIES };

static inline size_t amq_addr_len(enum amq_family family)
{
	return family == AMQ_IPV4 ? 4 : 16;
}

/* A timed table keeps flows where it would keep IPv4, so any other length gives that. */
static __always_inline enum amq_family amq_family_of(size_t len)
{
	return len == amq_addr_len(AMQ_IPV6) ? AMQ_IPV6 : AMQ_IPV4;
}

/* Adds one to an address, and returns false if it wraps round. */
static inline bool amq_addr_next(u8 *addr, size_t len)
{
	while (len--)
		if (++addr[len])
			return true;
	return false;
}

/* Makes @addr the first address of its prefix, or with @fill 0xff the last. */
static inline void amq_addr_fill(u8 *addr, size_t len, unsigned int prefix_len, u8 fill)
{
	u8 hosts = 0xff >> prefix_len % 8;
	size_t i;

	for (i = prefix_len / 8; i < len; i++, hosts = 0xff)
		addr[i] = (addr[i] & ~hosts) | (fill & hosts);
}

static const struct amq_key_traits {
	const char *name;
	u16 shortest;
	u16 longest;
	bool any_length;	/* between those two as well */
	bool has_families;	/* it is an address, so ranges can hold it */
	bool has_directions;	/* a filter of them can be symmetric */
} amq_key_types[] = {
	[AMQ_KEY_IP]	= { "ip", 4, 16, .has_families = true },
	[AMQ_KEY_FLOW]	= { "flow", sizeof(struct amq_flow), sizeof(struct amq_flow),
			    .has_directions = true },
	[AMQ_KEY_U64]	= { "u64", sizeof(__le64), sizeof(__le64) },
	[AMQ_KEY_BYTES]	= { "bytes", 1, AMQ_MAX_KEY_LEN, .any_length = true },
};

static inline bool amq_key_len_valid(enum amq_key_type type, size_t len)
{
	const struct amq_key_traits *key = &amq_key_types[type];

	return len == key->shortest || len == key->longest ||
	       (key->any_length && len > key->shortest && len < key->longest);
}

static __always_inline bool amq_is_mapped(const void *addr)
{
	return !get_unaligned_be64(addr) && get_unaligned_be32(addr + 8) == 0xffff;
}

/* The key ::ffff:a.b.c.d is a.b.c.d. */
static __always_inline const void *amq_unmap(enum amq_key_type type,
					     const void *key, size_t *len)
{
	if (*len != 16 || !amq_key_types[type].has_families || !amq_is_mapped(key))
		return key;
	*len = 4;
	return key + 12;
}

/* Puts the lesser end of a flow first, so that both directions are alike. */
static inline void amq_flow_order(struct amq_flow *flow)
{
	int i, order = memcmp(flow->src, flow->dst, sizeof(flow->src));

	if (!order)
		order = be16_to_cpu(flow->sport) - be16_to_cpu(flow->dport);
	if (order <= 0)
		return;
	for (i = 0; i < 4; i++)
		swap(flow->src[i], flow->dst[i]);
	swap(flow->sport, flow->dport);
}

#endif
