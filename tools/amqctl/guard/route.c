// SPDX-License-Identifier: GPL-2.0
#include <linux/rtnetlink.h>
#include <net/if_arp.h>
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <unistd.h>

#include "memory.h"
#include "route.h"

/* A router with a full table must not read it all for each ban. */
#define MOST_ROUTES 10000

/* Deeper than any stack of devices. */
#define MOST_LAYERS 8

/* A nonzero result ends the replies. */
typedef int answer_fn(struct nlmsghdr *reply, void *ctx);

/* Sends and frees @msg. Returns 0, what @fn did, or -1 if there is no socket. */
static int ask(struct nl_msg *msg, answer_fn *fn, void *ctx)
{
	int len, ret = 0, fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
	struct nlmsghdr *h = nlmsg_hdr(msg);
	u32 room[8192];
	bool more = true;

	if (fd < 0 || send(fd, h, h->nlmsg_len, 0) < 0)
		ret = fail("cannot read the host's routes: %m");
	while (!ret && more && (len = recv(fd, room, sizeof(room), 0)) > 0) {
		for (h = (void *)room; !ret && nlmsg_ok(h, len); h = nlmsg_next(h, &len)) {
			more = h->nlmsg_flags & NLM_F_MULTI && h->nlmsg_type != NLMSG_DONE;
			ret = h->nlmsg_type < NLMSG_MIN_TYPE ? 0 : fn(h, ctx);
		}
	}
	if (fd >= 0)
		close(fd);
	nlmsg_free(msg);
	return ret;
}

static struct nl_msg *message(int type, int flags, void *header, size_t size)
{
	struct nl_msg *msg = checked(nlmsg_alloc_simple(type, NLM_F_REQUEST | flags));

	nlmsg_append(msg, header, size, NLMSG_ALIGNTO);
	return msg;
}

static void read_way(struct nlattr *attr, int size, struct way *way)
{
	/* An IPv4 route can have an IPv6 gateway, which comes after its family. */
	int skip;

	for (; nla_ok(attr, size); attr = nla_next(attr, &size)) {
		skip = nla_type(attr) == RTA_VIA ? sizeof(struct rtvia) : 0;
		if (nla_type(attr) == RTA_OIF)
			way->ifindex = nla_get_u32(attr);
		if (nla_type(attr) == RTA_DST)
			nla_memcpy(way->target, attr, sizeof(way->target));
		if (nla_type(attr) == RTA_PREFSRC)
			nla_memcpy(way->source, attr, sizeof(way->source));
		if ((skip || nla_type(attr) == RTA_GATEWAY) && nla_len(attr) - skip <= 16) {
			way->gateway_len = nla_len(attr) - skip;
			memcpy(way->gateway, nla_data(attr) + skip, way->gateway_len);
		}
	}
}

static int read_route(struct nlmsghdr *reply, void *way)
{
	const struct rtmsg *route = nlmsg_data(reply);

	*(struct way *)way = (struct way){ .len = route->rtm_family == AF_INET ? 4 : 16,
					   .bits = route->rtm_dst_len };
	read_way(nlmsg_attrdata(reply, sizeof(*route)), nlmsg_attrlen(reply, sizeof(*route)), way);
	return route->rtm_type == RTN_UNICAST;
}

struct walk {
	way_fn *fn;
	void *ctx;
	bool takes_all;
	unsigned int routes;
};

static int on_route(struct nlmsghdr *reply, void *ctx)
{
	struct nlattr *paths = nlmsg_find_attr(reply, sizeof(struct rtmsg), RTA_MULTIPATH);
	const struct rtmsg *route = nlmsg_data(reply);
	struct walk *walk = ctx;
	struct rtnexthop *hop;
	struct way way;
	int size;

	if (++walk->routes > MOST_ROUTES)
		return 1;
	if ((route->rtm_dst_len && !walk->takes_all) || !read_route(reply, &way))
		return 0;
	if (!paths) {
		walk->fn(&way, walk->ctx);
		return 0;
	}
	for (hop = nla_data(paths), size = nla_len(paths);
	     size >= (int)sizeof(*hop) && RTNH_OK(hop, size);
	     size -= RTNH_ALIGN(hop->rtnh_len), hop = RTNH_NEXT(hop)) {
		way.ifindex = hop->rtnh_ifindex;
		way.gateway_len = 0;
		read_way((void *)RTNH_DATA(hop), hop->rtnh_len - sizeof(*hop), &way);
		walk->fn(&way, walk->ctx);
	}
	return 0;
}

static int walk_family(u8 family, struct walk walk)
{
	struct rtmsg route = { family };

	return ask(message(RTM_GETROUTE, NLM_F_DUMP, &route, sizeof(route)), on_route, &walk);
}

static int walk_both(struct walk walk)
{
	return walk_family(AF_INET, walk) < 0 || walk_family(AF_INET6, walk) < 0 ? -1 : 0;
}

int route_defaults(way_fn *fn, void *ctx)
{
	return walk_both((struct walk){ fn, ctx });
}

int route_each(way_fn *fn, void *ctx)
{
	return walk_both((struct walk){ fn, ctx, true });
}

bool route_to(const u8 *address, size_t len, struct way *way)
{
	struct rtmsg route = { len == 4 ? AF_INET : AF_INET6, 8 * len };
	struct nl_msg *msg = message(RTM_GETROUTE, 0, &route, sizeof(route));

	nla_put(msg, RTA_DST, len, address);
	return ask(msg, read_route, way) > 0;
}

struct link {
	int master;
	int parent;
	bool is_ppp;
	char kind[16];
};

static int read_link(struct nlmsghdr *reply, void *ctx)
{
	const struct ifinfomsg *info = nlmsg_data(reply);
	struct nlattr *kind, *attrs[IFLA_MAX + 1];
	struct link *link = ctx;

	if (nlmsg_parse(reply, sizeof(*info), attrs, IFLA_MAX, NULL))
		return 0;
	kind = attrs[IFLA_LINKINFO];
	kind = kind ? nla_find(nla_data(kind), nla_len(kind), IFLA_INFO_KIND) : NULL;
	if (kind)
		nla_strlcpy(link->kind, kind, sizeof(link->kind));
	link->is_ppp = info->ifi_type == ARPHRD_PPP;
	link->master = attrs[IFLA_MASTER] ? nla_get_u32(attrs[IFLA_MASTER]) : 0;
	/* The link of a veth is its peer. */
	if (attrs[IFLA_LINK] && !attrs[IFLA_LINK_NETNSID] && strcmp(link->kind, "veth"))
		link->parent = nla_get_u32(attrs[IFLA_LINK]);
	return 0;
}

static struct link link_of(int ifindex)
{
	struct ifinfomsg info = { .ifi_index = ifindex };
	struct link link = {};

	ask(message(RTM_GETLINK, 0, &info, sizeof(info)), read_link, &link);
	return link;
}

static bool carries(int lower, int dev, int layers)
{
	int master, parent;

	if (!lower || !dev || !layers)
		return false;
	if (lower == dev)
		return true;
	master = link_of(lower).master;
	parent = link_of(dev).parent;
	return carries(master, dev, layers - 1) || carries(lower, parent, layers - 1);
}

/* Nothing says which device a PPP link is on, so any may carry it. */
bool route_carries(int lower, int dev)
{
	struct link link;

	if (carries(lower, dev, MOST_LAYERS))
		return true;
	link = link_of(dev);
	return lower && (link.master == lower || link.is_ppp);
}

bool route_is_under(int dev, int upper)
{
	return upper && (dev == upper || link_of(dev).master == upper);
}

bool route_is_bridge(int ifindex)
{
	return !strcmp(link_of(ifindex).kind, "bridge");
}

int route_bridge_of(int ifindex)
{
	int master = link_of(ifindex).master;

	return master && strcmp(link_of(master).kind, "vrf") ? master : 0;
}
