// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the addresses or ranges of one family from "listed" and "others" in the
 * current folder, and writes there:
 *
 *	pool		addresses in each, as race.h describes
 *	prefixes	the listed ones as prefixes, for ipset
 *	trie		the same, as keys of a BPF LPM trie
 *
 * It uses none of amq's code, since the pool is what amq's answers are held to.
 */
#include <arpa/inet.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "keys.h"
#include "race.h"

struct range {
	unsigned __int128 first, last;
};

struct list {
	struct range *ranges;
	size_t count;
	int family;
	u32 len;
};

static FILE *open_file(const char *path, const char *mode)
{
	FILE *file = fopen(path, mode);

	if (!file)
		err(2, "%s", path);
	return file;
}

static void close_file(FILE *file)
{
	if (ferror(file) || fclose(file))
		errx(2, "cannot read or write a file");
}

static unsigned __int128 parse(const struct list *list, const char *text)
{
	unsigned __int128 number = 0;
	u8 addr[16];

	if (inet_pton(list->family, text, addr) != 1)
		errx(2, "not an address: %s", text);
	for (u32 i = 0; i < list->len; i++)
		number = number << 8 | addr[i];
	return number;
}

static void to_bytes(const struct list *list, unsigned __int128 number, u8 *addr)
{
	for (u32 i = list->len; i--; number >>= 8)
		addr[i] = number;
}

static struct list read_list(const char *path)
{
	FILE *file = open_file(path, "r");
	struct list list = {};
	char line[128];

	while (fgets(line, sizeof(line), file)) {
		char *first = strtok(line, "-\n") ?: "", *last = strtok(NULL, "\n");

		list.family = strchr(first, ':') ? AF_INET6 : AF_INET;
		list.len = list.family == AF_INET6 ? 16 : 4;
		list.ranges = reallocarray(list.ranges, list.count + 1, sizeof(*list.ranges));
		if (!list.ranges)
			err(2, "%s", path);
		list.ranges[list.count].first = parse(&list, first);
		list.ranges[list.count++].last = parse(&list, last ?: first);
	}
	close_file(file);
	if (!list.count)
		errx(2, "%s is empty", path);
	return list;
}

/* Each entry is as likely as another, whatever its size. */
static void write_samples(const struct list *list, FILE *pool)
{
	for (u64 i = 0; i < POOL_HALF; i++) {
		struct range r = list->ranges[nth_u64(3 * i) % list->count];
		unsigned __int128 random = nth_u64(3 * i + 1);
		u8 addr[16];

		random = random << 64 | nth_u64(3 * i + 2);
		to_bytes(list, r.first + random % (r.last - r.first + 1), addr);
		fwrite(addr, list->len, 1, pool);
	}
}

/* Writes the widest prefix at the start of @r, and returns its last address. */
static unsigned __int128 write_prefix(const struct list *list, struct range r,
				      FILE *prefixes, FILE *trie)
{
	unsigned __int128 size = 1;
	char text[INET6_ADDRSTRLEN];
	u32 bits = 8 * list->len;
	u8 addr[16];

	for (; !(r.first & size) && 2 * size - 1 <= r.last - r.first; size *= 2)
		bits--;
	to_bytes(list, r.first, addr);
	fputs(inet_ntop(list->family, addr, text, sizeof(text)), prefixes);
	if (size > 1)
		fprintf(prefixes, "/%u", bits);
	fputc('\n', prefixes);
	fwrite(&bits, sizeof(bits), 1, trie);
	fwrite(addr, list->len, 1, trie);
	return r.first + size - 1;
}

int main(void)
{
	struct list listed = read_list("listed"), others = read_list("others");
	FILE *prefixes = open_file("prefixes", "w"), *trie = open_file("trie", "w");
	FILE *pool = open_file("pool", "w");

	write_samples(&listed, pool);
	write_samples(&others, pool);
	for (size_t i = 0; i < listed.count; i++) {
		struct range r = listed.ranges[i];
		unsigned __int128 end;

		while ((end = write_prefix(&listed, r, prefixes, trie)) < r.last)
			r.first = end + 1;
	}
	close_file(pool);
	close_file(prefixes);
	close_file(trie);
	return 0;
}
