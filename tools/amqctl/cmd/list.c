// SPDX-License-Identifier: GPL-2.0
/* list, for people and as JSON. */
#include <time.h>

#include "commands.h"
#include "json.h"
#include "shape/kinds.h"
#include "words.h"

static void print_shape(const struct amq_head *head)
{
	const struct amq_shape *shape = &head->shape;

	printf(FIELD "%s", "kind", kind_name(shape->kind));
	if (shape->width)
		printf(", %u-bit tags", shape->width);
	if (shape->probes)
		printf(", %u hashes", shape->probes);
	if (head->folds)
		printf(", compressions %u", head->folds);
	if (amq_kind_ops(shape->kind)->expires)
		printf(shape->lifetime ? ", timeout %u s" : ", no default timeout",
		       shape->lifetime);
	else if (shape->lifetime)
		printf(", lifetime %u s", shape->lifetime);
	if (shape->prefix[AMQ_IPV4])
		printf(", packets add /%u and /%u", shape->prefix[AMQ_IPV4],
		       shape->prefix[AMQ_IPV6]);
	printf("\n" FIELD "%s%s\n", "key", amq_key_types[shape->key_type].name,
	       shape->symmetric ? ", symmetric" : "");
	printf(FIELD "%s, seed %llu\n", "hash", hash_words[shape->hash],
	       shape->seed);
}

/* A figure is left out where it would mislead: a filter of ranges has an idle table. */
static void print_fill(const struct filter_info *info)
{
	const struct amq_head *head = &info->head;
	const struct amq_table_ops *ops = amq_kind_ops(head->shape.kind);
	u64 count = amq_head_count(head);

	printf(FIELD "%llu", "count", count);
	if (ops->expires)
		printf(", and packets have room for %u", head->shape.capacity);
	else if (ops->add && (count || !info->ranges))
		printf(" of capacity %u", head->shape.capacity);
	if (has_load_factor(&head->shape) && count)
		printf(", load factor %.1f%%", 100 * load_factor(head));
	if (has_addresses(info) && ops->expires)
		printf("\n" FIELD "%u", "exempt", info->exemptions);
	else if (has_addresses(info))
		printf("\n" FIELD "%u, and %u exempt", "ranges", info->ranges, info->exemptions);
	printf("\n" FIELD "%llu bytes", "size", info->bytes);
	if (count > info->ranges && 4 * count >= head->shape.capacity && !ops->expires)
		printf(", %.2f bits per key", bits_per_key(head));
	putchar('\n');
	if (ops->exact)
		return;
	printf(FIELD "%.3g%% now, %.3g%% at capacity", "fpr", 100 * filter_rate(info),
	       100 * sizing_rate_when_full(head));
	if (sizing_asked(&head->shape))
		printf(", %.3g%% asked for", 100 * sizing_asked(&head->shape));
	printf("\n" FIELD "%s\n", "backend", backend_words[info->backend]);
}

static void print_attachment(const struct attachment *attachment)
{
	const struct amq_attachment *a = &attachment->is;
	char ports[PORTS_TEXT_SIZE];

	printf(FIELD, "attached");
	if (a->hook == AMQ_HOOK_XDP && attachment->xdp != XDP_OFF)
		printf("%s ", xdp_words[attachment->xdp]);
	if (a->hook != AMQ_HOOK_PREROUTING)
		printf("%s, ", hook_words[a->hook]);
	put_escaped(stdout, a->dev, strlen(a->dev));
	printf("%s, %s%s", *a->dev ? "" : "all devices",
	       a->first_seen ? "first-seen " : a->invert ? "unlisted " : "", match_words[a->match]);
	if (a->ports[0].proto)
		printf(", to %s", ports_format(a->ports, ports));
	printf("%s, %s", a->spare_replies ? ", not replies" : "", action_words[a->action]);
	if (a->action == AMQ_ACTION_MARK)
		printf(" 0x%x/0x%x", a->mark, a->mask);
	if (a->over)
		printf(" over %u in %u s", a->over, a->period);
	if (a->if_mask)
		printf(" if marked 0x%x/0x%x", a->if_mark, a->if_mask);
	printf("%s: %llu of %llu packets matched, %llu had no key\n", a->log ? ", log" : "",
	       attachment->matched, attachment->packets, attachment->keyless);
	if (!attachment->running)
		printf(FIELD "NOT RUNNING: the device is missing, or this hook cannot see its packets\n",
		       "");
	else if (a->hook == AMQ_HOOK_XDP && attachment->xdp == XDP_OFF)
		printf(FIELD "running at ingress: the device lacks amq's program until you attach again\n",
		       "");
}

void print_time(const char *field, time_t time)
{
	char when[64] = "unknown";
	struct tm parts;

	if (localtime_r(&time, &parts))
		strftime(when, sizeof(when), "%F %T %Z", &parts);
	printf(FIELD "%s\n", field, when);
}

void print_use(const struct filter_info *info)
{
	unsigned int i;

	if (!info->in_kernel)
		return;
	print_time("loaded", info->loaded);
	print_time("changed", info->changed);
	for (i = 0; i < info->attachment_count; i++)
		print_attachment(&info->attachments[i]);
	if (info->has_rule)
		printf(FIELD "an iptables rule\n", "held by");
}

static void print_filter(const struct filter_info *info)
{
	put_escaped(stdout, info->name, strlen(info->name));
	putchar('\n');
	print_shape(&info->head);
	print_fill(info);
	if (info->in_kernel)
		printf(FIELD "%llu, with %llu hits\n", "lookups", info->lookups, info->hits);
	if (info->refused)
		printf(FIELD "%llu adds from packets found no room\n", "refused", info->refused);
	print_use(info);
}

static void print_briefly(const struct buffer *infos)
{
	const struct filter_info *info;
	const struct attachment *a;
	int width = 0;

	for_each_in(info, infos)
		width = max_t(int, width, strlen(info->name));
	for_each_in(info, infos) {
		put_escaped(stdout, info->name, strlen(info->name));
		printf("%*s  %-8s %-5s %10llu keys %8u ranges %11llu bytes",
		       width - (int)strlen(info->name), "", kind_name(info->head.shape.kind),
		       amq_key_types[info->head.shape.key_type].name, amq_head_count(&info->head),
		       info->ranges, info->bytes);
		for_each_attachment(a, info)
			printf("%s%s", a > info->attachments ? "," : "  ",
			       action_words[a->is.action]);
		puts(info->has_rule ? "  rule" : "");
	}
}

static void print_json(const struct buffer *infos)
{
	json_auto_t *all = filters_json(infos);

	json_dumpf(all, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(10));
	putchar('\n');
}

static void print_filters(const struct buffer *infos)
{
	const struct filter_info *info;

	for_each_in(info, infos) {
		if ((u8 *)info > infos->data)
			putchar('\n');
		print_filter(info);
	}
}

int cmd_list(const struct options *opts, struct filter *f, struct filter *other)
{
	struct buffer infos __cleanup(infos_free) = {};

	if (opts->given & OPT(JSON) && opts->given & OPT(BRIEF))
		return fail("give --json or --brief, not both");
	if (filters_describe(f->kernel, opts->args, &infos))
		return -1;
	if (opts->given & OPT(JSON))
		print_json(&infos);
	else
		(opts->given & OPT(BRIEF) ? print_briefly : print_filters)(&infos);
	return 0;
}
