// SPDX-License-Identifier: GPL-2.0
/*
 * A flood of forged sources, with honest and heavy senders shuffled into it. The
 * contenders take the same packets, a turn at a time. A source counts as stopped
 * if any of its packets was dropped.
 */
#include <linux/bitmap.h>

#include "bench/keys.h"
#include "races.h"
#include "table/base.h"

/* Sources are numbered in this order. */
#define HEAVY	100
#define HONEST	10000
#define FORGED	10000000
#define SOURCES	(HEAVY + HONEST + FORGED)

#define TURN	5000

struct flood {
	u32 *senders;
	u32 packets;
	__be32 addresses[TURN];
	u8 dropped[TURN];
	unsigned long stopped[][BITS_TO_LONGS(SOURCES)];
};

static u32 packets_from(u32 source, u32 rate)
{
	return source < HEAVY ? 2 * rate : source < HEAVY + HONEST ? rate * 9 / 10 : 1;
}

/* Each new packet changes places with a random one, which shuffles them evenly. */
static void shuffle(struct flood *f, u32 rate)
{
	u32 source, left, other, i = 0;

	for (source = 0; source < SOURCES; source++) {
		for (left = packets_from(source, rate); left--; i++) {
			other = reciprocal_scale(nth_u64(i), i + 1);
			f->senders[i] = f->senders[other];
			f->senders[other] = source;
		}
	}
}

static void take_turns(struct flood *f, const char *name, u32 first,
		       const struct contender *field, unsigned int count)
{
	const u32 *senders = f->senders + first, packets = min_t(u32, f->packets - first, TURN);
	u32 i, c;
	u64 start;

	for (i = 0; i < packets; i++)
		f->addresses[i] = cpu_to_be32(nth_address(senders[i]));
	for (c = 0; c < count; c++) {
		start = race_nanoseconds();
		field[c].lookup(field[c].state, f->addresses, packets, f->dropped);
		race_record(name, field[c].name, "M/s", 1000ULL * packets,
			    race_nanoseconds() - start);
		for (i = 0; i < packets; i++)
			if (f->dropped[i])
				__set_bit(senders[i], f->stopped[c]);
		cond_resched();
	}
}

int race_flood(const char *name, u32 rate, const struct contender *field, unsigned int count)
{
	const u32 packets = HEAVY * packets_from(0, rate) + HONEST * packets_from(HEAVY, rate) +
			    FORGED;
	struct flood *f = amq_alloc(struct_size(f, stopped, count) + packets * sizeof(u32));
	u32 i, caught;

	if (!f)
		return -ENOMEM;
	f->senders = (u32 *)(f->stopped + count);
	f->packets = packets;
	shuffle(f, rate);
	for (i = 0; i < packets; i += TURN)
		take_turns(f, name, i, field, count);
	for (i = 0; i < count; i++) {
		if (field[i].accuracy == BLIND)
			continue;
		caught = bitmap_weight(f->stopped[i], HEAVY);
		race_record(name, field[i].name, "caught", caught, 1);
		race_record(name, field[i].name, "wronged",
			    bitmap_weight(f->stopped[i], SOURCES) - caught, 1);
	}
	kvfree(f);
	return 0;
}
