/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The generic-netlink protocol of amq
 * ===================================
 *
 * The family is AMQ_GENL_NAME, and has no header of its own. A request acts on
 * the network namespace of its socket, and needs CAP_NET_ADMIN in the initial
 * user namespace. An attribute that a command does not take, or one given
 * twice, is refused. Every refusal by the family carries an extended-ack
 * message for people. Programs should go by the error number, and by the ack's
 * cookie, which if present is a __u32 of enum amq_cause:
 *
 *	ENOENT		no filter has the name
 *	EEXIST		the name is taken
 *	EBUSY		a rule, attachment or module holds the filter
 *	ENOSPC		the table is full
 *	EMLINK		a cuckoo table has no room for another copy of the key
 *	EOPNOTSUPP	this kind of filter cannot do that
 *	E2BIG		the request is past a limit
 *	EBADMSG		the snapshot or range list is damaged
 *	ENODATA		the socket has nothing staged
 *	EINVAL, ENOMEM	as usual
 *
 * A refused request has changed nothing, except as AMQ_CMD_ADD says. Below,
 * attributes lack their AMQ_A_ prefix, and optional ones are in brackets.
 * amq.yaml describes the same messages for the kernel's YNL tools.
 *
 * Filters
 * -------
 *
 * AMQ_CMD_CREATE: NAME, SHAPE, [NOTE]. Makes an empty filter.
 *
 * AMQ_CMD_GET: NAME, or else NLM_F_DUMP. Replies for each filter with
 * NAME, HEADER, BYTES, RANGES, EXEMPTIONS, BACKEND, LOOKUPS, HITS,
 * VECTOR_LOOKUPS, LOADED, STRANGERS, REFUSED, ID, GENERATION, CHANGED, EDITS,
 * [NOTE], [HAS_WRITER], [HAS_RULE] and an ATTACHMENT for each attachment.
 * Clients must ignore attributes that they do not know. A
 * dump goes in order of creation, and shows once each filter that exists
 * throughout.
 *
 * AMQ_CMD_FLUSH: NAME. Empties a filter, and keeps its exemptions.
 *
 * AMQ_CMD_DESTROY: NAME. AMQ_CMD_RENAME: NAME, OTHER. Both refuse a filter
 * that is held. One that rules alone hold gets a few seconds, since nftables
 * lets go of a deleted rule late.
 *
 * AMQ_CMD_SWAP: NAME, OTHER. Exchanges the contents of two filters of one key
 * type. Exemptions, counters and holders stay with the names.
 *
 * AMQ_CMD_COMPRESS: NAME, PERCENT. Shrinks a bloom filter by that much.
 *
 * Keys
 * ----
 *
 * KEYS holds keys of KEY_LEN bytes each, end to end; see amq_key.h. Keys of
 * another length go in another request.
 *
 * AMQ_CMD_TEST: NAME, KEY_LEN, KEYS. Replies with ANSWERS.
 *
 * AMQ_CMD_ADD: NAME, KEY_LEN, KEYS. Adds the keys in order, and grows an exact
 * table that is full. Replies with DONE, the number of keys that went in. If a
 * key is refused, the keys before it stay, and the error follows that reply.
 * An exact filter takes IPv6 addresses as ranges only.
 *
 * AMQ_CMD_DEL: NAME, KEY_LEN, KEYS. Removes one copy of each key from the
 * table, and replies with DONE, the number that the filter held. An address
 * that a range covers counts, but stays: AMQ_OP_DEL_RANGES removes those.
 *
 * AMQ_CMD_ENTRIES: NAME, ENTRIES. Applies them to a timed filter in order, and
 * grows it as needed. Replies with ENTRIES, filled in, and DONE, which is short
 * if an entry said to stop. An error follows that reply, as for AMQ_CMD_ADD.
 *
 * AMQ_CMD_EXPLAIN: NAME, KEY_LEN, KEYS. The keys are the first and last addresses
 * of up to AMQ_MAX_REASONS ranges. Replies with REASONS.
 *
 * Snapshots and ranges
 * --------------------
 *
 * These are too large for a message, so each socket has one staging buffer.
 * Starting an upload or a download drops the old buffer, as does closing the
 * socket. amq_snapshot.h has the formats.
 *
 * AMQ_CMD_UPLOAD: OFFSET, DATA, [SIZE]. The first piece has OFFSET 0 and the
 * SIZE of the whole. Each later piece starts where the last one ended.
 *
 * AMQ_CMD_COMMIT: NAME, OP, [DATA], [LOADED], [CHANGED].
 * Applies a complete upload as enum
 * amq_op says, and drops it, whether or not that succeeds. What fits one message
 * can come as DATA, in place of an upload. With a whole snapshot, LOADED and
 * CHANGED say when the contents were first loaded, and when they last differed.
 *
 * AMQ_CMD_SAVE: NAME, [OP]. Stages a snapshot, and replies with its SIZE. It has
 * every key that the filter held throughout the request. With the OP
 * AMQ_OP_EXEMPT, it stages only the range list of the exemptions.
 *
 * AMQ_CMD_DOWNLOAD: OFFSET. Replies with DATA: up to AMQ_MAX_DATA bytes of the
 * staged snapshot, and fewer when memory is short. Reading the last byte drops
 * the buffer.
 *
 * Taking turns
 * ------------
 *
 * AMQ_CMD_LOCK gives the socket its namespace's turn, or is refused with EBUSY.
 * AMQ_CMD_UNLOCK, or closing the socket, gives the turn up. It holds nobody back
 * who does not ask for it. amqctl has it from the check of a change to the change.
 *
 * Packets
 * -------
 *
 * amq_attach.h describes the commands for attachments.
 */
#ifndef _UAPI_AMQ_H
#define _UAPI_AMQ_H

#include "amq_attach.h"
#include "amq_entry.h"
#include "amq_key.h"
#include "amq_snapshot.h"

#define AMQ_GENL_NAME		"amq"
#define AMQ_GENL_VERSION	2

/* A name is printable ASCII without spaces or slashes. */
#define AMQ_MAX_NAME_LEN	63

static inline int amq_name_allows(__u8 c)
{
	return c > ' ' && c <= '~' && c != '/';
}

#define AMQ_MAX_DATA		61440		/* bytes of KEYS or DATA */
#define AMQ_MAX_REASONS		64		/* in a reply */
#define AMQ_MAX_FILTERS		4096		/* in a namespace */
#define AMQ_MAX_STAGED		2147483647	/* bytes, in a namespace */
#define AMQ_MAX_ATTACHMENTS	256		/* in a namespace */

/*
 * Packets that look old add nothing, so the count understates a flood. A table
 * that never fills up is asked about this many keys that it was not given, once
 * it is past half its capacity.
 */
#define AMQ_STRANGERS		4096

/* The causes of a refusal that a client may want to give advice on. */
enum amq_cause {
	AMQ_CAUSE_OTHER,
	AMQ_CAUSE_FULL,			/* the table has no room, and cannot grow */
	AMQ_CAUSE_NO_DELETE,		/* the kind cannot delete */
	AMQ_CAUSE_NO_EDIT,		/* nor add */
	AMQ_CAUSE_NO_TIMEOUTS,		/* its entries do not expire */
	AMQ_CAUSE_NO_PACKET_ADD,	/* packets cannot add to it */
	AMQ_CAUSE_NO_FIRST_SEEN,	/* they can, but it may refuse them */
	AMQ_CAUSE_SEEDS_DIFFER,
	AMQ_CAUSE_HELD_BY_ATTACHMENT,
	AMQ_CAUSE_HELD_BY_RULE,
	AMQ_CAUSE_ATTACHMENT_LIMIT,
	AMQ_CAUSE_NOT_ATTACHED,		/* the filter has no attachment like that */
	AMQ_CAUSE_DEVICE_NAME,		/* no device can have the name */
	AMQ_CAUSE_DEVICE_ALIAS,		/* it is an alternative name */
	AMQ_CAUSE_DEVICE_LOOPBACK,
	AMQ_CAUSE_DEVICE_ENSLAVED,	/* it is a port of a bridge or bond */
};

enum amq_cmd {
	AMQ_CMD_UNSPEC,
	AMQ_CMD_CREATE,
	AMQ_CMD_GET,
	AMQ_CMD_FLUSH,
	AMQ_CMD_DESTROY,
	AMQ_CMD_RENAME,
	AMQ_CMD_SWAP,
	AMQ_CMD_COMPRESS,
	AMQ_CMD_TEST,
	AMQ_CMD_ADD,
	AMQ_CMD_DEL,
	AMQ_CMD_UPLOAD,
	AMQ_CMD_COMMIT,
	AMQ_CMD_SAVE,
	AMQ_CMD_DOWNLOAD,
	AMQ_CMD_ATTACH,
	AMQ_CMD_DETACH,
	AMQ_CMD_ENTRIES,
	AMQ_CMD_EXPLAIN,
	AMQ_CMD_REPLACE,
	AMQ_CMD_TOP,
	AMQ_CMD_LOCK,
	AMQ_CMD_UNLOCK,
};

enum amq_attr {
	AMQ_A_UNSPEC,
	AMQ_A_PAD,
	AMQ_A_NAME,		/* string */
	AMQ_A_OTHER,		/* string: a second name */
	AMQ_A_SHAPE,		/* struct amq_snapshot_shape */
	AMQ_A_PERCENT,		/* u32: 1 to 99 */
	AMQ_A_KEY_LEN,		/* u32 */
	AMQ_A_KEYS,		/* binary */
	AMQ_A_ANSWERS,		/* binary: a byte of enum amq_answer a key */
	AMQ_A_DONE,		/* u32 */
	AMQ_A_SIZE,		/* u32 */
	AMQ_A_OFFSET,		/* u32 */
	AMQ_A_DATA,		/* binary */
	AMQ_A_OP,		/* u32: enum amq_op */
	AMQ_A_HEADER,		/* struct amq_snapshot_header */
	AMQ_A_BYTES,		/* u64: of the table and the ranges */
	AMQ_A_RANGES,		/* u32: their number */
	AMQ_A_EXEMPTIONS,	/* u32: the number of exempt ranges */
	AMQ_A_BACKEND,		/* u32: enum amq_backend */
	AMQ_A_LOOKUPS,		/* u64 */
	AMQ_A_HITS,		/* u64 */
	AMQ_A_VECTOR_LOOKUPS,	/* u64: the LOOKUPS that vectors answered */
	AMQ_A_LOADED,		/* u64: Unix time of the last replacement */
	AMQ_A_ATTACHMENT,	/* nest of enum amq_attachment_attr */
	AMQ_A_DEV,		/* string */
	AMQ_A_HAS_WRITER,	/* flag: packets or a module add to the filter */
	AMQ_A_HAS_RULE,		/* flag: an iptables rule holds it */
	AMQ_A_STRANGERS,	/* u32: how many of AMQ_STRANGERS matched */
	AMQ_A_EVERYTHING,	/* flag: AMQ_CMD_GET takes it, and it has no effect */
	AMQ_A_ENTRIES,		/* binary: an array of struct amq_entry */
	AMQ_A_REASONS,		/* binary: an array of struct amq_reason */
	AMQ_A_REFUSED,		/* u64: the adds from packets that found no room */
	AMQ_A_HOOK,		/* u32: enum amq_hook */
	AMQ_A_ID,		/* u32: for BPF programs; never given to another filter */
	AMQ_A_NOTE,		/* u64: a client's own, which goes with a timed table */
	AMQ_A_GENERATION,	/* u32: of the namespace's list of attachments */
	AMQ_A_MATCH,		/* u32: enum amq_match */
	AMQ_A_PORTS,		/* binary: an array of struct amq_port_range */
	AMQ_A_TALKERS,		/* binary: an array of struct amq_talker */
	AMQ_A_CHANGED,		/* u64: Unix time at which the contents last differed */
	AMQ_A_EDITS,		/* u64: rises whenever a snapshot would have more to say */
	__AMQ_A_MAX
};

#define AMQ_A_MAX (__AMQ_A_MAX - 1)

/**
 * enum amq_op - what a commit does with the upload
 * @AMQ_OP_RESTORE: a snapshot replaces the contents and the exemptions in one
 *	step, and makes the filter if need be. The key type cannot change.
 * @AMQ_OP_LOAD: likewise, but a filter that exists keeps its exemptions
 * @AMQ_OP_UNION: a snapshot of the same shape is ORed into a block or bloom
 *	table, and its ranges are added
 * @AMQ_OP_INTERSECT: it is ANDed; neither side may have ranges
 * @AMQ_OP_XOR: it is XORed, after which keys can be missed; likewise no ranges
 * @AMQ_OP_ADD_RANGES: a range list is added to the ranges
 * @AMQ_OP_DEL_RANGES: a range list is cut out of the ranges, and out of the
 *	table of an exact filter
 * @AMQ_OP_EXEMPT: a range list replaces the exemptions
 * @AMQ_OP_ADD_EXEMPT: a range list is added to them
 * @AMQ_OP_DEL_EXEMPT: a range list is cut out of them
 */
enum amq_op {
	AMQ_OP_RESTORE = 1,
	AMQ_OP_LOAD,
	AMQ_OP_UNION,
	AMQ_OP_INTERSECT,
	AMQ_OP_XOR,
	AMQ_OP_ADD_RANGES,
	AMQ_OP_DEL_RANGES,
	AMQ_OP_EXEMPT,
	AMQ_OP_ADD_EXEMPT,
	AMQ_OP_DEL_EXEMPT,
};

#endif /* _UAPI_AMQ_H */
