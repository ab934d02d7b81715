/* SPDX-License-Identifier: GPL-2.0 */
/* What rtnetlink says of the host's routes and devices. */
#ifndef AMQCTL_ROUTE_H
#define AMQCTL_ROUTE_H

#include <linux/types.h>
#include <stdbool.h>

/* One way out. @len is of the family that it carries, and @gateway_len may be 0. */
struct way {
	int ifindex;
	size_t len;
	u8 gateway[16];
	size_t gateway_len;
	u8 source[16];
	u8 target[16];
	unsigned int bits;	/* of @target */
};

typedef void way_fn(const struct way *way, void *ctx);

/* These return 0, or -1 with the error reported. */
int route_defaults(way_fn *fn, void *ctx);
int route_each(way_fn *fn, void *ctx);

/* Returns false if the address has no route, or is the host's own. */
bool route_to(const u8 *address, size_t len, struct way *way);

/* Whether frames that arrive on @lower can go on to @dev: a bridge, bond, VLAN, VRF or PPP. */
bool route_carries(int lower, int dev);

/* Whether @upper is @dev itself, or its VRF or other master. */
bool route_is_under(int dev, int upper);
bool route_is_bridge(int ifindex);

/* The bridge or bond of which the device is a port, or 0. */
int route_bridge_of(int ifindex);

#endif
