// SPDX-License-Identifier: GPL-2.0
/*
 * A new file is renamed over the old one, so a reader, a crash or a full disk
 * sees one or the other whole. Writers lock the old file, and one that waited
 * starts again if the name has moved on to a new file meanwhile.
 *
 * A writer also locks the new file while it has a temporary name. So one that
 * is not locked was left by a crash, and the next writer removes it.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "amq_snapshot.h"
#include "disk.h"

/* Not NAME.amq, which a filter named .amq-ab would be in amq-state's folder. */
#define TEMPORARY ".amq-[!.][!.][!.][!.][!.][!.]"

void disk_init(struct disk_file *file, const char *name)
{
	*file = (struct disk_file){
		.name	= name,
		.path	= realpath(name, NULL) ?: checked(strdup(name)),
		.fd	= -1,
	};
	sigprocmask(SIG_BLOCK, NULL, &file->signals);
}

static bool is_current(const struct disk_file *file)
{
	struct stat now;

	return !stat(file->path, &now) && now.st_ino == file->stat.st_ino &&
	       now.st_dev == file->stat.st_dev;
}

int disk_open(struct disk_file *file, bool lock)
{
	bool replaced = false;

	for (;; replaced = true) {
		if (file->fd >= 0) {
			if (lock && flock(file->fd, LOCK_EX))
				return fail("%s: cannot lock it: %m", file->name);
			if ((replaced && !lock) || is_current(file))
				return replaced;
			close(file->fd);
		}
		/* Without O_NONBLOCK, a FIFO would hang here. */
		file->fd = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		if (file->fd < 0 && errno == ENOENT)
			return 1;
		if (file->fd < 0 || fstat(file->fd, &file->stat))
			return fail("%s: %m", file->name);
		if (!S_ISREG(file->stat.st_mode))
			return fail("%s: %s, not a snapshot file", file->name,
				    S_ISDIR(file->stat.st_mode) ? "a directory" :
								  "a device or pipe");
	}
}

static void unstage(struct disk_file *file)
{
	if (!file->next)
		return;
	unlink(file->staged);
	fclose(file->next);
	file->next = NULL;
}

void disk_close(struct disk_file *file)
{
	unstage(file);
	if (file->fd >= 0)
		close(file->fd);
	free(file->path);
	sigprocmask(SIG_SETMASK, &file->signals, NULL);
}

/* The path of @name in the file's folder. One that is too long fails when it is used. */
static char *beside(const struct disk_file *file, const char *name, char *path)
{
	const char *slash = strrchr(file->path, '/');

	snprintf(path, PATH_MAX + 1, "%.*s%s", slash ? (int)(slash + 1 - file->path) : 0,
		 file->path, name);
	return path;
}

static void remove_if_abandoned(int dir, const char *name)
{
	int fd = openat(dir, name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
	char start[sizeof(AMQ_SNAPSHOT_MAGIC) - 1];
	ssize_t len;

	if (fd < 0)
		return;
	len = pread(fd, start, sizeof(start), 0);
	if (len >= 0 && !memcmp(start, AMQ_SNAPSHOT_MAGIC, len) &&
	    !flock(fd, LOCK_EX | LOCK_NB))
		unlinkat(dir, name, 0);
	close(fd);
}

static void sweep(const struct disk_file *file)
{
	char path[PATH_MAX + 1];
	DIR *dir = opendir(beside(file, ".", path));
	struct dirent *entry;

	while (dir && (entry = readdir(dir)))
		if (!fnmatch(TEMPORARY, entry->d_name, 0))
			remove_if_abandoned(dirfd(dir), entry->d_name);
	if (dir)
		closedir(dir);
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

/* Another writer's sweep can come before the lock. */
static int open_temporary(struct disk_file *file)
{
	struct stat st = {};
	int fd;

	while (!st.st_nlink) {
		unstage(file);
		fd = mkstemp(beside(file, ".amq-XXXXXX", file->staged));
		file->next = fd < 0 ? NULL : fdopen(fd, "w");
		if (!file->next || flock(fd, LOCK_EX) || fstat(fd, &st))
			return -1;
	}
	return fd;
}

int disk_stage(struct disk_file *file, const struct buffer *contents)
{
	sigset_t all;
	int fd;

	/* An interrupt waits for disk_close(), so that it leaves nothing behind. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	sweep(file);
	fd = open_temporary(file);
	if (fd < 0)
		return fail("%s: cannot write in its directory: %m", file->name);
	if (inherit_access(file, fd) ||
	    fwrite(contents->data, contents->size, 1, file->next) != 1 ||
	    fflush(file->next) || fsync(fd))
		return fail("%s: cannot write it, so it is unchanged: %m", file->name);
	return 0;
}

/* The rename has happened, so a failure to make it durable is no refusal. */
static void sync_directory(const struct disk_file *file)
{
	char path[PATH_MAX + 1];
	int fd = open(beside(file, ".", path), O_RDONLY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
}

/* Unlike a rename, a link fails if the name is taken. Not all disks have links. */
int disk_publish(struct disk_file *file)
{
	bool linked = file->fd < 0 && !link(file->staged, file->path);

	if (!linked && file->fd < 0 && errno == EEXIST && !access(file->path, F_OK))
		return 1;
	if (!linked && rename(file->staged, file->path))
		return fail("%s: cannot replace it: %m", file->name);
	unstage(file);
	sync_directory(file);
	return 0;
}

int disk_replace(const char *name, const struct buffer *contents)
{
	struct disk_file file __cleanup(disk_close);

	disk_init(&file, name);
	return -(disk_open(&file, true) < 0 || disk_stage(&file, contents) || disk_publish(&file));
}
