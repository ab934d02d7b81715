// SPDX-License-Identifier: GPL-2.0
/* Uploads and downloads that go wrong, or that are cut off. */
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include "cases.h"

#define PIECE 100

static struct blob old, new;

static void set_up(struct client *c)
{
	old = make_snapshot(make_shape(AMQ_KIND_EXACT, 32), 8, true);
	new = make_snapshot(make_shape(AMQ_KIND_BLOCK, 32), 16, false);
	succeeds(c, apply(c, "f", AMQ_OP_RESTORE, old));
}

static void begin(struct client *c)
{
	succeeds(c, upload_piece(c, new, 0, PIECE, new.size));
}

static int finish(struct client *c)
{
	return upload_piece(c, new, PIECE, new.size - PIECE, 0);
}

static int download(struct client *c, u32 offset)
{
	return ask(c, AMQ_CMD_DOWNLOAD, ATTRS({ AMQ_A_OFFSET, offset }));
}

static void finish_and_commit(struct client *c)
{
	succeeds(c, finish(c));
	succeeds(c, commit(c, "f", AMQ_OP_RESTORE));
	check(same(save(c, "f"), new));
}

static void disorder(struct client *c)
{
	set_up(c);
	expect(c, upload_piece(c, new, 0, PIECE, 0), ENODATA, "no upload");
	expect(c, upload_piece(c, new, 1, PIECE, new.size), EINVAL, "offset 0");
	expect(c, upload_piece(c, new, 0, PIECE, PIECE - 1), EINVAL, "size");

	begin(c);
	expect(c, upload_piece(c, new, 0, PIECE, 0), EINVAL, "out of order");
	expect(c, upload_piece(c, new, PIECE - 1, 1, 0), EINVAL, "out of order");
	expect(c, upload_piece(c, new, PIECE + 1, 1, 0), EINVAL, "out of order");
	expect(c, ask(c, AMQ_CMD_UPLOAD,
		      ATTRS({ AMQ_A_OFFSET, PIECE },
			    { AMQ_A_DATA, .data = new.data, .len = new.size - PIECE + 1 })),
	       EINVAL, "past the size");
	expect(c, download(c, 0), ENODATA, "no snapshot");
	finish_and_commit(c);

	succeeds(c, ask(c, AMQ_CMD_SAVE, ATTRS(NAMED("f"))));
	expect(c, finish(c), ENODATA, "no upload");
	expect(c, commit(c, "f", AMQ_OP_RESTORE), ENODATA, "no upload");
	expect(c, download(c, new.size), EINVAL, "past the end");
	expect(c, download(c, U32_MAX), EINVAL, "past the end");
	succeeds(c, download(c, new.size - 1));
	expect(c, download(c, 0), ENODATA, "no snapshot");
}

static void incomplete(struct client *c)
{
	set_up(c);
	succeeds(c, upload_piece(c, new, 0, new.size - 1, new.size));
	expect(c, commit(c, "f", AMQ_OP_RESTORE), EINVAL, "not complete");
	expect(c, upload_piece(c, new, new.size - 1, 1, 0), ENODATA, "no upload");
	check(!anything_staged());
	check(same(save(c, "f"), old));
}

static void abandoned(struct client *c)
{
	struct client *other = client_open();

	set_up(c);
	begin(other);
	succeeds(other, ask(other, AMQ_CMD_SAVE, ATTRS(NAMED("f"))));
	succeeds(other, download(other, 0));
	check(!anything_staged());

	upload(other, new);
	check(anything_staged());
	client_close(other);
	check(!anything_staged());
	check(same(save(c, "f"), old));
	succeeds(c, ask(c, AMQ_CMD_SAVE, ATTRS(NAMED("f"))));
}

static void foreign(struct client *c)
{
	struct client *other = client_open();

	set_up(c);
	begin(c);
	expect(other, finish(other), ENODATA, "no upload");
	expect(other, commit(other, "f", AMQ_OP_RESTORE), ENODATA, "no upload");
	succeeds(other, apply(other, "g", AMQ_OP_RESTORE, old));
	client_close(other);
	finish_and_commit(c);

	other = client_open();
	succeeds(c, ask(c, AMQ_CMD_SAVE, ATTRS(NAMED("f"))));
	expect(other, download(other, 0), ENODATA, "no snapshot");
	client_close(other);
	succeeds(c, download(c, 0));
}

/* Lets a traced process run until it is about to send a message. */
static void run_to_send(pid_t pid)
{
	struct __ptrace_syscall_info call;
	int status;

	do {
		check(!ptrace(PTRACE_SYSCALL, pid, 0, 0));
		check(waitpid(pid, &status, 0) == pid && WIFSTOPPED(status));
		check(ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof(call), &call) > 0);
	} while (call.op != PTRACE_SYSCALL_INFO_ENTRY ||
		 (call.entry.nr != SYS_sendmsg && call.entry.nr != SYS_sendto));
}

static void killed(struct client *c)
{
	pid_t pid;

	set_up(c);
	write_file("list", "192.0.2.1\n");
	pid = fork();
	if (!pid) {
		ptrace(PTRACE_TRACEME, 0, 0, 0);
		execlp("amqctl", "amqctl", "load", "f", "list", "--kind", "block",
		       "--capacity", "200k", "--allow-shrink", NULL);
		err(1, "amqctl");
	}
	check(waitpid(pid, NULL, 0) == pid);
	check(!ptrace(PTRACE_SETOPTIONS, pid, 0,
		      PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL));
	do
		run_to_send(pid);
	while (!anything_staged());

	check(!kill(pid, SIGKILL) && waitpid(pid, NULL, 0) == pid);
	check(!anything_staged());
	check(same(save(c, "f"), old));
}

/* A filter of each kind, attached, and a buffer in each direction. */
static struct client *fill_namespace(struct client *c)
{
	struct client *other = client_open();

	set_up(c);
	for (int kind = AMQ_KIND_BLOCK; kind <= AMQ_KIND_WINDOW; kind++) {
		const char name[] = { '0' + kind, 0 };

		succeeds(c, apply(c, name, AMQ_OP_RESTORE,
				  make_snapshot(make_shape(kind, 32), 8, true)));
		succeeds(c, attach(c, name, "eth0"));
	}
	begin(c);
	succeeds(other, ask(other, AMQ_CMD_SAVE, ATTRS(NAMED("f"))));
	return other;
}

static void namespace_exit(struct client *c)
{
	struct client *other = fill_namespace(c);

	client_close(other);
	check(!unshare(CLONE_NEWNET));
	other = client_open();
	expect(other, ask(other, AMQ_CMD_GET, ATTRS(NAMED("f"))), ENOENT, "");
	client_close(other);
}

static void unload(struct client *c)
{
	struct client *other = fill_namespace(c), *fresh;

	check(!syscall(SYS_delete_module, "xt_amq", 0));
	check(syscall(SYS_delete_module, "amq", 0) && errno == EWOULDBLOCK);
	for (int kind = AMQ_KIND_BLOCK; kind <= AMQ_KIND_WINDOW; kind++)
		succeeds(c, ask(c, AMQ_CMD_DETACH, ATTRS(NAMED(((char[]){ '0' + kind, 0 })))));
	/* The namespaces of earlier cases let go of their attachments late. */
	for (int tries = 0; syscall(SYS_delete_module, "amq", 0); usleep(100000))
		check(errno == EWOULDBLOCK && ++tries < 300);
	client_close(other);
	check(!system("exec modprobe xt_amq"));

	fresh = client_open();
	c->family = fresh->family;
	client_close(fresh);
	expect(c, finish(c), ENODATA, "no upload");
	expect(c, ask(c, AMQ_CMD_GET, ATTRS(NAMED("f"))), ENOENT, "");
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "disorder", disorder },
		{ "incomplete", incomplete },
		{ "abandoned", abandoned },
		{ "foreign", foreign },
		{ "killed", killed },
		{ "namespace-exit", namespace_exit },
		{ "unload", unload },
		{}
	};

	return run_cases(argv, cases);
}
