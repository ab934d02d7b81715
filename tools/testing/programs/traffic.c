// SPDX-License-Identifier: GPL-2.0
/*
 * Sends UDP packets into the network that network.bash builds, and prints
 * DELIVERED/SENT for each FLOW. Their destination port must be 9.
 *
 *   traffic [-n COUNT] [-p] [-s SHAPE] [-t TAG]... [-o] [-i] [-w FILE]
 *           [-x COMMAND] FLOW...
 *
 *   -n  the packets of each flow (default: 1)
 *   -p  each packet takes the next source port, and so is a flow of its own
 *   -s  options: with IPv4 options, or IPv6 extension headers
 *       split:   in two fragments
 *       hidden:  in two IPv6 fragments, with the ports in the second
 *       mapped:  an IPv4 flow in IPv6, between ::ffff:a.b.c.d addresses
 *       pppoe:   in PPPoE, and with short-pppoe its protocol in one byte
 *       deep:    behind more than a page of VLAN tags, which say nothing
 *       broken:  cut short anywhere, and with some bytes changed
 *   -t  put a VLAN tag on the frames, inside any earlier one
 *   -o  send from a socket of this namespace, to each flow's destination
 *   -i  receive in the namespace "inside", not in this one
 *   -w  also write the frames to a capture
 *   -x  send without pause for as long as the shell command runs
 */
#include <err.h>
#include <fcntl.h>
#include <linux/if_ether.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/udp.h>
#include <netpacket/packet.h>
#include <pcap/pcap.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "input/address.h"
#include "input/entry.h"

#define PORT		9
#define MAX_FLOWS	16
#define BURST		32	/* fits the backlog, and the socket's buffer */
#define UNIT		8	/* of extension headers, and of fragments */
#define EXTENSIONS	4
#define MAX_TAGS	1100

struct stream {
	struct amq_flow flow;
	unsigned long sent, delivered;
};

struct datagram {
	struct udphdr udp;
	uint64_t stream;
};

static struct stream streams[MAX_FLOWS];
static int sender, barrier, receiver, outbound;
static uint16_t tags[MAX_TAGS][2];
static unsigned int tag_count;
static uint16_t next_id;
static const char *shape = "";
static pcap_dumper_t *capture;

static long must(long ret, const char *what)
{
	if (ret < 0)
		err(2, "%s", what);
	return ret;
}

static bool shape_is(const char *name)
{
	return !strcmp(shape, name);
}

static uint16_t add_words(uint32_t sum, const void *data, size_t len)
{
	for (const uint16_t *word = data; len; len -= sizeof(*word))
		sum += *word++;
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return sum;
}

/* Returns the new length. The seed is always the same. */
static size_t break_frame(uint8_t *frame, size_t len)
{
	for (int changes = random() % 4; changes; changes--)
		frame[2 * ETH_ALEN + random() % (len - 2 * ETH_ALEN)] = random() % 2 ? random() : 0;
	return random() % 2 ? len : ETH_HLEN + random() % (len - ETH_HLEN);
}

static void send_frame(uint16_t type, const void *head, size_t head_len,
		       const void *body, size_t len)
{
	uint8_t frame[ETH_FRAME_LEN + sizeof(tags)] = { 2, [5] = 1, 2, [11] = 1 };
	uint8_t *end = mempcpy(frame + 2 * ETH_ALEN, tags, tag_count * sizeof(*tags));

	if (strstr(shape, "pppoe")) {
		end = mempcpy(end, "\x88\x64\x11\0\0\1\0\0\0", shape_is("pppoe") ? 9 : 8);
		*end++ = type == ETH_P_IP ? 0x21 : 0x57;
	} else {
		type = htons(type);
		end = mempcpy(end, &type, sizeof(type));
	}
	end = mempcpy(mempcpy(end, head, head_len), body, len);
	len = shape_is("broken") ? break_frame(frame, end - frame) : (size_t)(end - frame);
	/* A veth says so when its peer has dropped a frame, or is down. */
	if (send(sender, frame, len, 0) < 0 && !shape_is("broken"))
		err(2, "send");
	if (capture)
		pcap_dump((u_char *)capture,
			  &(struct pcap_pkthdr){ .caplen = len, .len = len }, frame);
}

/* Both send the bytes of @body from @at to @end, as a fragment unless all. */
static void send_ipv4(const struct amq_flow *flow, uint16_t id, const void *body,
		      size_t size, size_t at, size_t end)
{
	struct {
		struct iphdr ip;
		uint8_t options[UNIT];
	} head = { .options = { IPOPT_NOP, IPOPT_NOP, IPOPT_NOP, IPOPT_NOP } };
	size_t len = shape_is("options") ? sizeof(head) : sizeof(head.ip);

	head.ip = (struct iphdr){
		.version = 4, .ihl = len / 4, .tot_len = htons(len + end - at),
		.id = id, .frag_off = htons(at / UNIT | (end < size ? IP_MF : 0)),
		.ttl = IPDEFTTL, .protocol = IPPROTO_UDP,
		.saddr = flow->src[3], .daddr = flow->dst[3],
	};
	head.ip.check = ~add_words(0, &head, len);
	send_frame(ETH_P_IP, &head, len, body + at, end - at);
}

static void send_ipv6(const struct amq_flow *flow, uint16_t id, const void *body,
		      size_t size, size_t at, size_t end)
{
	uint8_t next = size > sizeof(struct datagram) ? IPPROTO_DSTOPTS : IPPROTO_UDP;
	struct {
		struct ip6_hdr ip;
		struct ip6_frag frag;
	} head = { .frag = { next, 0, htons(at | (end < size)), id } };
	size_t len = end - at < size ? sizeof(head) : sizeof(head.ip);

	head.ip.ip6_vfc = 6 << 4;
	head.ip.ip6_plen = htons(len - sizeof(head.ip) + end - at);
	head.ip.ip6_nxt = len == sizeof(head) ? IPPROTO_FRAGMENT : next;
	head.ip.ip6_hlim = IPDEFTTL;
	memcpy(&head.ip.ip6_src, flow->src, IPV6_LEN);
	memcpy(&head.ip.ip6_dst, flow->dst, IPV6_LEN);
	send_frame(ETH_P_IPV6, &head, len, body + at, end - at);
}

static void send_packet(struct stream *s)
{
	const struct amq_flow *flow = &s->flow;
	bool ipv4 = address_is_mapped(flow->src) && !shape_is("mapped");
	typeof(send_ipv4) *send_ip = ipv4 ? send_ipv4 : send_ipv6;
	struct datagram d = { .stream = s - streams };
	uint8_t body[EXTENSIONS * UNIT + sizeof(d)] = {};
	uint16_t sum, id = next_id++;
	size_t size = 0;

	d.udp.source = flow->sport;
	d.udp.dest = flow->dport;
	d.udp.len = htons(sizeof(d));
	/* The 0xffff words of mapped addresses add nothing to the sum. */
	sum = add_words(htons(IPPROTO_UDP) + d.udp.len, flow, 2 * IPV6_LEN);
	d.udp.check = (uint16_t)~add_words(sum, &d, sizeof(d)) ?: 0xffff;

	/* Zeros are padding options. */
	if (!ipv4 && (shape_is("options") || shape_is("broken") || shape_is("hidden")))
		for (int left = EXTENSIONS; left--; size += UNIT)
			body[size] = left ? IPPROTO_DSTOPTS : IPPROTO_UDP;
	memcpy(body + size, &d, sizeof(d));
	size += sizeof(d);

	if (shape_is("split") || shape_is("hidden")) {
		send_ip(flow, id, body, size, 0, UNIT);
		send_ip(flow, id, body, size, UNIT, size);
	} else {
		send_ip(flow, id, body, size, 0, size);
	}
	s->sent++;
}

/* A packet that is dropped on its way out gives an error. */
static void send_from_host(struct stream *s)
{
	struct sockaddr_in6 to = { AF_INET6, s->flow.dport };
	uint64_t stream = s - streams;

	memcpy(&to.sin6_addr, s->flow.dst, IPV6_LEN);
	sendto(outbound, &stream, sizeof(stream), 0, (void *)&to, sizeof(to));
	s->sent++;
}

/*
 * A CPU takes the frames of all veths from one queue. Once a frame that no
 * filter sees has come through, those before it have made one hop.
 * A bridge leaves a frame for this address to its port.
 */
static void collect(void)
{
	const struct ethhdr frame = {
		{ 1, 0x80, 0xc2, [5] = 0xe }, { 2, [5] = 1 }, htons(ETH_P_802_EX1),
	};
	struct datagram d = {};

	for (int hop = 0; hop < 2; hop++) {
		must(send(sender, &frame, sizeof(frame), 0), "send");
		must(recv(barrier, &d, sizeof(d), 0), "barrier");
	}
	while (recv(receiver, &d.stream, sizeof(d.stream), MSG_DONTWAIT) > 0)
		streams[d.stream % MAX_FLOWS].delivered++;
}

static void enter(const char *path)
{
	must(setns(must(open(path, O_RDONLY), path), CLONE_NEWNET), path);
}

static int open_link(const char *dev, uint16_t type)
{
	const struct sockaddr_ll link = { AF_PACKET, htons(type), if_nametoindex(dev) };
	int fd = must(socket(AF_PACKET, SOCK_RAW, 0), "socket");

	must(link.sll_ifindex ? bind(fd, (void *)&link, sizeof(link)) : -1, dev);
	return fd;
}

static void open_sockets(bool inside)
{
	const struct sockaddr_in6 any = { AF_INET6, htons(PORT) };
	int home = must(open("/proc/self/ns/net", O_RDONLY), "namespace");
	const struct timeval patience = { .tv_sec = 30 };

	barrier = open_link("wan", ETH_P_802_EX1);
	must(setsockopt(barrier, SOL_SOCKET, SO_RCVTIMEO, &patience,
			sizeof(patience)), "timeout");
	outbound = must(socket(AF_INET6, SOCK_DGRAM, 0), "socket");
	if (inside)
		enter("/run/netns/inside");
	receiver = must(socket(AF_INET6, SOCK_DGRAM, 0), "socket");
	must(bind(receiver, (void *)&any, sizeof(any)), "bind");
	enter("/run/netns/outside");
	sender = open_link("outside", 0);
	must(setns(home, CLONE_NEWNET), "namespace");
}

static void stay_on_this_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus), "affinity");
}

static pid_t start(const char *command)
{
	pid_t pid = must(fork(), "fork");

	if (!pid)
		must(execlp("bash", "bash", "-ec", command, NULL), "bash");
	return pid;
}

static int take_flow(const struct entry *entry, void *flow)
{
	memcpy(flow, entry->key, sizeof(struct amq_flow));
	return 0;
}

int main(int argc, char **argv)
{
	bool inside = false, next_port = false, from_host = false;
	const char *command = NULL, *path = NULL;
	int option, flows, status = 0;
	unsigned long count = 1;
	pid_t child = 0;

	while ((option = getopt(argc, argv, "n:ps:t:oiw:x:")) != -1) {
		if (option == '?')
			return 2;
		count = option == 'n' ? strtoul(optarg, NULL, 10) : count;
		shape = option == 's' ? optarg : shape;
		path = option == 'w' ? optarg : path;
		command = option == 'x' ? optarg : command;
		next_port |= option == 'p';
		inside |= option == 'i';
		from_host |= option == 'o';
		if (option == 't' && tag_count < MAX_TAGS) {
			tags[tag_count][0] = htons(ETH_P_8021Q);
			tags[tag_count++][1] = htons(atoi(optarg));
		}
	}
	for (; shape_is("deep") && tag_count < MAX_TAGS; tag_count++)
		tags[tag_count][0] = htons(ETH_P_8021Q);
	flows = argc - optind;
	if (flows < 1 || flows > MAX_FLOWS)
		errx(2, "give from 1 to %d flows", MAX_FLOWS);
	for (int i = 0; i < flows; i++)
		if (entry_read(AMQ_KEY_FLOW, argv[optind + i], take_flow,
			       &streams[i].flow))
			return 2;
	if (path) {
		capture = pcap_dump_open(pcap_open_dead(DLT_EN10MB, ETH_FRAME_LEN), path);
		must(capture ? 0 : -1, path);
	}

	/* Fragments of an earlier run may still wait for others of their ID. */
	next_id = getpid() * BURST;
	open_sockets(inside);
	if (command)
		child = start(command);
	stay_on_this_cpu();
	for (unsigned long n = 0; child || n < count * flows; n++) {
		struct stream *s = &streams[n % flows];

		(from_host ? send_from_host : send_packet)(s);
		s->flow.sport = htons(ntohs(s->flow.sport) + next_port);
		if (n % BURST < BURST - 1)
			continue;
		collect();
		if (child && must(waitpid(child, &status, WNOHANG), "wait"))
			break;
	}
	collect();

	for (int i = 0; i < flows; i++)
		printf("%lu/%lu%c", streams[i].delivered, streams[i].sent,
		       i + 1 < flows ? ' ' : '\n');
	if (status)
		errx(2, "the command failed");
	return 0;
}
