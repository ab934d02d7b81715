// SPDX-License-Identifier: GPL-2.0
#include <ifaddrs.h>
#include <net/if.h>
#include <time.h>
#include <unistd.h>

#include "host.h"
#include "input/address.h"
#include "memory.h"
#include "route.h"

#define SSH_VARIABLE	"SSH_CONNECTION="
#define MOST_PARENTS	32

/* Where the first names a local cache, the others have the resolvers behind that. */
static const char *const resolver_files[] = {
	"/etc/resolv.conf", "/run/systemd/resolve/resolv.conf",
	"/run/NetworkManager/no-stub-resolv.conf", "/run/dnsmasq/resolv.conf",
};

static int add_need(struct buffer *all, const struct need *new)
{
	const struct need *n;

	for_each_in(n, all)
		if (n->kind == new->kind && n->ifindex == new->ifindex && n->len == new->len &&
		    !memcmp(n->first, new->first, n->len) && !memcmp(n->last, new->last, n->len))
			return 0;
	return buffer_append(all, new, sizeof(*new));
}

static int add_family(struct buffer *all, size_t len, int ifindex)
{
	struct need n = { NEED_FAMILY, .len = len, .ifindex = ifindex };

	memset(n.last, 0xff, len);
	return add_need(all, &n);
}

/* @n has its address. One that the host cannot reach is no need. */
static int add_host(struct buffer *all, struct need *n)
{
	struct way way;

	memcpy(n->last, n->first, n->len);
	if (route_to(n->first, n->len, &way)) {
		memcpy(n->own, way.source, n->len);
		n->ifindex = n->ifindex ?: way.ifindex;
	} else if (n->kind == NEED_RESOLVER && !n->ifindex) {
		return 0;
	}
	return add_need(all, n);
}

/* Takes an address that may end in %DEVICE. */
static int add_named(struct buffer *all, struct need *n, char *text)
{
	struct address address;
	const char *end = scan_address(text, &address);

	if (!end || (*end && *end != '%'))
		return 0;
	n->ifindex = *end ? if_nametoindex(end + 1) : 0;
	n->len = address_is_mapped(address.bytes) ? IPV4_LEN : IPV6_LEN;
	memcpy(n->first, address.bytes + IPV6_LEN - n->len, n->len);
	return add_host(all, n);
}

static int add_gateway(const struct way *way, void *all)
{
	struct need n = { NEED_GATEWAY, .len = way->gateway_len, .ifindex = way->ifindex };

	memcpy(n.first, way->gateway, n.len);
	if (add_family(all, way->len, way->ifindex))
		return -1;
	return n.len ? add_host(all, &n) : 0;
}

/* Returns the first record of a file that starts with @start, for free(); or NULL. */
static char *find_record(pid_t pid, const char *name, int end, const char *start)
{
	char path[64], *record = NULL;
	bool found = false;
	size_t size;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	file = fopen(path, "re");
	while (file && !found && getdelim(&record, &size, end, file) > 0)
		found = !strncmp(record, start, strlen(start));
	if (file)
		fclose(file);
	if (!found)
		free(record);
	return found ? record : NULL;
}

static pid_t parent_of(pid_t pid)
{
	char *line = find_record(pid, "status", '\n', "PPid:");

	pid = line ? atoi(line + strlen("PPid:")) : 0;
	free(line);
	return pid;
}

/* sudo and su clear the variable, but the shell that started them still has it. */
static int add_ssh_client(struct buffer *all)
{
	const char *value = getenv("SSH_CONNECTION") ?: getenv("SSH_CLIENT");
	struct need n = { NEED_SSH };
	char client[64], *record = NULL;
	pid_t pid = getppid();
	int i, err = 0;

	for (i = 0; !value && pid > 1 && i < MOST_PARENTS; i++, pid = parent_of(pid)) {
		record = find_record(pid, "environ", '\0', SSH_VARIABLE);
		value = record ? record + strlen(SSH_VARIABLE) : NULL;
	}
	/* Both variables end in the host's port. */
	if (value && sscanf(value, "%63s %hu", client, &n.peer_port) == 2 && strrchr(value, ' ')) {
		n.port = atoi(strrchr(value, ' '));
		err = add_named(all, &n, client);
	}
	free(record);
	return err;
}

static int add_resolvers(struct buffer *all, const char *path)
{
	FILE *file = fopen(path, "re");
	char address[64], *line = NULL;
	size_t size;
	int err = 0;

	while (!err && file && getline(&line, &size, file) > 0)
		if (sscanf(line, "nameserver %63s", address) == 1)
			err = add_named(all, &(struct need){ NEED_RESOLVER }, address);
	if (file)
		fclose(file);
	free(line);
	return err;
}

static const u8 *bytes_of(const struct sockaddr *sa)
{
	return sa->sa_family == AF_INET ? (u8 *)&((struct sockaddr_in *)sa)->sin_addr :
					  (u8 *)&((struct sockaddr_in6 *)sa)->sin6_addr;
}

static int add_subnet(struct buffer *all, const struct ifaddrs *i)
{
	struct need n = { NEED_SUBNET };
	const u8 *own, *mask;
	size_t at;

	if (!i->ifa_addr || !i->ifa_netmask || i->ifa_flags & IFF_LOOPBACK)
		return 0;
	own = bytes_of(i->ifa_addr);
	mask = bytes_of(i->ifa_netmask);
	n.len = i->ifa_addr->sa_family == AF_INET ? IPV4_LEN : IPV6_LEN;
	if (n.len == IPV4_LEN ? own[0] == 169 && own[1] == 254 : IN6_IS_ADDR_LINKLOCAL(own))
		return 0;
	/* The label of an IPv4 address, such as eth0:1, leads to its device too. */
	n.ifindex = if_nametoindex(i->ifa_name);
	for (at = 0; at < n.len; at++) {
		n.own[at] = own[at];
		n.first[at] = own[at] & mask[at];
		n.last[at] = own[at] | ~mask[at];
	}
	return add_need(all, &n) || add_family(all, n.len, n.ifindex) ? -1 : 0;
}

static int gather(struct buffer *all)
{
	struct ifaddrs *addresses, *i;
	size_t file;
	int err = 0;

	if (add_ssh_client(all) || route_defaults(add_gateway, all))
		return -1;
	for (file = 0; file < ARRAY_SIZE(resolver_files); file++)
		if (add_resolvers(all, resolver_files[file]))
			return -1;
	if (getifaddrs(&addresses))
		return fail("cannot list the host's networks: %m");
	for (i = addresses; i && !err; i = i->ifa_next)
		err = add_subnet(all, i);
	freeifaddrs(addresses);
	return err;
}

/* A stream of bans asks for each one. */
int host_needs(const struct need **needs)
{
	static struct buffer all;
	static time_t gathered;

	if (gathered != time(NULL)) {
		all.size = 0;
		if (gather(&all))
			return -1;
		gathered = time(NULL);
	}
	*needs = (struct need *)all.data;
	return all.size / sizeof(**needs);
}

const char *need_format(const struct need *n, char text[ENTRY_TEXT_SIZE])
{
	const struct entry entry = { n->first, memcmp(n->first, n->last, n->len) ? n->last : NULL,
				     n->len };

	return entry_format(AMQ_KEY_IP, &entry, text);
}
