/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation. What fails has reported that, and returns NULL or -1. */
#ifndef AMQCTL_MEMORY_H
#define AMQCTL_MEMORY_H

#include <stdlib.h>
#include <string.h>

#include "message.h"

static inline void *checked(void *allocated)
{
	if (!allocated)
		fail("out of memory");
	return allocated;
}

/* Bytes that grow at the end. All zero is empty, and free() takes @data. */
struct buffer {
	unsigned char *data;
	size_t size;
	size_t room;
};

static inline int buffer_reserve(struct buffer *b, size_t more)
{
	size_t room = b->size + b->size / 2 + more;
	void *data;

	if (b->data && b->room - b->size >= more)
		return 0;
	data = checked(realloc(b->data, room ?: 1));
	if (!data)
		return -1;
	*b = (struct buffer){ data, b->size, room };
	return 0;
}

static inline int buffer_append(struct buffer *b, const void *data, size_t len)
{
	if (buffer_reserve(b, len))
		return -1;
	if (len)
		memcpy(b->data + b->size, data, len);
	b->size += len;
	return 0;
}

/* Walks a buffer that holds an array of what @item points to. */
#define for_each_in(item, buffer) \
	for (item = (void *)(buffer)->data; \
	     item && (unsigned char *)item < (buffer)->data + (buffer)->size; item++)

#endif
