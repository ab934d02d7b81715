// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "memory.h"
#include "message.h"

void *must(void *allocated)
{
	if (!allocated) {
		fail("out of memory");
		exit(2);
	}
	return allocated;
}

void *must_zalloc(size_t size)
{
	return must(calloc(1, size ?: 1));
}

void *must_resize(void *old, size_t count, size_t size)
{
	return must(reallocarray(old, count ?: 1, size));
}

void buffer_reserve(struct buffer *b, size_t more)
{
	b->room = b->size + b->size / 2 + more;
	b->data = must_resize(b->data, b->room, 1);
}
