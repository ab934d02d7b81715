/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_CRC32_H
#define SHIM_LINUX_CRC32_H

#include <linux/types.h>
#include <zlib.h>

/* zlib inverts the state on the way in and out, and the kernel does not. */
static inline u32 crc32_le(u32 crc, const void *data, size_t len)
{
	return ~crc32_z(~crc, data, len);
}

#endif
