// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <ifaddrs.h>

#include "lockout.h"

/* Where in a packet an address stands. */
enum side { SOURCE = 1, DESTINATION = 2, BOTH = 3 };

/* @bits is 0 for a single address. */
struct needed {
	const char *address;
	unsigned int bits;
	enum side side;
	const char *what;
};

static const struct needed in_blocklists[] = {
	{ "10.0.0.0", 8, BOTH, "private addresses in 10.0.0.0/8" },
	{ "172.16.0.0", 12, BOTH, "private addresses in 172.16.0.0/12" },
	{ "192.168.0.0", 16, BOTH, "private addresses in 192.168.0.0/16" },
	{ "fc00::", 7, BOTH, "private addresses in fc00::/7" },
	{ "169.254.0.0", 16, BOTH, "link-local addresses in 169.254.0.0/16" },
	{ "fe80::", 10, BOTH, "link-local addresses in fe80::/10" },
	{ "127.0.0.0", 8, BOTH, "loopback addresses in 127.0.0.0/8" },
	{ "::1", 0, BOTH, "the loopback address ::1" },
	{ "0.0.0.0", 0, BOTH, "0.0.0.0, which DHCP needs" },
	{ "::", 0, BOTH, "::, which duplicate address detection needs" },
	{ "255.255.255.255", 0, DESTINATION, "255.255.255.255, which DHCP needs" },
	{ "ff02::", 16, DESTINATION, "multicast in ff02::/16, which neighbour discovery needs" },
	{}
};

/* An allowlist lacks nearly everything, so only the host's own networks are added. */
static const struct needed in_allowlists[] = {
	{ "fe80::", 64, BOTH,
	  "link-local addresses in fe80::/10, which neighbour discovery and DHCPv6 need" },
	{ "0.0.0.0", 0, SOURCE, "0.0.0.0, which DHCP needs" },
	{ "::", 0, SOURCE, "::, which duplicate address detection needs" },
	{ "255.255.255.255", 0, DESTINATION, "255.255.255.255, which DHCP needs" },
	{ "ff02::", 16, DESTINATION, "multicast in ff02::/16, which neighbour discovery needs" },
	{}
};

struct check {
	const struct filter_info *info;
	enum lockout how;
	struct amq_contents c;
	const struct keyset *keys;
	bool quietly;
	const char *verb;
	enum side sides;
	int count;
};

static bool is_harmful(const struct attachment *a, bool invert)
{
	return a->is.invert == invert && !a->is.first_seen &&
	       (a->is.action == AMQ_ACTION_DROP || a->is.action == AMQ_ACTION_MARK);
}

/* What the holders of a filter do to packets, or NULL; and by which addresses. */
static const char *effect(const struct filter_info *info, bool invert, enum side *sides)
{
	const char *verb = info->has_rule && !invert ? "is in an iptables rule, and matches" : NULL;
	const struct attachment *a;

	*sides = verb ? SOURCE : 0;
	for_each_attachment(a, info) {
		if (!is_harmful(a, invert))
			continue;
		*sides |= a->is.match == AMQ_MATCH_SRC ? SOURCE :
			  a->is.match == AMQ_MATCH_DST ? DESTINATION : BOTH;
		verb = a->is.action == AMQ_ACTION_DROP ? "drops" : verb ?: "marks";
	}
	return has_addresses(info) ? verb : NULL;
}

bool harms(const struct filter_info *info, bool invert)
{
	enum side sides;

	return effect(info, invert, &sides);
}

/* Moves @at past the range that has it. Returns false at the end of all addresses. */
static bool skip_range(const struct amq_ranges *r, u8 *at, size_t len)
{
	struct amq_range range;

	amq_ranges_from(r, at, len, &range);
	return amq_addr_next(memcpy(at, range.last, len), len);
}

/* Whether some address from @at to @last is in the ranges, and not exempt. */
static bool ranges_have_any(const struct amq_contents *c, u8 *at, const u8 *last, size_t len)
{
	struct amq_range range;

	while (amq_ranges_from(c->ranges, at, len, &range)) {
		if (memcmp(range.first, at, len) > 0)
			memcpy(at, range.first, len);
		if (memcmp(at, last, len) > 0)
			return false;
		if (!amq_ranges_contain(c->exempt, at, len))
			return true;
		if (!skip_range(c->exempt, at, len))
			return false;
	}
	return false;
}

static bool has_any(const struct check *check, u8 *first, const u8 *last, size_t len)
{
	const struct buffer *keys = &check->keys->keys[len];
	const struct amq_contents *c = &check->c;
	const u8 *key;
	u8 host[16];

	for (key = keys->data; key && key < keys->data + keys->size; key += len)
		if (memcmp(key, first, len) >= 0 && memcmp(key, last, len) <= 0 &&
		    !amq_ranges_contain(c->exempt, key, len))
			return true;
	/* An approximate table can only be asked, so try a prefix's first host. */
	memcpy(host, first, len);
	host[len - 1] |= last[len - 1] & 1;
	return (c->table && amq_table_answer(c->table, host, len) &&
		!amq_ranges_contain(c->exempt, host, len)) || ranges_have_any(c, first, last, len);
}

/* Whether some address from @at to @last is neither listed nor exempt. */
static bool lacks_any(const struct amq_contents *c, u8 *at, const u8 *last, size_t len)
{
	bool more = true;
	int singles = 0;

	/* A table that is far past its capacity has every address. */
	while (more && memcmp(at, last, len) <= 0 && singles < 1 << 16) {
		if (amq_ranges_contain(c->ranges, at, len))
			more = skip_range(c->ranges, at, len);
		else if (amq_ranges_contain(c->exempt, at, len))
			more = skip_range(c->exempt, at, len);
		else if (c->table && amq_table_answer(c->table, at, len) && ++singles)
			more = amq_addr_next(at, len);
		else
			return true;
	}
	return false;
}

static void check_needed(struct check *check, const struct needed *n)
{
	u8 first[16], last[16];
	size_t len = inet_pton(AF_INET, n->address, first) > 0 ? 4 :
		     inet_pton(AF_INET6, n->address, first) > 0 ? 16 : 0;

	if (len == 16 && amq_is_mapped(first)) {
		len = 4;
		memcpy(first, first + 12, len);
	}
	if (!len || !(n->side & check->sides))
		return;
	amq_addr_fill(memcpy(last, first, len), len, n->bits ?: 8 * len, 0xff);
	if (check->how == LOCKOUT_UNLISTED ? !lacks_any(&check->c, first, last, len) :
					     !has_any(check, first, last, len))
		return;
	check->count++;
	if (!check->quietly)
		warning("%s%s %s %s; see 'amqctl exempt --help'", check->info->name,
			check->how == LOCKOUT_LISTED ? "" : " is inverted, and so", check->verb,
			n->what);
}

static void check_ssh_client(struct check *check)
{
	const char *line = getenv("SSH_CONNECTION") ?: getenv("SSH_CLIENT") ?: "";
	char client[INET6_ADDRSTRLEN], what[INET6_ADDRSTRLEN + 32];

	snprintf(client, sizeof(client), "%.*s", (int)strcspn(line, " %"), line);
	snprintf(what, sizeof(what), "your SSH client, %s", client);
	check_needed(check, &(struct needed){ client, 0, BOTH, what });
}

static bool has_network(const struct ifaddrs *i)
{
	const struct sockaddr_in6 *six = (void *)i->ifa_addr;

	return i->ifa_addr && i->ifa_netmask && !(i->ifa_flags & IFF_LOOPBACK) &&
	       (six->sin6_family == AF_INET || !IN6_IS_ADDR_LINKLOCAL(&six->sin6_addr));
}

/*
 * The inverted attachment that the packets of @dev meet, or NULL. Those of any device
 * may come through one that has no network of its own, and eth0 carries those of eth0.10.
 */
static const struct attachment *attached_to(const struct filter_info *info,
					    const struct ifaddrs *all, const char *dev)
{
	const struct attachment *a;
	const struct ifaddrs *i;

	for_each_attachment(a, info) {
		size_t len = strlen(a->is.dev);

		for (i = all; i; i = i->ifa_next)
			if (has_network(i) && !strcmp(i->ifa_name, a->is.dev))
				break;
		if (is_harmful(a, true) &&
		    (!i || (!strncmp(a->is.dev, dev, len) && strchr(".:", dev[len]))))
			return a;
	}
	return NULL;
}

static const u8 *bytes_of(const struct sockaddr *sa)
{
	return sa->sa_family == AF_INET ? (u8 *)&((struct sockaddr_in *)sa)->sin_addr :
					  (u8 *)&((struct sockaddr_in6 *)sa)->sin6_addr;
}

/* One end of each of the host's packets is its own address. */
static void check_own_address(struct check *check, const struct ifaddrs *i, size_t len)
{
	const u8 *own = bytes_of(i->ifa_addr);
	char text[INET6_ADDRSTRLEN];
	u8 at[16];

	if (check->how != LOCKOUT_UNLISTED || lacks_any(&check->c, memcpy(at, own, len), own, len))
		return;
	check->count++;
	if (!check->quietly)
		warning("%s lists or exempts this host's address %s, so --match either --invert lets all of its packets through; use src or dst",
			check->info->name,
			inet_ntop(i->ifa_addr->sa_family, own, text, sizeof(text)));
}

static void check_network(struct check *check, const struct ifaddrs *i, bool either)
{
	unsigned int at, bits = 0, len = i->ifa_addr->sa_family == AF_INET ? 4 : 16;
	char network[INET6_ADDRSTRLEN], what[INET6_ADDRSTRLEN + 192];
	u8 first[16];

	for (at = 0; at < len; at++) {
		first[at] = bytes_of(i->ifa_addr)[at] & bytes_of(i->ifa_netmask)[at];
		bits += __builtin_popcount(bytes_of(i->ifa_netmask)[at]);
	}
	inet_ntop(i->ifa_addr->sa_family, first, network, sizeof(network));
	snprintf(what, sizeof(what), "neighbours in %s/%u on %s, which %s needs%s", network, bits,
		 i->ifa_name, len == 4 ? "DHCP" : "neighbour discovery",
		 !either ? "" :
		 " (but under --match either, exempting the host itself spares everything)");
	check_needed(check, &(struct needed){ network, bits, BOTH, what });
	if (either)
		check_own_address(check, i, len);
}

static int check_networks(struct check *check)
{
	const struct attachment *a;
	struct ifaddrs *all, *i;

	if (getifaddrs(&all))
		return fail("cannot list the host's networks: %m");
	for (i = all; i; i = i->ifa_next) {
		a = has_network(i) ? attached_to(check->info, all, i->ifa_name) : NULL;
		if (a)
			check_network(check, i, a->is.match == AMQ_MATCH_EITHER);
	}
	freeifaddrs(all);
	return 0;
}

int lockouts(const struct filter_info *info, enum lockout how, const struct amq_contents *c,
	     const struct keyset *keys, bool quietly)
{
	struct check check = { info, how, *c, keys, quietly };
	const struct needed *n = how == LOCKOUT_LISTED ? in_blocklists : in_allowlists;
	struct keyset *listed = NULL;
	int err;

	check.verb = effect(info, how != LOCKOUT_LISTED, &check.sides);
	if (!check.verb)
		return 0;
	if (!keys) {
		listed = c->table ? keyset_of_table(c->table) : keyset_new();
		check.keys = listed;
	}
	if (!check.keys)
		return -1;
	check.c.ranges = c->ranges ?: check.keys->merged;

	for (; n->address; n++)
		check_needed(&check, n);
	err = how == LOCKOUT_LISTED ? 0 : check_networks(&check);
	check_ssh_client(&check);
	keyset_free(listed);
	return err ?: check.count;
}
