// SPDX-License-Identifier: GPL-2.0
/* Runs a command with a new BPF map as descriptor MAP_FD. */
#include <err.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "races.h"

static void create(union bpf_attr attr)
{
	int map = syscall(SYS_bpf, BPF_MAP_CREATE, &attr, sizeof(attr));

	if (map < 0 || dup2(map, MAP_FD) < 0)
		err(2, "cannot make the map");
}

/* It is empty, and takes IPv4 addresses. */
static void make_bloom(u32 entries, u32 hashes)
{
	create((union bpf_attr){
		.map_type = BPF_MAP_TYPE_BLOOM_FILTER,
		.value_size = sizeof(__be32),
		.max_entries = entries,
		.map_extra = hashes,
	});
}

/* The file holds the trie's own keys, which go in with one system call. */
static void make_trie(u32 address_len, const char *path)
{
	u32 key_size = sizeof(u32) + address_len;
	union bpf_attr fill = { .batch.map_fd = MAP_FD };
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat file;

	if (fd < 0 || fstat(fd, &file))
		err(2, "%s", path);
	fill.batch.count = file.st_size / key_size;
	fill.batch.keys = (unsigned long)mmap(NULL, file.st_size, PROT_READ,
					      MAP_PRIVATE | MAP_POPULATE, fd, 0);
	/* Nothing reads the values, so any bytes will do. */
	fill.batch.values = fill.batch.keys;
	create((union bpf_attr){
		.map_type = BPF_MAP_TYPE_LPM_TRIE,
		.key_size = key_size,
		.value_size = 1,
		.max_entries = fill.batch.count,
		.map_flags = BPF_F_NO_PREALLOC,
	});
	if (syscall(SYS_bpf, BPF_MAP_UPDATE_BATCH, &fill, sizeof(fill)))
		err(2, "cannot fill the trie");
}

int main(int argc, char **argv)
{
	if (argc > 4 && !strcmp(argv[1], "bloom"))
		make_bloom(atoi(argv[2]), atoi(argv[3]));
	else if (argc > 4 && !strcmp(argv[1], "trie"))
		make_trie(atoi(argv[2]), argv[3]);
	else
		errx(2, "usage: with_map {bloom ENTRIES HASHES | trie 4|16 FILE} COMMAND...");
	execvp(argv[4], argv + 4);
	err(2, "%s", argv[4]);
}
