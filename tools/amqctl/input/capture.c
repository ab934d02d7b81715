// SPDX-License-Identifier: GPL-2.0
/* Finds the IP header of each captured frame; the module's parser does the rest. */
#include <errno.h>
#include <linux/if_ether.h>
#include <pcap/pcap.h>
#include <pcap/sll.h>

#include "address.h"
#include "capture.h"
#include "compat.h"
#include "lines.h"
#include "message.h"
#include "packet/key.h"

#define VLAN_TAG_LEN	4
#define ALWAYS_IP	(-1)

static const struct link {
	int type;
	unsigned int header_len;
	int ethertype_at;
} links[] = {
	{ DLT_EN10MB, ETH_HLEN, offsetof(struct ethhdr, h_proto) },
	{ DLT_LINUX_SLL, SLL_HDR_LEN, offsetof(struct sll_header, sll_protocol) },
	{ DLT_LINUX_SLL2, SLL2_HDR_LEN, offsetof(struct sll2_header, sll2_protocol) },
	{ DLT_RAW, 0, ALWAYS_IP },
	{ DLT_IPV4, 0, ALWAYS_IP },
	{ DLT_IPV6, 0, ALWAYS_IP },
	{ DLT_NULL, sizeof(u32), ALWAYS_IP },
	{ DLT_LOOP, sizeof(u32), ALWAYS_IP },
};

struct capture {
	struct lines in;
	bool failed;
	pcap_t *pcap;
};

static const struct link *find_link(int type)
{
	for (size_t i = 0; i < ARRAY_SIZE(links); i++)
		if (links[i].type == type)
			return &links[i];
	return NULL;
}

static bool is_vlan(u16 ethertype)
{
	return ethertype == ETH_P_8021Q || ethertype == ETH_P_8021AD ||
	       ethertype == ETH_P_QINQ1;
}

/* Returns the length of @key, or an error if the frame has none. */
static int frame_key(const struct link *link, const u8 *frame, unsigned int len,
		     enum amq_match match, union amq_packet_key *key)
{
	unsigned int at = link->header_len;
	u16 ethertype = ETH_P_IP;

	if (len < at)
		return -ENODATA;
	if (link->ethertype_at != ALWAYS_IP)
		ethertype = get_unaligned_be16(frame + link->ethertype_at);
	while (is_vlan(ethertype) && len - at >= VLAN_TAG_LEN) {
		at += VLAN_TAG_LEN;
		ethertype = get_unaligned_be16(frame + at - sizeof(ethertype));
	}
	if (ethertype != ETH_P_IP && ethertype != ETH_P_IPV6)
		return -ENODATA;
	return amq_skb_key(&(struct sk_buff){ frame + at, len - at }, match, key);
}

/* A failure here has been reported, and libpcap's account of it adds nothing. */
static ssize_t read_unpacked(void *cookie, char *buf, size_t size)
{
	struct capture *c = cookie;
	ssize_t len = c->failed ? -1 : lines_read(&c->in, buf, size);

	c->failed = len < 0;
	return len;
}

static int read_packets(struct capture *c, enum amq_match match,
			entry_fn *fn, void *ctx, struct capture_stats *stats)
{
	int ret, len, type = pcap_datalink(c->pcap);
	const struct link *link = find_link(type);
	struct pcap_pkthdr *header;
	union amq_packet_key key;
	struct entry entry = { .key = &key };
	const u8 *frame;

	if (!link)
		return fail("%s: the link type is %s, not Ethernet, raw IP or Linux cooked",
			    c->in.name, pcap_datalink_val_to_description_or_dlt(type));

	while ((ret = pcap_next_ex(c->pcap, &header, &frame)) == 1) {
		c->in.number = ++stats->packets;
		len = frame_key(link, frame, header->caplen, match, &key);
		if (len < 0) {
			stats->keyless++;
			continue;
		}
		if (len == IPV6_LEN && address_is_mapped(key.addr)) {
			key.addr[0] = key.addr[3];
			len = IPV4_LEN;
		}
		entry.len = len;
		if (lines_admit(&c->in, &entry) || fn(&entry, ctx))
			return -1;
	}
	if (c->failed || ret == PCAP_ERROR_BREAK)
		return c->failed ? -1 : 0;
	/* libpcap 1.10 takes a second raw IP interface for one of another type. */
	if (strstr(pcap_geterr(c->pcap), "different from the type"))
		return fail("%s: the capture mixes link types%s (%s); split it by interface first",
			    c->in.name, type == DLT_RAW ? ", or has several raw IP interfaces" : "",
			    pcap_geterr(c->pcap));
	return fail("%s: the capture is cut off or damaged after %zu packets: %s",
		    c->in.name, stats->packets, pcap_geterr(c->pcap));
}

int capture_read(const char *path, enum amq_match match, entry_fn *fn,
		 void *ctx, struct capture_stats *stats)
{
	const cookie_io_functions_t unpack = { .read = read_unpacked };
	char error[PCAP_ERRBUF_SIZE] = "out of memory";
	struct capture c = {};
	FILE *stream;
	int ret = -1;

	*stats = (struct capture_stats){};
	c.failed = lines_open(&c.in, path);
	stream = fopencookie(&c, "r", unpack);
	c.pcap = stream ? pcap_fopen_offline(stream, error) : NULL;
	if (c.pcap) {
		ret = read_packets(&c, match, fn, ctx, stats);
		pcap_close(c.pcap);
	} else if (stream) {
		fclose(stream);
	}
	if (!c.pcap && !c.failed)
		fail("%s: cannot be read as a pcap or pcapng capture: %s", c.in.name, error);
	lines_close(&c.in);
	return ret;
}
