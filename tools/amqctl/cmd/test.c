// SPDX-License-Identifier: GPL-2.0
/*
 * test streams. It gathers a round of entries, asks for the keys of each
 * length in one batch, and prints the answers in the order of the input.
 */
#include "commands.h"
#include "coverage.h"
#include "keyset.h"
#include "message.h"
#include "sources.h"
#include "store/store.h"
#include "words.h"

/* Whole messages and whole chunks, for keys of a fixed length. */
#define ROUND (AMQ_MAX_DATA / sizeof(__be32))

struct question {
	u16 len;		/* of its key; 0 for a range */
	u8 answer;		/* of a range */
	u32 text_len;
};

struct test {
	struct filter filter;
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
		if (t->filter.store->test(&t->filter, keys, room))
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

static void keep_text(struct test *t, struct question *q, const struct entry *entry)
{
	const char *text = entry->text;
	char spelled[ENTRY_TEXT_SIZE];

	if (!text)
		text = entry_format(t->filter.info.head.shape.key_type, entry, spelled);
	q->text_len = entry->text ? entry->text_len : strlen(text);
	memcpy(buffer_extend(&t->texts, q->text_len), text, q->text_len);
}

static int take(const struct entry *entry, void *ctx)
{
	struct test *t = ctx;
	struct question *q = &t->questions[t->waiting++];

	*q = (struct question){};
	if (t->printing)
		keep_text(t, q, entry);
	if (!entry->last) {
		q->len = entry->len;
		if (keyset_take(entry, t->keys))
			return -1;
	} else {
		const struct amq_set *set = filter_contents(&t->filter);

		if (!set)
			return -1;
		q->answer = range_answer(set, entry);
	}
	return t->waiting == ROUND ? finish_round(t) : 0;
}

static int run(struct test *t, const struct options *opts)
{
	if (sources_read(opts, SOURCES_KEYS, t->filter.info.head.shape.key_type,
			 take, t) || finish_round(t))
		return -1;
	progress_end();
	if (opts->given & OPT(COUNT) && !(opts->given & OPT(QUIET)))
		printf("%zu\n", t->found);
	return opts->given & OPT(ANY) ? !t->found : t->found < t->asked;
}

int cmd_test(const struct options *opts)
{
	struct test *t = must_zalloc(sizeof(*t));
	int ret = filter_open(&t->filter, opts->args[0], FILTER_READ);

	if (!ret) {
		t->printing = !(opts->given & (OPT(COUNT) | OPT(QUIET)));
		t->keys = keyset_new();
		ret = filter_close(&t->filter, run(t, opts));
		keyset_free(t->keys);
	}
	free(t->texts.data);
	free(t);
	return ret;
}
