// SPDX-License-Identifier: GPL-2.0
/* Runs a command with a new BPF Bloom map of IPv4 addresses as descriptor 9. */
#include <err.h>
#include <linux/bpf.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	union bpf_attr attr = {
		.map_type = BPF_MAP_TYPE_BLOOM_FILTER,
		.value_size = sizeof(__be32),
	};
	int map;

	if (argc < 4)
		errx(2, "usage: with_map ENTRIES HASHES COMMAND...");
	attr.max_entries = atoi(argv[1]);
	attr.map_extra = atoi(argv[2]);
	map = syscall(SYS_bpf, BPF_MAP_CREATE, &attr, sizeof(attr));
	if (map < 0 || dup2(map, 9) < 0)
		err(2, "cannot make the map");
	execvp(argv[3], argv + 3);
	err(2, "%s", argv[3]);
}
