/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation. Only a table may be refused its memory; any other lack ends the program. */
#ifndef AMQCTL_MEMORY_H
#define AMQCTL_MEMORY_H

#include <stdlib.h>
#include <string.h>

#include "message.h"

/* Passes the variable's address to @fn when its block ends. */
#define __cleanup(fn) __attribute__((cleanup(fn)))

static inline void *checked(void *allocated)
{
	if (!allocated)
		out_of_memory();
	return allocated;
}

/* Bytes that grow at the end. All zero is empty. */
struct buffer {
	unsigned char *data;
	size_t size;
	size_t room;
};

static inline void buffer_free(struct buffer *b)
{
	free(b->data);
	*b = (struct buffer){};
}

static inline void buffer_reserve(struct buffer *b, size_t more)
{
	if (b->data && b->room - b->size >= more)
		return;
	b->room = b->size + b->size / 2 + more;
	b->data = checked(realloc(b->data, b->room ?: 1));
}

static inline void buffer_append(struct buffer *b, const void *data, size_t len)
{
	buffer_reserve(b, len);
	if (len)
		memcpy(b->data + b->size, data, len);
	b->size += len;
}

static inline void buffer_sort(struct buffer *b, size_t each,
			       int (*order)(const void *, const void *))
{
	if (b->size)
		qsort(b->data, b->size / each, each, order);
}

/* Walks a buffer that holds an array of what @item points to. */
#define for_each_in(item, buffer) \
	for (item = (void *)(buffer)->data; \
	     item && (unsigned char *)item < (buffer)->data + (buffer)->size; item++)

#endif
