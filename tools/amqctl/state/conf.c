// SPDX-License-Identifier: GPL-2.0
/*
 * NAME.conf has the commands that make a filter empty and attach it, and the times
 * of its loading and last change. An attach command comes after its position, since the
 * order of attachments runs across filters. No word has a space, so none is quoted.
 */
#include "shape/kinds.h"
#include "state.h"
#include "words.h"

static void print_create(FILE *out, const struct amq_shape *shape)
{
	const struct amq_table_ops *ops = amq_kind_ops(shape->kind);

	fprintf(out, "create --key %s --kind %s --capacity %u --hash %s --seed %llu%s",
		amq_key_types[shape->key_type].name, kind_name(shape->kind), shape->capacity,
		hash_words[shape->hash], shape->seed, shape->symmetric ? " --symmetric" : "");
	if (ops->ages)
		fprintf(out, " --lifetime %us", shape->lifetime);
	if (ops->expires)
		fprintf(out, " --timeout %u", shape->lifetime);
	if (shape->prefix[AMQ_IPV4])
		fprintf(out, " --prefix %u,%u", shape->prefix[AMQ_IPV4], shape->prefix[AMQ_IPV6]);
	if (sizing_asked(shape))
		fprintf(out, " --fpr %.10g", sizing_asked(shape));
	else if (shape->width && !ops->exact)
		fprintf(out, " --bits %u", shape->width);
}

static void print_attach(FILE *out, const struct attachment *attachment)
{
	const struct amq_attachment *a = &attachment->is;
	char ports[PORTS_TEXT_SIZE];

	fputs("attach", out);
	if (a->hook != AMQ_HOOK_PREROUTING)
		fprintf(out, " --hook %s", hook_words[a->hook]);
	if (*a->dev)
		fprintf(out, " --dev %s", a->dev);
	fprintf(out, " --match %s%s%s%s%s --%s", match_words[a->match],
		a->first_seen ? " --first-seen" : "", a->invert ? " --invert" : "",
		a->log ? " --log" : "", attachment->xdp == XDP_GENERIC ? " --generic" : "",
		action_words[a->action]);
	if (a->action == AMQ_ACTION_MARK)
		fprintf(out, " %u/%u", a->mark, a->mask);
	if (a->action == AMQ_ACTION_DROP || a->action == AMQ_ACTION_PASS)
		fputs(" --force", out);
	if (a->if_mask)
		fprintf(out, " --if-mark %u/%u", a->if_mark, a->if_mask);
	if (a->ports[0].proto)
		fprintf(out, " --port %s", ports_format(a->ports, ports));
	if (a->spare_replies)
		fputs(" --spare-replies", out);
	if (a->over)
		fprintf(out, " --over %u/%us --memory %u", a->over, a->period, a->memory);
}

void conf_print(FILE *out, const struct filter_info *info)
{
	unsigned int i;

	print_create(out, &info->head.shape);
	fprintf(out, "\nloaded %llu %llu\n", info->loaded, info->changed);
	for (i = 0; i < info->attachment_count; i++) {
		fprintf(out, "%u ", info->attachments[i].position);
		print_attach(out, &info->attachments[i]);
		fputc('\n', out);
	}
}

/* @argv has room for PATH_MAX words. */
static int split(char *text, char **argv)
{
	int argc = 0;

	while ((argv[argc] = strtok(argc ? NULL : text, " \t")))
		argc++;
	return argc;
}

int conf_run(struct state *s, const char *name, const char *command)
{
	char *argv[PATH_MAX];
	int argc = split(TEXT("%s -- ", command), argv);

	argv[argc++] = (char *)name;
	argv[argc] = NULL;
	return command_run(s->kernel, argc, argv);
}

static int read_attachment(const char *name, const char *line, struct conf *conf)
{
	struct conf_attachment c = { name };
	struct options opts = {};
	char *argv[PATH_MAX];
	int argc;

	if (sscanf(line, "%u %[^\n]", &c.a.position, c.command) != 2)
		return -1;
	argc = split(TEXT("%s", c.command), argv);
	if (strcmp(argv[0], "attach") || options_parse(argc, argv, ~OPTS_KEYS | OPT(MATCH), &opts))
		return -1;
	c.a.is = attachment_place(&opts, name);
	if (opts.given & OPT(ADD))
		c.a.is.action = AMQ_ACTION_ADD;
	buffer_append(&conf->attachments, &c, sizeof(c));
	return 0;
}

int conf_read(const char *name, struct conf *conf)
{
	FILE *in = fopen(TEXT("%s.conf", name), "re");
	char line[LINE_MAX];
	int err = 0;

	if (!in)
		return fail("%s.conf: %m", name);
	while (fgets(line, sizeof(line), in)) {
		if (!strchr(line, '\n'))
			err = fail("%s.conf: a line is cut short or too long", name);
		else if (!strncmp(line, "create ", strlen("create ")))
			sscanf(line, "%[^\n]", conf->create);
		else if (!strncmp(line, "loaded ", strlen("loaded ")))
			sscanf(line, "loaded %11llu %11llu", &conf->loaded, &conf->changed);
		else if (read_attachment(name, line, conf))
			err = fail("%s.conf: cannot use '%s'", name, strtok(line, "\n") ?: "");
	}
	if (ferror(in) || !ftell(in))
		err = fail("%s.conf: it is empty, or cannot be read", name);
	fclose(in);
	return err;
}
