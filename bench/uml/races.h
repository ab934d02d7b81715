/* SPDX-License-Identifier: GPL-2.0 */
/* The races of the module. Each returns 0 or an errno. */
#ifndef BENCH_UML_RACES_H
#define BENCH_UML_RACES_H

#include "bench/race.h"

/* Where with_map leaves a hash map, and where any other. */
#define HASH_FD 8
#define MAP_FD 9

#ifdef __KERNEL__
#include <linux/bpf.h>

/* This kernel is built with -fno-builtin, which would make each memcpy() a call. */
static __always_inline bool trie_has(struct bpf_map *map, const void *addr, size_t len)
{
	struct {
		u32 bits;
		u8 addr[16];
	} key;

	key.bits = 8 * len;
	if (len == 4)
		__builtin_memcpy(key.addr, addr, 4);
	else
		__builtin_memcpy(key.addr, addr, 16);
	return map->ops->map_lookup_elem(map, &key);
}
#endif

int race_keys(const char *name);
int race_hook(const struct race *race);
int race_kfunc(const struct race *race);

#endif
