// SPDX-License-Identifier: GPL-2.0
#include <libgen.h>
#include <locale.h>
#include <signal.h>

#include "cmd/commands.h"
#include "state/state.h"

int main(int argc, char **argv)
{
	const char *program = argc ? basename(argv[0]) : "";
	struct kernel kernel = {};
	int status;

	/* What is escaped must not depend on the caller's locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
	/* A limit on file size is then an error like a full disk. */
	signal(SIGXFSZ, SIG_IGN);

	/* Through a link, the program's name is the command. */
	if (!strcmp(program, "amq-state")) {
		status = state_run(&kernel, argc == 2 ? argv[1] : "");
	} else if (!strcmp(program, "ipset")) {
		argv[0] = "ipset";
		status = command_run(&kernel, argc, argv);
	} else {
		status = command_run(&kernel, argc - 1, argv + 1);
	}
	kernel_close(&kernel);
	return status < 0 ? 2 : status;
}
