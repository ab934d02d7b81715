/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The part of the protocol of amq.h that runs packets past a filter.
 *
 * A namespace has one list of attachments, whose GENERATION rises with each change. An
 * attachment is known by its filter, HOOK, DEV, MATCH and PORTS, and by whether it adds.
 * A change leaves no gap, and an attachment that stays the same keeps its counters.
 *
 * AMQ_CMD_ATTACH: NAME, ATTACHMENT. Puts it in place of the one that is known by the
 * same, or else at the end of the list. It needs a MATCH and an ACTION. Its DEV need not
 * exist yet. A MATCH that does not give the filter's type of key is refused with EPROTOTYPE.
 *
 * AMQ_CMD_DETACH: NAME, [HOOK], [DEV], [MATCH], [PORTS]. Removes those of the filter's
 * attachments that agree in all that is given. ENOENT also means that there was none.
 *
 * AMQ_CMD_REPLACE: [GENERATION], and any number of ATTACHMENT, each with its FILTER.
 * They become the whole list. ESTALE means that the list is not of that GENERATION.
 *
 * AMQ_CMD_TOP: NAME. Replies with TALKERS: the busiest keys that the filter's attachments
 * with OVER have seen in this period or the last, busiest first. Each has its greatest
 * count in any one period and attachment. ENOENT also means that none has OVER.
 */
#ifndef _UAPI_AMQ_ATTACH_H
#define _UAPI_AMQ_ATTACH_H

#include <linux/types.h>

/* What one attachment logs, at most. */
#define AMQ_LOGS_PER_SECOND 10

#define AMQ_MAX_PORT_RANGES	64
#define AMQ_MAX_OVER		1000000000
#define AMQ_MIN_RATE_BYTES	4096
#define AMQ_MAX_TALKERS		100	/* in a reply */

enum amq_hook {
	AMQ_HOOK_PREROUTING,
	AMQ_HOOK_OUTPUT,
	/* These two need a DEV. */
	AMQ_HOOK_INGRESS,
	/*
	 * Cannot mark, takes no FIRST_SEEN, and takes LOG only with OVER. While the
	 * device lacks the program that amqctl loads, it runs at ingress.
	 */
	AMQ_HOOK_XDP,
	AMQ_HOOK_POSTROUTING,
};

enum amq_action {
	AMQ_ACTION_COUNT = 1,
	AMQ_ACTION_DROP,
	/*
	 * mark = (mark & ~MASK) | MARK. A packet that comes with this mark already,
	 * as one out of a tunnel does, loses it before any attachment runs.
	 */
	AMQ_ACTION_MARK,
	/* Adds the packet's key. With IF_MARK, it runs after the prerouting chains. */
	AMQ_ACTION_ADD,
	/* Skips the hook's other attachments, and so runs before them. */
	AMQ_ACTION_PASS,
};

/**
 * struct amq_port_range - destination ports, in the host's byte order
 * @proto: one for which amq_proto_has_ports()
 * @first: the first port
 * @last: the last port
 *
 * The ranges of PORTS ascend by protocol and port, and neither overlap nor touch.
 */
struct amq_port_range {
	__u16 proto;
	__u16 first;
	__u16 last;
};

enum amq_attachment_attr {
	AMQ_ATTACH_A_UNSPEC,
	AMQ_ATTACH_A_PAD,
	AMQ_ATTACH_A_DEV,	/* string; without it, every device */
	AMQ_ATTACH_A_MATCH,	/* u32: enum amq_match */
	AMQ_ATTACH_A_ACTION,	/* u32: enum amq_action */
	AMQ_ATTACH_A_MARK,	/* u32: for AMQ_ACTION_MARK */
	AMQ_ATTACH_A_MASK,	/* u32: likewise; without it, every bit */
	AMQ_ATTACH_A_FIRST_SEEN, /* flag: add each key, and act if it is new */
	AMQ_ATTACH_A_PACKETS,	/* u64, in replies: the packets seen */
	AMQ_ATTACH_A_MATCHED,	/* u64, in replies: those acted on */
	AMQ_ATTACH_A_KEYLESS,	/* u64, in replies: those that had no key */
	AMQ_ATTACH_A_POSITION,	/* u32, in replies: its turn in the hook, from 1 */
	AMQ_ATTACH_A_IF_MARK,	/* u32: for AMQ_ACTION_ADD: only packets with this mark */
	AMQ_ATTACH_A_IF_MASK,	/* u32: in these bits; without it, in all */
	AMQ_ATTACH_A_HOOK,	/* u32: enum amq_hook; without it, prerouting */
	AMQ_ATTACH_A_INVERT,	/* flag: act on keys that are neither listed nor exempt */
	AMQ_ATTACH_A_LOG,	/* flag: log some of the packets acted on */
	AMQ_ATTACH_A_FILTER,	/* string: for AMQ_CMD_REPLACE, the filter's name */
	AMQ_ATTACH_A_RUNNING,	/* flag, in replies: packets can reach it */
	AMQ_ATTACH_A_PORTS,	/* binary: an array of struct amq_port_range, as before DNAT */
	AMQ_ATTACH_A_SPARE_REPLIES, /* flag: leave replies and related ICMP errors alone */
	AMQ_ATTACH_A_OVER,	/* u32: for AMQ_ACTION_ADD: add only past so many packets */
	AMQ_ATTACH_A_PERIOD,	/* u32: in so many seconds */
	AMQ_ATTACH_A_MEMORY,	/* u32: the bytes in which to count them */
	__AMQ_ATTACH_A_MAX
};

#define AMQ_ATTACH_A_MAX (__AMQ_ATTACH_A_MAX - 1)

#endif /* _UAPI_AMQ_ATTACH_H */
