/* SPDX-License-Identifier: GPL-2.0 */
/* What the stress program and its module agree on. */
#ifndef TESTING_AMQ_STRESS_H
#define TESTING_AMQ_STRESS_H

#include <linux/ioctl.h>
#include <linux/kernel.h>

#include "uapi/amq.h"

/* Addresses 0 up to this are in every filter throughout. */
#define STRESS_HELD 8192

/* What a writer adds, and deletes again, at one go. */
#define STRESS_BATCH 256

/* Every second address from 192.0.2.0 on, so that no two form a range. */
static inline __be32 nth_address(u32 n)
{
	return cpu_to_be32(0xc0000200 + 2 * n);
}

/* The file holds this filter, of the caller's namespace, until it is closed. */
struct stress_hold {
	char name[AMQ_MAX_NAME_LEN + 1];
	u32 writes;
};

/**
 * struct stress_round - one round of calls
 * @held: the first of the held addresses to look up
 * @own: a writer's first address, which no other writer uses
 * @lookups: out: from process context, with and without bottom halves
 * @interrupt_lookups: out: from a hard interrupt on the other CPUs
 * @adds: out: keys added, and then deleted
 * @missed: out: keys that should have been found, and were not
 */
struct stress_round {
	u32 held;
	u32 own;
	u32 lookups;
	u32 interrupt_lookups;
	u32 adds;
	u32 missed;
};

#define STRESS_HOLD	_IOW('q', 1, struct stress_hold)
#define STRESS_ROUND	_IOWR('q', 2, struct stress_round)

#endif
