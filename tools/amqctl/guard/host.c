// SPDX-License-Identifier: GPL-2.0
#include <ifaddrs.h>
#include <net/if.h>
#include <time.h>
#include <unistd.h>

#include "host.h"
#include "input/address.h"
#include "route.h"

#define SSH_VARIABLE	"SSH_CONNECTION="
#define MOST_PARENTS	32

/* Where the first names a local cache, the others have the resolvers behind that. */
static const char *const resolver_files[] = {
	"/etc/resolv.conf", "/run/systemd/resolve/resolv.conf",
	"/run/NetworkManager/no-stub-resolv.conf", "/run/dnsmasq/resolv.conf",
};

static void add_need(struct buffer *all, const struct need *new)
{
	const struct need *n;

	for_each_in(n, all)
		if (n->kind == new->kind && n->ifindex == new->ifindex && n->len == new->len &&
		    !memcmp(n->first, new->first, n->len) && !memcmp(n->last, new->last, n->len))
			return;
	buffer_append(all, new, sizeof(*new));
}

static void add_family(struct buffer *all, size_t len, int ifindex)
{
	struct need n = { NEED_FAMILY, .len = len, .ifindex = ifindex };

	memset(n.last, 0xff, len);
	add_need(all, &n);
}

/* @n has its address. One that the host cannot reach is no need. */
static void add_host(struct buffer *all, struct need *n)
{
	struct way way;

	memcpy(n->last, n->first, n->len);
	if (route_to(n->first, n->len, &way)) {
		memcpy(n->own, way.source, n->len);
		n->ifindex = n->ifindex ?: way.ifindex;
	} else if (n->kind == NEED_RESOLVER && !n->ifindex) {
		return;
	}
	add_need(all, n);
}

/* Takes an address that may end in %DEVICE. */
static void add_named(struct buffer *all, struct need *n, char *text)
{
	struct address address;
	const char *end = scan_address(text, &address);

	if (!end || (*end && *end != '%'))
		return;
	n->ifindex = *end ? if_nametoindex(end + 1) : 0;
	n->len = address_is_mapped(address.bytes) ? IPV4_LEN : IPV6_LEN;
	memcpy(n->first, address.bytes + IPV6_LEN - n->len, n->len);
	add_host(all, n);
}

static void add_gateway(const struct way *way, void *all)
{
	struct need n = { NEED_GATEWAY, .len = way->gateway_len, .ifindex = way->ifindex };

	memcpy(n.first, way->gateway, n.len);
	add_family(all, way->len, way->ifindex);
	if (n.len)
		add_host(all, &n);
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
static void add_ssh_client(struct buffer *all)
{
	const char *value = getenv("SSH_CONNECTION") ?: getenv("SSH_CLIENT");
	struct need n = { NEED_SSH };
	char client[64], *record = NULL;
	pid_t pid = getppid();

	for (int i = 0; !value && pid > 1 && i < MOST_PARENTS; i++, pid = parent_of(pid)) {
		record = find_record(pid, "environ", '\0', SSH_VARIABLE);
		value = record ? record + strlen(SSH_VARIABLE) : NULL;
	}
	/* Both variables end in the host's port. */
	if (value && sscanf(value, "%63s %hu", client, &n.peer_port) == 2 && strrchr(value, ' ')) {
		n.port = atoi(strrchr(value, ' '));
		add_named(all, &n, client);
	}
	free(record);
}

static void add_resolvers(struct buffer *all, const char *path)
{
	FILE *file = fopen(path, "re");
	char address[64], *line = NULL;
	size_t size;

	while (file && getline(&line, &size, file) > 0)
		if (sscanf(line, "nameserver %63s", address) == 1)
			add_named(all, &(struct need){ NEED_RESOLVER }, address);
	if (file)
		fclose(file);
	free(line);
}

static const u8 *bytes_of(const struct sockaddr *sa)
{
	return sa->sa_family == AF_INET ? (u8 *)&((struct sockaddr_in *)sa)->sin_addr :
					  (u8 *)&((struct sockaddr_in6 *)sa)->sin6_addr;
}

static void add_subnet(struct buffer *all, const struct ifaddrs *i)
{
	struct need n = { NEED_SUBNET };
	const u8 *own, *mask;
	size_t at;

	if (!i->ifa_addr || !i->ifa_netmask || i->ifa_flags & IFF_LOOPBACK)
		return;
	own = bytes_of(i->ifa_addr);
	mask = bytes_of(i->ifa_netmask);
	n.len = i->ifa_addr->sa_family == AF_INET ? IPV4_LEN : IPV6_LEN;
	if (n.len == IPV4_LEN ? own[0] == 169 && own[1] == 254 : IN6_IS_ADDR_LINKLOCAL(own))
		return;
	/* The label of an IPv4 address, such as eth0:1, leads to its device too. */
	n.ifindex = if_nametoindex(i->ifa_name);
	for (at = 0; at < n.len; at++) {
		n.own[at] = own[at];
		n.first[at] = own[at] & mask[at];
		n.last[at] = own[at] | ~mask[at];
	}
	add_need(all, &n);
	add_family(all, n.len, n.ifindex);
}

static int gather(struct buffer *all)
{
	struct ifaddrs *addresses, *i;

	add_ssh_client(all);
	if (route_defaults(add_gateway, all))
		return -1;
	for (size_t file = 0; file < ARRAY_SIZE(resolver_files); file++)
		add_resolvers(all, resolver_files[file]);
	if (getifaddrs(&addresses))
		return fail("cannot list the host's networks: %m");
	for (i = addresses; i; i = i->ifa_next)
		add_subnet(all, i);
	freeifaddrs(addresses);
	return 0;
}

/* A stream of bans asks for each one. */
const struct buffer *host_needs(void)
{
	static struct buffer all;
	static time_t gathered;

	if (gathered != time(NULL)) {
		all.size = 0;
		if (gather(&all))
			return NULL;
		gathered = time(NULL);
	}
	return &all;
}

const char *need_format(const struct need *n, char text[ENTRY_TEXT_SIZE])
{
	const struct entry entry = entry_between(n->first, n->last, n->len);

	return entry_format(AMQ_KEY_IP, &entry, text);
}
