/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation that ends amqctl, with status 2, if it fails. */
#ifndef AMQCTL_MEMORY_H
#define AMQCTL_MEMORY_H

#include <stddef.h>

void *must(void *allocated);
void *must_zalloc(size_t size);
void *must_resize(void *old, size_t count, size_t size);

/* Bytes that grow at the end. All zero is empty, and free() takes @data. */
struct buffer {
	unsigned char *data;
	size_t size;
	size_t room;
};

void buffer_reserve(struct buffer *b, size_t more);

/* Returns the @more bytes that it added. */
static inline void *buffer_extend(struct buffer *b, size_t more)
{
	if (b->room - b->size < more)
		buffer_reserve(b, more);
	b->size += more;
	return b->data + b->size - more;
}

#endif
