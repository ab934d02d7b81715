// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "address.h"
#include "flow.h"

/*
 * Not /etc/protocols, so that a list means the same on every machine. A number
 * is printed by its first name.
 */
static const struct protocol {
	const char *name;
	uint8_t number;
} protocols[] = {
	{ "tcp", 6 }, { "udp", 17 }, { "icmp", 1 }, { "igmp", 2 },
	{ "ipip", 4 }, { "dccp", 33 }, { "ipv6", 41 }, { "rsvp", 46 },
	{ "gre", 47 }, { "esp", 50 }, { "ah", 51 }, { "icmpv6", 58 },
	{ "ipv6-icmp", 58 }, { "icmp6", 58 }, { "eigrp", 88 }, { "ospf", 89 },
	{ "pim", 103 }, { "vrrp", 112 }, { "l2tp", 115 }, { "sctp", 132 },
	{ "udplite", 136 }, { "udp-lite", 136 }, {}
};

static bool scan_protocol(const char *p, uint8_t *number)
{
	size_t len = field_end(p) - p;
	unsigned int value;

	for (const struct protocol *known = protocols; known->name; known++) {
		if (!strncasecmp(p, known->name, len) && !known->name[len]) {
			*number = known->number;
			return true;
		}
	}
	if (scan_decimal(p, UINT8_MAX, &value) != p + len)
		return false;
	*number = value;
	return true;
}

/* The three parts of a flow may also be a spreadsheet's cells. */
static const char *next_part(const char *p)
{
	return p + strspn(p, " \t,;\"");
}

/* Returns the end, or NULL. @port is NULL where the protocol has none. */
static const char *scan_endpoint(const char *p, struct address *address,
				 __be16 *port)
{
	bool bracketed = *p == '[';

	p = scan_address(p + bracketed, address);
	if (!p || (bracketed && *p++ != ']'))
		return NULL;
	if (port)
		p = address->colons && !bracketed ? NULL : scan_port(p, port);
	return p && ends_field(*p) ? p : NULL;
}

enum verdict flow_scan(const char *p, struct scanned *out)
{
	const char *end, *source = next_part(field_end(p));
	struct amq_flow *flow = &out->flow;
	struct address src, dst;
	bool ports;

	*flow = (struct amq_flow){};
	if (*source != '[' && !scan_address(source, &src))
		return SCAN_NONE;
	out->entry = (struct entry){ flow, NULL, sizeof(*flow), p, strlen(p) };
	if (!scan_protocol(p, &flow->proto))
		return scan_broken(out,
				   "a flow starts with its protocol: tcp, udp, icmp or the like, or a number up to 255");

	ports = amq_proto_has_ports(flow->proto);
	end = scan_endpoint(source, &src, ports ? &flow->sport : NULL);
	if (end)
		end = scan_endpoint(next_part(end), &dst,
				    ports ? &flow->dport : NULL);
	if (!end && ports)
		return scan_broken(out,
				   "this protocol takes two addresses with ports up to 65535, such as 192.0.2.1:443 or [2001:db8::1]:443");
	if (!end)
		return scan_broken(out, "this protocol takes two addresses without ports");
	if (src.colons != dst.colons &&
	    address_is_mapped(src.bytes) != address_is_mapped(dst.bytes))
		return scan_broken(out, "the flow mixes IPv4 and IPv6");

	memcpy(flow->src, src.bytes, IPV6_LEN);
	memcpy(flow->dst, dst.bytes, IPV6_LEN);
	out->entry.text_len = end - p;
	return SCAN_FOUND;
}

static char *format_endpoint(char *to, const struct amq_flow *flow,
			     const __be32 *address, __be16 port)
{
	char text[INET6_ADDRSTRLEN];

	if (address_is_mapped(flow->src) && address_is_mapped(flow->dst))
		to += sprintf(to, " %s",
			      address_format(&address[3], IPV4_LEN, text));
	else
		to += sprintf(to, " [%s]",
			      address_format(address, IPV6_LEN, text));
	if (amq_proto_has_ports(flow->proto))
		to += sprintf(to, ":%u", ntohs(port));
	return to;
}

void flow_format(const struct entry *entry, char buf[ENTRY_TEXT_SIZE])
{
	const struct protocol *known = protocols;
	struct amq_flow flow;
	char *to = buf;

	memcpy(&flow, entry->key, sizeof(flow));
	while (known->name && known->number != flow.proto)
		known++;
	if (known->name)
		to = stpcpy(to, known->name);
	else
		to += sprintf(to, "%u", flow.proto);
	to = format_endpoint(to, &flow, flow.src, flow.sport);
	format_endpoint(to, &flow, flow.dst, flow.dport);
}
