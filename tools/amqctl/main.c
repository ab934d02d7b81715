// SPDX-License-Identifier: GPL-2.0
#include <jansson.h>
#include <libgen.h>
#include <locale.h>
#include <signal.h>

#include "cmd/commands.h"
#include "handover.h"
#include "state/state.h"

static void *allocate(size_t size)
{
	return checked(malloc(size));
}

int main(int argc, char **argv)
{
	const char *program = argc ? basename(argv[0]) : "";
	bool keeps_state = !strcmp(program, "amq-state");
	const char *verb = argc == 2 ? argv[1] : "";
	struct kernel kernel = {};
	int status;

	/* What is escaped must not depend on the caller's locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
	json_set_alloc_funcs(allocate, free);

	/* At boot, only loading the module tells which release it is of. */
	if (keeps_state && !strcmp(verb, "restore"))
		kernel_connect(&kernel);
	hand_over(keeps_state ? "amq-state" : "amqctl", argv);

	/* A limit on file size is then an error like a full disk. */
	signal(SIGXFSZ, SIG_IGN);

	/* Through a link, the program's name is the command. */
	if (keeps_state) {
		status = state_run(&kernel, verb);
	} else if (!strcmp(program, "ipset")) {
		argv[0] = "ipset";
		status = command_run(&kernel, argc, argv);
	} else {
		status = command_run(&kernel, argc - 1, argv + 1);
	}
	kernel_close(&kernel);
	return status < 0 ? 2 : status;
}
