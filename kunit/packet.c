// SPDX-License-Identifier: GPL-2.0
/* Keys from packets of every shape, however the skb holds their bytes. */
#include "fixture.h"
#include "packet/key.h"

#define ROOM		2048
#define LINK_HEADER	14

/* In hex. The flows go from port 1000 to port 443. */
#define SRC4	"c0000201"
#define DST4	"c6336407"
#define SRC6	"20010db8000000000000000000000001"
#define DST6	"20010db8000000000000000000000002"
#define MAPPED	"00000000000000000000ffff"
#define PORTS	"03e801bb"

#define IPV4(ihl, len, frag, proto) \
	"4" ihl "00" len "0000" frag "40" proto "0000" SRC4 DST4
#define IPV6(len, next)		"60000000" len next "40" SRC6 DST6
#define OPTIONS(next)		next "00000000000000"
#define ROUTING(next)		next "010000000000000000000000000000"
#define AH(next)		next "0100000000000000000000"
/* The second byte is reserved, and must not be taken for a length. */
#define FRAGMENT(next, frag)	next "ff" frag "00000001"

#define FLOW4(ports, proto)	MAPPED SRC4 MAPPED DST4 ports proto "000000"
#define FLOW6(ports, proto)	SRC6 DST6 ports proto "000000"
#define NO_PORTS		"00000000"

/* A packet with a flow ends at the last byte that its flow needs. */
static const struct sample {
	const char *name;
	const char *packet;
	const char *flow;
	int err;
} samples[] = {
	{ "IPv4", IPV4("5", "0028", "4000", "06") PORTS, FLOW4(PORTS, "06") },
	{ "IPv4 options", IPV4("7", "0020", "0000", "11") "0101010101010101" PORTS,
	  FLOW4(PORTS, "11") },
	{ "IPv4 without ports", IPV4("5", "001c", "0000", "01"),
	  FLOW4(NO_PORTS, "01") },
	{ "IPv4 of length zero", IPV4("5", "0000", "0000", "06") PORTS,
	  FLOW4(PORTS, "06") },
	{ "IPv4 first fragment", IPV4("5", "001c", "2000", "84") PORTS,
	  FLOW4(PORTS, "84") },
	{ "IPv4 later fragment", IPV4("5", "001c", "0001", "11") PORTS,
	  .err = -ENODATA },
	{ "IPv4 later fragment without ports", IPV4("5", "001c", "0001", "01"),
	  FLOW4(NO_PORTS, "01") },
	{ "IPv4 padding", IPV4("5", "0017", "0000", "11") PORTS, .err = -ENODATA },
	{ "IPv4 header too short", IPV4("4", "0028", "0000", "06") PORTS,
	  .err = -ENODATA },
	{ "IPv6", IPV6("0014", "06") PORTS, FLOW6(PORTS, "06") },
	{ "IPv6 extension headers",
	  IPV6("0100", "00") OPTIONS("2b") ROUTING("33") AH("3c") OPTIONS("11") PORTS,
	  FLOW6(PORTS, "11") },
	{ "IPv6 without ports", IPV6("0010", "00") OPTIONS("3a"),
	  FLOW6(NO_PORTS, "3a") },
	{ "IPv6 of length zero", IPV6("0000", "00") OPTIONS("06") PORTS,
	  FLOW6(PORTS, "06") },
	{ "IPv6 padding", IPV6("0003", "11") PORTS, .err = -ENODATA },
	{ "IPv6 empty and padded", IPV6("0000", "11") PORTS "0000", .err = -ENODATA },
	{ "IPv6 first fragment", IPV6("0010", "2c") FRAGMENT("11", "0001") PORTS,
	  FLOW6(PORTS, "11") },
	{ "IPv6 later fragment", IPV6("0010", "2c") FRAGMENT("11", "0009") PORTS,
	  .err = -ENODATA },
	{ "IPv6 later fragment that looks like headers",
	  IPV6("0018", "2c") FRAGMENT("3c", "0008") OPTIONS("11") PORTS,
	  .err = -ENODATA },
	{ "IPv6 later fragment without ports",
	  IPV6("0010", "2c") FRAGMENT("3a", "0008"), FLOW6(NO_PORTS, "3a") },
	{ "IPv6 first fragment that hides a header",
	  IPV6("0010", "2c") FRAGMENT("3c", "0001") OPTIONS("3c"), .err = -EPROTO },
	{ "IPv6 first fragment that hides the ports",
	  IPV6("0010", "2c") FRAGMENT("3c", "0001") OPTIONS("06"), .err = -EPROTO },
};

KUNIT_ARRAY_PARAM_DESC(sample, samples, name);

struct packet {
	u8 bytes[ROOM];
	int len;
};

static void append(struct kunit *test, struct packet *p, const char *hex)
{
	KUNIT_ASSERT_EQ(test, hex2bin(p->bytes + p->len, hex, strlen(hex) / 2), 0);
	p->len += strlen(hex) / 2;
}

static struct packet *packet_of(struct kunit *test, const char *hex)
{
	struct packet *p = zeroed(test, sizeof(*p));

	append(test, p, hex);
	return p;
}

/* The first @len bytes, behind a link header; those past @linear in a page. */
static struct sk_buff *skb_of(struct kunit *test, const struct packet *p, int len,
			      int linear)
{
	struct sk_buff *skb = alloc_skb(NET_IP_ALIGN + LINK_HEADER + linear,
					GFP_KERNEL);
	struct page *page;

	KUNIT_ASSERT_NOT_NULL(test, skb);
	skb_reserve(skb, NET_IP_ALIGN);
	skb_put_zero(skb, LINK_HEADER);
	skb_set_network_header(skb, LINK_HEADER);
	skb_put_data(skb, p->bytes, linear);
	if (linear < len) {
		page = alloc_page(GFP_KERNEL);
		KUNIT_ASSERT_NOT_NULL(test, page);
		memcpy(page_address(page), p->bytes + linear, len - linear);
		skb_add_rx_frag(skb, 0, page, 0, len - linear, PAGE_SIZE);
	}
	return skb;
}

/* Takes over @skb. Its key must be @hex or, without that, the error @err. */
static void expect_key(struct kunit *test, struct sk_buff *skb,
		       enum amq_match match, const char *hex, int err)
{
	union amq_packet_key key;
	char got[2 * sizeof(key) + 1] = "";
	int len;

	memset(&key, 0xa5, sizeof(key));
	len = amq_skb_key(skb, match, &key);
	bin2hex(got, &key, max(len, 0));
	KUNIT_EXPECT_STREQ_MSG(test, got, hex ?: "", "%u bytes, %u of them linear",
			       skb->len, skb_headlen(skb));
	if (!hex)
		KUNIT_EXPECT_EQ(test, len, err);
	kfree_skb(skb);
}

static void flow_is_the_same_wherever_the_skb_splits(struct kunit *test)
{
	const struct sample *s = test->param_value;
	const struct packet *p = packet_of(test, s->packet);
	int linear;

	for (linear = 0; linear <= p->len; linear++)
		expect_key(test, skb_of(test, p, p->len, linear), AMQ_MATCH_FLOW,
			   s->flow, s->err);
}

static void cut_packet_has_no_flow(struct kunit *test)
{
	const struct sample *s = test->param_value;
	const struct packet *p = packet_of(test, s->packet);
	union amq_packet_key key;
	struct sk_buff *skb;
	int len;

	for (len = 0; len < p->len; len++) {
		skb = skb_of(test, p, len, len / 2);
		KUNIT_EXPECT_LT_MSG(test, amq_skb_key(skb, AMQ_MATCH_FLOW, &key), 0,
				    "cut to %d bytes", len);
		kfree_skb(skb);
	}
}

static void addresses_need_the_fixed_header_and_no_more(struct kunit *test)
{
	const struct sample *s = test->param_value;
	const struct packet *p = packet_of(test, s->packet);
	bool ipv4 = s->packet[0] == '4';
	int len = ipv4 ? 20 : 40;

	expect_key(test, skb_of(test, p, len, 0), AMQ_MATCH_SRC,
		   ipv4 ? SRC4 : SRC6, 0);
	expect_key(test, skb_of(test, p, len, len), AMQ_MATCH_DST,
		   ipv4 ? DST4 : DST6, 0);
	expect_key(test, skb_of(test, p, len - 1, 1), AMQ_MATCH_SRC, NULL, -ENODATA);
}

static void long_chain_does_not_hide_the_flow(struct kunit *test)
{
	struct packet *p = packet_of(test, IPV6("0800", "3c"));
	int i;

	for (i = 0; i < 240; i++)
		append(test, p, OPTIONS("3c"));
	append(test, p, OPTIONS("06") PORTS);
	expect_key(test, skb_of(test, p, p->len, 64), AMQ_MATCH_FLOW,
		   FLOW6(PORTS, "06"), 0);
}

static void other_protocol_has_no_key(struct kunit *test)
{
	const struct packet *p = packet_of(test, "00010800" SRC6 DST6 SRC6);

	expect_key(test, skb_of(test, p, p->len, p->len), AMQ_MATCH_SRC, NULL,
		   -ENODATA);
}

static void calls_tell_no_key_from_not_found(struct kunit *test)
{
	const struct packet *p = packet_of(test, IPV4("5", "0014", "0000", "01"));
	struct amq *amq = create(test, AMQ_KIND_BLOCK, 16, 1000);
	struct sk_buff *skb = skb_of(test, p, p->len, p->len);
	struct amq_why why;

	KUNIT_EXPECT_EQ(test, amq_contains_skb(amq, skb, AMQ_MATCH_SRC), 0);
	KUNIT_EXPECT_EQ(test, amq_test_and_add_skb(amq, skb, AMQ_MATCH_SRC), 0);
	KUNIT_EXPECT_EQ(test, amq_test_and_add_skb(amq, skb, AMQ_MATCH_SRC), 1);
	KUNIT_EXPECT_EQ(test, amq_contains_skb(amq, skb, AMQ_MATCH_SRC), 1);
	KUNIT_EXPECT_EQ(test, amq_contains_skb(amq, skb, AMQ_MATCH_DST), 0);
	KUNIT_EXPECT_EQ(test, amq_contains_skb(amq, skb, AMQ_MATCH_FLOW), -EINVAL);
	KUNIT_EXPECT_EQ(test, amq_contains_skb(amq, skb, 0), -EINVAL);
	skb_trim(skb, skb->len - 1);
	KUNIT_EXPECT_EQ(test, amq_contains_skb(amq, skb, AMQ_MATCH_SRC), -ENODATA);
	KUNIT_EXPECT_EQ(test, amq_test_and_add_skb(amq, skb, AMQ_MATCH_SRC), -ENODATA);
	kfree_skb(skb);
	KUNIT_EXPECT_EQ(test, amq_names_change(&init_net, release(test, amq)->name,
					       NULL, &why), 0);
}

static struct kunit_case packet_cases[] = {
	KUNIT_CASE_PARAM(flow_is_the_same_wherever_the_skb_splits, sample_gen_params),
	KUNIT_CASE_PARAM(cut_packet_has_no_flow, sample_gen_params),
	KUNIT_CASE_PARAM(addresses_need_the_fixed_header_and_no_more,
			 sample_gen_params),
	KUNIT_CASE(long_chain_does_not_hide_the_flow),
	KUNIT_CASE(other_protocol_has_no_key),
	KUNIT_CASE(calls_tell_no_key_from_not_found),
	{}
};

static struct kunit_suite packet_suite = {
	.name		= "amq-packet",
	.test_cases	= packet_cases,
};

kunit_test_suite(packet_suite);
