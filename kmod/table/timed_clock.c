// SPDX-License-Identifier: GPL-2.0
/*
 * A timed table has a clock of its own, which cannot be set. A snapshot ties it to Unix time,
 * so that bans go on ending while the machine is off. But Unix time can be behind, as on a
 * machine without a battery. Then it is not used, and each ban keeps what it had left.
 */
#include <linux/math64.h>

#include "timed.h"
#include "timed_slots.h"

/* The start of 2025. A clock that says less was never set. */
#define LEAST_UNIX_TIME	1735689600

/* Up to so many seconds, a clock that goes back is only being adjusted. */
#define ADJUSTMENT	60

s64 amq_timed_epoch(const struct amq_table *t)
{
	s64 boot = ktime_divns(ktime_mono_to_real(0) - ktime_mono_to_any(0, TK_OFFS_BOOT),
			       NSEC_PER_SEC);

	return boot - timed_of(t)->skew;
}

struct amq_timed_clock amq_timed_clock(const struct amq_table *t)
{
	struct amq_timed_clock clock = { amq_timed_epoch(t), now_of(t) };

	clock.is_behind = clock.epoch + clock.reading < LEAST_UNIX_TIME ||
			  clock.epoch + ADJUSTMENT < timed_of(t)->epoch;
	if (clock.is_behind)
		clock.epoch = timed_of(t)->epoch;
	return clock;
}

/* No ban is made for longer than the limit, so the clock has read at least this. */
static s64 least_reading(const struct amq_table *t)
{
	u32 latest = 0;
	u64 cursor = 0;
	struct slot s;
	size_t len;

	while (next_slot(t, &cursor, &s, &len))
		if (stamp_of(s) / 2 != NEVER)
			latest = max(latest, stamp_of(s) / 2);
	return (s64)latest - AMQ_MAX_LIFETIME - 1;
}

void amq_timed_set_clock(struct amq_table *t, struct amq_timed_clock saved)
{
	s64 now = now_of(t), wanted = now + amq_timed_epoch(t) - saved.epoch;

	/* The two clocks do not tick together, so they can differ by a second. */
	if (saved.is_behind || wanted + 1 < saved.reading)
		wanted = saved.reading;
	wanted = max(wanted, least_reading(t));
	/* The Unix clock may be far out, and the table's has to stay within a stamp. */
	timed_of(t)->skew += clamp_t(s64, wanted, 1, NEVER / 2) - now;
	timed_of(t)->epoch = max(saved.epoch, amq_timed_epoch(t));
}
