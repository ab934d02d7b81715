/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the cases that a program's arguments name, or all of them. */
#ifndef TESTING_CASES_H
#define TESTING_CASES_H

#include <sys/wait.h>

#include "snapshots.h"

struct test_case {
	const char *name;
	void (*run)(struct client *c);
};

/* Each has a namespace of its own, and leaves its filters to that one's exit. */
static inline void run_case(const struct test_case *t)
{
	struct client *c;

	check(!unshare(CLONE_NEWNET));
	c = client_open();
	t->run(c);
	client_close(c);
	check(!anything_staged());
}

static inline int run_cases(char **argv, const struct test_case *cases)
{
	const struct test_case *t;

	for (t = cases; !argv[1] && t->name; t++)
		run_case(t);
	while (*++argv) {
		for (t = cases; t->name && strcmp(t->name, *argv); t++)
			;
		if (!t->name)
			errx(2, "no case '%s'", *argv);
		run_case(t);
	}
	return 0;
}

/* For a case that changes its process for good. */
static inline void in_child(void (*run)(void))
{
	pid_t child;
	int status;

	fflush(stdout);
	child = fork();
	if (!child) {
		run();
		exit(0);
	}
	check(waitpid(child, &status, 0) == child && !status);
}

static inline void write_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");

	if (!file || fputs(text, file) < 0 || fclose(file))
		err(1, "%s", path);
}

#endif
