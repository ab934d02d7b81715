// SPDX-License-Identifier: GPL-2.0
/* A mark is an empty file. state.h says what each means. */
#include <fcntl.h>
#include <sys/stat.h>

#include "state.h"

/* The module's folder has a new inode each time it loads, so no mark outlives its filter. */
int marks_open(struct state *s)
{
	struct stat module;
	const char *path;

	if (stat("/sys/module/amq", &module))
		return fail("/sys/module/amq: %m");
	path = TEXT("/run/amq/%llu", (u64)module.st_ino);
	mkdir("/run/amq", 0700);
	mkdir(path, 0700);
	s->marks = open(path, O_RDONLY | O_CLOEXEC);
	return s->marks < 0 ? fail("cannot keep track of the filters in /run/amq: %m") : 0;
}

const char *mark_of(const struct attachment *a)
{
	static char mark[PATH_MAX];

	return text_in(mark, "%d %d %s", a->hook, a->action == AMQ_ACTION_ADD, a->dev);
}

int mark_set(struct state *s, const char *name, const char *mark)
{
	int fd = openat(s->marks, TEXT("%s %s", name, mark), O_CREAT | O_CLOEXEC, 0600);

	return fd < 0 ? fail("cannot keep track of %s in /run/amq: %m", name) : close(fd);
}

void mark_clear(struct state *s, const char *name, const char *mark)
{
	unlinkat(s->marks, TEXT("%s %s", name, mark), 0);
}

bool mark_is_set(struct state *s, const char *name, const char *mark)
{
	return !faccessat(s->marks, TEXT("%s %s", name, mark), F_OK, 0);
}
