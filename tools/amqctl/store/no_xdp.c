// SPDX-License-Identifier: GPL-2.0
/* What stands in for xdp.c in a build with NO_XDP=1, for systems without libbpf. */
#include "message.h"
#include "xdp.h"

enum xdp_mode xdp_mode_of(const char *dev)
{
	return XDP_UNKNOWN;
}

int xdp_check(const char *dev, bool generic)
{
	return fail("this amqctl was built without libbpf, which --hook xdp needs; use --hook ingress");
}

int xdp_install(const char *dev, bool generic)
{
	return xdp_check(dev, generic);
}

int xdp_remove(const char *dev)
{
	warning("%s keeps its XDP program, since this amqctl was built without libbpf", dev);
	return 0;
}
