/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Membership filters for other modules.
 *
 * A key is a pointer and a length, laid out as uapi/amq_key.h says. A key of a
 * length that the filter's type does not have is in no filter, and adding it
 * gives -EINVAL. A key that was added and not removed is always found,
 * whatever writers do meanwhile.
 *
 * Writers take a spinlock_t, so under PREEMPT_RT they must be preemptible.
 */
#ifndef AMQ_H
#define AMQ_H

#include <linux/bits.h>
#include <linux/types.h>

#include "uapi/amq_entry.h"
#include "uapi/amq_key.h"
#include "uapi/amq_snapshot.h"

struct net;
struct sk_buff;

/*
 * One caller's hold on a filter. It sees every reload of the filter, and
 * outlives the filter's namespace.
 */
struct amq;

/**
 * enum amq_flags - what a holder does
 * @AMQ_READ: it only looks
 * @AMQ_WRITE: it also adds, deletes or clears. The filter cannot be compressed
 *	or grown meanwhile, since that could lose its adds.
 * @AMQ_PACKET_WRITE: as @AMQ_WRITE, and its adds must not fail. The filter has
 *	to be, and to stay, of kind block, bloom or window.
 * @AMQ_FOR_RULE: it is a firewall rule, which may be released late
 * @AMQ_FOR_HOOK: it is an attachment of amq's own hook
 * @AMQ_PACKET_ADD: as @AMQ_PACKET_WRITE, but its adds may be refused, so the
 *	filter can also be of kind timed.
 */
enum amq_flags {
	AMQ_READ		= 0,
	AMQ_WRITE		= BIT(0),
	AMQ_PACKET_WRITE	= BIT(1),
	AMQ_FOR_RULE		= BIT(2),
	AMQ_FOR_HOOK		= BIT(3),
	AMQ_PACKET_ADD		= BIT(4),
};

/**
 * struct amq_params - the shape of a new filter
 * @kind: the kind of table
 * @key_type: the type of its keys
 * @hash: 0 for the default: SipHash in a window, otherwise the fast hash
 * @capacity: the keys that must fit; in a window, those of one lifetime
 * @bits: the tag width of cuckoo (8, 12, 16, 32) and semisort (9, 13, 17), or
 *	the bits a key of block, bloom and each generation of a window; 0 for
 *	exact and timed
 * @lifetime: the seconds for which a window remembers a key, or the default timeout
 *	of a timed filter, where 0 is for ever
 * @symmetric: both directions of a flow are one key
 * @seed: the key of the hash, or 0 for a random one
 */
struct amq_params {
	enum amq_kind kind;
	enum amq_key_type key_type;
	enum amq_hash hash;
	u32 capacity;
	unsigned int bits;
	u32 lifetime;
	bool symmetric;
	u64 seed;
};

/**
 * struct amq_info - a filter at one moment
 * @kind: the kind of table
 * @key_type: the type of its keys
 * @hash: its hash
 * @backend: what answers a batch
 * @capacity: the keys that it was sized for
 * @ranges: the number of address ranges
 * @count: the number of single keys
 * @bytes: the size of the table and the ranges
 * @lookups: the keys that were looked up
 * @hits: those that were found
 */
struct amq_info {
	enum amq_kind kind;
	enum amq_key_type key_type;
	enum amq_hash hash;
	enum amq_backend backend;
	u32 capacity;
	u32 ranges;
	u64 count;
	u64 bytes;
	u64 lookups;
	u64 hits;
};

/**
 * amq_create() - make an empty filter, and hold it
 * @net: its namespace
 * @name: printable ASCII without spaces or slashes, up to 63 bytes
 * @params: its shape
 * @flags: of &enum amq_flags
 *
 * The filter stays after amq_put(), until it is destroyed through netlink or
 * its namespace exits.
 *
 * Context: Process context. May sleep.
 * Return: a hold, or ERR_PTR() of -EEXIST, -EINVAL, -E2BIG, -ENOMEM or
 * -EOPNOTSUPP.
 */
struct amq *amq_create(struct net *net, const char *name,
		       const struct amq_params *params, unsigned int flags);

/**
 * amq_get() - hold a filter, which keeps it from being renamed or destroyed
 * @net: its namespace
 * @name: its name
 * @key_type: the type of the caller's keys
 * @flags: of &enum amq_flags
 *
 * Context: Process context. May sleep.
 * Return: a hold, or ERR_PTR() of -ENOENT, -EPROTOTYPE for another key type,
 * -EOPNOTSUPP for a kind that %AMQ_PACKET_WRITE rules out, -EINVAL, -ENOMEM, or
 * -EINTR if a writer is killed while it waits for an edit to end.
 */
struct amq *amq_get(struct net *net, const char *name,
		    enum amq_key_type key_type, unsigned int flags);

/**
 * amq_put() - release a hold
 * @amq: the hold, with which no call may still be running; or NULL
 *
 * Context: Process context. May sleep.
 */
void amq_put(struct amq *amq);

/**
 * amq_contains() - look up a key
 * @amq: the hold
 * @key: the key
 * @len: its length
 *
 * Context: Any but NMI. Takes no lock.
 * Return: whether the key is, or in an approximate kind may be, in the filter.
 */
bool amq_contains(const struct amq *amq, const void *key, size_t len);

/**
 * amq_contains_batch() - look up many keys, with prefetching and vectors
 * @amq: the hold
 * @keys: the keys, end to end
 * @len: the length of each
 * @count: their number
 * @answers: gets an &enum amq_answer for each, which is nonzero if it was found
 *
 * Context: Any but NMI. Takes no lock and never yields, so keep @count modest.
 * Return: the number that were found.
 */
unsigned int amq_contains_batch(const struct amq *amq, const void *keys,
				size_t len, unsigned int count, u8 *answers);

/**
 * amq_contains_all() - whether every key is in the filter
 * @amq: the hold
 * @keys: the keys, end to end
 * @len: the length of each
 * @count: their number
 * @which: gets the index of the first key that is not, or @count; may be NULL
 *
 * Context: As amq_contains_batch().
 * Return: true if all were found.
 */
bool amq_contains_all(const struct amq *amq, const void *keys, size_t len,
		      unsigned int count, unsigned int *which);

/**
 * amq_contains_none() - whether no key is in the filter
 * @amq: the hold
 * @keys: the keys, end to end
 * @len: the length of each
 * @count: their number
 * @which: gets the index of the first key that is, or @count; may be NULL
 *
 * Context: As amq_contains_batch().
 * Return: true if none was found.
 */
bool amq_contains_none(const struct amq *amq, const void *keys, size_t len,
		       unsigned int count, unsigned int *which);

/**
 * amq_contains_skb() - look up the key of a packet
 * @amq: the hold
 * @skb: an IPv4 or IPv6 packet with its network header set. It need not be
 *	linear or checked, and is not changed.
 * @match: which key to take
 *
 * An address needs only the fixed IP header. A flow also needs every extension
 * header and, if its protocol has them, the ports, which a later fragment lacks.
 * An IPv6 packet from ::ffff:a.b.c.d is IPv6, and matches no IPv4 key.
 *
 * Context: Any but NMI. Takes no lock.
 * Return: 1 if the key was found and 0 if not; -ENODATA if the packet has no
 * such key; -EPROTO if it has none because it is a first IPv6 fragment that
 * leaves headers to the next, which a firewall should drop (RFC 7112); or
 * -EINVAL if @match does not give the filter's type of key.
 */
int amq_contains_skb(const struct amq *amq, const struct sk_buff *skb,
		     enum amq_match match);

/**
 * amq_add() - add a key
 * @amq: a hold that writes
 * @key: the key
 * @len: its length
 *
 * It never allocates, so it does not grow an exact filter. A refused add has
 * changed nothing.
 *
 * Context: Process or softirq context, with interrupts on. Does not sleep.
 * Return: 0; -ENOSPC if the table is full; -EMLINK if a cuckoo table has too
 * many copies of the key, which is eight at most; -EAFNOSUPPORT for IPv6 in an
 * exact filter; -EPERM for a hold that only reads; or -EINVAL.
 */
int amq_add(struct amq *amq, const void *key, size_t len);

/**
 * amq_add_batch() - add many keys, in order, until one is refused
 * @amq: a hold that writes
 * @keys: the keys, end to end
 * @len: the length of each
 * @count: their number
 * @done: gets the number that went in; may be NULL
 *
 * Context: As amq_add(). Never yields, so keep @count modest.
 * Return: as amq_add().
 */
int amq_add_batch(struct amq *amq, const void *keys, size_t len,
		  unsigned int count, unsigned int *done);

/**
 * amq_test_and_add() - add a key unless it is there
 * @amq: a hold that writes
 * @key: the key
 * @len: its length
 *
 * Of callers that race with one new key, exactly one gets 0. In a window, a
 * key that is there starts a new lifetime. A timed filter takes it as it takes a
 * packet's: at its prefix length, never shortening an entry's life, and with
 * -ENOSPC once it holds about its capacity. Do not mix this with amq_del() on
 * an approximate filter: a false positive skips the add, and deleting that key
 * then removes another.
 *
 * Context: As amq_add(). Takes the lock only to write.
 * Return: 0 if the key was new, 1 if it was there or is exempt, or an error as
 * from amq_add().
 */
int amq_test_and_add(struct amq *amq, const void *key, size_t len);

/**
 * amq_test_and_add_skb() - add the key of a packet unless it is there
 * @amq: a hold that writes
 * @skb: the packet, as for amq_contains_skb()
 * @match: which key to take
 *
 * Context: As amq_test_and_add().
 * Return: as amq_test_and_add(), or an error as from amq_contains_skb().
 */
int amq_test_and_add_skb(struct amq *amq, const struct sk_buff *skb,
			 enum amq_match match);

/**
 * amq_del() - remove one copy of a key
 * @amq: a hold that writes
 * @key: a key that was added; in an approximate filter, deleting any other may
 *	remove one that looks like it
 * @len: its length
 *
 * Context: As amq_add().
 * Return: 0; -ENOENT if it is not there; -ERANGE if a range covers it, which
 * only netlink can split; -EOPNOTSUPP in block, bloom and window; -EPERM or
 * -EINVAL.
 */
int amq_del(struct amq *amq, const void *key, size_t len);

/**
 * amq_add_timed() - add an entry to a timed filter, or set its time anew
 * @amq: a hold that writes
 * @key: an address with no bit set after the prefix, or a flow
 * @len: its length
 * @prefix_len: the bits of an address that count; ignored for a flow
 * @timeout: in seconds, up to %AMQ_MAX_LIFETIME; 0 for ever; or %AMQ_DEFAULT_TIMEOUT
 *
 * It never allocates, so it does not grow the table.
 *
 * Context: As amq_add().
 * Return: 0; -ENOSPC if the table is full, or netlink is growing it; -EOPNOTSUPP
 * in another kind; -EPERM or -EINVAL.
 */
int amq_add_timed(struct amq *amq, const void *key, size_t len, unsigned int prefix_len,
		  u32 timeout);

/**
 * amq_del_timed() - remove just that entry from a timed filter
 * @amq: a hold that writes
 * @key: as for amq_add_timed()
 * @len: its length
 * @prefix_len: as for amq_add_timed()
 *
 * Context: As amq_add().
 * Return: 0; -ENOENT if it is not there; -EBUSY while netlink grows the table;
 * -EOPNOTSUPP in another kind; -EPERM or -EINVAL.
 */
int amq_del_timed(struct amq *amq, const void *key, size_t len, unsigned int prefix_len);

/**
 * amq_expiry() - when the longest entry that covers a key in a timed filter ends
 * @amq: the hold
 * @key: an address or a flow
 * @len: its length
 *
 * Context: As amq_add(). Takes the writers' lock.
 * Return: the Unix time, or 0 for never; -ENOENT if no entry covers the key;
 * -EOPNOTSUPP in another kind; or -EINVAL.
 */
s64 amq_expiry(const struct amq *amq, const void *key, size_t len);

/**
 * amq_clear() - remove all keys and ranges in one step, and keep exemptions
 * @amq: a hold that writes
 *
 * Without memory for a new table, it clears the old one piece by piece. It
 * cannot do that to the cuckoo kinds, in which an add moves other keys.
 *
 * Context: Process context. May sleep.
 * Return: 0, -ENOMEM, -EPERM, or -EINTR if the caller is killed.
 */
int amq_clear(struct amq *amq);

/**
 * amq_info() - describe a filter
 * @amq: the hold
 * @info: gets the description
 *
 * Context: As amq_add().
 */
void amq_info(const struct amq *amq, struct amq_info *info);

#endif
