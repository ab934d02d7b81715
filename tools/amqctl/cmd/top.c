// SPDX-License-Identifier: GPL-2.0
/* top: the busiest sources that attachments with --over have seen. */
#include "commands.h"
#include "entries/keyset.h"
#include "json.h"

struct row {
	const struct filter_info *info;
	struct amq_talker talker;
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

static int gather(struct kernel *kernel, const struct filter_info *info, struct buffer *rows)
{
	struct buffer talkers __cleanup(buffer_free) = {};
	struct filter f = filter_named(kernel, info->name);
	const struct amq_talker *t;
	int err = kernel_top(&f, &talkers);

	for_each_in(t, &talkers)
		buffer_append(rows, &(struct row){ info, *t }, sizeof(struct row));
	return err;
}

/* A source is counted by the prefix at which the filter would add it. */
static void print_row(bool json, size_t n, const struct row *row)
{
	const struct amq_talker *t = &row->talker;
	unsigned int bits = row->info->head.shape.prefix[amq_family_of(t->len)] ?: 8 * t->len;
	char source[ENTRY_TEXT_SIZE];
	u8 last[16];
	const struct entry e = entry_of_prefix(t->addr, t->len, bits, last);

	entry_format(AMQ_KEY_IP, &e, source);
	if (json)
		json_print_element(n, json_pack("{so,ss,sI}", "name", json_text(row->info->name),
						"source", source,
						"packets", (json_int_t)t->packets));
	else
		printf("%10u  %-24s  %s\n", t->packets, source, row->info->name);
}

int cmd_top(const struct options *opts, struct filter *f, struct filter *other)
{
	struct buffer infos __cleanup(infos_free) = {}, rows __cleanup(buffer_free) = {};
	bool json = opts->given & OPT(JSON);
	const struct filter_info *info;
	const struct row *row;
	size_t n = 0;

	if (filters_describe(f->kernel, opts->args, &infos))
		return -1;
	for_each_in(info, &infos) {
		if (f->name && !has_rate(info))
			return fail("%s has no attachment with --over, so nothing is counted",
				    f->name);
		if (has_rate(info) && gather(f->kernel, info, &rows))
			return -1;
	}
	buffer_sort(&rows, sizeof(*row), by_packets);
	if (!json)
		printf("%10s  %-24s  %s\n", "PACKETS", "SOURCE", "FILTER");
	for_each_in(row, &rows)
		print_row(json, n++, row);
	if (json)
		json_end_array(n);
	return 0;
}
