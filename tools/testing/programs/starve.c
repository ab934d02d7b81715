// SPDX-License-Identifier: GPL-2.0
/*
 * Fails each allocation of each sample request in turn. The request must
 * either do all of its work, or fail for lack of memory and do none.
 *
 * kvmalloc() gets over one failure by turning to vmalloc(). So where a request
 * survives, it runs again with the next allocation failing as well.
 */
#include <fcntl.h>

#include "samples.h"

#define FAILSLAB "/sys/kernel/debug/failslab/"

enum outcome { UNTOUCHED, SURVIVED, REFUSED, REFUSED_BY_NETLINK, ACK_LOST, OUTCOMES };

static int fail_nth, fail_times;
static struct blob before, after;

static void set(int fd, int value)
{
	char text[16];
	int len = sprintf(text, "%d", value);

	check(write(fd, text, len) == len);
}

/* Once fail-nth has run out, failslab goes on for what is left of its times. */
static bool transmit_starved(struct client *c, struct nl_msg *msg, int nth,
			     int times, int *error)
{
	char left[16];

	set(fail_nth, nth);
	set(fail_times, times);
	*error = transmit(c, msg);
	set(fail_times, 0);
	check(pread(fail_nth, left, sizeof(left), 0) > 0);
	set(fail_nth, 0);
	return *left == '0';
}

static enum outcome attempt(struct client *c, const struct sample *s, int nth,
			    int times)
{
	struct nl_msg *msg = compose(c, s->cmd, s->flags, s->attrs);
	enum outcome outcome;
	struct blob state;
	bool failed, right;
	int error;

	set_up_socket(c, s);
	failed = transmit_starved(c, msg, nth, times, &error);
	error = error ?: collect(c);
	nlmsg_free(msg);
	/* A dump for which netlink had no buffer goes on when it is read. */
	while (recv(nl_socket_get_fd(c->sock), NULL, 0, MSG_DONTWAIT) >= 0)
		;

	if (c->ack_lost)
		outcome = ACK_LOST;
	else if (!error)
		outcome = failed ? SURVIVED : UNTOUCHED;
	else if (error == ENOMEM && strstr(c->why, "out of memory"))
		outcome = REFUSED;
	else if ((error == ENOMEM || error == ENOBUFS) && !*c->why)
		outcome = REFUSED_BY_NETLINK;
	else
		errx(1, "%s, allocation %d: %s '%s'", s->what, nth,
		     strerrorname_np(error), c->why);

	state = read_state(c);
	right = same(state, error ? before : after) ||
		(outcome == ACK_LOST && same(state, after));
	if (!right)
		errx(1, "%s, allocation %d: wrong contents after %s", s->what, nth,
		     strerrorname_np(error));
	if (!same(state, before))
		set_up_filters(c, s);
	free(state.data);
	return outcome;
}

static bool only_looks(const struct sample *s)
{
	return s->cmd == AMQ_CMD_GET || s->cmd == AMQ_CMD_TEST ||
	       s->cmd == AMQ_CMD_UPLOAD || s->cmd == AMQ_CMD_SAVE ||
	       s->cmd == AMQ_CMD_DOWNLOAD || s->cmd == AMQ_CMD_EXPLAIN;
}

static bool allocates(const struct sample *s)
{
	return s->cmd != AMQ_CMD_DESTROY && s->cmd != AMQ_CMD_RENAME &&
	       !s->flags && !(s->needs & BEGUN);
}

static void starve(struct client *c, const struct sample *s, unsigned int *counts)
{
	unsigned int refused = counts[REFUSED];
	enum outcome outcome;
	int nth = 0;

	set_up_filters(c, s);
	before = read_state(c);
	set_up_socket(c, s);
	succeeds(c, ask_with(c, s->cmd, s->flags, s->attrs));
	after = read_state(c);
	check(same(before, after) == only_looks(s));
	set_up_filters(c, s);

	do {
		outcome = attempt(c, s, ++nth, 1);
		counts[outcome]++;
		if (outcome == SURVIVED)
			counts[attempt(c, s, nth, 2)]++;
	} while (outcome != UNTOUCHED);

	refused = counts[REFUSED] - refused;
	printf("%s: %d allocations, %u refusals\n", s->what, nth - 1, refused);
	check(!!refused == allocates(s));
	free(before.data);
	free(after.data);
}

static void allocations(struct client *c)
{
	unsigned int counts[OUTCOMES] = {};

	/* Slabs get new pages at chance moments, which would shift the count. */
	write_file("/sys/kernel/debug/fail_page_alloc/min-order", "64");
	write_file(FAILSLAB "times", "0");
	write_file(FAILSLAB "ignore-gfp-wait", "N");
	write_file(FAILSLAB "task-filter", "Y");
	write_file(FAILSLAB "probability", "100");
	write_file("/proc/thread-self/make-it-fail", "1");
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	fail_times = open(FAILSLAB "times", O_WRONLY);

	samples_init();
	for (const struct sample *s = samples; s->what; s++)
		starve(c, s, counts);
	write_file(FAILSLAB "probability", "0");
	printf("starved %u requests: amq refused %u, netlink refused %u and lost the ack of %u, and %u survived\n",
	       counts[REFUSED] + counts[REFUSED_BY_NETLINK] + counts[ACK_LOST] +
	       counts[SURVIVED], counts[REFUSED], counts[REFUSED_BY_NETLINK],
	       counts[ACK_LOST], counts[SURVIVED]);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "allocations", allocations },
		{}
	};

	return run_cases(argv, cases);
}
