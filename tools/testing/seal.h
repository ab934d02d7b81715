/* SPDX-License-Identifier: GPL-2.0 */
/* For tests that alter a snapshot, and then give it a right checksum. */
#ifndef TESTING_SEAL_H
#define TESTING_SEAL_H

#include <linux/unaligned.h>
#include <zlib.h>

#define CRC_SIZE 4

/* With zlib's CRC, so that the checksum is not the work of the code under test. */
static inline void seal(void *data, size_t size)
{
	size -= CRC_SIZE;
	put_unaligned_le32(crc32(0, data, size), data + size);
}

#endif
