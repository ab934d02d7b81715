/* SPDX-License-Identifier: GPL-2.0 */
/* What the libFuzzer targets share. A broken promise is a failed assert(). */
#ifndef FUZZ_H
#define FUZZ_H

#include <assert.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "input/entry.h"
#include "set/edit.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* Returns the path of a file that holds @data until the next call. */
static inline const char *as_file(const u8 *data, size_t size)
{
	static char path[32];
	static int fd;

	if (!fd) {
		fd = memfd_create("input", 0);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	if (ftruncate(fd, size) || pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	return path;
}

static inline int check_same(const struct entry *again, void *ctx)
{
	const struct entry *entry = ctx;

	assert(again->len == entry->len && !again->last == !entry->last);
	assert(!memcmp(again->key, entry->key, entry->len));
	assert(!entry->last || !memcmp(again->last, entry->last, entry->len));
	return 0;
}

/* An entry of the type at @ctx is well formed, and its spelling reads back. */
static inline int check_entry(const struct entry *entry, void *ctx)
{
	enum amq_key_type type = *(enum amq_key_type *)ctx;
	char text[ENTRY_TEXT_SIZE];

	assert(amq_key_len_valid(type, entry->len));
	assert(!entry->last || (type == AMQ_KEY_IP &&
				memcmp(entry->key, entry->last, entry->len) < 0));
	assert(!entry->text || !memchr(entry->text, 0, entry->text_len));
	if (type != AMQ_KEY_BYTES)
		assert(!entry_read(type, entry_format(type, entry, text),
				   check_same, (void *)entry));
	return 0;
}

#endif
