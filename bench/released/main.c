// SPDX-License-Identifier: GPL-2.0
/* The new code beside the released, in one process, on sets from one snapshot. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/native/amq.h"
#include "set/snapshot.h"
#include "tree.h"

#define TREES	2
#define SLICE	4096U

/* Rounds are short, so that the machine interrupts few of them. */
#define QUERIES	32768
#define ROUNDS	101

/* Smaller tables are filled again and again, until this many keys have gone in. */
#define LEAST_ADDS 2000000

static const struct tree *const trees[TREES] = { &new_tree, &released_tree };

static const struct kind {
	const char *name;
	enum amq_kind kind;
	unsigned int bits;
} kinds[] = {
	{ "exact", AMQ_KIND_EXACT },
	{ "block", AMQ_KIND_BLOCK, 17 },
	{ "bloom", AMQ_KIND_BLOOM, 15 },
	{ "cuckoo-12", AMQ_KIND_CUCKOO, 12 },
	{ "cuckoo-16", AMQ_KIND_CUCKOO, 16 },
	{ "semisort-13", AMQ_KIND_SEMISORT, 13 },
	{ "window", AMQ_KIND_WINDOW, 17 },
};

static void open_sets(const struct race *race, const void *snapshot, size_t size,
		      void *sets[TREES])
{
	for (int t = 0; t < TREES; t++) {
		sets[t] = trees[t]->open(snapshot, size, race_key_len(race));
		if (!sets[t])
			errx(1, "%s: the %s code cannot open it", race->name, trees[t]->name);
	}
}

static void close_sets(void *sets[TREES])
{
	for (int t = 0; t < TREES; t++)
		trees[t]->close(sets[t]);
}

static void race_lookups(const struct race *race, void *sets[TREES], enum accuracy accuracy)
{
	const struct contender field[] = {
		{ "new, single", sets[0], 0, accuracy, .lookup = new_tree.single },
		{ "released, single", sets[1], 0, accuracy, .lookup = released_tree.single },
		{ "new, batch", sets[0], 0, accuracy, .lookup = new_tree.batch },
		{ "released, batch", sets[1], 0, accuracy, .lookup = released_tree.batch },
	};

	/* In one race, the batches would find the lines that the single keys fetched. */
	run(race, field, 2);
	run(race, field + 2, 2);
}

static void write_keys(const struct race *race, u32 first, u32 count, u8 *keys)
{
	for (u32 i = 0; i < count; i++) {
		if (race->form == KEYS_U64)
			put_unaligned_le64(nth_u64(first + i), keys + 8 * i);
		else
			put_unaligned_be32(nth_address(first + i), keys + 4 * i);
	}
}

/* Slices go in singly and as batches by turns, and each tree goes first as often. */
static void race_adds(const struct race *race, void *sets[TREES])
{
	u64 spent[TREES][2] = {}, added[2] = {};

	for (u32 slice = 0; slice * SLICE < race->keys; slice++) {
		u32 count = min(race->keys - slice * SLICE, SLICE), batch = slice % 2;
		u8 keys[8 * SLICE];

		write_keys(race, slice * SLICE, count, keys);
		added[batch] += count;
		for (int turn = 0; turn < TREES; turn++) {
			int t = (turn + slice / 2) % TREES;
			const struct tree *tree = trees[t];
			u64 start = race_nanoseconds();
			u32 done = batch ? tree->add_batch(sets[t], keys, count) :
					   tree->add_single(sets[t], keys, count);

			if (done < count)
				errx(1, "%s: the %s code has no room", race->name, tree->name);
			spent[t][batch] += race_nanoseconds() - start;
		}
	}
	for (int t = 0; t < TREES; t++) {
		const char *row = trees[t]->name;

		record(race->name, row, "single adds, M/s", 1e3 * added[0] / spent[t][0]);
		record(race->name, row, "batch adds, M/s", 1e3 * added[1] / spent[t][1]);
	}
}

static void compare_kind(const struct kind *k, u32 keys)
{
	bool exact = k->kind == AMQ_KIND_EXACT;
	struct amq_set *empty = set_new(shape_for(k->kind, exact ? AMQ_KEY_IP : AMQ_KEY_U64,
						  keys, k->bits));
	size_t size = amq_snapshot_size(empty);
	void *snapshot = zalloc(size), *sets[TREES];
	char name[64];
	struct race race = { name, exact ? KEYS_ADDRESS : KEYS_U64, keys, 50, QUERIES, ROUNDS };

	snprintf(name, sizeof(name), "Released/%s, %u", k->name, keys);
	amq_snapshot_encode(empty, snapshot);
	set_free(empty);
	for (u32 added = 0; added < LEAST_ADDS; added += keys) {
		if (added)
			close_sets(sets);
		open_sets(&race, snapshot, size, sets);
		race_adds(&race, sets);
	}
	race_lookups(&race, sets, exact ? EXACT : APPROXIMATE);
	close_sets(sets);
	free(snapshot);
}

static const void *map_file(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY);
	struct stat file;
	void *data;

	if (fd < 0 || fstat(fd, &file))
		err(2, "%s", path);
	*size = file.st_size;
	data = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (data == MAP_FAILED)
		err(2, "%s", path);
	close(fd);
	return data;
}

static void compare_ranges(const char *list, const char *snapshot_path, const char *pool_path)
{
	char name[64];
	struct race race = { name, KEYS_POOL, 0, 50, QUERIES, ROUNDS };
	const void *snapshot;
	void *sets[TREES];
	size_t size;

	snprintf(name, sizeof(name), "Released/%s", list);
	race.pool = map_file(pool_path, &race.pool_size);
	snapshot = map_file(snapshot_path, &size);
	open_sets(&race, snapshot, size, sets);
	for (int t = 0; t < TREES; t++)
		record(name, trees[t]->name, "bytes", trees[t]->range_bytes(sets[t]));
	race_lookups(&race, sets, EXACT);
	close_sets(sets);
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "kinds") && atoi(argv[2]) >= 2 * (int)SLICE) {
		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
			compare_kind(&kinds[i], atoi(argv[2]));
	} else if (argc == 5 && !strcmp(argv[1], "ranges")) {
		compare_ranges(argv[2], argv[3], argv[4]);
	} else {
		errx(2, "usage: released {kinds KEYS | ranges NAME SNAPSHOT POOL}");
	}
	return fflush(stdout) ? 2 : 0;
}
