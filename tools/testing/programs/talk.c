// SPDX-License-Identifier: GPL-2.0
/*
 * Holds real TCP and UDP conversations across the network that network.bash builds.
 *
 *   talk [-x COMMAND] FLOW...
 *
 * A flow starts in whichever namespace has its source address. Each namespace listens on
 * its destination port, and on port 22 for what is forwarded there. For each flow it prints
 * what got through of a request and its reply: both, there, back or none.
 *
 *   -x  run the shell command after that, and print how a second exchange goes instead
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "input/address.h"

#define SPACES		3
#define MAX_FLOWS	16
#define FORWARDED_PORT	22

/* @request is the last datagram, whose addresses the reply takes. */
struct talk {
	struct amq_flow flow;
	int client, server;
	struct msghdr request;
	struct sockaddr_in6 peer;
	char control[CMSG_SPACE(sizeof(struct in6_pktinfo))];
};

static int spaces[SPACES], listeners[2 * SPACES * MAX_FLOWS], listener_count;
static const int on = 1;

static int must(int ret, const char *what)
{
	if (ret < 0)
		err(2, "%s", what);
	return ret;
}

static struct sockaddr_in6 address_of(const void *address, __be16 port)
{
	struct sockaddr_in6 a = { AF_INET6, port };

	memcpy(&a.sin6_addr, address, IPV6_LEN);
	return a;
}

/* Returns -1 if the address is not of that namespace, or is taken. */
static int bound(int space, __u8 proto, struct sockaddr_in6 at)
{
	const struct linger reset = { 1, 0 };
	int fd;

	must(setns(spaces[space], CLONE_NEWNET), "namespace");
	fd = must(socket(AF_INET6,
			 SOCK_NONBLOCK | (proto == IPPROTO_TCP ? SOCK_STREAM : SOCK_DGRAM),
			 0), "socket");
	must(setns(spaces[0], CLONE_NEWNET), "namespace");
	setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
	if (proto == IPPROTO_TCP)
		setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
	else
		setsockopt(fd, SOL_IPV6, IPV6_RECVPKTINFO, &on, sizeof(on));
	return bind(fd, (void *)&at, sizeof(at)) ? close(fd) - 1 : fd;
}

static void listen_on(__u8 proto, __be16 port)
{
	for (int space = 0; space < SPACES; space++) {
		int fd = bound(space, proto, address_of(&in6addr_any, port));

		listen(fd, MAX_FLOWS);
		listeners[listener_count++] = fd;
	}
}

/* A CPU has one queue for loopback and all veths. So each round lets all packets make a hop. */
static void settle(void)
{
	struct sockaddr_in6 self = address_of(&in6addr_loopback, htons(7));
	int fd = must(bound(0, IPPROTO_UDP, self), "loopback");
	char byte = 0;

	fcntl(fd, F_SETFL, 0);
	for (int hop = 0; hop < 8; hop++) {
		must(sendto(fd, &byte, 1, 0, (void *)&self, sizeof(self)), "loopback");
		must(recv(fd, &byte, 1, 0), "loopback");
	}
	close(fd);
}

static void open_talk(struct talk *t)
{
	struct sockaddr_in6 to = address_of(t->flow.dst, t->flow.dport);

	t->client = -1;
	t->server = -1;
	for (int space = 0; space < SPACES && t->client < 0; space++)
		t->client = bound(space, t->flow.proto, address_of(t->flow.src, t->flow.sport));
	must(t->client, "no namespace has the source address");
	/* What is dropped on its way out gives an error, which is an outcome like any other. */
	if (connect(t->client, (void *)&to, sizeof(to)))
		settle();
	for (int i = 0; i < listener_count && t->server < 0; i++)
		t->server = accept4(listeners[i], NULL, NULL, SOCK_NONBLOCK);
}

static bool receives_request(struct talk *t, struct iovec *byte)
{
	struct msghdr m = { &t->peer, sizeof(t->peer), byte, 1, t->control, sizeof(t->control) };

	if (t->flow.proto == IPPROTO_TCP)
		return recv(t->server, byte->iov_base, 1, 0) > 0;
	for (int i = 0; i < listener_count; i++) {
		if (recvmsg(listeners[i], &m, 0) > 0) {
			t->server = listeners[i];
			t->request = m;
			return true;
		}
	}
	return false;
}

static const char *exchange(struct talk *t)
{
	char byte = 0;
	struct iovec data = { &byte, 1 };
	bool there, back;

	send(t->client, &byte, 1, MSG_NOSIGNAL);
	settle();
	there = receives_request(t, &data);
	t->request.msg_iov = &data;
	t->request.msg_iovlen = 1;
	sendmsg(t->server, &t->request, MSG_NOSIGNAL);
	settle();
	back = recv(t->client, &byte, 1, 0) > 0;
	return there ? back ? "both" : "there" : back ? "back" : "none";
}

static int take_flow(const struct entry *entry, void *flow)
{
	memcpy(flow, entry->key, sizeof(struct amq_flow));
	return 0;
}

int main(int argc, char **argv)
{
	const char *command = argc > 2 && !strcmp(argv[1], "-x") ? argv[2] : NULL;
	char **flows = argv + (command ? 3 : 1);
	int count = argv + argc - flows;
	static struct talk talks[MAX_FLOWS];
	cpu_set_t cpus;

	if (count < 1 || count > MAX_FLOWS)
		errx(2, "give from 1 to %d flows", MAX_FLOWS);
	spaces[0] = must(open("/proc/self/ns/net", O_RDONLY), "namespace");
	spaces[1] = must(open("/run/netns/inside", O_RDONLY), "inside");
	spaces[2] = must(open("/run/netns/outside", O_RDONLY), "outside");
	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus), "affinity");

	for (int i = 0; i < count; i++) {
		if (entry_read(AMQ_KEY_FLOW, flows[i], take_flow, &talks[i].flow))
			return 2;
		listen_on(talks[i].flow.proto, talks[i].flow.dport);
		listen_on(talks[i].flow.proto, htons(FORWARDED_PORT));
	}
	for (int i = 0; command && i < count; i++) {
		open_talk(&talks[i]);
		if (strcmp(exchange(&talks[i]), "both"))
			errx(2, "%s does not work to begin with", flows[i]);
	}
	if (command && system(command))
		errx(2, "the command failed");
	for (int i = 0; i < count; i++) {
		if (!command)
			open_talk(&talks[i]);
		printf("%s%c", exchange(&talks[i]), i + 1 < count ? ' ' : '\n');
	}
	return 0;
}
