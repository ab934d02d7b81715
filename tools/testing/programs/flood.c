// SPDX-License-Identifier: GPL-2.0
/*
 * flood RATE FORGED: sends a flood into the network that network.bash builds, from both
 * CPUs at once, and in both families. FORGED sources send a packet each. 100 honest ones
 * send nine tenths of RATE, and 20 heavy ones twice RATE, half of it from each CPU.
 *
 * The honest are 198.18.1.N, the heavy 198.18.2.N, and the forged in 198.19.0.0/16. In
 * IPv6 those four bytes follow 2001:db8::.
 */
#include <err.h>
#include <fcntl.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netpacket/packet.h>
#include <linux/if_ether.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>

#include <unistd.h>

#define HONEST	100
#define HEAVY	20
#define CPUS	2

static int link_fd;

static void send_header(uint16_t type, const void *header, size_t len)
{
	struct sockaddr_ll to = { AF_PACKET, htons(type), .sll_halen = ETH_ALEN,
				  .sll_addr = { 2, [5] = 1 } };
	static int ifindex;

	ifindex = ifindex ?: (int)if_nametoindex("outside");
	to.sll_ifindex = ifindex;
	/* A veth says so when its peer has dropped the frame. */
	sendto(link_fd, header, len, 0, (void *)&to, sizeof(to));
}

/* They carry nothing and are for nobody, so that no reply comes. */
static void send_from(uint32_t source)
{
	struct iphdr ip = { .version = 4, .ihl = 5, .tot_len = htons(sizeof(ip)), .ttl = 9,
			    .protocol = IPPROTO_NONE, .saddr = htonl(source),
			    .daddr = htonl(INADDR_ALLRTRS_GROUP) };
	struct ip6_hdr ip6 = { .ip6_src.s6_addr = { 0x20, 0x01, 0x0d, 0xb8 },
			       .ip6_dst.s6_addr = { 0xff, 0x02, [15] = 0x77 } };
	uint32_t sum = 0;

	for (size_t i = 0; i < sizeof(ip) / 2; i++)
		sum += ((uint16_t *)&ip)[i];
	sum = (sum & 0xffff) + (sum >> 16);
	ip.check = ~(sum + (sum >> 16));
	send_header(ETH_P_IP, &ip, sizeof(ip));
	ip6.ip6_vfc = 6 << 4;
	ip6.ip6_nxt = IPPROTO_NONE;
	ip6.ip6_src.s6_addr32[3] = ip.saddr;
	send_header(ETH_P_IPV6, &ip6, sizeof(ip6));
}

static void send_share(int cpu, int rate, int forged)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(2, "CPU %d", cpu);
	for (int round = 0; round < rate; round++) {
		for (int i = 0; i < HEAVY; i++)
			send_from(0xc6120200 + i);
		for (int i = 0; i < HONEST && round < rate * 9 / 10; i++)
			if ((round + i) % CPUS == cpu)
				send_from(0xc6120100 + i);
		for (int i = CPUS * round + cpu; i < forged; i += CPUS * rate)
			send_from(0xc6130000 + i);
	}
}

int main(int argc, char **argv)
{
	int status;

	if (argc != 3 || atoi(argv[2]) > 65536)
		errx(2, "usage: flood RATE FORGED");
	if (setns(open("/run/netns/outside", O_RDONLY), CLONE_NEWNET))
		err(2, "outside");
	link_fd = socket(AF_PACKET, SOCK_DGRAM, 0);
	if (!fork()) {
		send_share(1, atoi(argv[1]), atoi(argv[2]));
		return 0;
	}
	send_share(0, atoi(argv[1]), atoi(argv[2]));
	return wait(&status) < 0 || status ? 2 : 0;
}
