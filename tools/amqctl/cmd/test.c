// SPDX-License-Identifier: GPL-2.0
/*
 * test streams. It gathers a round of entries, asks for the keys of each
 * length in one batch, and prints the answers in the order of the input.
 */
#include "commands.h"
#include "entries/coverage.h"
#include "entries/keyset.h"
#include "entries/sources.h"
#include "words.h"

/* Whole messages and whole chunks, for keys of a fixed length. */
#define ROUND (AMQ_MAX_DATA / sizeof(__be32))

struct question {
	u16 len;		/* of its key; 0 for a range */
	u8 answer;		/* of a range */
	u32 text_len;
};

struct test {
	struct filter *filter;
	bool printing;
	struct question questions[ROUND];
	size_t waiting;
	struct keyset *keys;
	struct buffer texts;
	size_t asked;
	size_t found;
};

static int finish_round(struct test *t)
{
	const char *text = (const char *)t->texts.data;
	u8 answers[ROUND], *next[AMQ_MAX_KEY_LEN + 1], *room = answers;
	struct amq_keys keys = {};
	size_t i;

	while (keyset_next(t->keys, &keys)) {
		if (t->filter->store->test(t->filter, keys, room))
			return -1;
		next[keys.len] = room;
		room += keys.count;
		t->keys->keys[keys.len].size = 0;
	}
	if (t->printing)
		progress_end();
	for (i = 0; i < t->waiting; i++) {
		const struct question *q = &t->questions[i];
		u8 answer = q->len ? *next[q->len]++ : q->answer;

		t->found += answer != AMQ_NO;
		if (!t->printing)
			continue;
		put_escaped(stdout, text, q->text_len);
		printf("\t%s\n", word_for(answer_words, answer));
		text += q->text_len;
	}
	t->asked += t->waiting;
	t->waiting = 0;
	t->texts.size = 0;
	return 0;
}

static int keep_text(struct test *t, struct question *q, const struct entry *entry)
{
	const char *text = entry->text;
	char spelled[ENTRY_TEXT_SIZE];

	if (!text)
		text = entry_format(t->filter->info.head.shape.key_type, entry, spelled);
	q->text_len = entry->text ? entry->text_len : strlen(text);
	return buffer_append(&t->texts, text, q->text_len);
}

static int take(const struct entry *entry, void *ctx)
{
	struct test *t = ctx;
	struct question *q = &t->questions[t->waiting++];

	*q = (struct question){};
	if ((t->printing && keep_text(t, q, entry)) ||
	    (entry->last ? !filter_contents(t->filter) : keyset_take(entry, t->keys)))
		return -1;
	if (entry->last)
		q->answer = range_answer(&t->filter->set, entry);
	else
		q->len = entry->len;
	return t->waiting == ROUND ? finish_round(t) : 0;
}

static int run(struct test *t, const struct options *opts)
{
	if (sources_read(opts, SOURCES_KEYS, t->filter->info.head.shape.key_type,
			 take, t) || finish_round(t))
		return -1;
	progress_end();
	if (opts->given & OPT(COUNT) && !(opts->given & OPT(QUIET)))
		printf("%zu\n", t->found);
	return opts->given & OPT(ANY) ? !t->found : t->found < t->asked;
}

int cmd_test(const struct options *opts, struct filter *f, struct filter *other)
{
	struct test t = {
		.filter		= f,
		.printing	= !(opts->given & (OPT(COUNT) | OPT(QUIET))),
		.keys		= keyset_new(),
	};
	int ret = t.keys ? filter_open(f, FILTER_READ) ?: run(&t, opts) : -1;

	keyset_free(t.keys);
	free(t.texts.data);
	return ret;
}
