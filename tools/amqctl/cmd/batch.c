// SPDX-License-Identifier: GPL-2.0
/*
 * batch runs each line as a command line. A request for each add would be slow,
 * so plain adds to one filter that have already arrived go in together, as a run.
 */
#include "commands.h"
#include "entries/timed.h"
#include "guard/lockout.h"
#include "input/address.h"
#include "ipset/script.h"
#include "values.h"

struct add {
	size_t line;
	char *word;
	u32 timeout;
	u8 ends[2][IPV6_LEN];
	u8 len;
};

struct batch {
	struct script script;
	struct kernel *kernel;
	bool keep_going;
	int status;
	struct filter f;	/* of the run; open if it has a name */
	struct buffer run;	/* of struct add */
};

static bool has_stopped(const struct batch *b)
{
	return b->status < 0 && !b->keep_going;
}

static void note(struct batch *b, size_t line, int status)
{
	if (status < 0)
		b->status = fail("%s: line %zu failed%s", b->script.name, line,
				 b->keep_going ? "" : ", and the rest was not run");
	else if (!b->status)
		b->status = status;
}

/* On an error, it says in @done how many went in. */
static int add_timed(struct filter *f, const struct add *adds, size_t count, size_t *done)
{
	struct buffer entries __cleanup(buffer_free) = {};

	for (const struct add *a = adds; a < adds + count; a++) {
		const struct entry e = entry_between(a->ends[0], a->ends[1], a->len);

		timed_append(&entries, &e, AMQ_ENTRY_ADD, a->timeout);
	}
	return f->store->entries(f, (struct amq_entry *)entries.data, count, done);
}

static int add_exact(struct filter *f, const struct add *adds, size_t count)
{
	struct options opts = { .args = checked(calloc(count + 2, sizeof(char *))),
				.arg_count = count + 1 };
	size_t i;
	int err;

	for (i = 0; i < count; i++)
		opts.args[i + 1] = adds[i].word;
	err = cmd_add(&opts, f, NULL);
	free(opts.args);
	return err;
}

static int add_all(struct filter *f, const struct add *adds, size_t count, size_t *done)
{
	if (!amq_kind_ops(f->info.head.shape.kind)->expires)
		return add_exact(f, adds, count);
	return add_timed(f, adds, count, done);
}

static void end_run(struct batch *b)
{
	const struct add *adds = (struct add *)b->run.data;
	size_t at, count = b->run.size / sizeof(*adds);

	for (at = 0; at < count && !has_stopped(b); at++) {
		size_t done = 0;

		if (!add_all(&b->f, adds + at, count - at, &done))
			break;
		at = min(at + done, count - 1);
		note(b, adds[at].line, -1);
	}
	/* A file that cannot be written has taken none of them. */
	if (filter_close(&b->f, 0))
		for (at = 0; at < count && (!at || b->keep_going); at++)
			note(b, adds[at].line, -1);
	progress_end();
	b->f.name = NULL;
	b->run.size = 0;
}

/* This reports nothing. What it passes over runs alone, and is judged there. */
static bool scan_add(const struct script *s, struct add *a)
{
	struct scanned key;

	if (s->flaw || (s->argc != 3 && s->argc != 5) || strcmp(s->argv[0], "add") ||
	    *s->argv[1] == '-')
		return false;
	*a = (struct add){ s->line, s->argv[2], AMQ_DEFAULT_TIMEOUT };
	if (s->argc == 5 &&
	    (strcmp(s->argv[3], "--timeout") || !scan_timeout(s->argv[4], &a->timeout)))
		return false;
	if (scan_ip(a->word, &key) != SCAN_FOUND || key.port || a->word[key.entry.text_len])
		return false;
	a->len = key.entry.len;
	memcpy(a->ends[0], key.entry.key, a->len);
	memcpy(a->ends[1], key.entry.last ?: key.entry.key, a->len);
	/* Any other range would come to several timed entries. */
	return !key.entry.last || ip_prefix_len(&key.entry) >= 0;
}

/* An add that a guard may refuse runs alone, so that the refusal is its own. */
static bool can_join(const struct filter *f, const struct add *a)
{
	const struct entry e = entry_between(a->ends[0], a->ends[1], a->len);
	const struct amq_table_ops *ops = amq_kind_ops(f->info.head.shape.kind);

	return has_addresses(&f->info) && ops->exact &&
	       (ops->expires || a->timeout == AMQ_DEFAULT_TIMEOUT) &&
	       !lockout_may_concern(f, &e, false);
}

/* Returns 1 if the line has joined a run, 0 if it must run alone, or -1. */
static int join(struct batch *b)
{
	const struct script *s = &b->script;
	struct add a;

	if (!scan_add(s, &a))
		return 0;
	if (!b->f.name || strcmp(b->f.name, s->argv[1])) {
		end_run(b);
		if (has_stopped(b))
			return 0;
		b->f = filter_named(b->kernel, s->argv[1]);
		if (filter_open(&b->f, FILTER_WRITE))
			return -1;
	}
	if (!can_join(&b->f, &a))
		return 0;
	buffer_append(&b->run, &a, sizeof(a));
	return 1;
}

static bool names_stdin(const char *word)
{
	const char *value = *word == '-' && strchr(word, '=') ? strchr(word, '=') + 1 : word;

	return !strcmp(value, "-") || !strcmp(value, "/dev/stdin");
}

static int run_alone(struct batch *b)
{
	const struct script *s = &b->script;
	int i;

	if (s->flaw)
		return fail("%s", s->flaw);
	if (!strcmp(s->argv[0], "batch") || !strcmp(s->argv[0], "ipset"))
		return fail("%s cannot run inside a batch", s->argv[0]);
	for (i = 1; i < s->argc && !s->fd; i++)
		if (names_stdin(s->argv[i]))
			return fail("standard input has the commands, so '%s' cannot be read; name a file",
				    s->argv[i]);
	return command_run(b->kernel, s->argc, s->argv);
}

static void run_line(struct batch *b)
{
	int joined = join(b);

	if (joined > 0)
		return;
	end_run(b);
	if (!has_stopped(b))
		note(b, b->script.line, joined ?: run_alone(b));
}

int cmd_batch(const struct options *opts, struct filter *f, struct filter *other)
{
	struct batch b = { .kernel = f->kernel, .keep_going = opts->given & OPT(KEEP_GOING) };
	int more = script_open(&b.script, opts->args[0], true);

	while (more >= 0 && !has_stopped(&b) && (more = script_wait(&b.script)) > 0) {
		while (!has_stopped(&b) && script_next(&b.script))
			if (b.script.argc || b.script.flaw)
				run_line(&b);
		end_run(&b);
	}
	script_close(&b.script);
	free(b.run.data);
	return more < 0 ? -1 : b.status;
}
