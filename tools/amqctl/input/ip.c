// SPDX-License-Identifier: GPL-2.0
/*
 * All arithmetic is on 16 bytes, with IPv4 mapped into ::ffff:0:0/96. A range
 * with both ends in that block then becomes IPv4. The one exception is the
 * block written as a prefix, which like every shorter prefix stays IPv6.
 */
#include <stdio.h>
#include <string.h>

#include "ip.h"

/* A download that is cut inside "/24" or "/128" leaves a length below these. */
#define SHORT_IPV4_BITS 8
#define SHORT_IPV6_BITS 16

static bool bit_at(const uint8_t *bytes, unsigned int i)
{
	return bytes[i / 8] & 0x80 >> i % 8;
}

int ip_mask_len(const uint8_t *mask, size_t len)
{
	unsigned int ones = 0;

	for (unsigned int i = 0; i < len * 8; i++)
		if (bit_at(mask, i) && ones++ != i)
			return -1;
	return ones;
}

static void fill_prefix(struct scanned *out, unsigned int bits)
{
	for (unsigned int i = bits / 8; i < IPV6_LEN; i++) {
		uint8_t host = i == bits / 8 ? 0xff >> bits % 8 : 0xff;

		out->ends[0][i] &= ~host;
		out->ends[1][i] |= host;
	}
}

static enum verdict found(struct scanned *out, bool ipv4)
{
	size_t offset = ipv4 ? IPV4_OFFSET : 0;
	bool single = !memcmp(out->ends[0], out->ends[1], IPV6_LEN);

	out->entry.key = out->ends[0] + offset;
	out->entry.last = single ? NULL : out->ends[1] + offset;
	out->entry.len = IPV6_LEN - offset;
	return SCAN_FOUND;
}

enum verdict ip_range(const struct address *first, const struct address *last,
		      struct scanned *out)
{
	bool first_mapped = address_is_mapped(first->bytes);
	bool last_mapped = address_is_mapped(last->bytes);

	/* Without dots, a mapped address may be the end of an IPv6 range. */
	if (first_mapped != last_mapped && (first_mapped ? first : last)->dots)
		return scan_broken(out, "the range mixes IPv4 and IPv6; write one range for each");
	if (memcmp(first->bytes, last->bytes, IPV6_LEN) > 0)
		return scan_broken(out, "the range runs backwards; put the lower address first");
	memcpy(out->ends[0], first->bytes, IPV6_LEN);
	memcpy(out->ends[1], last->bytes, IPV6_LEN);
	return found(out, first_mapped && last_mapped);
}

/* @p is the length or netmask, and runs to the end of its field. */
static enum verdict make_prefix(const struct address *address, const char *p,
				struct scanned *out)
{
	unsigned int bits, base = address->colons ? 0 : MAPPED_BITS;
	const char *end = field_end(p);
	__be32 mask;
	bool ipv4;

	if (!address->colons && scan_ipv4(p, &mask) == end) {
		int ones = ip_mask_len((const uint8_t *)&mask, IPV4_LEN);

		if (ones < 0)
			return scan_broken(out,
					   "the netmask is not contiguous; write a prefix length, such as /24");
		bits = ones;
	} else if (scan_decimal(p, IPV6_BITS - base, &bits) != end) {
		return scan_broken(out,
				   "a prefix length is 0 to 32 for IPv4, and 0 to 128 for IPv6");
	}
	bits += base;
	ipv4 = base || (bits > MAPPED_BITS && address_is_mapped(address->bytes));
	if (!ipv4 && bits <= IPV4_BITS && address->dots &&
	    address_is_mapped(address->bytes))
		return scan_broken(out,
				   "the prefix is IPv6 but its length suits IPv4; drop the ::ffff:");

	memcpy(out->ends[0], address->bytes, IPV6_LEN);
	memcpy(out->ends[1], address->bytes, IPV6_LEN);
	fill_prefix(out, bits);
	if (bits < (ipv4 ? MAPPED_BITS + SHORT_IPV4_BITS : SHORT_IPV6_BITS) &&
	    memcmp(out->ends[0], address->bytes, IPV6_LEN))
		return scan_broken(out,
				   "host bits are set under a very short prefix, as in a cut-off download; fetch it again, or clear those bits");
	return found(out, ipv4);
}

void ip_widen(struct scanned *out, unsigned int bits)
{
	bool ipv4 = out->entry.len == IPV4_LEN;

	fill_prefix(out, bits + (ipv4 ? MAPPED_BITS : 0));
	found(out, ipv4);
}

/* Where the length starts, if the address that ends at @p has one. */
static const char *find_length(const char *p)
{
	p = skip_blanks(p + (*p == ']'));
	p += *p == '\\';		/* JSON may escape a slash */
	if (*p != '/')
		return NULL;
	p = skip_blanks(p + 1);
	/* Anything else is a path, as in a web server's log. */
	return !*p || (is_digit(*p) && field_is_numeric(p)) ? p : NULL;
}

/* Where a last address would start. Between tabs, "-" is an empty cell. */
static const char *find_last(const char *p)
{
	while (*p == ' ')
		p++;
	return *p == '-' ? p + 1 + strspn(p + 1, " ") : NULL;
}

/* Whether "FIRST - LAST" is a range gone wrong, and not a remark on FIRST. */
static bool meant_as_range(const char *first, const char *last)
{
	const char *end = last + strspn(last, "0123456789abcdefABCDEF.:/");
	unsigned int octet;

	if (!ends_field(*end))
		return false;
	if (resembles_address(last, end))
		return true;
	/* "192.0.2.10 - 20", or a line that was cut off. */
	return !*end && (!strncmp(first, last, 4) ||
			 (field_is_numeric(last) &&
			  scan_decimal(last, UINT8_MAX, &octet)));
}

static enum verdict scan_unnamed(const char *p, struct scanned *out)
{
	const char *end, *rest, *stop;
	struct address first, last;
	__be16 port;

	end = scan_address(p, &first);
	if (!end)
		return SCAN_NONE;
	out->entry.text = p;

	rest = find_length(end);
	if (rest) {
		out->entry.text_len = field_end(rest) - p;
		return make_prefix(&first, rest, out);
	}

	rest = find_last(end);
	if (rest) {
		out->entry.text_len = field_end(rest) - p;
		stop = scan_address(rest, &last);
		if (stop && ends_field(*stop) && !find_length(stop))
			return ip_range(&first, &last, out);
		if (stop == field_end(rest) || meant_as_range(p, rest))
			return scan_broken(out,
					   "a range ends in one whole address, as in 192.0.2.10-192.0.2.20; if the rest is a remark, start it with #");
	}

	out->port = *end == ':';
	end = scan_port(end, &port) ?: end;
	if (!ends_field(*end))
		return SCAN_NONE;
	out->entry.text_len = end - p;
	return ip_range(&first, &first, out);
}

static enum verdict scan_named(const char *colon, struct scanned *out)
{
	enum verdict verdict = scan_unnamed(colon + 1, out);

	if (verdict == SCAN_NONE || !memchr(colon, '-', out->entry.text_len))
		return SCAN_NONE;
	return verdict;
}

/* Else "192.0.2.999 - 192.0.3.9" would be a remark and a single address. */
static bool starts_range_badly(const char *p, struct scanned *out)
{
	const char *end = field_end(p), *rest = find_last(end);
	struct address last;

	if (!rest || !field_is_numeric(p) || !resembles_address(p, end) ||
	    !scan_address(rest, &last))
		return false;
	out->entry.text = p;
	out->entry.text_len = field_end(rest) - p;
	return true;
}

enum verdict ip_scan(const char *p, struct scanned *out)
{
	enum verdict verdict = scan_unnamed(p, out);
	const char *colon;
	size_t len;

	if (verdict != SCAN_NONE)
		return verdict;

	if (starts_range_badly(p, out))
		return scan_broken(out, "the range starts with something that is not an address");

	/* NAME: ends at the last colon before IPv4, the first before IPv6. */
	len = field_end(p) - p;
	colon = memchr(p, ':', len);
	if (!colon)
		return SCAN_NONE;
	verdict = scan_named(colon, out);
	if (verdict == SCAN_NONE)
		verdict = scan_named(memrchr(p, ':', len), out);
	return verdict;
}

int ip_prefix_len(const struct entry *entry)
{
	const uint8_t *first = entry->key, *last = entry->last ?: first;
	uint8_t mask[IPV6_LEN];

	for (size_t i = 0; i < entry->len; i++) {
		mask[i] = ~(first[i] ^ last[i]);
		if (first[i] & ~mask[i])
			return -1;
	}
	return ip_mask_len(mask, entry->len);
}

void ip_format(const struct entry *entry, char buf[ENTRY_TEXT_SIZE])
{
	char last[INET6_ADDRSTRLEN];
	size_t len;
	int bits;

	address_format(entry->key, entry->len, buf);
	if (!entry->last)
		return;

	/*
	 * Spelled out, an IPv6 range inside the mapped block would come back as
	 * IPv4. It holds no IPv6 key, and neither does the whole block.
	 */
	if (entry->len == IPV6_LEN && address_is_mapped(entry->key) &&
	    address_is_mapped(entry->last)) {
		snprintf(buf, ENTRY_TEXT_SIZE, "::ffff:0:0/%d", MAPPED_BITS);
		return;
	}

	len = strlen(buf);
	bits = ip_prefix_len(entry);
	if (bits >= 0)
		snprintf(buf + len, ENTRY_TEXT_SIZE - len, "/%d", bits);
	else
		snprintf(buf + len, ENTRY_TEXT_SIZE - len, "-%s",
			 address_format(entry->last, entry->len, last));
}
