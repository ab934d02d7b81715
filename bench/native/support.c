// SPDX-License-Identifier: GPL-2.0
/* Memory, the clock and the output, which every contender shares. */
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

#include "bench.h"
#include "table/base.h"

#define HUGE_PAGE	(2UL << 20)
#define SMALL		16384
#define FILL_KEYS	4096

void *zalloc(size_t size)
{
	size_t align = size < SMALL ? 64 : HUGE_PAGE;
	void *memory;

	size = round_up(size, align);
	memory = aligned_alloc(align, size);
	if (!memory)
		err(2, "%zu bytes", size);
	if (align == HUGE_PAGE)
		madvise(memory, size, MADV_HUGEPAGE);
	return memset(memory, 0, size);
}

/* The linker sends our tables here too, so that all get one page size. */
void *__wrap_calloc(size_t count, size_t size)
{
	return zalloc(count * size);
}

u64 race_nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void record(const char *table, const char *row, const char *column,
	    double value)
{
	printf("%s|%s|%s|%.12g\n", table, row, column, value);
}

void race_record(const char *table, const char *row, const char *column,
		 u64 value, u64 per)
{
	record(table, row, column, (double)value / per);
}

/* Adds keys until one is refused, and returns how many went in. */
u32 fill(const struct contender *c, u32 keys, double *million_a_second)
{
	u32 i, done = 0, count, added;
	__le64 some[FILL_KEYS];
	u64 start, spent = 0;

	do {
		count = min(keys - done, FILL_KEYS);
		for (i = 0; i < count; i++)
			some[i] = cpu_to_le64(nth_u64(done + i));
		start = race_nanoseconds();
		added = c->add(c->state, some, count);
		spent += race_nanoseconds() - start;
		done += added;
	} while (added == count && done < keys);
	*million_a_second = 1e3 * done / spent;
	return done;
}

void fill_all(const struct contender *c, u32 keys)
{
	double speed;

	if (c->add && fill(c, keys, &speed) != keys)
		errx(1, "%s has no room for %u keys", c->name, keys);
}

void run(const struct race *race, const struct contender *field,
	 unsigned int count)
{
	int error = race_run(race, field, count);

	if (error)
		errx(1, "%s: %s", race->name,
		     error == -ENOMEM ? "out of memory" : "a wrong answer");
}

void release(const struct contender *field, unsigned int count)
{
	while (count--)
		if (field[count].release)
			field[count].release(field[count].state);
}
