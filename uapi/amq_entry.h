/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* The records of entries, reasons and talkers, in the host's byte order. */
#ifndef _UAPI_AMQ_ENTRY_H
#define _UAPI_AMQ_ENTRY_H

#include <linux/types.h>

/* In place of a timeout: the filter's own. */
#define AMQ_DEFAULT_TIMEOUT 0xffffffffU

/**
 * enum amq_entry_op - what to do with an entry of a timed filter
 * @AMQ_ENTRY_ADD: add it, or set its time anew
 * @AMQ_ENTRY_ADD_NEW: add it; if it is there, change nothing and stop
 * @AMQ_ENTRY_DEL: remove it, if it is there
 * @AMQ_ENTRY_DEL_OLD: remove it; if it is not there, stop
 * @AMQ_ENTRY_GET: look for just this entry
 * @AMQ_ENTRY_FIND: look for the longest entry that covers it, and become that.
 *	The exemptions are not asked.
 */
enum amq_entry_op {
	AMQ_ENTRY_ADD = 1,
	AMQ_ENTRY_ADD_NEW,
	AMQ_ENTRY_DEL,
	AMQ_ENTRY_DEL_OLD,
	AMQ_ENTRY_GET,
	AMQ_ENTRY_FIND,
};

/**
 * struct amq_entry - an address, a prefix or a flow in a timed filter
 * @key: as in amq_key.h, with no bit set after the prefix. Any address of 16
 *	bytes is IPv6.
 * @key_len: its bytes
 * @prefix_len: the bits of an address that count; ignored for a flow
 * @op: an &enum amq_entry_op
 * @found: in a reply: whether it was there
 * @time: in a request, the seconds for which to add it, or 0 for ever. It lasts up
 *	to a second more. In a reply, the Unix time at which it is gone, or 0.
 */
struct amq_entry {
	__u8 key[40];
	__u8 key_len;
	__u8 prefix_len;
	__u8 op;
	__u8 found;
	__u32 time;
};

/**
 * struct amq_reason - what a filter says of a range of addresses, and why
 * @first: the start of the entry, range or exemption that decides its first address
 * @last: the end of that
 * @expires: the Unix time at which that is gone, or 0
 * @answer: the weakest &enum amq_answer for any of the addresses
 * @exempt: 1 if some of them are exempt; @first and @last are then an exemption
 * @has_bounds: 0 if nothing lists the first address, or only an approximate table
 * @zero: is zero
 */
struct amq_reason {
	__u8 first[16];
	__u8 last[16];
	__u32 expires;
	__u8 answer;
	__u8 exempt;
	__u8 has_bounds;
	__u8 zero;
};

/**
 * struct amq_talker - one of the busiest sources that an attachment has counted
 * @addr: its address, followed by zeros if it is IPv4
 * @packets: its count in this period or in the last, whichever is greater. It is
 *	never more than the truth.
 * @len: the bytes of the address, 4 or 16
 * @zero: is zero
 */
struct amq_talker {
	__u8 addr[16];
	__u32 packets;
	__u8 len;
	__u8 zero[3];
};

#endif /* _UAPI_AMQ_ENTRY_H */
