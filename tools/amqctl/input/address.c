// SPDX-License-Identifier: GPL-2.0
/*
 * All arithmetic is on 16 bytes, with IPv4 mapped into ::ffff:0:0/96. A range with both
 * ends in that block then becomes IPv4, but the block written as a prefix stays IPv6.
 */
#include <ctype.h>

#include "reader.h"

#define MAPPED_BITS 96

static const uint8_t zeros[16], ones[] = { [0 ... 15] = 0xff }, mapped[16] = { [10] = 0xff, 0xff };

const char *scan_decimal(const char *p, unsigned int max, unsigned int *value)
{
	uint64_t sum = is_digit(*p) ? 0 : UINT64_MAX;

	while (is_digit(*p) && sum <= max)
		sum = sum * 10 + (*p++ - '0');
	*value = sum <= max ? sum : 0;
	return sum <= max ? p : NULL;
}

/* A branch on the length of an octet would be mispredicted millions of times. */
const char *scan_ipv4(const char *p, __be32 *address)
{
	uint32_t sum = 0;

#pragma GCC unroll 4
	for (int i = 0; i < IPV4_LEN; i++) {
		unsigned int octet, two, three, third;

		if ((i && *p++ != '.') || !is_digit(*p))
			return NULL;
		third = p[1] ? p[2] - '0' : 10;
		two = is_digit(p[1]);
		three = two & (third < 10);
		octet = *p - '0' + (-two & (9 * (*p - '0') + p[1] - '0'));
		octet += -three & (9 * octet + third);
		if (octet > UINT8_MAX)
			return NULL;
		sum = sum << 8 | octet;
		p += 1 + two + three;
	}
	*address = htonl(sum);
	return is_digit(*p) ? NULL : p;
}

/* The dotted part is parsed apart, since inet_pton() refuses padded octets. */
static const char *scan_ipv6(const char *p, struct address *address)
{
	char text[INET6_ADDRSTRLEN + sizeof("0:0")];
	const char *colon = NULL, *end = p;
	int colons = 0, gap = 0;
	__be32 tail = 0;

	for (; isxdigit((unsigned char)*end) || *end == ':'; end++) {
		if (*end != ':')
			continue;
		colon = end;
		colons++;
		gap |= end[1] == ':';
	}
	/* That spares inet_pton() every time of day. */
	if ((colons < 6 && !gap) || end - p > INET6_ADDRSTRLEN)
		return NULL;
	*address = (struct address){ .colons = true, .dots = *end == '.' };
	*(char *)mempcpy(text, p, end - p) = '\0';
	if (address->dots) {
		end = scan_ipv4(colon + 1, &tail);
		strcpy(text + (colon - p), ":0:0");
	}
	if (inet_pton(AF_INET6, text, address->bytes) != 1)
		return NULL;
	memcpy(address->bytes + IPV4_OFFSET, &tail, address->dots ? IPV4_LEN : 0);
	return end;
}

const char *scan_address(const char *p, struct address *address)
{
	__be32 ipv4;
	const char *end = scan_ipv4(p, &ipv4);

	if (!end)
		return scan_ipv6(p, address);
	*address = (struct address){ .bytes = { [10] = 0xff, 0xff }, .dots = true };
	memcpy(address->bytes + IPV4_OFFSET, &ipv4, IPV4_LEN);
	return end;
}

int ip_prefix_len(const struct entry *entry)
{
	const uint8_t *first = entry->key, *last = entry->last ?: first;
	unsigned int bits = 0;

	for (unsigned int i = 0; i < entry->len * 8; i++) {
		bool a = first[i / 8] & 0x80 >> i % 8, b = last[i / 8] & 0x80 >> i % 8;

		if (a > b || (a == b && bits++ != i))
			return -1;
	}
	return bits;
}

/* A netmask starts a prefix that ends with the address space, and a wildcard ends one from 0. */
int ip_mask_len(const char *p)
{
	struct address mask;
	uint8_t *bytes;
	size_t len;

	if (*p == '0' && !strncasecmp(p, "0xff", 4) && field_end(p) - p == 10)
		return __builtin_popcountl(strtoul(p, NULL, 16));
	if (!one_of(*p, "02fF") || scan_address(p, &mask) != field_end(p))
		return -1;
	len = mask.colons ? IPV6_LEN : IPV4_LEN;
	bytes = mask.bytes + IPV6_LEN - len;
	return *bytes == 0xff ? ip_prefix_len(&(struct entry){ bytes, ones, len }) :
	       *bytes || mask.colons ? -1 : ip_prefix_len(&(struct entry){ zeros, bytes, len });
}

static enum verdict found(struct scanned *out, bool ipv4)
{
	size_t at = ipv4 ? IPV4_OFFSET : 0;

	out->entry.key = out->ends[0] + at;
	out->entry.last = memcmp(out->ends[0], out->ends[1], IPV6_LEN) ? out->ends[1] + at : NULL;
	out->entry.len = IPV6_LEN - at;
	return SCAN_FOUND;
}

bool ip_starts_prefix(const struct entry *address, unsigned int bits)
{
	const uint8_t *bytes = address->key;
	uint8_t host = 0;

	for (size_t i = bits / 8; i < address->len; i++)
		host |= bytes[i] & (i == bits / 8 ? 0xff >> bits % 8 : 0xff);
	return !host;
}

/* Widens an address to its prefix of @bits, and returns whether it was the first of it. */
bool ip_widen(struct scanned *ip, unsigned int bits)
{
	bool first = ip_starts_prefix(&ip->entry, bits);

	bits += ip->entry.len == IPV4_LEN ? MAPPED_BITS : 0;
	for (unsigned int i = bits / 8; i < IPV6_LEN; i++) {
		uint8_t host = i == bits / 8 ? 0xff >> bits % 8 : 0xff;

		ip->ends[0][i] &= ~host;
		ip->ends[1][i] |= host;
	}
	found(ip, ip->entry.len == IPV4_LEN);
	return first;
}

static enum verdict make_single(const struct address *address, struct scanned *out)
{
	size_t at = address_is_mapped(address->bytes) ? IPV4_OFFSET : 0;

	memcpy(out->ends[0], address->bytes, IPV6_LEN);
	memcpy(out->ends[1], address->bytes, IPV6_LEN);
	out->entry.key = out->ends[0] + at;
	out->entry.len = IPV6_LEN - at;
	return SCAN_FOUND;
}

static enum verdict make_range(const struct address *first, const struct address *last,
			       struct scanned *out)
{
	bool ipv4 = address_is_mapped(first->bytes);

	/* Without dots, a mapped address may be the end of an IPv6 range. */
	if (ipv4 != address_is_mapped(last->bytes) && (ipv4 ? first : last)->dots)
		return scan_broken(out, "the range mixes IPv4 and IPv6; write one range for each");
	if (memcmp(first->bytes, last->bytes, IPV6_LEN) > 0)
		return scan_broken(out, "the range runs backwards; put the lower address first");
	memcpy(out->ends[0], first->bytes, IPV6_LEN);
	memcpy(out->ends[1], last->bytes, IPV6_LEN);
	return found(out, ipv4 && address_is_mapped(last->bytes));
}

/* @p is the length or netmask, and runs to the end of its field. */
static enum verdict make_prefix(const struct address *address, const char *p, struct scanned *out)
{
	const char *end = skip_dotted(p);
	unsigned int bits;
	__be32 mask;

	out->entry.text_len = field_end(p) - out->entry.text;
	if (!address->colons && scan_ipv4(p, &mask) == end)
		bits = ip_prefix_len(&(struct entry){ &mask, ones, IPV4_LEN });
	else if (scan_decimal(p, address->colons ? 128 : 32, &bits) != end)
		return scan_broken(out, "a prefix length is 0 to 32 for IPv4, and 0 to 128 for IPv6");
	if (bits > 128)
		return scan_broken(out, "the netmask is not contiguous; write a prefix length, such as /24");
	make_single(address, out);
	if (address->colons && out->entry.len == IPV4_LEN) {
		if (bits <= 32 && address->dots)
			return scan_broken(out, "the prefix is IPv6 but its length suits IPv4; drop the ::ffff:");
		found(out, bits > MAPPED_BITS);
		bits -= bits > MAPPED_BITS ? MAPPED_BITS : 0;
	}
	/* A download that is cut inside "/24" or "/128" leaves such a length. */
	if (!ip_widen(out, bits) && bits < (out->entry.len == IPV4_LEN ? 8 : 16))
		return scan_broken(out, "host bits are set under a very short prefix, as in a cut-off download; fetch it again, or clear those bits");
	return SCAN_FOUND;
}

static bool is_numeric(const char *p)
{
	return is_digit(*p) && ends_field(*skip_dotted(p));
}

/* Where the length starts, if the address that ends at @p has one and not a path. */
static const char *find_length(const char *p)
{
	const char *end;

	p = skip_blanks(p + (*p == ']'));
	p += *p == '\\';		/* a line cut out of JSON may escape its slash */
	p = *p == '/' ? skip_blanks(p + 1) : NULL;
	if (!p || !is_digit(*p))
		return p && !*p ? p : NULL;
	end = skip_dotted(p);
	/* BIRD's "/24+" adds the longer prefixes, which hold the same addresses. */
	return ends_field(end[*end == '+']) ? p : NULL;
}

/* Whether "FIRST - LAST" is a range gone wrong or cut off, and not a remark on FIRST. */
static bool meant_as_range(const char *first, const char *last)
{
	const char *end = last + strspn(last, DIGITS "abcdefABCDEF.:/");

	return resembles_address(last, end) ? ends_field(*end) : !*end &&
	       (!strncmp(first, last, 4) || (is_numeric(last) && strtoul(last, NULL, 10) < 256));
}

enum verdict scan_ip(const char *p, struct scanned *out)
{
	struct address first, last;
	const char *end = scan_address(p, &first), *rest = end ? find_length(end) : NULL, *stop;
	unsigned int port;

	*out = (struct scanned){ .entry.text = p };
	if (rest)
		return make_prefix(&first, rest, out);
	if (!end && !(is_numeric(p) && resembles_address(p, field_end(p))))
		return SCAN_NONE;
	rest = end ?: field_end(p);
	rest = skip(rest, " ");	/* between tabs, "-" is an empty cell */
	if (*rest++ == '-') {
		rest = skip(rest, " ");
		out->entry.text_len = field_end(rest) - p;
		stop = scan_address(rest, &last);
		if (end && stop && ends_field(*stop) && !find_length(stop))
			return make_range(&first, &last, out);
		if (stop == field_end(rest) || meant_as_range(p, rest))
			return scan_broken(out, "each end of a range is one whole address, as in 192.0.2.10-192.0.2.20; if the rest is a remark, start it with #");
	}
	out->port = end && *end == ':';
	end = out->port ? scan_decimal(end + 1, UINT16_MAX, &port) : end;
	if (!end || !ends_field(*end))
		return SCAN_NONE;
	out->entry.text_len = end - p;
	out->bare = true;
	return make_single(&first, out);
}

static bool scan_integer(const char *p, struct address *address)
{
	unsigned int carry = !*p;

	*address = (struct address){};
	if (*skip(p, DIGITS))
		return false;
	for (; *p && !carry; p++) {
		carry = *p - '0';
		for (int i = IPV6_LEN - 1; i >= 0; i--, carry >>= 8) {
			carry += address->bytes[i] * 10;
			address->bytes[i] = carry;
		}
	}
	return !carry;
}

/* The range between two addresses, or two integers. It has no text. */
enum verdict scan_pair(const char *first, const char *last, struct scanned *out)
{
	struct address a, b;

	*out = (struct scanned){};
	if (!scan_integer(first, &a) || !scan_integer(last, &b)) {
		first = scan_address(field_start(first), &a);
		last = scan_address(field_start(last), &b);
		if (!first || *field_start(first))
			return SCAN_NONE;
		if (!last || *field_start(last))
			return scan_broken(out, "the second column is not a last address; write a length or netmask as ADDRESS/LENGTH");
	} else if (!memcmp(a.bytes, zeros, IPV4_OFFSET) && !memcmp(b.bytes, zeros, IPV4_OFFSET)) {
		memcpy(a.bytes, mapped, IPV4_OFFSET);
		memcpy(b.bytes, mapped, IPV4_OFFSET);
	} else if (!memcmp(b.bytes, zeros, IPV4_OFFSET - 1) ||
		   (!memcmp(a.bytes, zeros, IPV4_OFFSET) && memcmp(a.bytes, zeros, IPV6_LEN))) {
		return scan_broken(out, "an integer is above 4294967295, the last IPv4 address");
	}
	return make_range(&a, &b, out);
}
