// SPDX-License-Identifier: GPL-2.0
/* The Prometheus text format, in which a metric's samples stand together. */
#include "commands.h"
#include "json.h"

/* Each shows a @member of what list --json has, of a filter or of an attachment. */
static const struct metric {
	const char *name;
	const char *member;
	const char *help;
} metrics[] = {
	{ "amq_filter_info", "kind", "The shape of the filter, as labels." },
	{ "amq_keys", "count", "Single keys held." },
	{ "amq_capacity_keys", "capacity", "Keys that the table was sized for." },
	{ "amq_ranges", "ranges", "Address ranges held." },
	{ "amq_exemptions", "exemptions", "Address ranges that never match." },
	{ "amq_size_bytes", "bytes", "Size of the table and the ranges." },
	{ "amq_false_positive_ratio", "fpr", "Expected at the present fill." },
	{ "amq_loaded_timestamp_seconds", "loaded", "When the contents were last replaced." },
	{ "amq_changed_timestamp_seconds", "changed", "When the contents last differed." },
	{ "amq_lookups_total", "lookups", "Keys looked up." },
	{ "amq_hits_total", "hits", "Lookups that found their key." },
	{ "amq_refused_total", "refused", "Adds from packets that found no room." },
	{ "amq_attachment_packets_total", "packets", "Packets seen." },
	{ "amq_attachment_matched_packets_total", "matched",
	  "Packets dropped, marked or counted." },
	{ "amq_attachment_keyless_packets_total", "keyless", "Packets that had no key." },
	{ "amq_attachment_running", "running", "Whether packets can reach the attachment." },
};

static const char *const shape_labels[] = { "kind", "key", "hash", "backend", NULL };
static const char *const attachment_labels[] = { "hook", "dev", "action", "match", "ports", NULL };

static void print_label(const char *before, const char *name, const json_t *value)
{
	char *c, *safe = escaped(json_string_value(value) ?: "");

	printf("%s%s=\"", before, name);
	for (c = safe; c && *c; c++)
		printf("%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
	putchar('"');
	free(safe);
}

/* Prints nothing unless @object, which is @filter or one of its attachments, has the member. */
static void print_sample(const struct metric *m, const json_t *filter, const json_t *object)
{
	const json_t *value = json_object_get(object, m->member);
	const char *const *label = object != filter ? attachment_labels :
				   json_is_string(value) ? shape_labels : NULL;

	if (!value)
		return;
	fputs(m->name, stdout);
	print_label("{", "filter", json_object_get(filter, "name"));
	for (; label && *label; label++)
		print_label(",", *label, json_object_get(object, *label));
	if (json_is_real(value))
		printf("} %g\n", json_real_value(value));
	else
		printf("} %lld\n", json_is_integer(value) ? json_integer_value(value) :
							   !json_is_false(value));
}

static int print_metrics(const struct filter_info *infos, size_t count, void *ctx)
{
	json_t *filter, *attachment, *all = filters_json(infos, count);
	const struct metric *m;
	size_t i, j;

	if (!all)
		return -1;
	for (m = metrics; m < metrics + ARRAY_SIZE(metrics); m++) {
		printf("# HELP %1$s %2$s\n# TYPE %1$s %3$s\n", m->name, m->help,
		       strstr(m->name, "_total") ? "counter" : "gauge");
		json_array_foreach(all, i, filter) {
			print_sample(m, filter, filter);
			json_array_foreach(json_object_get(filter, "attachments"), j, attachment)
				print_sample(m, filter, attachment);
		}
	}
	json_decref(all);
	return 0;
}

int cmd_metrics(const struct options *opts, struct filter *f, struct filter *other)
{
	return filters_describe(f->kernel, opts->args, print_metrics, NULL);
}
