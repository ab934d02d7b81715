/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The part of the protocol of amq.h that runs packets past a filter.
 *
 * AMQ_CMD_ATTACH: NAME, ATTACHMENT. Runs the packets of a hook past the filter, in
 * place of any attachment that it has to the same hook and device. The ATTACHMENT
 * needs a MATCH and an ACTION. Its DEV need not exist yet. A MATCH that does not
 * give the filter's type of key is refused with EPROTOTYPE.
 *
 * AMQ_CMD_DETACH: NAME, [HOOK], [DEV]. Removes the filter's attachments, or only
 * those to that hook or device. ENOENT also means that there was none.
 */
#ifndef _UAPI_AMQ_ATTACH_H
#define _UAPI_AMQ_ATTACH_H

/* What one attachment logs, at most. */
#define AMQ_LOGS_PER_SECOND 10

enum amq_hook {
	AMQ_HOOK_PREROUTING,
	AMQ_HOOK_OUTPUT,
	/* These two need a DEV. */
	AMQ_HOOK_INGRESS,
	/*
	 * Can only count, drop and pass, without FIRST_SEEN or LOG. It runs only
	 * while the device has the program that amqctl loads.
	 */
	AMQ_HOOK_XDP,
};

enum amq_action {
	AMQ_ACTION_COUNT = 1,
	AMQ_ACTION_DROP,
	/*
	 * mark = (mark & ~MASK) | MARK. Unless MASK has every bit, each packet
	 * loses the bits of MARK before any attachment runs.
	 */
	AMQ_ACTION_MARK,
	/*
	 * Adds the packet's key. It stands beside the filter's other attachment to
	 * the device. With IF_MARK, it runs after the firewall's prerouting chains.
	 */
	AMQ_ACTION_ADD,
	/* Skips the hook's other attachments, and so runs before them. */
	AMQ_ACTION_PASS,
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
	__AMQ_ATTACH_A_MAX
};

#define AMQ_ATTACH_A_MAX (__AMQ_ATTACH_A_MAX - 1)

#endif /* _UAPI_AMQ_ATTACH_H */
