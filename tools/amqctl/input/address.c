// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "address.h"

static const uint8_t mapped_prefix[IPV4_OFFSET] = { [10] = 0xff, 0xff };

bool address_is_mapped(const void *bytes)
{
	return !memcmp(bytes, mapped_prefix, sizeof(mapped_prefix));
}

const char *scan_ipv4(const char *p, __be32 *address)
{
	uint32_t sum = 0;

	for (int i = 0; i < IPV4_LEN; i++) {
		unsigned int octet;
		const char *end;

		if (i && *p++ != '.')
			return NULL;
		end = scan_decimal(p, UINT8_MAX, &octet);
		if (!end || end - p > 3)
			return NULL;
		sum = sum << 8 | octet;
		p = end;
	}
	*address = htonl(sum);
	return p;
}

static const char *scan_ipv6(const char *p, struct address *address)
{
	char text[INET6_ADDRSTRLEN + sizeof("0:0")];
	size_t len, last_group = 0;
	const char *end;
	__be32 tail = 0;

	for (len = 0; isxdigit((unsigned char)p[len]) || p[len] == ':'; len++) {
		if (len == INET6_ADDRSTRLEN)
			return NULL;
		text[len] = p[len];
		if (p[len] == ':')
			last_group = len + 1;
	}
	if (!last_group)
		return NULL;
	text[len] = '\0';
	end = p + len;

	/* The tail is parsed apart, since inet_pton() refuses padded octets. */
	address->dots = *end == '.';
	if (address->dots) {
		end = scan_ipv4(p + last_group, &tail);
		memcpy(text + last_group, "0:0", sizeof("0:0"));
	}
	if (inet_pton(AF_INET6, text, address->bytes) != 1)
		return NULL;
	if (address->dots)
		memcpy(address->bytes + IPV4_OFFSET, &tail, IPV4_LEN);
	return end;
}

const char *scan_address(const char *p, struct address *address)
{
	__be32 ipv4;
	const char *end = scan_ipv4(p, &ipv4);

	address->colons = !end;
	if (!end)
		return scan_ipv6(p, address);
	address->dots = true;
	memcpy(address->bytes, mapped_prefix, IPV4_OFFSET);
	memcpy(address->bytes + IPV4_OFFSET, &ipv4, IPV4_LEN);
	return end;
}

const char *scan_port(const char *p, __be16 *port)
{
	unsigned int value;

	p = *p == ':' ? scan_decimal(p + 1, UINT16_MAX, &value) : NULL;
	if (p)
		*port = htons(value);
	return p;
}

const char *address_format(const void *bytes, size_t len,
			   char buf[INET6_ADDRSTRLEN])
{
	const uint8_t *b = bytes;

	if (len == IPV6_LEN && address_is_mapped(b))
		snprintf(buf, INET6_ADDRSTRLEN, "::ffff:%x:%x",
			 b[12] << 8 | b[13], b[14] << 8 | b[15]);
	else
		inet_ntop(len == IPV4_LEN ? AF_INET : AF_INET6, b, buf,
			  INET6_ADDRSTRLEN);
	return buf;
}
