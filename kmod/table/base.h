/* SPDX-License-Identifier: GPL-2.0 */
/* How the table code refuses, allocates and copies. */
#ifndef AMQ_TABLE_BASE_H
#define AMQ_TABLE_BASE_H

#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/stringify.h>
#include <linux/types.h>

#include "compat.h"
#include "uapi/amq.h"

/* The bytes that a long loop handles between chances to yield. */
#define AMQ_PIECE 16384

/*
 * A function with a @why returns a negative error, and fills @why in. The text
 * is a constant sentence for the user. -ENOMEM needs none.
 */
struct amq_why {
	const char *text;
	enum amq_cause cause;
};

static inline int amq_refuse_for(struct amq_why *why, int err, enum amq_cause cause,
				 const char *text)
{
	*why = (struct amq_why){ text, cause };
	return err;
}

static inline int amq_refuse(struct amq_why *why, int err, const char *text)
{
	return amq_refuse_for(why, err, AMQ_CAUSE_OTHER, text);
}

/*
 * Zeroed memory of a size that the user chose. Asking for more than the
 * machine or the cgroup can spare must fail, and not wake the OOM killer.
 */
static inline void *amq_alloc(size_t size)
{
	void *memory;

	if (size >> PAGE_SHIFT && (long)(size >> PAGE_SHIFT) > si_mem_available())
		return NULL;
	memory = kvzalloc(size, GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (!memory)
		await_vmalloc_cleanup();
	return memory;
}

/*
 * GCC takes a function that only prefetches to have no effect, and drops calls
 * to it. The empty statement is an effect: without it, a batch on a large
 * cuckoo table runs at a quarter of the speed.
 */
static __always_inline void amq_prefetch(const void *at)
{
	__builtin_prefetch(at);
	asm volatile("");
}

/*
 * Beside the table's misses, the hardware's own prefetching of a long array of
 * keys falls behind. This makes vector lookups in a small table 60% faster.
 */
static __always_inline void amq_prefetch_keys(const u8 *key)
{
	amq_prefetch(key + 2048);
}

static inline void amq_copy(void *to, const void *from, size_t len)
{
	size_t at;

	for (at = 0; at < len; at += AMQ_PIECE) {
		memcpy(to + at, from + at, min_t(size_t, len - at, AMQ_PIECE));
		cond_resched();
	}
}

#endif
