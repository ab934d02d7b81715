/* SPDX-License-Identifier: GPL-2.0 */
/* The addresses that this host cannot do without. */
#ifndef AMQCTL_HOST_H
#define AMQCTL_HOST_H

#include "input/entry.h"
#include "memory.h"
#include "table/key.h"

enum need_kind {
	NEED_SSH,	/* the client of this shell */
	NEED_GATEWAY,
	NEED_RESOLVER,
	NEED_SUBNET,	/* one of the host's own, but neither loopback nor link-local */
	NEED_FAMILY,	/* all of IPv4 or IPv6, where a device has a default route or a subnet */
};

/**
 * struct need - an address or a range
 * @kind: what it is
 * @first: its first address
 * @last: and its last
 * @len: the bytes of each
 * @own: the host's own address towards it, or zeros
 * @ifindex: the device that faces it
 * @port: for SSH, the host's port
 * @peer_port: and the client's
 */
struct need {
	enum need_kind kind;
	u8 first[16];
	u8 last[16];
	size_t len;
	u8 own[16];
	int ifindex;
	u16 port;
	u16 peer_port;
};

/* Returns them all, or NULL. They may be a second old, and last until the next call. */
const struct buffer *host_needs(void);

/* Any entry would overlap a whole family, so that does not count. */
static inline bool need_overlaps(const struct need *n, const struct entry *e)
{
	return n->kind != NEED_FAMILY && n->len == e->len && memcmp(e->key, n->last, n->len) <= 0 &&
	       memcmp(e->last ?: e->key, n->first, n->len) >= 0;
}

const char *need_format(const struct need *n, char text[ENTRY_TEXT_SIZE]);

#endif
