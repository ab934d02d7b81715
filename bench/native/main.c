// SPDX-License-Identifier: GPL-2.0
/* Each benchmark prints lines of TABLE|ROW|COLUMN|VALUE for bench/report. */
#include <arpa/inet.h>
#include <stdio.h>

#include "bench.h"
#include "table/base.h"

static void print_address(u32 addr)
{
	printf("%u.%u.%u.%u", addr >> 24, addr >> 16 & 255, addr >> 8 & 255,
	       addr & 255);
}

static void print_addresses(u32 count)
{
	u32 i;

	for (i = 0; i < count; i++) {
		print_address(nth_address(i));
		putchar('\n');
	}
}

static void print_subnets(u32 count)
{
	u32 i;

	for (i = 0; i < count; i++) {
		print_address(nth_subnet(i));
		puts("/28");
	}
}

static void print_addresses6(u32 count)
{
	char text[INET6_ADDRSTRLEN];
	u8 addr[16];
	u32 i;

	for (i = 0; i < count; i++) {
		nth_address6(i, addr);
		puts(inet_ntop(AF_INET6, addr, text, sizeof(text)));
	}
}

static const struct command {
	const char *name;
	const char *number;
	void (*run)(u32 number);
} commands[] = {
	{ "lookups", "KEYS", bench_lookups },
	{ "bulk", "KEYS", bench_bulk },
	{ "full", "MIB", bench_full },
	{ "partow", "SEEDS", bench_partow },
	{ "addresses", "LINES", print_addresses },
	{ "subnets", "LINES", print_subnets },
	{ "addresses6", "LINES", print_addresses6 },
};

int main(int argc, char **argv)
{
	const struct command *c, *end = commands + ARRAY_SIZE(commands);

	for (c = commands; argc == 3 && c < end; c++) {
		char *rest;
		long number = strtol(argv[2], &rest, 10);

		if (strcmp(argv[1], c->name) || *rest || number < 1 ||
		    number > AMQ_MAX_CAPACITY)
			continue;
		c->run(number);
		return fflush(stdout) ? 2 : 0;
	}
	for (c = commands; c < end; c++)
		fprintf(stderr, "usage: %s %s %s\n", argv[0], c->name, c->number);
	return 2;
}
