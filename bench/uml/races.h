/* SPDX-License-Identifier: GPL-2.0 */
/* The races of the module. Each returns 0 or an errno. */
#ifndef BENCH_UML_RACES_H
#define BENCH_UML_RACES_H

#include "bench/race.h"

/* Where with_map leaves its map. */
#define MAP_FD 9

int race_keys(const char *name);
int race_hook(const char *name, const char *pool_path);

#endif
