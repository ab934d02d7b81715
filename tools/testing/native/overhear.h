/* SPDX-License-Identifier: GPL-2.0 */
/* Catches standard error by its descriptor, since musl's stderr is a constant. */
#ifndef AMQ_NATIVE_OVERHEAR_H
#define AMQ_NATIVE_OVERHEAR_H

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Returns what overheard() needs. */
static inline int overhear(void)
{
	int saved = dup(STDERR_FILENO), log = memfd_create("stderr", 0);

	dup2(log, STDERR_FILENO);
	close(log);
	return saved;
}

/* Returns the text since overhear(), which the caller frees. */
static inline char *overheard(int saved)
{
	off_t size = lseek(STDERR_FILENO, 0, SEEK_CUR);
	char *text = calloc(1, size + 1);

	if (pread(STDERR_FILENO, text, size, 0) != size)
		abort();
	dup2(saved, STDERR_FILENO);
	close(saved);
	return text;
}

#endif
