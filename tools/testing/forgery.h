/* SPDX-License-Identifier: GPL-2.0 */
/* For tests that alter a snapshot, and then give it a right checksum. */
#ifndef TESTING_FORGERY_H
#define TESTING_FORGERY_H

#include <zlib.h>

#include "table/snapshot.h"

#define HEADER_SIZE	sizeof(struct amq_snapshot_header)
#define CRC_SIZE	4

/* The offset and the size of a field of the header. */
#define FIELD(name) { offsetof(struct amq_snapshot_header, name), \
		      sizeof(((struct amq_snapshot_header *)0)->name) }

/* With zlib's CRC, so that the checksum is not the work of the code under test. */
static inline void seal(void *data, size_t size)
{
	size -= CRC_SIZE;
	put_unaligned_le32(crc32(0, data, size), data + size);
}

#endif
