// SPDX-License-Identifier: GPL-2.0
/* top: the busiest sources that attachments with --over have seen. */
#include "commands.h"
#include "entries/timed.h"
#include "json.h"

struct row {
	const struct filter_info *info;
	struct amq_talker talker;
};

struct top {
	struct kernel *kernel;
	bool json;
	bool is_named;
	struct buffer rows;
};

static int by_packets(const void *x, const void *y)
{
	const struct row *a = x, *b = y;

	if (a->talker.packets != b->talker.packets)
		return a->talker.packets < b->talker.packets ? 1 : -1;
	return strcmp(a->info->name, b->info->name) ?: a->talker.len - b->talker.len ?:
	       memcmp(&a->talker, &b->talker, sizeof(a->talker));
}

static bool has_rate(const struct filter_info *info)
{
	const struct attachment *a;

	for_each_attachment(a, info)
		if (a->is.over)
			return true;
	return false;
}

static int gather(struct top *top, const struct filter_info *info)
{
	struct filter f = filter_named(top->kernel, info->name);
	struct buffer talkers = {};
	size_t at;
	int err;

	if (!has_rate(info))
		return top->is_named ? fail("%s has no attachment with --over, so nothing is counted",
					    f.name) : 0;
	err = kernel_top(&f, &talkers);
	for (at = 0; !err && at < talkers.size; at += sizeof(struct amq_talker)) {
		struct row row = { info, *(struct amq_talker *)(talkers.data + at) };

		err = buffer_append(&top->rows, &row, sizeof(row));
	}
	free(talkers.data);
	return err;
}

/* A source is counted by the prefix at which the filter would add it. */
static int print_row(const struct top *top, size_t n, const struct row *row)
{
	const struct amq_talker *t = &row->talker;
	struct amq_entry e = { .key_len = t->len };
	char source[ENTRY_TEXT_SIZE];

	memcpy(e.key, t->addr, t->len);
	e.prefix_len = row->info->head.shape.prefix[amq_family_of(t->len)] ?: 8 * t->len;
	timed_format(AMQ_KEY_IP, &e, source);
	if (top->json)
		return json_print_element(n, json_pack("{so,ss,sI}", "name",
						       json_text(row->info->name), "source", source,
						       "packets", (json_int_t)t->packets));
	printf("%10u  %-24s  %s\n", t->packets, source, row->info->name);
	return 0;
}

static int show(const struct filter_info *info, size_t count, void *ctx)
{
	struct top *top = ctx;
	struct row *rows;
	size_t i;

	for (i = 0; i < count; i++)
		if (gather(top, &info[i]))
			return -1;
	rows = (struct row *)top->rows.data;
	count = top->rows.size / sizeof(*rows);
	if (count)
		qsort(rows, count, sizeof(*rows), by_packets);
	if (!top->json)
		printf("%10s  %-24s  %s\n", "PACKETS", "SOURCE", "FILTER");
	for (i = 0; i < count; i++)
		if (print_row(top, i, &rows[i]))
			return -1;
	if (top->json)
		json_end_array(count);
	return 0;
}

int cmd_top(const struct options *opts, struct filter *f, struct filter *other)
{
	struct top top = { f->kernel, opts->given & OPT(JSON), f->name };
	int err = filters_describe(f->kernel, opts->args, show, &top);

	free(top.rows.data);
	return err;
}
