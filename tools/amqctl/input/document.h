/* SPDX-License-Identifier: GPL-2.0 */
/* A JSON document as an array of its values, each followed by those inside it. */
#ifndef AMQCTL_DOCUMENT_H
#define AMQCTL_DOCUMENT_H

#include <stdint.h>

#include "memory.h"

enum value_type {
	VALUE_NULL, VALUE_FALSE, VALUE_TRUE, VALUE_NUMBER, VALUE_STRING, VALUE_ARRAY, VALUE_OBJECT
};

struct value {
	uint32_t name, text;	/* places in the texts; 0 is "" */
	uint32_t size;		/* this value and all inside it */
	uint16_t senses;	/* of the name */
	uint8_t type;
};

/* It starts as zeros, may be read into again, and its buffers are the caller's to free. */
struct document {
	struct buffer values, texts;
};

/* What follows @v and all inside it. */
static inline struct value *value_after(struct value *v)
{
	return v + v->size;
}

struct lines;

/* Returns the outermost value, or NULL. in->number counts the line ends that it passed. */
struct value *document_read(struct document *doc, struct lines *in);

#endif
