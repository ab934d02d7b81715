/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_MUTEX_H
#define SHIM_LINUX_MUTEX_H

struct mutex {};

#define mutex_init(mutex)	((void)(mutex))
#define mutex_destroy(mutex)	((void)(mutex))
#define lockdep_assert_held(lock) ((void)(lock))

#endif
