// SPDX-License-Identifier: GPL-2.0
/* The Prometheus text format, in which a metric's samples stand together. */
#include "commands.h"
#include "shape/kinds.h"
#include "words.h"

enum metric {
	INFO, KEYS, CAPACITY, RANGES, EXEMPTIONS, BYTES, RATE,
	/* Of filters in the kernel. */
	LOADED, LOOKUPS, HITS, REFUSED,
	/* Of attachments. */
	PACKETS, MATCHED, KEYLESS, RUNNING,
	METRICS
};

static const struct {
	const char *name;
	const char *help;
} metrics[METRICS] = {
	[INFO] = { "amq_filter_info", "The shape of the filter, as labels." },
	[KEYS] = { "amq_keys", "Single keys held." },
	[CAPACITY] = { "amq_capacity_keys", "Keys that the table was sized for." },
	[RANGES] = { "amq_ranges", "Address ranges held." },
	[EXEMPTIONS] = { "amq_exemptions", "Address ranges that never match." },
	[BYTES] = { "amq_size_bytes", "Size of the table and the ranges." },
	[RATE] = { "amq_false_positive_ratio", "Expected at the present fill." },
	[LOADED] = { "amq_loaded_timestamp_seconds",
		     "When the contents were last replaced." },
	[LOOKUPS] = { "amq_lookups_total", "Keys looked up." },
	[HITS] = { "amq_hits_total", "Lookups that found their key." },
	[REFUSED] = { "amq_refused_total", "Adds from packets that found no room." },
	[PACKETS] = { "amq_attachment_packets_total", "Packets seen." },
	[MATCHED] = { "amq_attachment_matched_packets_total",
		      "Packets dropped, marked or counted." },
	[KEYLESS] = { "amq_attachment_keyless_packets_total",
		      "Packets that had no key." },
	[RUNNING] = { "amq_attachment_running",
		      "Whether the device of an xdp attachment has amq's program." },
};

static void print_label(const char *before, const char *name, const char *value)
{
	char *c, *safe = escaped(value);

	printf("%s%s=\"", before, name);
	for (c = safe; c && *c; c++)
		printf("%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
	putchar('"');
	free(safe);
}

static void start_sample(enum metric m, const struct filter_info *info)
{
	fputs(metrics[m].name, stdout);
	print_label("{", "filter", info->name);
}

static void print_filter(enum metric m, const struct filter_info *info)
{
	const struct amq_shape *shape = &info->head.shape;
	const u64 values[] = {
		[INFO]		= 1,
		[KEYS]		= amq_head_count(&info->head),
		[CAPACITY]	= shape->capacity,
		[RANGES]	= info->ranges,
		[EXEMPTIONS]	= info->exemptions,
		[BYTES]		= info->bytes,
		[LOADED]	= info->loaded,
		[LOOKUPS]	= info->lookups,
		[HITS]		= info->hits,
		[REFUSED]	= info->refused,
	};

	start_sample(m, info);
	if (m == INFO) {
		print_label(",", "kind", kind_name(shape->kind));
		print_label(",", "key", amq_key_types[shape->key_type].name);
		print_label(",", "hash", hash_words[shape->hash]);
		print_label(",", "backend", backend_words[info->backend]);
	}
	if (m == RATE)
		printf("} %g\n", filter_rate(info));
	else
		printf("} %llu\n", values[m]);
}

static void print_attachments(enum metric m, const struct filter_info *info)
{
	unsigned int i;

	for (i = 0; i < info->attachment_count; i++) {
		const struct attachment *a = &info->attachments[i];

		if (m == RUNNING && a->hook != AMQ_HOOK_XDP)
			continue;
		start_sample(m, info);
		print_label(",", "hook", hook_words[a->hook]);
		print_label(",", "dev", a->dev);
		print_label(",", "action", action_words[a->action]);
		printf("} %llu\n", m == PACKETS ? a->packets : m == MATCHED ? a->matched :
				   m == KEYLESS ? a->keyless : a->xdp != XDP_OFF);
	}
}

static int print_metrics(const struct filter_info *infos, size_t count, void *ctx)
{
	enum metric m;
	size_t i;

	for (m = 0; m < METRICS; m++) {
		printf("# HELP %1$s %2$s\n# TYPE %1$s %3$s\n", metrics[m].name,
		       metrics[m].help, m >= LOOKUPS && m != RUNNING ? "counter" : "gauge");
		for (i = 0; i < count; i++) {
			if (m >= PACKETS)
				print_attachments(m, &infos[i]);
			else if (m < LOADED || infos[i].in_kernel)
				print_filter(m, &infos[i]);
		}
	}
	return 0;
}

int cmd_metrics(const struct options *opts, struct filter *f, struct filter *other)
{
	return filters_describe(f->kernel, opts->args, print_metrics, NULL);
}
