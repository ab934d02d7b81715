// SPDX-License-Identifier: GPL-2.0
/* Finds the IP header of each captured frame; the module's parser does the rest. */
#include <errno.h>
#include <linux/if_ether.h>
#include <pcap/pcap.h>
#include <pcap/sll.h>
#include <unistd.h>
#include <zlib.h>

#include "address.h"
#include "capture.h"
#include "compat.h"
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
	const char *name;
	gzFile file;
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

/* zlib passes plain files through, and ends a cut stream as if it were whole. */
static ssize_t read_unpacked(void *file, char *buf, size_t size)
{
	int len = gzread(file, buf, size), err;

	gzerror(file, &err);
	return len <= 0 && err ? -1 : len;
}

/* The cause of a failure, which libpcap does not know if it lay in zlib. */
static const char *cause(const struct capture *c, const char *from_pcap)
{
	int err;

	gzerror(c->file, &err);
	if (err == Z_ERRNO)
		return strerror(errno);
	return err ? "its gzip stream is cut off or damaged" : from_pcap;
}

static int read_packets(const struct capture *c, enum amq_match match,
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
			    c->name, pcap_datalink_val_to_description_or_dlt(type));

	for (;;) {
		ret = pcap_next_ex(c->pcap, &header, &frame);
		if (ret != 1)
			break;
		stats->packets++;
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
		if (fn(&entry, ctx))
			return -1;
	}
	if (ret == PCAP_ERROR_BREAK)
		return 0;
	/* libpcap 1.10 takes a second raw IP interface for one of another type. */
	if (strstr(pcap_geterr(c->pcap), "different from the type"))
		return fail("%s: the capture mixes link types%s (%s); split it by interface first",
			    c->name, type == DLT_RAW ? ", or has several raw IP interfaces" : "",
			    pcap_geterr(c->pcap));
	return fail("%s: the capture is cut off or damaged after %zu packets: %s",
		    c->name, stats->packets, cause(c, pcap_geterr(c->pcap)));
}

int capture_read(const char *path, enum amq_match match, entry_fn *fn,
		 void *ctx, struct capture_stats *stats)
{
	const cookie_io_functions_t unpack = { .read = read_unpacked };
	bool is_stdin = !strcmp(path, "-");
	struct capture c = { is_stdin ? "standard input" : path };
	char error[PCAP_ERRBUF_SIZE] = "out of memory";
	FILE *stream;
	int ret;

	*stats = (struct capture_stats){};
	c.file = is_stdin ? gzdopen(dup(STDIN_FILENO), "r") : gzopen(path, "re");
	if (!c.file)
		return fail("%s: %s", c.name, strerror(errno));

	stream = fopencookie(c.file, "r", unpack);
	c.pcap = stream ? pcap_fopen_offline(stream, error) : NULL;
	if (c.pcap) {
		ret = read_packets(&c, match, fn, ctx, stats);
		pcap_close(c.pcap);
	} else {
		ret = fail("%s: cannot be read as a pcap or pcapng capture: %s",
			   c.name, cause(&c, error));
		if (stream)
			fclose(stream);
	}
	gzclose(c.file);
	return ret;
}
