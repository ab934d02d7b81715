/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_ATOMIC_H
#define SHIM_LINUX_ATOMIC_H

#include <linux/kernel.h>

typedef long atomic_long_t;

#define atomic_long_read(v)	(*(v))
#define atomic_long_add(n, v)	(*(v) += (n))
#define atomic_long_sub(n, v)	(*(v) -= (n))

/* The rest are truly atomic, so that threads can test the table of rates. */
typedef struct {
	int counter;
} atomic_t;

typedef struct {
	s64 counter __aligned(8);
} atomic64_t;

#define smp_rmb() __atomic_thread_fence(__ATOMIC_ACQUIRE)

/* The kernel's exchanges order plain accesses too, and C's do not. */
#define fully_ordered(exchange) ({			\
	typeof(exchange) result = (exchange);		\
							\
	__atomic_thread_fence(__ATOMIC_ACQ_REL);	\
	result;						\
})

#define atomic_read(v)			READ_ONCE((v)->counter)
#define atomic_read_acquire(v)		smp_load_acquire(&(v)->counter)
#define atomic_set_release(v, n)	smp_store_release(&(v)->counter, n)
#define atomic_try_cmpxchg(v, old, n)					\
	fully_ordered(__atomic_compare_exchange_n(&(v)->counter, old, n, false, \
						  __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))

#define atomic64_read		atomic_read
#define atomic64_read_acquire	atomic_read_acquire
#define atomic64_set_release	atomic_set_release
#define atomic64_try_cmpxchg	atomic_try_cmpxchg
#define atomic64_xchg(v, n)	\
	fully_ordered(__atomic_exchange_n(&(v)->counter, n, __ATOMIC_SEQ_CST))

#endif
