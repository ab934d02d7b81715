// SPDX-License-Identifier: GPL-2.0
/*
 * test streams. It gathers a round of entries, asks for the keys of each
 * length in one batch, and prints the answers in the order of the input.
 */
#include "commands.h"
#include "entries/keyset.h"
#include "entries/sources.h"
#include "json.h"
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
	bool json;
	struct question questions[ROUND];
	size_t waiting;
	struct keyset *keys;
	struct buffer texts;
	size_t asked;
	size_t found;
};

static void print_answer(const struct test *t, size_t n, const char *text, size_t len, u8 answer)
{
	char *key;

	if (!t->json) {
		put_escaped(stdout, text, len);
		printf("\t%s\n", answer_words[answer]);
		return;
	}
	key = checked(strndup(text, len));
	json_print_element(n, json_pack("{so,ss}", "key", json_text(key), "answer",
					answer_words[answer]));
	free(key);
}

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
		if (t->printing)
			print_answer(t, t->asked + i, text, q->text_len, answer);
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
		text = entry_format(t->filter->info.head.shape.key_type, entry, spelled);
	q->text_len = entry->text ? entry->text_len : strlen(text);
	buffer_append(&t->texts, text, q->text_len);
}

static int take(const struct entry *entry, void *ctx)
{
	struct test *t = ctx;
	struct question *q = &t->questions[t->waiting++];
	struct amq_reason reason = {};

	if (t->printing)
		keep_text(t, q, entry);
	if (entry->last ? t->filter->store->explain(t->filter, entry->key, entry->last, entry->len,
						    &reason) : keyset_take(entry, t->keys))
		return -1;
	q->len = entry->last ? 0 : entry->len;
	q->answer = reason.answer;
	return t->waiting == ROUND ? finish_round(t) : 0;
}

static int run(struct test *t, const struct options *opts)
{
	if (t->json && opts->given & OPT(COUNT))
		return fail("give --json or --count, not both");
	if (sources_read(opts, SOURCES_QUERIES, t->filter->info.head.shape.key_type,
			 take, t) || finish_round(t))
		return -1;
	progress_end();
	if (t->printing && t->json)
		json_end_array(t->asked);
	if (opts->given & OPT(COUNT) && !(opts->given & OPT(QUIET)))
		printf("%zu\n", t->found);
	return opts->given & OPT(ANY) ? !t->found : t->found < t->asked;
}

int cmd_test(const struct options *opts, struct filter *f, struct filter *other)
{
	struct test t = {
		.filter		= f,
		.printing	= !(opts->given & (OPT(COUNT) | OPT(QUIET))),
		.json		= opts->given & OPT(JSON),
		.keys		= keyset_new(),
	};
	int ret = filter_open(f, FILTER_READ) ? -1 : run(&t, opts);

	keyset_free(&t.keys);
	free(t.texts.data);
	return ret;
}
