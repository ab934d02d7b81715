// SPDX-License-Identifier: GPL-2.0
/* A mark is an empty file, or a link that has a note. state.h says what each means. */
#include <fcntl.h>
#include <linux/crc32.h>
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

	return text_in(mark, "%d %d %d %x %s", a->is.hook, a->is.match,
		       a->is.action == AMQ_ACTION_ADD,
		       crc32_le(0, (u8 *)a->is.ports, sizeof(a->is.ports)), a->is.dev);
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

/* The note of SAVED: the file, and then the state of the filter. */
static const char *saved_note(const struct filter_info *info, char *room)
{
	struct stat file = {};

	stat(TEXT("%s.amq", info->name), &file);
	return text_in(room, "%llu %llu %lld.%ld/%u %llu", (u64)file.st_ino, (u64)file.st_size,
		       (s64)file.st_ctim.tv_sec, file.st_ctim.tv_nsec, info->id, info->edits);
}

/* Without the mark, the next save only does more than it needs to. */
void mark_saved(struct state *s, const struct filter_info *info)
{
	char note[PATH_MAX];

	mark_clear(s, info->name, SAVED);
	if (symlinkat(saved_note(info, note), s->marks, TEXT("%s " SAVED, info->name)))
		fail("cannot keep track of %s in /run/amq: %m", info->name);
}

enum freshness mark_freshness(struct state *s, const struct filter_info *info)
{
	char was[PATH_MAX] = "", is[PATH_MAX];

	if (readlinkat(s->marks, TEXT("%s " SAVED, info->name), was, sizeof(was) - 1) < 0 ||
	    strncmp(saved_note(info, is), was, strcspn(was, "/") + 1))
		return UNKNOWN;
	return strcmp(is, was) ? OUTDATED : CURRENT;
}
