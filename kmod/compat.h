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

#endif
