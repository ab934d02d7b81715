// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "ip.h"
#include "pair.h"

#define FIRST_MULTICAST_OCTET 224

static bool scan_whole_address(const char *p, struct address *address)
{
	p = scan_address(field_start(p), address);
	return p && ends_field(*p) && !*field_start(p);
}

static bool scan_integer(const char *p, struct address *address)
{
	*address = (struct address){};
	if (!*p)
		return false;
	for (; is_digit(*p); p++) {
		unsigned int carry = *p - '0';

		for (int i = IPV6_LEN - 1; i >= 0; i--) {
			carry += address->bytes[i] * 10;
			address->bytes[i] = carry;
			carry >>= 8;
		}
		if (carry)
			return false;
	}
	return !*p;
}

static bool has_leading_zeros(const struct address *address, size_t len)
{
	static const uint8_t zeros[IPV6_LEN];

	return !memcmp(address->bytes, zeros, len);
}

static enum verdict integer_range(struct address *first, struct address *last,
				  struct scanned *out)
{
	if (has_leading_zeros(first, IPV4_OFFSET) &&
	    has_leading_zeros(last, IPV4_OFFSET)) {
		memset(first->bytes + IPV4_OFFSET - 2, 0xff, 2);
		memset(last->bytes + IPV4_OFFSET - 2, 0xff, 2);
	} else if (has_leading_zeros(last, IPV4_OFFSET - 1) ||
		   (has_leading_zeros(first, IPV4_OFFSET) &&
		    !has_leading_zeros(first, IPV6_LEN))) {
		/* No IPv6 table has such a row; an IPv4 one has overflowed. */
		return scan_broken(out, "an integer is above 4294967295, the last IPv4 address");
	}
	return ip_range(first, last, out);
}

enum verdict pair_scan(const char *first, const char *last, struct scanned *out)
{
	struct address from, to;

	out->entry.text = NULL;
	out->entry.text_len = 0;
	if (scan_integer(first, &from) && scan_integer(last, &to))
		return integer_range(&from, &to, out);
	if (!scan_whole_address(first, &from))
		return SCAN_NONE;
	if (!scan_whole_address(last, &to))
		return scan_broken(out,
				   "the second column is not a last address; write a length or netmask as ADDRESS/LENGTH");
	return ip_range(&from, &to, out);
}

bool pair_is_netmask(const char *first, const char *last)
{
	struct address from, to;
	int ones;

	if (!scan_whole_address(last, &to))
		return false;
	ones = to.colons ? ip_mask_len(to.bytes, IPV6_LEN) :
			   ip_mask_len(to.bytes + IPV4_OFFSET, IPV4_LEN);
	if (ones <= 0 || ones == IPV6_BITS ||
	    !scan_whole_address(first, &from) ||
	    !memcmp(from.bytes, to.bytes, IPV6_LEN))
		return false;
	if (to.colons || ones < IPV4_BITS)
		return true;
	/* Tables of the whole space end in 255.255.255.255, from no host. */
	return from.bytes[IPV4_OFFSET] &&
	       from.bytes[IPV4_OFFSET] < FIRST_MULTICAST_OCTET;
}
