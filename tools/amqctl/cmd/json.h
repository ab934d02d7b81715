/* SPDX-License-Identifier: GPL-2.0 */
/* JSON output. jansson allocates through checked(), so none of this fails. */
#ifndef AMQCTL_JSON_H
#define AMQCTL_JSON_H

#include <jansson.h>

#include "store/store.h"

/* A string of the user's text, escaped only if it is not UTF-8. */
static inline json_t *json_text(const char *text)
{
	json_t *value = json_string(text);
	char *safe = value ? NULL : escaped(text);

	value = value ?: json_string(safe);
	free(safe);
	return value;
}

/* A Unix time, or null for 0. */
static inline json_t *json_expiry(u32 time)
{
	return time ? json_integer(time) : json_null();
}

/* Prints and frees the element with the number @n of an array, which so can stream. */
static inline void json_print_element(size_t n, json_t *element)
{
	fputs(n ? ",\n  " : "[\n  ", stdout);
	json_dumpf(element, stdout, JSON_ENSURE_ASCII);
	json_decref(element);
}

static inline void json_end_array(size_t count)
{
	puts(count ? "\n]" : "[]");
}

json_t *filters_json(const struct buffer *infos);
json_t *attachments_json(const struct filter_info *info);

#endif
