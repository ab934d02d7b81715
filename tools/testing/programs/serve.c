// SPDX-License-Identifier: GPL-2.0
/*
 * Serves the working directory over HTTP on loopback, for ten minutes. It prints its port and
 * its process's number, and goes into the background. For /NAME it sends the first of these:
 *
 *	NAME.hang	nothing, until the client gives up
 *	NAME.raw	that file, as the whole answer
 *	NAME		that file with an ETag, or 304 if the request has the ETag
 *
 * Each request adds a line to the file "log": NAME, and "if" if it was conditional.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIFETIME 600

static int open_as(const char *name, const char *suffix, struct stat *st)
{
	char path[256];
	int fd;

	snprintf(path, sizeof(path), "%s%s", name, suffix);
	fd = open(path, O_RDONLY);
	return fstat(fd, st) ? -1 : fd;
}

static void answer(int client)
{
	char request[4096] = "", name[128], etag[64];
	size_t len = 0;
	struct stat st;
	ssize_t got;
	int fd;

	while (!strstr(request, "\r\n\r\n") &&
	       (got = read(client, request + len, sizeof(request) - 1 - len)) > 0)
		len += got;
	if (sscanf(request, "GET /%127[a-z0-9.-]", name) != 1)
		return;
	dprintf(open("log", O_WRONLY | O_CREAT | O_APPEND, 0644), "%s%s\n", name,
		strstr(request, "\r\nIf-") ? " if" : "");
	if (open_as(name, ".hang", &st) >= 0 && read(client, request, 1) <= 0)
		return;
	fd = open_as(name, ".raw", &st);
	if (fd < 0) {
		fd = open_as(name, "", &st);
		if (fd < 0) {
			dprintf(client, "HTTP/1.1 404 Not Found\r\n\r\n");
			return;
		}
		sprintf(etag, "\"%lld.%ld-%lld\"", (long long)st.st_mtim.tv_sec, st.st_mtim.tv_nsec,
			(long long)st.st_size);
		if (strstr(request, etag)) {
			dprintf(client, "HTTP/1.1 304 Not Modified\r\n\r\n");
			return;
		}
		dprintf(client, "HTTP/1.1 200 OK\r\nETag: %s\r\nContent-Length: %lld\r\n\r\n", etag,
			(long long)st.st_size);
	}
	while (sendfile(client, fd, NULL, 1 << 20) > 0)
		;
}

int main(void)
{
	struct sockaddr_in at = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	int client, listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(at);
	pid_t pid;

	if (bind(listener, (void *)&at, size) || listen(listener, 64) ||
	    getsockname(listener, (void *)&at, &size))
		err(2, "loopback");
	pid = fork();
	if (pid)
		return printf("%d %d\n", ntohs(at.sin_port), pid) < 0 || pid < 0;

	/* bats waits for whatever holds its descriptors. */
	for (client = 0; client < 64; client++)
		if (client != listener)
			close(client);
	signal(SIGCHLD, SIG_IGN);
	alarm(LIFETIME);
	while ((client = accept(listener, NULL, NULL)) >= 0) {
		if (!fork()) {
			alarm(LIFETIME);
			answer(client);
			return 0;
		}
		close(client);
	}
	return 2;
}
