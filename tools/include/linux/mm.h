/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_MM_H
#define SHIM_LINUX_MM_H

#include <limits.h>

#define PAGE_SHIFT 12
#define si_mem_available() LONG_MAX

#endif
