/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_UNALIGNED_H
#define SHIM_LINUX_UNALIGNED_H

#include <linux/kernel.h>
#include <string.h>

#define UNALIGNED(order, bits)						\
static inline u##bits get_unaligned_##order##bits(const void *at)	\
{									\
	u##bits raw;							\
									\
	memcpy(&raw, at, sizeof(raw));					\
	return order##bits##toh(raw);					\
}									\
									\
static inline void put_unaligned_##order##bits(u##bits value, void *at)	\
{									\
	u##bits raw = hto##order##bits(value);				\
									\
	memcpy(at, &raw, sizeof(raw));					\
}

UNALIGNED(le, 16)
UNALIGNED(le, 32)
UNALIGNED(le, 64)
UNALIGNED(be, 16)
UNALIGNED(be, 32)
UNALIGNED(be, 64)

#endif
