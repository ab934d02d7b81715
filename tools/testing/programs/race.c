// SPDX-License-Identifier: GPL-2.0
/*
 *   race prepare        makes the filters, and prints the addresses they hold
 *   race SECONDS SEED   races lookups against every sort of change
 *
 * A thread for each job draws its steps from the seed; how they interleave is
 * up to the scheduler. Every filter has the held addresses throughout:
 *
 *   live, spare       exact; reloaded, grown, swapped and deleted from
 *   mixed             reloaded as each kind in turn, so never deleted from
 *   timed             grows, expires and is swept, under a module that writes
 *   ranges            has the held keys as ranges, whose gaps open and close
 *   cuckoo, semisort  nearly full, so that adds keep moving the held keys
 *
 * It needs the module amq_stress.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/ioctl.h>

#include "snapshots.h"

#define KINDS AMQ_KIND_WINDOW

/* Each writer has addresses of its own, past the held ones. */
enum writer { MODULE_WRITER = 1, NETLINK_WRITER, GROWER };

enum counter {
	LOOKUPS, MODULE_LOOKUPS, INTERRUPT_LOOKUPS, ADDS, DELETES, GROWTHS, RELOADS,
	SWAPS, RANGE_EDITS, SAVES, ATTACHES, DETACHES, NAMESPACES, BANS, COUNTERS
};

static const char *const counter_names[COUNTERS] = {
	"netlink lookups", "module lookups", "interrupt lookups", "adds", "deletes",
	"growths", "reloads", "swaps", "range edits", "saves", "attaches",
	"detaches", "namespace exits", "bans",
};

static const char *const filters[] = { "cuckoo", "semisort", "timed", "live", "mixed", "ranges" };

struct worker {
	void (*step)(struct worker *w);
	struct client *client;
	unsigned int seed;
	pthread_t thread;
};

static struct blob snapshots[KINDS + 1];
static atomic_ulong counts[COUNTERS];
static atomic_bool stop;

static u32 draw(struct worker *w, u32 below)
{
	return rand_r(&w->seed) % below;
}

static const char *any_filter(struct worker *w)
{
	return filters[draw(w, ARRAY_SIZE(filters))];
}

static void look_up(struct worker *w)
{
	const char *name = any_filter(w);
	const u32 count = 2048;
	struct client *c = w->client;

	succeeds(c, send_addresses(c, AMQ_CMD_TEST, name,
				   draw(w, STRESS_HELD - count + 1), count));
	if (memchr(nla_data(c->attrs[AMQ_A_ANSWERS]), AMQ_NO, count))
		errx(1, "a lookup in %s missed a held key", name);
	counts[LOOKUPS] += count;
}

static int hold(const char *name, bool writes)
{
	struct stress_hold request = { .writes = writes };
	int fd = open("/dev/amq_stress", O_RDWR);

	strcpy(request.name, name);
	if (fd < 0 || ioctl(fd, STRESS_HOLD, &request))
		err(1, "amq_stress cannot get %s", name);
	return fd;
}

static void call_and_release(struct worker *w, int fd, const char *name)
{
	for (int i = 0; i < 4; i++) {
		struct stress_round r = { draw(w, STRESS_HELD),
					  MODULE_WRITER * STRESS_HELD + draw(w, 4096) };

		check(!ioctl(fd, STRESS_ROUND, &r));
		if (r.missed)
			errx(1, "the module missed %u keys of %s", r.missed, name);
		counts[MODULE_LOOKUPS] += r.lookups;
		counts[INTERRUPT_LOOKUPS] += r.interrupt_lookups;
		counts[ADDS] += r.adds;
		counts[DELETES] += r.adds;
	}
	close(fd);
}

static void call(struct worker *w)
{
	u32 i = draw(w, ARRAY_SIZE(filters));

	call_and_release(w, hold(filters[i], i < 3), filters[i]);
}

static void add_and_delete(struct worker *w)
{
	u32 i = draw(w, 4), first = NETLINK_WRITER * STRESS_HELD + draw(w, 4096);
	struct client *c = w->client;
	u32 added;
	int error;

	error = send_addresses(c, AMQ_CMD_ADD, filters[i], first, STRESS_BATCH);
	check(!error || (error == ENOSPC && i < 2));
	added = reply_u32(c, AMQ_A_DONE);
	succeeds(c, send_addresses(c, AMQ_CMD_DEL, filters[i], first, added));
	/* A reload of "live" may have taken the keys away. */
	check(i == 3 || reply_u32(c, AMQ_A_DONE) == added);
	counts[ADDS] += added;
	counts[DELETES] += reply_u32(c, AMQ_A_DONE);
}

static void reload(struct client *c, const char *name, enum amq_op op, int kind)
{
	succeeds(c, apply(c, name, op, snapshots[kind]));
	counts[RELOADS]++;
}

static void regrow(struct client *c)
{
	const struct amq_snapshot_header *header;

	reload(c, "live", AMQ_OP_LOAD, AMQ_KIND_EXACT);
	succeeds(c, send_addresses(c, AMQ_CMD_ADD, "live", GROWER * STRESS_HELD, 1024));
	counts[ADDS] += reply_u32(c, AMQ_A_DONE);
	succeeds(c, ask(c, AMQ_CMD_GET, ATTRS(NAMED("live"))));
	header = nla_data(c->attrs[AMQ_A_HEADER]);
	counts[GROWTHS] += get_unaligned_le32(&header->shape.capacity) >= 2 * STRESS_HELD;
}

static void replace(struct worker *w)
{
	struct blob ranges = make_ranges(draw(w, 128), 128 + draw(w, 128));
	int kind = 1 + draw(w, KINDS);
	struct client *c = w->client;

	regrow(c);
	succeeds(c, ask(c, AMQ_CMD_SWAP,
			ATTRS(NAMED("live"), { AMQ_A_OTHER, .text = "spare" })));
	counts[SWAPS]++;

	reload(c, "mixed", AMQ_OP_RESTORE, kind);
	if (kind == AMQ_KIND_BLOCK)
		succeeds(c, apply(c, "mixed", AMQ_OP_UNION, snapshots[kind]));
	if (kind == AMQ_KIND_BLOOM)
		succeeds(c, ask(c, AMQ_CMD_COMPRESS,
				ATTRS(NAMED("mixed"), { AMQ_A_PERCENT, 10 })));
	succeeds(c, apply(c, "live", AMQ_OP_ADD_RANGES + draw(w, 3), ranges));
	counts[RANGE_EDITS]++;
	free(ranges.data);
}

/* Commits up to @count ranges of one address, from @first on and two apart. */
static void edit_addresses(struct client *c, enum amq_op op, u32 first, u32 count)
{
	__be32 list[2 + 2 * 1024] = {};
	u32 i;

	count = min(count, 1024U);
	put_unaligned_le32(count, list);
	for (i = 0; i < 2 * count; i++)
		list[2 + i] = cpu_to_be32(first + i / 2 * 2);
	succeeds(c, ask(c, AMQ_CMD_COMMIT,
			ATTRS(NAMED("ranges"), { AMQ_A_OP, op },
			      { AMQ_A_DATA, .data = list, .len = 8 + 8 * count })));
}

/* Closing the gaps between held keys empties nodes, and opening them splits nodes. */
static void edit_gaps(struct worker *w)
{
	edit_addresses(w->client, AMQ_OP_ADD_RANGES + draw(w, 2),
		       be32_to_cpu(nth_address(draw(w, STRESS_HELD))) + 1, 1 << draw(w, 10));
	counts[RANGE_EDITS]++;
	usleep(5000);
}

static void ban(struct worker *w)
{
	struct amq_entry entries[512];
	struct client *c = w->client;

	for (u32 i = 0; i < ARRAY_SIZE(entries); i++) {
		entries[i] = (struct amq_entry){ { 10, draw(w, 256), draw(w, 256) }, i % 4 ? 4 : 16,
						 24 + draw(w, 9), AMQ_ENTRY_ADD, .time = 1 };
	}
	succeeds(c, ask(c, AMQ_CMD_ENTRIES,
			ATTRS(NAMED("timed"),
			      { AMQ_A_ENTRIES, .data = entries, .len = sizeof(entries) })));
	counts[BANS] += reply_u32(c, AMQ_A_DONE);
	succeeds(c, ask(c, AMQ_CMD_GET, ATTRS(NAMED("timed"))));
	usleep(50000);
}

static void save_and_search(struct worker *w)
{
	const char *name = any_filter(w);
	struct amq_why why;
	struct blob b = save(w->client, name);
	struct amq_contents parts;

	if (amq_snapshot_decode(b.data, b.size, &parts, &why))
		errx(1, "saving %s: %s", name, why.text);
	for (u32 i = 0; i < STRESS_HELD; i++) {
		__be32 key = nth_address(i);

		if (!amq_contents_find(&parts, &key, sizeof(key)))
			errx(1, "a snapshot of %s lacks a held key", name);
	}
	amq_contents_free(&parts);
	free(b.data);
	counts[SAVES]++;
}

static void attach_and_detach(struct worker *w)
{
	struct client *c = w->client;

	for (u32 left = 1 + draw(w, 2); left; left--, counts[ATTACHES]++)
		succeeds(c, attach(c, "mixed", "wan"));
	succeeds(c, ask(c, AMQ_CMD_DETACH, ATTRS(NAMED("mixed"))));
	counts[DETACHES]++;
}

/* The module goes on using a filter while its namespace is taken down. */
static void come_and_go(struct worker *w)
{
	int fd, home = open("/proc/thread-self/ns/net", O_RDONLY);
	struct client *c;

	check(!unshare(CLONE_NEWNET));
	c = client_open();
	reload(c, "doomed", AMQ_OP_RESTORE, 1 + draw(w, KINDS));
	succeeds(c, attach(c, "doomed", "wan"));
	upload(c, snapshots[AMQ_KIND_BLOCK]);
	fd = hold("doomed", false);
	client_close(c);
	check(!setns(home, CLONE_NEWNET) && !close(home));
	for (u32 left = draw(w, 8); left; left--) {
		call_and_release(w, dup(fd), "doomed");
		usleep(50000);
	}
	close(fd);
	counts[NAMESPACES]++;
}

static void *work(void *data)
{
	struct worker *w = data;

	w->client = client_open();
	do
		w->step(w);
	while (!stop);
	return NULL;
}

static bool all_happened(void)
{
	for (int i = 0; i < COUNTERS; i++)
		if (!counts[i])
			return false;
	return true;
}

static void race(unsigned int seconds, unsigned int seed)
{
	struct worker workers[] = {
		{ look_up }, { call }, { add_and_delete }, { replace },
		{ save_and_search }, { attach_and_detach }, { come_and_go }, { edit_gaps }, { ban },
	};

	for (size_t i = 0; i < ARRAY_SIZE(workers); i++) {
		workers[i].seed = seed * ARRAY_SIZE(workers) + i;
		check(!pthread_create(&workers[i].thread, NULL, work, &workers[i]));
	}
	sleep(seconds);
	/* On a crowded host, the slowest job may need longer for its first step. */
	for (int grace = 60; grace && !all_happened(); grace--)
		sleep(1);
	stop = true;
	for (size_t i = 0; i < ARRAY_SIZE(workers); i++)
		check(!pthread_join(workers[i].thread, NULL));

	for (int i = 0; i < COUNTERS; i++)
		printf("%lu %s%s", counts[i], counter_names[i],
		       i + 1 < COUNTERS ? ", " : "\n");
	check(all_happened());
}

static void prepare(void)
{
	struct client *c = client_open();

	reload(c, "live", AMQ_OP_RESTORE, AMQ_KIND_EXACT);
	reload(c, "spare", AMQ_OP_RESTORE, AMQ_KIND_EXACT);
	reload(c, "mixed", AMQ_OP_RESTORE, AMQ_KIND_BLOCK);
	reload(c, "cuckoo", AMQ_OP_RESTORE, AMQ_KIND_CUCKOO);
	reload(c, "semisort", AMQ_OP_RESTORE, AMQ_KIND_SEMISORT);
	succeeds(c, apply(c, "timed", AMQ_OP_RESTORE,
			  make_snapshot(make_shape(AMQ_KIND_TIMED, STRESS_HELD),
					STRESS_HELD, false)));
	succeeds(c, create(c, "ranges", make_shape(AMQ_KIND_EXACT, 1)));
	for (u32 i = 0; i < STRESS_HELD; i += 1024)
		edit_addresses(c, AMQ_OP_ADD_RANGES, be32_to_cpu(nth_address(i)), 1024);
	for (u32 i = 0; i < STRESS_HELD; i++)
		puts(inet_ntoa((struct in_addr){ nth_address(i) }));
}

int main(int argc, char **argv)
{
	for (int kind = 1; kind <= KINDS; kind++)
		snapshots[kind] = make_snapshot(make_shape(kind, STRESS_HELD),
						STRESS_HELD, true);
	if (argc == 2 && !strcmp(argv[1], "prepare"))
		prepare();
	else if (argc == 3)
		race(atoi(argv[1]), atoi(argv[2]));
	else
		errx(2, "usage: race prepare | race SECONDS SEED");
	return 0;
}
