// SPDX-License-Identifier: GPL-2.0
/* The three examples of Arash Partow's Bloom filter library. */
#include <stdio.h>

#include "amq.h"
#include "shape/kinds.h"

#define WORD_LIST	"/usr/share/dict/american-english"
#define MOST_WORDS	250000

/* Text keys. An outlier is a word with a # before it, so it is no word. */
struct words {
	char *outlier[MOST_WORDS];
	u32 count;
};

static struct words *read_words(void)
{
	struct words *w = zalloc(sizeof(*w));
	FILE *file = fopen(WORD_LIST, "r");
	char line[256] = "#";

	if (!file)
		err(2, WORD_LIST);
	while (w->count < MOST_WORDS && fscanf(file, "%254s", line + 1) == 1)
		w->outlier[w->count++] = strdup(line);
	fclose(file);
	return w;
}

static struct amq_set *bloom_new(u32 capacity, double rate, u64 seed)
{
	struct amq_shape shape = {
		.kind = AMQ_KIND_BLOOM,
		.key_type = AMQ_KEY_BYTES,
		.hash = AMQ_HASH_FAST,
		.capacity = capacity,
		.seed = seed,
		.goal.rate = cpu_to_le64(rate * AMQ_RATE_ONE),
	};

	if (sizing_fit(&shape))
		exit(2);
	return set_new(shape);
}

static void add_words(struct amq_set *set, const struct words *w, u32 count)
{
	u32 i;

	for (i = 0; i < count; i++)
		set_add(set, amq_one_key(w->outlier[i] + 1,
					 strlen(w->outlier[i] + 1)));
}

/* Checks that the first @count words are found, and counts their outliers. */
static u32 false_positives(const struct amq_set *set, const struct words *w,
			   u32 count)
{
	u32 i, found = 0;

	for (i = 0; i < count; i++) {
		const char *outlier = w->outlier[i];
		size_t len = strlen(outlier);

		if (!amq_set_lookup(set, outlier + 1, len - 1))
			errx(1, "bloom lost the word %s", outlier + 1);
		found += !!amq_set_lookup(set, outlier, len);
	}
	return found;
}

static void example_sizing(const struct words *w)
{
	const char *table = "Partow 1", *row = "10,000 keys at 0.5%";
	struct amq_set *set = bloom_new(10000, 0.005, 1);
	u32 i, found = 0, half = 5000;

	add_words(set, w, half);
	for (i = 0; i < half; i++)
		set_add(set, amq_one_key(&i, sizeof(i)));
	for (i = 0; i < half; i++)
		found += !!amq_set_lookup(set, &i, sizeof(i));
	if (found != half)
		errx(1, "bloom lost an integer");
	record(table, row, "bytes", table_of(set)->size);
	record(table, row, "hashes", table_of(set)->head.shape.probes);
	record(table, row, "false, %",
	       100.0 * false_positives(set, w, half) / half);
	set_free(set);
}

static void example_seeds(const struct words *w, u32 seeds)
{
	const char *table = "Partow 2", *row = "false positives";
	u32 seed, least = U32_MAX, most = 0, sum = 0;
	double expected = 0;

	for (seed = 1; seed <= seeds; seed++) {
		struct amq_set *set = bloom_new(w->count, 1.0 / w->count, seed);
		u32 found;

		add_words(set, w, w->count);
		found = false_positives(set, w, w->count);
		least = min(least, found);
		most = max(most, found);
		sum += found;
		expected = w->count * sizing_rate(&table_of(set)->head);
		set_free(set);
	}
	record(table, row, "words", w->count);
	record(table, row, "seeds", seeds);
	record(table, row, "least", least);
	record(table, row, "greatest", most);
	record(table, row, "mean", (double)sum / seeds);
	record(table, row, "expected", expected);
}

static void example_compress(const struct words *w)
{
	struct amq_set *set = bloom_new(w->count, 1.0 / w->count, 1);
	struct amq_why why = { "out of memory" };
	const char *table = "Partow 3";
	double observed;
	char row[16];
	int step = 0;

	add_words(set, w, w->count);
	do {
		observed = 100.0 * false_positives(set, w, w->count) / w->count;
		snprintf(row, sizeof(row), "%d", step++);
		record(table, row, "bytes", table_of(set)->size);
		record(table, row, "predicted, %",
		       100 * sizing_rate(&table_of(set)->head));
		record(table, row, "observed, %", observed);
		if (amq_set_compress(set, 5, &why))
			errx(2, "%s", why.text);
	} while (observed < 50);
	set_free(set);
}

void bench_partow(u32 seeds)
{
	const struct words *w = read_words();

	example_sizing(w);
	example_seeds(w, seeds);
	example_compress(w);
}
