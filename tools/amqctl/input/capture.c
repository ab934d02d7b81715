// SPDX-License-Identifier: GPL-2.0
/* Finds the IP header of each captured frame; the module's parser does the rest. */
#include <errno.h>
#include <linux/if_ether.h>
#include <pcap/pcap.h>
#include <pcap/sll.h>

#include "capture.h"
#include "compat.h"
#include "packet/key.h"
#include "reader.h"

#define VLAN_TAG_LEN	4
#define ALWAYS_IP	(-1)

static const struct link {
	int type, header_len, ethertype_at;
} links[] = {
	{ DLT_EN10MB, ETH_HLEN, offsetof(struct ethhdr, h_proto) },
	{ DLT_LINUX_SLL, SLL_HDR_LEN, offsetof(struct sll_header, sll_protocol) },
	{ DLT_LINUX_SLL2, SLL2_HDR_LEN, offsetof(struct sll2_header, sll2_protocol) },
	{ DLT_RAW, 0, ALWAYS_IP }, { DLT_IPV4, 0, ALWAYS_IP }, { DLT_IPV6, 0, ALWAYS_IP },
	{ DLT_NULL, sizeof(u32), ALWAYS_IP }, { DLT_LOOP, sizeof(u32), ALWAYS_IP },
};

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
	while ((ethertype == ETH_P_8021Q || ethertype == ETH_P_8021AD ||
		ethertype == ETH_P_QINQ1) && len - at >= VLAN_TAG_LEN) {
		at += VLAN_TAG_LEN;
		ethertype = get_unaligned_be16(frame + at - sizeof(ethertype));
	}
	if (ethertype != ETH_P_IP && ethertype != ETH_P_IPV6)
		return -ENODATA;
	return amq_skb_key(&(struct sk_buff){ frame + at, len - at }, match, key);
}

static ssize_t read_unpacked(void *cookie, char *buf, size_t size)
{
	struct lines *in = cookie;
	size_t ahead = lines_ahead(in, 1), len = MIN(size, ahead);

	memcpy(buf, in->next, len);
	in->next += len;
	return in->failed ? -1 : (ssize_t)len;
}

static int read_packets(struct lines *in, pcap_t *pcap, enum amq_match match, entry_fn *fn,
			void *ctx, struct capture_stats *stats)
{
	int ret, len, type = pcap_datalink(pcap);
	const struct link *link = links;
	struct pcap_pkthdr *header;
	union amq_packet_key key;
	const u8 *frame;

	while (link->type != type)
		if (++link == links + ARRAY_SIZE(links))
			return fail("%s: the link type is %s, not Ethernet, raw IP or Linux cooked",
				    in->name, pcap_datalink_val_to_description_or_dlt(type));
	while ((ret = pcap_next_ex(pcap, &header, &frame)) == 1) {
		struct entry entry = { .key = &key };

		in->number = ++stats->packets;
		len = frame_key(link, frame, header->caplen, match, &key);
		entry.len = len;
		stats->keyless += len < 0;
		if (len >= 0 && (lines_admit(in, &entry) || fn(&entry, ctx)))
			return -1;
	}
	if (in->failed || ret == PCAP_ERROR_BREAK)
		return -in->failed;
	/* libpcap 1.10 takes a second raw IP interface for one of another type. */
	if (strstr(pcap_geterr(pcap), "different from the type"))
		return fail("%s: the capture mixes link types%s (%s); split it by interface first",
			    in->name, type == DLT_RAW ? ", or has several raw IP interfaces" : "",
			    pcap_geterr(pcap));
	return fail("%s: the capture is cut off or damaged after %zu packets: %s",
		    in->name, stats->packets, pcap_geterr(pcap));
}

int capture_read(const char *path, enum amq_match match, entry_fn *fn, void *ctx,
		 struct capture_stats *stats)
{
	char error[PCAP_ERRBUF_SIZE] = "out of memory";
	struct lines in;
	int ret = lines_open(&in, path);
	FILE *stream = ret ? NULL : fopencookie(&in, "r", (cookie_io_functions_t){ read_unpacked });
	pcap_t *pcap = stream ? pcap_fopen_offline(stream, error) : NULL;

	*stats = (struct capture_stats){};
	if (pcap) {
		ret = read_packets(&in, pcap, match, fn, ctx, stats);
		pcap_close(pcap);
	} else if (stream) {
		fclose(stream);
	}
	if (!pcap && !ret && !in.failed)
		fail("%s: cannot be read as a pcap or pcapng capture: %s", in.name, error);
	lines_close(&in);
	return pcap ? ret : -1;
}
