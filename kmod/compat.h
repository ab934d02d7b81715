/* SPDX-License-Identifier: GPL-2.0 */
/* Every test of the kernel's version is in this file. */
#ifndef AMQ_COMPAT_H
#define AMQ_COMPAT_H

#include <linux/version.h>

#if defined(__KERNEL__) && LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#include <asm/unaligned.h>
#else
#include <linux/unaligned.h>
#endif

#if defined(__KERNEL__) && LINUX_VERSION_CODE < KERNEL_VERSION(6, 17, 0)
#define system_dfl_wq system_unbound_wq
#endif

#if !defined(__KERNEL__) || LINUX_VERSION_CODE < KERNEL_VERSION(6, 19, 0)
static inline void await_vmalloc_cleanup(void) {}
#else
#include <linux/delay.h>
#include <linux/sizes.h>
#include <linux/slab.h>

/*
 * A failed vmalloc() leaves its pages to a worker that a module cannot flush.
 * Until that has run the cgroup is full, and the caller's next page fault would
 * kill it. So wait until the cgroup has room, for about a second at most.
 */
static inline void await_vmalloc_cleanup(void)
{
	void *room = NULL;
	int tries;

	for (tries = 0; !room && tries < 50; tries++) {
		msleep(20);
		room = kmalloc(SZ_1M, GFP_KERNEL_ACCOUNT | __GFP_NORETRY | __GFP_NOWARN);
	}
	kfree(room);
}
#endif

#if defined(__KERNEL__) && LINUX_VERSION_CODE < KERNEL_VERSION(6, 9, 0)
#include <linux/btf_ids.h>

/* Distributions have backported it. */
#ifndef BTF_KFUNCS_START
#define BTF_KFUNCS_START BTF_SET8_START
#define BTF_KFUNCS_END BTF_SET8_END
#endif
#endif

#ifdef CONFIG_AMQ_NEON
#include <asm/neon.h>
#include <asm/simd.h>

/* Where a NEON section can be preempted, may_use_simd() misses an open one. */
#ifdef TIF_KERNEL_FPSTATE
#define neon_usable() (may_use_simd() && !test_thread_flag(TIF_KERNEL_FPSTATE))
#else
#define neon_usable() may_use_simd()
#endif

#ifdef scoped_ksimd
#define with_neon(call) ({ scoped_ksimd() call; })
#else
#define with_neon(call) ({ kernel_neon_begin(); call; kernel_neon_end(); })
#endif
#endif

#endif
