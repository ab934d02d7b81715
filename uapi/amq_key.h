/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Keys, as the exported calls and the netlink protocol both take them. A key
 * is a string of bytes with one layout on every architecture, so that a
 * snapshot answers alike everywhere.
 */
#ifndef _UAPI_AMQ_KEY_H
#define _UAPI_AMQ_KEY_H

#include <linux/types.h>

/* The longest key of type AMQ_KEY_BYTES. */
#define AMQ_MAX_KEY_LEN 4096

/**
 * enum amq_key_type - what the keys of a filter are
 * @AMQ_KEY_IP: 4 bytes of IPv4 or 16 of IPv6, in network order. The address
 *	::ffff:a.b.c.d is the same key as a.b.c.d.
 * @AMQ_KEY_FLOW: a &struct amq_flow
 * @AMQ_KEY_U64: a __le64
 * @AMQ_KEY_BYTES: from 1 to %AMQ_MAX_KEY_LEN bytes
 */
enum amq_key_type {
	AMQ_KEY_IP = 1,
	AMQ_KEY_FLOW,
	AMQ_KEY_U64,
	AMQ_KEY_BYTES,
};

/**
 * struct amq_flow - one direction of a conversation
 * @src: source address; IPv4 is written ::ffff:a.b.c.d
 * @dst: destination address, likewise
 * @sport: source port, or zero unless amq_proto_has_ports()
 * @dport: destination port, likewise
 * @proto: the transport protocol, past any IPv6 extension headers
 * @zero: must be zero, since all of the structure is hashed. Only the flow of
 *	an IPv6 packet between two ::ffff:a.b.c.d addresses has 1 in the first.
 */
struct amq_flow {
	__be32 src[4];
	__be32 dst[4];
	__be16 sport;
	__be16 dport;
	__u8 proto;
	__u8 zero[3];
};

/* TCP, UDP, DCCP, SCTP and UDP-Lite. */
static inline int amq_proto_has_ports(__u8 proto)
{
	return proto == 6 || proto == 17 || proto == 33 || proto == 132 ||
	       proto == 136;
}

/**
 * enum amq_match - which key to take from a packet
 * @AMQ_MATCH_SRC: its source address, for %AMQ_KEY_IP
 * @AMQ_MATCH_DST: its destination address, for %AMQ_KEY_IP
 * @AMQ_MATCH_FLOW: its flow, for %AMQ_KEY_FLOW
 * @AMQ_MATCH_EITHER: both of its addresses, which only an attachment can take
 */
enum amq_match {
	AMQ_MATCH_SRC = 1,
	AMQ_MATCH_DST,
	AMQ_MATCH_FLOW,
	AMQ_MATCH_EITHER,
};

/* The &enum amq_key_type that a match gives, or 0 if it gives no single key. */
static inline __u32 amq_match_key_type(__u32 match)
{
	if (match == AMQ_MATCH_SRC || match == AMQ_MATCH_DST)
		return AMQ_KEY_IP;
	return match == AMQ_MATCH_FLOW ? AMQ_KEY_FLOW : 0;
}

/**
 * enum amq_answer - the result of a lookup
 * @AMQ_NO: the key is not in the filter, or is exempt
 * @AMQ_MAYBE: an approximate table holds the key, or another that looks like it
 * @AMQ_YES: an exact table or a range holds the key
 */
enum amq_answer {
	AMQ_NO,
	AMQ_MAYBE,
	AMQ_YES,
};

/**
 * enum amq_backend - the instructions that answer a batch of keys
 * @AMQ_BACKEND_SCALAR: general registers alone
 * @AMQ_BACKEND_AVX2: 256-bit vectors
 * @AMQ_BACKEND_AVX512: 512-bit vectors
 * @AMQ_BACKEND_NEON: the 128-bit vectors of arm64
 */
enum amq_backend {
	AMQ_BACKEND_SCALAR,
	AMQ_BACKEND_AVX2,
	AMQ_BACKEND_AVX512,
	AMQ_BACKEND_NEON,
};

#endif /* _UAPI_AMQ_KEY_H */
