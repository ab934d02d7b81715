// SPDX-License-Identifier: GPL-2.0
/*
 * A new file is renamed over the old one, so a reader, a crash or a full disk
 * sees one or the other whole. Writers lock the old file, and one that waited
 * starts again if the name has moved on to a new file meanwhile.
 */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "disk.h"
#include "message.h"

static int open_path(struct disk_file *file, bool lock)
{
	struct stat now;

	for (;;) {
		/* Without O_NONBLOCK, a FIFO would hang here. */
		file->fd = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		if (file->fd < 0 && errno == ENOENT)
			return 0;
		if (file->fd < 0 || fstat(file->fd, &file->stat))
			return fail("%s: %m", file->name);
		if (!S_ISREG(file->stat.st_mode))
			return fail("%s: %s, not a snapshot file", file->name,
				    S_ISDIR(file->stat.st_mode) ? "a directory" :
								  "a device or pipe");
		if (!lock)
			return 0;
		if (flock(file->fd, LOCK_EX))
			return fail("%s: cannot lock it: %m", file->name);
		if (!stat(file->path, &now) && now.st_ino == file->stat.st_ino &&
		    now.st_dev == file->stat.st_dev)
			return 0;
		close(file->fd);
	}
}

int disk_open(struct disk_file *file, const char *name, bool lock)
{
	*file = (struct disk_file){
		.name = name,
		.path = realpath(name, NULL) ?: must(strdup(name)),
	};
	if (!open_path(file, lock))
		return 0;
	disk_close(file);
	return -1;
}

void disk_close(struct disk_file *file)
{
	if (file->staged)
		unlink(file->staged);
	if (file->fd >= 0)
		close(file->fd);
	free(file->staged);
	free(file->path);
}

static char *beside(const struct disk_file *file, const char *name)
{
	char *path;

	if (asprintf(&path, "%s/%s", dirname(strdupa(file->path)), name) < 0)
		path = NULL;
	return must(path);
}

static int inherit_access(const struct disk_file *file, int fd)
{
	mode_t mask = umask(0);

	umask(mask);
	if (file->fd < 0)
		return fchmod(fd, 0666 & ~mask);
	/* Only root can give a file away. */
	if (fchown(fd, file->stat.st_uid, file->stat.st_gid) && errno != EPERM)
		return -1;
	return fchmod(fd, file->stat.st_mode & 0777);
}

int disk_stage(struct disk_file *file, const struct buffer *contents)
{
	char *path = beside(file, ".amq-XXXXXX");
	int err = 0, fd = mkstemp(path);
	FILE *out;

	if (fd < 0) {
		err = fail("%s: cannot write in its directory: %m", file->name);
		free(path);
		return err;
	}
	file->staged = path;
	out = must(fdopen(fd, "w"));
	if (inherit_access(file, fd) ||
	    fwrite(contents->data, contents->size, 1, out) != 1 || fflush(out) ||
	    fsync(fd))
		err = fail("%s: cannot write it, so it is unchanged: %m", file->name);
	fclose(out);
	return err;
}

/* The rename has happened, so a failure to make it durable is no refusal. */
static void sync_directory(const struct disk_file *file)
{
	char *path = beside(file, ".");
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
	free(path);
}

int disk_publish(struct disk_file *file, bool replace)
{
	if (file->fd < 0) {
		if (!link(file->staged, file->path)) {
			sync_directory(file);
			return 0;
		}
		if (errno == EEXIST && !replace)
			return 1;
		if (open_path(file, true))
			return -1;
	}
	if (rename(file->staged, file->path))
		return fail("%s: cannot replace it: %m", file->name);
	free(file->staged);
	file->staged = NULL;
	sync_directory(file);
	return 0;
}
