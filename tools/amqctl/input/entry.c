// SPDX-License-Identifier: GPL-2.0
/* The spelling of each type of key, read and written. */
#include <endian.h>
#include <errno.h>
#include <inttypes.h>

#include "reader.h"

#define GAP " \"" SEPARATORS	/* between the parts of a flow, which may be cells */

/* Not /etc/protocols, so that a list means the same on every machine. */
static const struct protocol {
	const char *name;	/* the first of a number is the one printed */
	uint8_t number;
} protocols[] = {
	{ "tcp", 6 }, { "udp", 17 }, { "icmp", 1 }, { "igmp", 2 }, { "ipip", 4 }, { "dccp", 33 },
	{ "ipv6", 41 }, { "rsvp", 46 }, { "gre", 47 }, { "esp", 50 }, { "ah", 51 }, { "ospf", 89 },
	{ "icmpv6", 58 }, { "ipv6-icmp", 58 }, { "icmp6", 58 }, { "eigrp", 88 }, { "pim", 103 },
	{ "vrrp", 112 }, { "l2tp", 115 }, { "sctp", 132 }, { "udplite", 136 }, { "udp-lite", 136 },
	{}
};

static const char *scan_endpoint(const char *p, struct address *address, bool ports, __be16 *port)
{
	bool bracketed = *p == '[';
	unsigned int value = 0;

	p = scan_address(p + bracketed, address);
	if (!p || (bracketed && *p++ != ']'))
		return NULL;
	if (ports && (*p != ':' || (address->colons && !bracketed)))
		return NULL;
	p = ports ? scan_decimal(p + 1, UINT16_MAX, &value) : p;
	*port = htons(value);
	return p && ends_field(*p) ? p : NULL;
}

static enum verdict scan_flow(const char *p, struct scanned *out)
{
	const char *end = field_end(p), *source = end + strspn(end, GAP);
	const struct protocol *known = protocols;
	struct amq_flow *flow = &out->flow;
	struct address src, dst;
	unsigned int number;
	bool ports;

	if (*source != '[' && !scan_address(source, &src))
		return SCAN_NONE;
	out->entry = (struct entry){ flow, NULL, sizeof(*flow), p, strlen(p) };
	while (known->name && (strncasecmp(p, known->name, end - p) || known->name[end - p]))
		known++;
	if (!known->name && scan_decimal(p, UINT8_MAX, &number) != end)
		return scan_broken(out, "a flow starts with its protocol: tcp, udp, icmp or the like, or a number up to 255");
	flow->proto = known->name ? known->number : number;
	ports = amq_proto_has_ports(flow->proto);
	end = scan_endpoint(source, &src, ports, &flow->sport);
	end = end ? scan_endpoint(end + strspn(end, GAP), &dst, ports, &flow->dport) : NULL;
	if (!end)
		return scan_broken(out, !ports ? "this protocol takes two addresses without ports" :
				   "this protocol takes two addresses with ports up to 65535, such as 192.0.2.1:443 or [2001:db8::1]:443");
	if (src.colons != dst.colons && !address_is_mapped(src.colons ? src.bytes : dst.bytes))
		return scan_broken(out, "the flow mixes IPv4 and IPv6");
	memcpy(flow->src, src.bytes, IPV6_LEN);
	memcpy(flow->dst, dst.bytes, IPV6_LEN);
	out->entry.text_len = end - p;
	return SCAN_FOUND;
}

/* Scans the ip, flow or u64 entry at @p. It ends where some field does. */
enum verdict scan_entry(enum amq_key_type type, const char *p, struct scanned *out)
{
	const char *digits = p + (*p == '-' || *p == '+');
	char *end;

	*out = (struct scanned){};
	if (type != AMQ_KEY_U64)
		return type == AMQ_KEY_IP ? scan_ip(p, out) : scan_flow(p, out);
	errno = 0;
	out->number = htole64(strtoull(digits, &end, strncasecmp(digits, "0x", 2) ? 10 : 16));
	if (!is_digit(*digits) || !ends_field(*end))
		return SCAN_NONE;
	out->entry = (struct entry){ &out->number, NULL, sizeof(out->number), p, end - p };
	return digits == p && !errno ? SCAN_FOUND :
	       scan_broken(out, "a u64 key has no sign, and the largest is 18446744073709551615");
}

const char *const scan_expected[] = {
	[AMQ_KEY_IP] = "expected an IP address, a prefix such as 192.0.2.0/24 or a range FROM-TO",
	[AMQ_KEY_FLOW] = "expected a flow such as 'tcp 192.0.2.1:40000 198.51.100.7:443'",
	[AMQ_KEY_U64] = "expected a decimal or 0x number",
};

int entry_read(enum amq_key_type type, const char *arg, entry_fn *fn, void *ctx)
{
	const char *p = skip_blanks(arg), *end;
	bool bracketed = type == AMQ_KEY_IP && *p == '[' && strchr(p, ']');
	size_t len = strlen(arg);
	struct scanned key;
	unsigned int port;

	if (type == AMQ_KEY_BYTES && (!len || len > AMQ_MAX_KEY_LEN))
		return fail("bad key '%.100s': it has %zu bytes, and the limit is 1 to %d",
			    arg, len, AMQ_MAX_KEY_LEN);
	if (type == AMQ_KEY_BYTES)
		return fn(&(struct entry){ arg, NULL, len, arg, len }, ctx);
	end = scan_entry(type, p + bracketed, &key) == SCAN_FOUND ?
	      key.entry.text + key.entry.text_len : "?";
	if (bracketed && *end == ']' && *++end == ':') {
		end = scan_decimal(end + 1, UINT16_MAX, &port) ?: end;
		key.port = true;
	}
	if (*skip_blanks(end))
		return fail("bad key '%.200s': %s", arg, key.why ?: scan_expected[type]);
	key.entry.text = p;
	key.entry.text_len = end - p;
	key.entry.port = key.port;
	return fn(&key.entry, ctx);
}

/* Returns the end. A mapped address has no dots, which would make it IPv4. */
static char *format_address(char *to, const void *bytes, size_t len)
{
	const uint8_t *b = bytes;

	if (len == IPV6_LEN && address_is_mapped(b))
		return to + sprintf(to, "::ffff:%x:%x", b[12] << 8 | b[13], b[14] << 8 | b[15]);
	inet_ntop(len == IPV4_LEN ? AF_INET : AF_INET6, b, to, INET6_ADDRSTRLEN);
	return strchr(to, '\0');
}

static void format_flow(char *to, const void *key)
{
	const struct protocol *known = protocols;
	struct amq_flow flow;

	memcpy(&flow, key, sizeof(flow));
	while (known->name && known->number != flow.proto)
		known++;
	to = known->name ? stpcpy(to, known->name) : to + sprintf(to, "%u", flow.proto);
	for (int i = 0; i < 2; i++) {
		const __be32 *address = i ? flow.dst : flow.src;

		if (address_is_mapped(flow.src) && address_is_mapped(flow.dst))
			to = format_address(stpcpy(to, " "), &address[3], IPV4_LEN);
		else
			to = stpcpy(format_address(stpcpy(to, " ["), address, IPV6_LEN), "]");
		if (amq_proto_has_ports(flow.proto))
			to += sprintf(to, ":%u", ntohs(i ? flow.dport : flow.sport));
	}
}

const char *entry_format(enum amq_key_type type, const struct entry *e, char buf[ENTRY_TEXT_SIZE])
{
	uint64_t number;

	if (type == AMQ_KEY_FLOW)
		format_flow(buf, e->key);
	else if (type != AMQ_KEY_IP)
		sprintf(buf, "%" PRIu64, le64toh(*(uint64_t *)memcpy(&number, e->key, 8)));
	else if (!e->last)
		format_address(buf, e->key, e->len);
	else if (e->len == IPV6_LEN && address_is_mapped(e->key) && address_is_mapped(e->last))
		strcpy(buf, "::ffff:0:0/96");	/* spelled out, it would come back as IPv4 */
	else if (ip_prefix_len(e) >= 0)
		sprintf(format_address(buf, e->key, e->len), "/%d", ip_prefix_len(e));
	else
		format_address(stpcpy(format_address(buf, e->key, e->len), "-"), e->last, e->len);
	return buf;
}
