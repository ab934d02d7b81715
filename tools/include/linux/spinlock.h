/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_SPINLOCK_H
#define SHIM_LINUX_SPINLOCK_H

typedef struct {} spinlock_t;

#define spin_lock_init(lock)		((void)(lock))
#define spin_lock_bh(lock)		((void)(lock))
#define spin_lock_nested(lock, depth)	((void)(lock))
#define spin_unlock(lock)		((void)(lock))
#define spin_unlock_bh(lock)		((void)(lock))

#endif
