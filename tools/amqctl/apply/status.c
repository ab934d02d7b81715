// SPDX-License-Identifier: GPL-2.0
/* status, which prints for people what it has made as JSON. */
#include <time.h>

#include "applied.h"
#include "cmd/commands.h"

static void print_text(const char *text)
{
	put_escaped(stdout, text, strlen(text));
}

static void print_age(time_t then)
{
	long long age = max_t(long long, time(NULL) - then, 0);

	if (!then)
		printf("%11s", "no copy");
	else if (age < 120)
		printf("%5lld s old", age);
	else if (age < 2 * 3600)
		printf("%3lld min old", age / 60);
	else if (age < 2 * 86400)
		printf("%5lld h old", age / 3600);
	else
		printf("%5lld d old", age / 86400);
}

static void print_list(const json_t *list)
{
	const char *source = noted_text(list, "source"), *error = noted_text(list, "error");
	json_int_t entries = noted_number(list, "entries");

	printf("  %9lld %-7s  ", entries, entries == 1 ? "entry" : "entries");
	print_age(noted_number(list, "updated"));
	fputs("  ", stdout);
	print_text(source);
	putchar('\n');
	if (!json_is_true(json_object_get(list, "stale")))
		return;
	if (error && !strncmp(error, source, strlen(source)) && error[strlen(source)] == ':')
		error += strlen(source) + 1;
	fputs("    STALE: ", stdout);
	print_text(error ? error + (*error == ' ') : "it is overdue; is amq-refresh.timer running?");
	putchar('\n');
}

static void print_section(const struct section *s, const json_t *section)
{
	json_int_t count = noted_number(section, "count"), ranges = noted_number(section, "ranges");
	json_int_t dropped = noted_number(section, "dropped");
	const json_t *list;
	size_t i;

	if (s->type == SECTION_BAN)
		printf("%s  %lld ban%s", s->title, count, count == 1 ? "" : "s");
	else
		printf("%s  %lld address%s and %lld range%s", s->title, count,
		       count == 1 ? "" : "es", ranges, ranges == 1 ? "" : "s");
	if (s->type != SECTION_ALLOW)
		printf(", dropped %lld packet%s", dropped, dropped == 1 ? "" : "s");
	putchar('\n');
	if (noted_text(section, "problem"))
		printf("  NOT IN FORCE: %s\n", noted_text(section, "problem"));
	json_array_foreach(json_object_get(section, "lists"), i, list)
		print_list(list);
}

static void print_file(struct applied *a)
{
	char cause[MESSAGE_SIZE_MAX];
	struct config now __cleanup(config_free) = {};
	bool is_same;

	message_catch(cause);
	is_same = !config_read(a->config.path, &now) &&
		  !strcmp((char *)now.text.data, (char *)a->config.text.data);
	message_catch(NULL);
	print_text(a->config.path);
	puts(is_same ? "" : ", as it was last applied; it has changed since");
}

static bool is_well(const json_t *section)
{
	const json_t *list;
	size_t i;

	json_array_foreach(json_object_get(section, "lists"), i, list)
		if (json_is_true(json_object_get(list, "stale")))
			return false;
	return json_is_true(json_object_get(section, "in_force"));
}

static int show(struct applied *a, const struct buffer *infos, bool wants_json)
{
	json_auto_t *all = applied_json(a, infos);
	const struct config *c = &a->config;
	bool all_well = c->path;
	json_t *section;
	size_t i;

	if (wants_json) {
		json_dumpf(all, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
		putchar('\n');
	} else if (c->path) {
		print_file(a);
	} else {
		puts("No file has been applied; see amq.conf(5), and run 'amqctl apply'.");
	}
	json_array_foreach(all, i, section) {
		all_well &= is_well(section);
		if (!wants_json)
			print_section(config_section(c, noted_text(section, "name")), section);
	}
	return !all_well;
}

int cmd_status(const struct options *opts, struct filter *f, struct filter *other)
{
	struct applied applied __cleanup(applied_close) = {};
	struct buffer infos __cleanup(infos_free) = {};

	if (applied_open(&applied) || (applied.config.path && kernel_connect(f->kernel)))
		return -1;
	/* Without the module, nothing is in force. */
	if (f->kernel->version && kernel_dump(f->kernel, &infos))
		return -1;
	return show(&applied, &infos, opts->given & OPT(JSON));
}
