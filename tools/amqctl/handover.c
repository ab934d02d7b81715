// SPDX-License-Identifier: GPL-2.0
/*
 * A package upgrade leaves the module loaded, and only the tools of its own release
 * are sure to understand it. So the package's preinst keeps those.
 */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "handover.h"
#include "message.h"
#include "version.h"

#define KEPT "/usr/lib/amq"

void hand_over(const char *program, char **argv)
{
	FILE *in = fopen("/sys/module/amq/version", "re");
	char release[64], path[PATH_MAX];

	if (!in)
		return;
	if (fscanf(in, "%63s", release) == 1 && strcmp(release, AMQ_VERSION)) {
		snprintf(path, sizeof(path), KEPT "/%s/%s", release, program);
		execv(path, argv);
		if (errno != ENOENT)
			warning("cannot run %s: %m", path);
	}
	fclose(in);
}
