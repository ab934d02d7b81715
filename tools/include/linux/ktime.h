/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_KTIME_H
#define SHIM_LINUX_KTIME_H

#include <time.h>

/* A file has no boot, so its clock is the Unix time. */
#define ktime_get_boottime_seconds()	((s64)time(NULL))
#define ktime_get_real_seconds()	((s64)time(NULL))
#define ktime_mono_to_real(mono)	0
#define ktime_mono_to_any(mono, clock)	0
#define ktime_divns(time, unit)		(time)

#endif
