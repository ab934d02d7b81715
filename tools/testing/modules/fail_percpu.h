/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel injects no faults into the per-CPU allocator. In the debug build
 * of amq, each such allocation follows a slab one, and fails when that does.
 */
#include <linux/percpu.h>
#include <linux/slab.h>

static inline void __percpu *alloc_percpu_fallibly(size_t size, size_t align,
						   gfp_t gfp)
{
	void *decoy = kmalloc(1, gfp);

	if (!decoy)
		return NULL;
	kfree(decoy);
	return __alloc_percpu_gfp(size, align, gfp);
}

#undef __alloc_percpu_gfp
#define __alloc_percpu_gfp alloc_percpu_fallibly
