// SPDX-License-Identifier: GPL-2.0
/* Runs a command with a new BPF map as descriptor MAP_FD or HASH_FD. */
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

static void create(int fd, union bpf_attr attr)
{
	int map = syscall(SYS_bpf, BPF_MAP_CREATE, &attr, sizeof(attr));

	if (map < 0 || dup2(map, fd) < 0)
		err(2, "cannot make the map");
}

/* It is empty, and takes IPv4 addresses. */
static void make_bloom(u32 entries, u32 hashes)
{
	create(MAP_FD, (union bpf_attr){
		.map_type = BPF_MAP_TYPE_BLOOM_FILTER,
		.value_size = sizeof(__be32),
		.max_entries = entries,
		.map_extra = hashes,
	});
}

/*
 * The file holds a trie's own keys, which go in with one system call. A hash map takes
 * their addresses alone.
 */
static void make_from_file(bool hash, u32 address_len, const char *path)
{
	u32 i, key_size = sizeof(u32) + address_len;
	union bpf_attr fill = { .batch.map_fd = hash ? HASH_FD : MAP_FD };
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat file;
	u8 *keys;

	if (fd < 0 || fstat(fd, &file))
		err(2, "%s", path);
	keys = mmap(NULL, file.st_size, PROT_READ | (hash ? PROT_WRITE : 0),
		    MAP_PRIVATE | MAP_POPULATE, fd, 0);
	fill.batch.count = file.st_size / key_size;
	for (i = 0; hash && i < fill.batch.count; i++)
		memmove(keys + i * address_len, keys + i * key_size + sizeof(u32), address_len);
	fill.batch.keys = (unsigned long)keys;
	/* Nothing reads the values, so any bytes will do. */
	fill.batch.values = fill.batch.keys;
	create(fill.batch.map_fd, (union bpf_attr){
		.map_type = hash ? BPF_MAP_TYPE_HASH : BPF_MAP_TYPE_LPM_TRIE,
		.key_size = hash ? address_len : key_size,
		.value_size = 1,
		.max_entries = fill.batch.count,
		.map_flags = hash ? 0 : BPF_F_NO_PREALLOC,
	});
	if (syscall(SYS_bpf, BPF_MAP_UPDATE_BATCH, &fill, sizeof(fill)))
		err(2, "cannot fill the map");
}

int main(int argc, char **argv)
{
	if (argc > 4 && !strcmp(argv[1], "bloom"))
		make_bloom(atoi(argv[2]), atoi(argv[3]));
	else if (argc > 4 && (!strcmp(argv[1], "trie") || !strcmp(argv[1], "hash")))
		make_from_file(!strcmp(argv[1], "hash"), atoi(argv[2]), argv[3]);
	else
		errx(2, "usage: with_map {bloom ENTRIES HASHES | trie|hash 4|16 FILE} COMMAND...");
	execvp(argv[4], argv + 4);
	err(2, "%s", argv[4]);
}
