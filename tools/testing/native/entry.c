// SPDX-License-Identifier: GPL-2.0
/* The spellings of keys. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "input/address.h"
#include "overhear.h"

struct copy {
	struct entry entry;
	uint8_t key[AMQ_MAX_KEY_LEN];
	uint8_t last[IPV6_LEN];
};

static int keep(const struct entry *entry, void *ctx)
{
	struct copy *copy = ctx;

	copy->entry = (struct entry){ .key = copy->key, .len = entry->len };
	memcpy(copy->key, entry->key, entry->len);
	if (entry->last)
		copy->entry.last = memcpy(copy->last, entry->last, entry->len);
	return 0;
}

static void assert_reads(enum amq_key_type type, const char *text,
			 const char *wanted)
{
	char buf[ENTRY_TEXT_SIZE];
	struct copy got;

	assert_int_equal(entry_read(type, text, keep, &got), 0);
	assert_string_equal(entry_format(type, &got.entry, buf), wanted);
}

static void assert_refused(enum amq_key_type type, const char *text,
			   const char *cause)
{
	int status, saved = overhear();
	struct copy got;
	char *said;

	status = entry_read(type, text, keep, &got);
	said = overheard(saved);
	if (status != -1 || !strstr(said, cause))
		fail_msg("'%s' gave %d and: %s", text, status, said);
	free(said);
}

#define ip(text, wanted) assert_reads(AMQ_KEY_IP, text, wanted)
#define bad_ip(text, cause) assert_refused(AMQ_KEY_IP, text, cause)
#define flow(text, wanted) assert_reads(AMQ_KEY_FLOW, text, wanted)
#define bad_flow(text, cause) assert_refused(AMQ_KEY_FLOW, text, cause)

static void addresses_have_one_spelling(void **state)
{
	ip("192.000.002.010", "192.0.2.10");
	ip(" 192.0.2.1:80 ", "192.0.2.1");
	ip("2001:DB8:0:0::1", "2001:db8::1");
	ip("[2001:db8::1]:443", "2001:db8::1");
	ip("00:11:22:33:44:55:66:77", "0:11:22:33:44:55:66:77");
	ip("64:ff9b::192.000.002.010", "64:ff9b::c000:20a");
}

static void other_text_is_no_address(void **state)
{
	static const char *const texts[] = {
		"", "10/8", "192.0.2", "192.0.2.256", "192.0.2.0001", "1",
		"192.0.2.1.", "192.0.2.1:65536", "192.0.2.1 x", "0x7f.0.0.1",
		"10:15:00", "00:00:5e:00:53:01", "fe80::1%eth0", "1::2::3",
		"[2001:db8::1", "::1.2.3", "x:192.0.2.1-192.0.2.9", NULL
	};

	for (const char *const *text = texts; *text; text++)
		bad_ip(*text, "expected an IP address");
}

static void prefixes_lose_host_bits(void **state)
{
	ip("192.0.2.77/28", "192.0.2.64/28");
	ip("10.1.2.3/8", "10.0.0.0/8");
	ip("192.0.2.77 / 255.255.255.0", "192.0.2.0/24");
	ip("2001:db8::1/16", "2001::/16");
	ip("[2001:db8::]/32", "2001:db8::/32");
	ip("0.0.0.0/0", "0.0.0.0/0");
	ip("::/0", "::/0");
}

static void bad_prefixes_are_named(void **state)
{
	bad_ip("10.1.2.3/7", "host bits");
	bad_ip("2001:db8::/15", "host bits");
	bad_ip("192.0.2.0/33", "prefix length");
	bad_ip("2001:db8::/129", "prefix length");
	bad_ip("192.0.2.0/", "prefix length");
	bad_ip("192.0.2.0/255.0.255.0", "contiguous");
	bad_ip("192.0.2.0/0.0.0.255", "contiguous");
}

static void bad_ranges_are_named(void **state)
{
	bad_ip("192.0.2.2-192.0.2.1", "backwards");
	bad_ip("192.0.2.1-2001:db8::1", "mixes");
	bad_ip("::1-::ffff:192.0.2.1", "mixes");
	bad_ip("192.0.2.1-9", "whole address");
	bad_ip("192.0.2.1-192.0.3.0/24", "whole address");
}

static void one_address_is_no_range(void **state)
{
	ip("192.0.2.1/32", "192.0.2.1");
	ip("192.0.2.1 - 192.0.2.1", "192.0.2.1");
	ip("2001:db8::1/128", "2001:db8::1");
}

static void mapped_addresses_are_ipv4(void **state)
{
	ip("::ffff:c000:201", "192.0.2.1");
	ip("::ffff:192.0.2.9/120", "192.0.2.0/24");
	ip("::ffff:0:0/97", "0.0.0.0/1");
	ip("::ffff:0:0-::ffff:ffff:ffff", "0.0.0.0/0");
	ip("::ffff:192.0.2.1-192.0.2.9", "192.0.2.1-192.0.2.9");
	ip("::ffff:0:0/96", "::ffff:0:0/96");
	ip("::ffff:0:0/95", "::fffe:0:0/95");
	bad_ip("::ffff:192.0.2.0/24", "suits IPv4");
}

/* Mostly zeros and ones, so that edges, prefixes and mapped ends are common. */
static void random_address(uint8_t *bytes, size_t len)
{
	size_t head = random() % (len + 1);

	for (size_t i = 0; i < len; i++)
		bytes[i] = random() % 8 ? 0 : random();
	memset(bytes + head, random() % 2 ? 0xff : 0, len - head);
	if (len == IPV6_LEN && random() % 4 == 0)
		memcpy(bytes, "\0\0\0\0\0\0\0\0\0\0\xff\xff", IPV4_OFFSET);
}

static void ranges_round_trip(void **state)
{
	srandom(1);
	for (int i = 0; i < 50000; i++) {
		size_t len = i % 2 ? IPV4_LEN : IPV6_LEN;
		uint8_t first[IPV6_LEN], last[IPV6_LEN];
		struct entry range = { .key = first, .last = last, .len = len };
		char buf[ENTRY_TEXT_SIZE];
		struct copy got;

		random_address(first, len);
		random_address(last, len);
		if (memcmp(first, last, len) >= 0)
			continue;
		entry_format(AMQ_KEY_IP, &range, buf);
		if (len == IPV6_LEN && address_is_mapped(first) &&
		    address_is_mapped(last)) {
			assert_string_equal(buf, "::ffff:0:0/96");
			continue;
		}
		assert_int_equal(entry_read(AMQ_KEY_IP, buf, keep, &got), 0);
		assert_int_equal(got.entry.len, len);
		assert_non_null(got.entry.last);
		assert_memory_equal(got.key, first, len);
		assert_memory_equal(got.last, last, len);
	}
}

static const char *naive_ipv4(const char *p, uint8_t *octets)
{
	for (int i = 0; i < IPV4_LEN; i++) {
		size_t len;

		if (i && *p++ != '.')
			return NULL;
		len = strspn(p, "0123456789");
		if (len < 1 || len > 3 || atoi(p) > UINT8_MAX)
			return NULL;
		octets[i] = atoi(p);
		p += len;
	}
	return p;
}

static void assert_parsers_agree(const char *text)
{
	uint8_t octets[IPV4_LEN];
	const char *end = naive_ipv4(text, octets);
	__be32 fast;

	assert_ptr_equal(scan_ipv4(text, &fast), end);
	if (end)
		assert_memory_equal(&fast, octets, IPV4_LEN);
}

/* Every octet of up to four digits in each place, then every byte anywhere. */
static void fast_parser_agrees(void **state)
{
	static const char *const places[][2] = {
		{ "", ".2.33.144" }, { "1.", ".33.144" },
		{ "144.33.", ".2" }, { "255.255.255.", "\n9" },
	};
	char text[32] = "";

	for (int i = 0; i < 4; i++) {
		for (int n = 0; n < 4 * 10000; n++) {
			snprintf(text, sizeof(text), "%s%0*d%s", places[i][0],
				 n % 4 + 1, n / 4, places[i][1]);
			assert_parsers_agree(text);
		}
		for (int n = 0; n < 16 * 256; n++) {
			snprintf(text, sizeof(text), "%s10%s", places[i][0],
				 places[i][1]);
			text[n / 256] = n;
			assert_parsers_agree(text);
		}
	}
}

static void flows_have_the_uapi_layout(void **state)
{
	const struct amq_flow wanted = {
		.src = { 0, 0, htonl(0xffff), htonl(0xc0000201) },
		.dst = { 0, 0, htonl(0xffff), htonl(0xc6336407) },
		.sport = htons(40000), .dport = htons(443), .proto = 6,
	};
	const char *text = "tcp 192.0.2.1:40000 198.51.100.7:443";
	struct copy got;

	assert_int_equal(entry_read(AMQ_KEY_FLOW, text, keep, &got), 0);
	assert_int_equal(got.entry.len, sizeof(wanted));
	assert_memory_equal(got.key, &wanted, sizeof(wanted));
}

static void flows_have_one_spelling(void **state)
{
	flow("17  [2001:DB8::1]:0\t[::1]:65535",
	     "udp [2001:db8::1]:0 [::1]:65535");
	flow("ICMP 192.0.2.1 [::ffff:192.0.2.2]", "icmp 192.0.2.1 192.0.2.2");
	flow("ipv6-icmp ::1 [::2]", "icmpv6 [::1] [::2]");
	flow("gre [10:11:22:33:44:55:66:77] [::2]", "gre [10:11:22:33:44:55:66:77] [::2]");
	flow("253 [::ffff:0:1] [::2]", "253 [::ffff:0:1] [::2]");
}

static void bad_flows_are_named(void **state)
{
	bad_flow("tcp 192.0.2.1 192.0.2.2", "with ports");
	bad_flow("tcp 192.0.2.1:1 192.0.2.2:65536", "with ports");
	bad_flow("tcp 2001:db8::1:80 2001:db8::2:80", "with ports");
	bad_flow("icmp 192.0.2.1:1 192.0.2.2:2", "without ports");
	bad_flow("tc 192.0.2.1:1 192.0.2.2:2", "protocol");
	bad_flow("256 192.0.2.1 192.0.2.2", "protocol");
	bad_flow("gre 192.0.2.1 [2001:db8::1]", "mixes");
	bad_flow("192.0.2.1", "expected a flow");
}

static void numbers_are_decimal_or_hex(void **state)
{
	struct copy got;

	assert_reads(AMQ_KEY_U64, "010", "10");
	assert_reads(AMQ_KEY_U64, "0XfF", "255");
	assert_reads(AMQ_KEY_U64, "0xffffffffffffffff", "18446744073709551615");
	assert_int_equal(entry_read(AMQ_KEY_U64, "258", keep, &got), 0);
	assert_memory_equal(got.key, "\2\1\0\0\0\0\0\0", 8);
}

static void bad_numbers_are_named(void **state)
{
	assert_refused(AMQ_KEY_U64, "18446744073709551616", "largest");
	assert_refused(AMQ_KEY_U64, "0x10000000000000000", "largest");
	assert_refused(AMQ_KEY_U64, "-1", "sign");
	assert_refused(AMQ_KEY_U64, "+1", "sign");
	assert_refused(AMQ_KEY_U64, "0x", "expected");
	assert_refused(AMQ_KEY_U64, "1e3", "expected");
	assert_refused(AMQ_KEY_U64, "1,000", "expected");
}

static void bytes_keys_have_a_limit(void **state)
{
	char text[AMQ_MAX_KEY_LEN + 2] = "";
	struct copy got;

	assert_refused(AMQ_KEY_BYTES, text, "1 to 4096");
	memset(text, ' ', AMQ_MAX_KEY_LEN + 1);
	assert_refused(AMQ_KEY_BYTES, text, "1 to 4096");
	assert_int_equal(entry_read(AMQ_KEY_BYTES, text + 1, keep, &got), 0);
	assert_int_equal(got.entry.len, AMQ_MAX_KEY_LEN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(addresses_have_one_spelling),
		cmocka_unit_test(other_text_is_no_address),
		cmocka_unit_test(prefixes_lose_host_bits),
		cmocka_unit_test(bad_prefixes_are_named),
		cmocka_unit_test(bad_ranges_are_named),
		cmocka_unit_test(one_address_is_no_range),
		cmocka_unit_test(mapped_addresses_are_ipv4),
		cmocka_unit_test(ranges_round_trip),
		cmocka_unit_test(fast_parser_agrees),
		cmocka_unit_test(flows_have_the_uapi_layout),
		cmocka_unit_test(flows_have_one_spelling),
		cmocka_unit_test(bad_flows_are_named),
		cmocka_unit_test(numbers_are_decimal_or_hex),
		cmocka_unit_test(bad_numbers_are_named),
		cmocka_unit_test(bytes_keys_have_a_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
