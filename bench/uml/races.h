/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the racing module. An int is 0 or an errno. */
#ifndef BENCH_UML_RACES_H
#define BENCH_UML_RACES_H

#include "bench/race.h"

/* Makes a contender of a namespace's hook. Its answer is whether the packet was dropped. */
int hook_open(struct contender *c, const char *name, int namespace_fd, bool ipv6, bool tracked);

int race_flood(const char *name, u32 rate, const struct contender *field, unsigned int count);

#endif
