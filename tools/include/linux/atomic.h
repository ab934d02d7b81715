/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_ATOMIC_H
#define SHIM_LINUX_ATOMIC_H

typedef long atomic_long_t;

#define atomic_long_read(v)	(*(v))
#define atomic_long_add(n, v)	(*(v) += (n))
#define atomic_long_sub(n, v)	(*(v) -= (n))

#endif
