// SPDX-License-Identifier: GPL-2.0
/* Opens and locks the folder, for a save or a restore. */
#include <fcntl.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "state.h"
#include "store/disk.h"

char *text_in(char *room, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(room, PATH_MAX, fmt, args);
	va_end(args);
	return room;
}

/* Picks one file of each filter, which may have lost the other. */
static int stands_for_filter(const struct dirent *entry)
{
	const char *file = entry->d_name;

	if (fnmatch("?*.amq", file, 0))
		return !fnmatch("?*.conf", file, 0);
	return access(TEXT("%.*s.conf", (int)(strrchr(file, '.') - file), file), F_OK);
}

int state_run(struct kernel *kernel, const char *command)
{
	struct state s = { kernel, state_directory() };
	bool saves = !strcmp(command, "save");
	int i, lock, status;

	if (!saves && strcmp(command, "restore"))
		return fail("usage: amq-state save|restore");
	umask(077);
	mkdir(s.folder, 0700);
	lock = open(s.folder, O_RDONLY | O_CLOEXEC);
	if (lock < 0 || flock(lock, LOCK_EX) || fchdir(lock))
		return fail("cannot open %s: %m", s.folder);
	s.saved_count = scandir(".", &s.saved, stands_for_filter, alphasort);
	if (s.saved_count < 0)
		return fail("cannot read %s: %m", s.folder);
	for (i = 0; i < s.saved_count; i++)
		*strrchr(s.saved[i]->d_name, '.') = '\0';

	status = saves ? state_save(&s) : state_restore(&s);
	fsync(lock);
	for (i = 0; i < s.saved_count; i++)
		free(s.saved[i]);
	free(s.saved);
	return status;
}
