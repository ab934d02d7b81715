/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* The amq match and the AMQ target of iptables and ip6tables, revision 0. */
#ifndef _UAPI_XT_AMQ_H
#define _UAPI_XT_AMQ_H

#include "amq.h"

/**
 * enum xt_amq_op - what a rule does with a packet's key
 * @XT_AMQ_FOUND: the match: whether it is in the filter
 * @XT_AMQ_NOT_FOUND: the match: whether it is not
 * @XT_AMQ_FIRST_SEEN: the match: add it, and say whether it was new
 * @XT_AMQ_ADD: the target: add it, and go on to the next rule
 */
enum xt_amq_op {
	XT_AMQ_FOUND = 1,
	XT_AMQ_NOT_FOUND,
	XT_AMQ_FIRST_SEEN,
	XT_AMQ_ADD,
};

struct amq;

/**
 * struct xt_amq_info - the data of the match, and of the target
 * @name: the filter's name, terminated
 * @match: an &enum amq_match
 * @op: an &enum xt_amq_op
 * @amq: for the kernel, which neither reads it from userspace nor shows it
 */
struct xt_amq_info {
	char name[AMQ_MAX_NAME_LEN + 1];
	__u32 match;
	__u32 op;
	union {
		struct amq *amq;
		/* private: gives 32-bit programs the same layout */
		__aligned_u64 align;
	};
};

static inline int xt_amq_op_adds(__u32 op)
{
	return op == XT_AMQ_FIRST_SEEN || op == XT_AMQ_ADD;
}

#endif /* _UAPI_XT_AMQ_H */
