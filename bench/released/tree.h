/* SPDX-License-Identifier: GPL-2.0 */
/* The set code of one source tree, behind types that do not depend on the tree. */
#ifndef BENCH_RELEASED_TREE_H
#define BENCH_RELEASED_TREE_H

#include <linux/types.h>

/**
 * struct tree - calls on sets
 * @name: what the figures call it
 * @open: makes a set of a snapshot, for keys of @len bytes; or returns NULL
 * @close: frees a set
 * @range_bytes: the memory of its ranges
 * @single: looks keys up one by one
 * @batch: looks them up with one call
 * @add_single: adds keys one by one, and returns how many went in
 * @add_batch: likewise, with one call
 */
struct tree {
	const char *name;
	void *(*open)(const void *snapshot, size_t size, size_t len);
	void (*close)(void *set);
	size_t (*range_bytes)(void *set);
	void (*single)(void *set, const void *keys, u32 count, u8 *answers);
	void (*batch)(void *set, const void *keys, u32 count, u8 *answers);
	u32 (*add_single)(void *set, const void *keys, u32 count);
	u32 (*add_batch)(void *set, const void *keys, u32 count);
};

extern const struct tree new_tree, released_tree;

#endif
