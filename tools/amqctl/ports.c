// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <netdb.h>

#include "input/address.h"
#include "memory.h"
#include "ports.h"

static const char *const protocols[] = {
	[IPPROTO_TCP] = "tcp", [IPPROTO_UDP] = "udp", [IPPROTO_DCCP] = "dccp",
	[IPPROTO_SCTP] = "sctp", [IPPROTO_UDPLITE] = "udplite",
};

static int parse_protocol(const char *name, u16 *proto)
{
	for (*proto = 0; *proto < ARRAY_SIZE(protocols); ++*proto)
		if (protocols[*proto] && !strcasecmp(name, protocols[*proto]))
			return 0;
	return fail("the protocol '%s' has no ports: choose from tcp, udp, sctp, dccp, udplite",
		    name);
}

static bool scan_port(const char *text, u16 *port)
{
	unsigned int number = 0;
	const char *end = scan_decimal(text, U16_MAX, &number);
	const struct servent *service = end && !*end ? NULL : getservbyname(text, NULL);

	*port = service ? ntohs(service->s_port) : number;
	return service || (end && !*end);
}

/* The name of a service may have a hyphen itself. */
static int parse_range(char *text, struct amq_port_range *r)
{
	char *between = strchr(text, ':') ?: strchr(text, '-');

	if (scan_port(text, &r->first)) {
		r->last = r->first;
		return 0;
	}
	if (between) {
		*between = '\0';
		if (scan_port(text, &r->first) && scan_port(between + 1, &r->last) &&
		    r->first <= r->last)
			return 0;
		*between = '-';
	}
	return fail("'%s' is not a port up to 65535, a rising range of them, or a name in /etc/services",
		    text);
}

static int insert(struct amq_port_range *ports, struct amq_port_range new)
{
	struct amq_port_range all[AMQ_MAX_PORT_RANGES + 1] = {}, *to = all;
	const struct amq_port_range *r;

	amq_for_each_port_range(r, ports) {
		if (r->proto < new.proto || (r->proto == new.proto && r->last + 1 < new.first)) {
			*to++ = *r;
		} else if (r->proto > new.proto || r->first > new.last + 1) {
			*to++ = new;
			new = *r;
		} else {
			new.first = min(new.first, r->first);
			new.last = max(new.last, r->last);
		}
	}
	*to = new;
	if (to == all + AMQ_MAX_PORT_RANGES)
		return fail("the ports are past the limit of %d ranges, counting TCP and UDP apart",
			    AMQ_MAX_PORT_RANGES);
	memcpy(ports, all, AMQ_MAX_PORT_RANGES * sizeof(*ports));
	return 0;
}

/* A protocol holds for the items after it too. With none, @proto stays 0. */
static int parse_item(char *item, u16 *proto, struct amq_port_range *ports)
{
	struct amq_port_range r;

	if (strchr(item, '/') && parse_protocol(strsep(&item, "/"), proto))
		return -1;
	if (parse_range(item, &r))
		return -1;
	r.proto = *proto ?: IPPROTO_TCP;
	if (insert(ports, r))
		return -1;
	r.proto = IPPROTO_UDP;
	return *proto ? 0 : insert(ports, r);
}

int ports_parse(const char *text, struct amq_port_range *ports)
{
	char *item, *copy = checked(strdup(text)), *rest = copy;
	int count = 0, err = 0;
	u16 proto = 0;

	for (item = copy; *item; item++)
		*item = tolower((u8)*item);
	for (; !err && (item = strtok_r(count ? NULL : copy, ", \t", &rest)); count++)
		err = parse_item(item, &proto, ports);
	free(copy);
	if (!err && !count)
		return fail("no port is named; write them as in tcp/22,443,8000-8099");
	return err;
}

char *ports_format(const struct amq_port_range *ports, char text[PORTS_TEXT_SIZE])
{
	const struct amq_port_range *r;
	char *end = text;

	*end = '\0';
	amq_for_each_port_range(r, ports) {
		if (r > ports)
			*end++ = ',';
		if (r == ports || r->proto != r[-1].proto)
			end += sprintf(end, "%s/", protocols[r->proto]);
		end += sprintf(end, r->first == r->last ? "%u" : "%u-%u", r->first, r->last);
	}
	return text;
}
