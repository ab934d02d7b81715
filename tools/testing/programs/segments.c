// SPDX-License-Identifier: GPL-2.0
/*
 * Sends one UDP packet that stands for eight, as segmentation offload does, from
 * port 1000 in the namespace "peer" to port 9 here. Prints how many arrived.
 *
 *   segments ADDRESS
 */
#include <err.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/udp.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>

#define SEGMENTS 8
#define SEGMENT_SIZE 1000

static int open_port(int family, const char *port)
{
	const struct addrinfo hints = { AI_PASSIVE, family, SOCK_DGRAM };
	int fd = socket(family, SOCK_DGRAM, 0);
	struct addrinfo *any;

	if (getaddrinfo(NULL, port, &hints, &any) || bind(fd, any->ai_addr, any->ai_addrlen))
		err(2, "port %s", port);
	return fd;
}

int main(int argc, char **argv)
{
	const struct addrinfo hints = { AI_NUMERICHOST, AF_UNSPEC, SOCK_DGRAM };
	static char data[SEGMENTS * SEGMENT_SIZE];
	struct pollfd receiver = { .events = POLLIN };
	int sender, arrived = 0, size = SEGMENT_SIZE;
	struct addrinfo *to;

	if (argc != 2 || getaddrinfo(argv[1], "9", &hints, &to))
		errx(2, "give an address");
	receiver.fd = open_port(to->ai_family, "9");
	if (setns(open("/run/netns/peer", O_RDONLY), CLONE_NEWNET))
		err(2, "peer");
	sender = open_port(to->ai_family, "1000");
	if (setsockopt(sender, SOL_UDP, UDP_SEGMENT, &size, sizeof(size)) ||
	    sendto(sender, data, sizeof(data), 0, to->ai_addr, to->ai_addrlen) < 0)
		err(2, "send");

	while (arrived < SEGMENTS && poll(&receiver, 1, 1000) > 0)
		arrived += recv(receiver.fd, data, sizeof(data), 0) == SEGMENT_SIZE;
	printf("%d\n", arrived);
	return 0;
}
