// SPDX-License-Identifier: GPL-2.0
/* ipset's commands and options, on the command line and on the lines of a script. */
#include <limits.h>

#include "cmd/commands.h"
#include "ipset.h"
#include "script.h"
#include "survey.h"

#define MANY INT_MAX

static ipset_fn ipset_restore, ipset_help, ipset_version, ipset_quit;

/* Any start of a name will do, and means the first command that it fits. */
static const struct verb {
	const char *names[3];
	ipset_fn *run;
	int least_args;
	int most_args;
} verbs[] = {
	{ { "create", "new", "-N" }, ipset_create, 2, MANY },
	{ { "add", "-A" }, ipset_add, 2, MANY },
	{ { "del", "-D" }, ipset_del, 2, MANY },
	{ { "test", "-T" }, ipset_test, 2, MANY },
	{ { "destroy", "x", "-X" }, ipset_destroy, 0, 1 },
	{ { "list", "-L" }, ipset_list, 0, 1 },
	{ { "save", "-S" }, ipset_save, 0, 1 },
	{ { "restore", "-R" }, ipset_restore, 0, 0 },
	{ { "flush", "-F" }, ipset_flush, 0, 1 },
	{ { "rename", "e", "-E" }, ipset_rename, 2, 2 },
	{ { "swap", "w", "-W" }, ipset_swap, 2, 2 },
	{ { "help", "-h", "-H" }, ipset_help, 0, 1 },
	{ { "version", "-v", "-V" }, ipset_version, 0, 0 },
	{ { "quit" }, ipset_quit, 0, 0 },
};

static const struct verb *find_verb(const char *word)
{
	const char *start = word + (strncmp(word, "--", 2) ? 0 : 2);
	size_t i, j, len = strlen(start);

	if (!len || !strcmp(start, "-"))
		return NULL;
	for (i = 0; i < ARRAY_SIZE(verbs); i++)
		for (j = 0; j < ARRAY_SIZE(verbs[i].names) && verbs[i].names[j]; j++)
			if (!strncmp(start, verbs[i].names[j], len))
				return &verbs[i];
	return NULL;
}

static bool is_option(const char *word, char letter, const char *name)
{
	if (*word++ != '-')
		return false;
	word += *word == '-';
	return (*word == letter && !word[1]) || !strcmp(word, name);
}

static int take_format(struct ipset *s, const char *word)
{
	s->opts.format = !strcmp(word, "plain") ? IPSET_PLAIN : !strcmp(word, "save") ? IPSET_SAVE :
			 !strcmp(word, "xml") ? IPSET_XML : IPSET_USUAL;
	return s->opts.format ? 0 : ipset_fail(s, "Syntax error: unknown output mode '%s'", word);
}

/* Takes the options out of @argv, wherever they stand. -sorted is always so. */
static int take_options(struct ipset *s, char **argv)
{
	char **rest = argv;
	int err = 0;

	/* In a script, these hold for the lines that follow as well. */
	s->opts = (struct ipset_options){ s->opts.exist, s->opts.quiet, s->opts.force };
	while (*argv && !err) {
		char *word = *argv++;
		bool is_file = is_option(word, 'f', "file");

		if (is_option(word, '!', "exist")) {
			s->opts.exist = true;
		} else if (is_option(word, 'q', "quiet")) {
			err = s->opts.quiet ? 0 : ipset_send(s);
			s->opts.quiet = true;
		} else if (!strcmp(word, "--force")) {
			s->opts.force = true;
		} else if (is_option(word, 'n', "name")) {
			s->opts.names = true;
		} else if (is_option(word, 't', "terse")) {
			s->opts.terse = true;
		} else if (is_option(word, 'r', "resolve")) {
			err = ipset_fail(s, "amq does not support `-resolve'");
		} else if (is_file || is_option(word, 'o', "output")) {
			if (!*argv)
				return ipset_misuse(s, "Missing mandatory argument to option %s",
						    word);
			if (is_file && s->line)
				return ipset_misuse(s, "Option %s is invalid in a script", word);
			if (is_file)
				s->opts.file = *argv++;
			else
				err = take_format(s, *argv++);
		} else if (!is_option(word, 's', "sorted")) {
			*rest++ = word;
		}
	}
	*rest = NULL;
	return err;
}

static int run(struct ipset *s, char **argv)
{
	const struct verb *v = *argv ? find_verb(*argv) : NULL;
	int count = 0;

	if (!*argv)
		return ipset_misuse(s, "No command specified.");
	if (!v)
		return ipset_misuse(s, "No command specified: unknown argument %s", *argv);
	while (argv[count + 1])
		count++;
	if (count < v->least_args)
		return ipset_misuse(s, "Missing %smandatory argument to command %s",
				    count ? "second " : "", v->names[0]);
	if (count > v->most_args)
		return ipset_misuse(s, "Unknown argument %s", argv[v->most_args + 1]);
	if (v->run != ipset_add && v->run != ipset_del && ipset_finish(s))
		return IPSET_FAILED;
	return v->run(s, argv + 1);
}

static int run_line(struct ipset *s, const struct script *script)
{
	s->line = script->line;
	s->reported = false;
	if (script->flaw)
		return ipset_misuse(s, "Syntax error: %s", script->flaw);
	if (!script->argc || !strcmp(script->argv[0], "COMMIT"))
		return 0;
	return take_options(s, script->argv) ?: run(s, script->argv);
}

static void prompt(const struct ipset *s)
{
	if (s->interactive && !s->quitting)
		fputs("ipset> ", stdout);
}

/* Runs the lines that have arrived, and leaves nothing waiting. */
static int run_arrived(struct ipset *s, struct script *script)
{
	int more, err = 0;

	while (!err && !s->quitting && script_next(script)) {
		err = run_line(s, script);
		if (s->interactive)
			err = 0;
		prompt(s);
	}
	more = ipset_finish(s);
	if (s->interactive)
		return 0;
	err = err ?: more;
	if (err && !s->reported)
		ipset_fail(s, "The restore stopped here");
	return err;
}

/* @s only reports: it has no entries waiting, and its options bind nothing. */
static void survey_words(struct ipset *s, struct survey *survey, char **argv)
{
	const struct verb *v;

	survey->failed |= !!take_options(s, argv);
	v = *argv && !s->reported ? find_verb(*argv) : NULL;
	if (!v)
		return;
	s->quitting = v->run == ipset_quit;
	if (v->most_args == MANY && argv[1] && argv[2])
		survey_line(s, survey, argv + 1, v->run == ipset_create);
}

/* A file can be read twice, so one that amq cannot take whole is not begun. */
static int survey_script(const struct ipset *s, struct script *script)
{
	struct ipset reporter = { .opts = s->opts };
	off_t start = script_start(script);
	struct survey survey = {};
	int more = 1;

	if (start < 0 || s->interactive)
		return 0;
	survey.said = json_object();
	while (more > 0 && !reporter.quitting) {
		more = script_next(script);
		reporter.line = script->line;
		reporter.reported = false;
		if (!more)
			more = script_wait(script);
		else if (!script->flaw)
			survey_words(&reporter, &survey, script->argv);
	}
	json_decref(survey.said);
	reporter.line = 0;
	if (survey.failed)
		return ipset_fail(&reporter, "Nothing was restored: take those sets and options out of the file, and leave such sets to ipset");
	return more < 0 ? IPSET_FAILED : script_rewind(script, start);
}

static int run_script(struct ipset *s, const char *path)
{
	struct script script;
	int more, err = script_open(&script, path, false) ?: survey_script(s, &script);

	prompt(s);
	while (!err && !s->quitting) {
		fflush(stdout);
		more = script_wait(&script);
		if (!more)
			break;
		err = more < 0 ? IPSET_FAILED : run_arrived(s, &script);
	}
	script_close(&script);
	return err;
}

static int ipset_restore(struct ipset *s, char **args)
{
	if (s->line)
		return ipset_misuse(s, "Command `restore' is invalid in restore mode.");
	return run_script(s, s->opts.file);
}

static int ipset_help(struct ipset *s, char **args)
{
	return command_run(s->kernel, 2, (char *[]){ "help", "ipset", NULL });
}

/* Scripts take the version from this line, so it has nothing of amq's. */
static int ipset_version(struct ipset *s, char **args)
{
	puts(IPSET_VERSION ", protocol version: 7");
	return 0;
}

static int ipset_quit(struct ipset *s, char **args)
{
	s->quitting = true;
	return 0;
}

int cmd_ipset(const struct options *opts, struct filter *f, struct filter *other)
{
	struct ipset s = { .kernel = f->kernel };
	char **argv = opts->args;
	int err = take_options(&s, argv);

	s.interactive = !err && argv[0] && !strcmp(argv[0], "-") && !argv[1];
	err = err ?: s.interactive ? run_script(&s, NULL) : run(&s, argv);
	err = ipset_finish(&s) ?: err;
	free(s.entries.data);
	free(s.lines.data);
	return -(err ?: s.refused ? IPSET_REFUSED : 0);
}
