// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the addresses or ranges of one family from "listed" and "others" in the
 * current folder, and from "spared" if it is there, and writes there:
 *
 *	pool		as race.h describes: addresses that are listed and not spared,
 *			and then addresses of the others that are not such
 *	prefixes	the listed ones as prefixes, for ipset
 *
 * Each entry is as likely as another, whatever its size. With the argument "random",
 * both halves of the pool are drawn from the others.
 *
 * It uses none of amq's code, since the pool is what amq's answers are held to.
 */
#include <arpa/inet.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static int by_first(const void *a, const void *b)
{
	const struct range *x = a, *y = b;

	return (x->first > y->first) - (x->first < y->first);
}

/* Sorts the ranges, and has each end as late as any before it, for covers(). */
static struct list read_cover(const char *path)
{
	struct list list = read_list(path);

	qsort(list.ranges, list.count, sizeof(*list.ranges), by_first);
	for (size_t i = 1; i < list.count; i++)
		if (list.ranges[i].last < list.ranges[i - 1].last)
			list.ranges[i].last = list.ranges[i - 1].last;
	return list;
}

static bool covers(const struct list *list, unsigned __int128 number)
{
	size_t low = 0, high = list->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (list->ranges[middle].first <= number)
			low = middle + 1;
		else
			high = middle;
	}
	return low && number <= list->ranges[low - 1].last;
}

static unsigned __int128 draw(const struct list *list)
{
	static u64 drawn;
	struct range r = list->ranges[nth_u64(drawn++) % list->count];
	unsigned __int128 random = nth_u64(drawn++);

	random = random << 64 | nth_u64(drawn++);
	return r.first + random % (r.last - r.first + 1);
}

static void write_samples(const struct list *from, const struct list *listed,
			  const struct list *spared, bool dropped, FILE *pool)
{
	for (u32 i = 0; i < POOL_HALF;) {
		unsigned __int128 number = draw(from);
		u8 addr[16];

		if ((covers(listed, number) && !covers(spared, number)) != dropped)
			continue;
		to_bytes(from, number, addr);
		fwrite(addr, from->len, 1, pool);
		i++;
	}
}

/* Writes the widest prefix at the start of @r, and returns its last address. */
static unsigned __int128 write_prefix(const struct list *list, struct range r, FILE *prefixes)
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
	return r.first + size - 1;
}

int main(int argc, char **argv)
{
	struct list listed = read_list("listed"), others = read_list("others");
	struct list cover = read_cover("listed"), spared = {};
	FILE *prefixes = open_file("prefixes", "w"), *pool = open_file("pool", "w");
	bool random = argc > 1 && !strcmp(argv[1], "random");

	if (!access("spared", F_OK))
		spared = read_cover("spared");
	write_samples(random ? &others : &listed, &cover, &spared, true, pool);
	write_samples(&others, &cover, &spared, false, pool);
	for (size_t i = 0; i < listed.count; i++) {
		struct range r = listed.ranges[i];
		unsigned __int128 end;

		while ((end = write_prefix(&listed, r, prefixes)) < r.last)
			r.first = end + 1;
	}
	close_file(pool);
	close_file(prefixes);
	return 0;
}
