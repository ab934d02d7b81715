// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"
#include "message.h"

static void close_streams(const struct child *c)
{
	for (int i = 0; i < 3; i++)
		close(c->streams[i]);
}

/* One that outlived us would write into the files of the next apply. */
static void become(const struct child *c, const char *const *argv)
{
	const struct rlimit size = { CHILD_MAX_MIB << 20, CHILD_MAX_MIB << 20 };

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &size);
	for (int i = 0; i < 3; i++)
		dup2(c->streams[i], i);
	execvp(*argv, (char *const *)argv);
	_exit(CHILD_MISSING);
}

int child_start(struct child *c, const char *const *argv, const char *input)
{
	int i;

	c->pid = -1;
	for (i = 0; i < 3; i++)
		c->streams[i] = memfd_create(*argv, MFD_CLOEXEC);
	if (c->streams[2] >= 0 && pwrite(c->streams[0], input, strlen(input), 0) >= 0)
		c->pid = fork();
	if (!c->pid)
		become(c, argv);
	if (c->pid > 0)
		return 0;
	fail("cannot run %s: %m", *argv);
	close_streams(c);
	return -1;
}

static void read_stream(int fd, char *text, size_t room)
{
	ssize_t len = pread(fd, text, room - 1, 0);

	text[len < 0 ? 0 : len] = '\0';
}

int child_wait(struct child *c)
{
	int status = -1;

	waitpid(c->pid, &status, 0);
	read_stream(c->streams[1], c->out, sizeof(c->out));
	read_stream(c->streams[2], c->error, sizeof(c->error));
	c->error[strcspn(c->error, "\n")] = '\0';
	if (!WIFEXITED(status))
		strcpy(c->error, "it was killed");
	close_streams(c);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
