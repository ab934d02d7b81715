// SPDX-License-Identifier: GPL-2.0
/* The Prometheus text format, in which a metric's samples stand together. */
#include "apply/applied.h"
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

/* Likewise of what status --json has, of a section or of a list. */
static const struct metric section_metrics[] = {
	{ "amq_section_in_force", "in_force", "Whether the kernel has the section as applied." },
	{ "amq_section_dropped_packets_total", "dropped", "Packets that the section dropped." },
	{ "amq_list_entries", "entries", "Entries in the list's last good copy." },
	{ "amq_list_updated_timestamp_seconds", "updated", "When the copy was last up to date." },
	{ "amq_list_changed_timestamp_seconds", "changed", "When the copy last differed." },
	{ "amq_list_failed", "error", "Whether the list's last download or reading failed." },
	{ "amq_list_stale", "stale", "Whether the list has failed, or is overdue." },
};

static const char *const shape_labels[] = { "kind", "key", "hash", "backend", NULL };
static const char *const attachment_labels[] = { "hook", "dev", "action", "match", "ports", NULL };

static void print_label(const char *before, const char *name, const json_t *value)
{
	char *c, *safe = escaped(json_string_value(value) ?: "");

	printf("%s%s=\"", before, name);
	for (c = safe; *c; c++)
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

static void print_heading(const struct metric *m)
{
	printf("# HELP %1$s %2$s\n# TYPE %1$s %3$s\n", m->name, m->help,
	       strstr(m->name, "_total") ? "counter" : "gauge");
}

/* A URL's query may hold a key, so it is left out. The line tells apart what is then alike. */
static void print_section_sample(const struct metric *m, const json_t *section, const json_t *list)
{
	const json_t *value = json_object_get(list ?: section, m->member);
	const char *source = noted_text(list, "source");
	json_auto_t *label = NULL;

	if (!value)
		return;
	fputs(m->name, stdout);
	print_label("{", "section", json_object_get(section, "name"));
	if (list) {
		label = json_stringn(source, strcspn(source, *source == '/' ? "" : "?"));
		print_label(",", "list", label);
		printf(",line=\"%lld\"", noted_number(list, "line"));
	}
	printf("} %lld\n", json_is_integer(value) ? json_integer_value(value) :
						   json_is_true(value) || json_is_string(value));
}

static void print_sections(const struct buffer *infos)
{
	struct applied applied __cleanup(applied_close) = {};
	json_auto_t *all = NULL;
	json_t *section, *list;
	const struct metric *m;
	size_t i, j;

	applied_open_for(&applied, infos);
	all = applied_json(&applied, infos);
	for (m = section_metrics; m < section_metrics + ARRAY_SIZE(section_metrics); m++) {
		if (json_array_size(all))
			print_heading(m);
		json_array_foreach(all, i, section) {
			print_section_sample(m, section, NULL);
			json_array_foreach(json_object_get(section, "lists"), j, list)
				print_section_sample(m, section, list);
		}
	}
}

int cmd_metrics(const struct options *opts, struct filter *f, struct filter *other)
{
	struct buffer infos __cleanup(infos_free) = {};
	json_t *filter, *attachment;
	json_auto_t *all = NULL;
	const struct metric *m;
	size_t i, j;

	if (filters_describe(f->kernel, opts->args, &infos))
		return -1;
	all = filters_json(&infos);
	for (m = metrics; m < metrics + ARRAY_SIZE(metrics); m++) {
		print_heading(m);
		json_array_foreach(all, i, filter) {
			print_sample(m, filter, filter);
			json_array_foreach(json_object_get(filter, "attachments"), j, attachment)
				print_sample(m, filter, attachment);
		}
	}
	if (!opts->arg_count)
		print_sections(&infos);
	return 0;
}
