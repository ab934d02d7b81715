// SPDX-License-Identifier: GPL-2.0
/* list, for people and as JSON. */
#include <time.h>

#include "commands.h"
#include "json.h"
#include "shape/kinds.h"
#include "words.h"

static double load_factor(const struct amq_head *head)
{
	return (double)head->count[0] / AMQ_SLOTS / head->shape.cells;
}

static double bits_per_key(const struct amq_head *head)
{
	return 8.0 * amq_shape_size(&head->shape) / amq_head_count(head);
}

/* Only a table of tags has a load factor. */
static bool has_load_factor(const struct amq_shape *shape)
{
	return shape->width && amq_kind_ops(shape->kind)->fills_up;
}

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

static void print_attachment(const struct attachment *a)
{
	printf(FIELD, "attached");
	if (a->hook == AMQ_HOOK_XDP && a->xdp != XDP_OFF)
		printf("%s ", xdp_words[a->xdp]);
	if (a->hook != AMQ_HOOK_PREROUTING)
		printf("%s, ", hook_words[a->hook]);
	if (*a->dev)
		put_escaped(stdout, a->dev, strlen(a->dev));
	printf("%s, %s%s, %s", *a->dev ? "" : "all devices",
	       a->first_seen ? "first-seen " : a->invert ? "unlisted " : "",
	       match_words[a->match], action_words[a->action]);
	if (a->action == AMQ_ACTION_MARK)
		printf(" 0x%x/0x%x", a->mark, a->mask);
	if (a->if_mask)
		printf(" if marked 0x%x/0x%x", a->if_mark, a->if_mask);
	printf("%s: %llu of %llu packets matched, %llu had no key\n", a->log ? ", log" : "",
	       a->matched, a->packets, a->keyless);
	if (a->hook == AMQ_HOOK_XDP && a->xdp == XDP_OFF)
		printf(FIELD "NOT RUNNING: the device lacks amq's program; attach it again\n", "");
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

static int print_briefly(const struct filter_info *info, size_t count, void *ctx)
{
	int width = 0;
	size_t i;

	for (i = 0; i < count; i++)
		width = max_t(int, width, strlen(info[i].name));
	for (; count; count--, info++) {
		put_escaped(stdout, info->name, strlen(info->name));
		printf("%*s  %-8s %-5s %10llu keys %8u ranges %11llu bytes",
		       width - (int)strlen(info->name), "", kind_name(info->head.shape.kind),
		       amq_key_types[info->head.shape.key_type].name, amq_head_count(&info->head),
		       info->ranges, info->bytes);
		for (i = 0; i < info->attachment_count; i++)
			printf("%s%s", i ? "," : "  ",
			       action_words[info->attachments[i].action]);
		puts(info->has_rule ? "  rule" : "");
	}
	return 0;
}

static json_t *attachment_json(const struct attachment *a)
{
	return json_pack("{ss,ss*,so,ss,ss,sI,sI,sb,sb,sb,so*,so*,sI,sI,sI,sI}",
			 "hook", hook_words[a->hook],
			 "xdp", a->hook == AMQ_HOOK_XDP ? xdp_words[a->xdp] : NULL,
			 "dev", *a->dev ? json_text(a->dev) : json_null(),
			 "match", match_words[a->match],
			 "action", action_words[a->action],
			 "mark", (json_int_t)a->mark, "mask", (json_int_t)a->mask,
			 "first_seen", a->first_seen, "invert", a->invert, "log", a->log,
			 "if_mark", a->if_mask ? json_integer(a->if_mark) : NULL,
			 "if_mask", a->if_mask ? json_integer(a->if_mask) : NULL,
			 "position", (json_int_t)a->position,
			 "packets", a->packets, "matched", a->matched, "keyless", a->keyless);
}

json_t *attachments_json(const struct filter_info *info)
{
	json_t *attachments = json_array();
	unsigned int i;
	int err = 0;

	for (i = 0; i < info->attachment_count; i++)
		err |= json_array_append_new(attachments, attachment_json(&info->attachments[i]));
	if (err)
		json_decref(attachments);
	return err ? NULL : attachments;
}

static json_t *kernel_json(const struct filter_info *info)
{
	return json_pack("{sI,sI,sI,sI,sI,so}", "lookups", info->lookups, "hits", info->hits,
			 "vector_lookups", info->vector_lookups, "refused", info->refused,
			 "loaded", info->loaded, "attachments", attachments_json(info));
}

static json_t *timed_json(const struct amq_shape *shape)
{
	const u8 *prefix = shape->prefix;

	return json_pack("{sI,so*}", "timeout", (json_int_t)shape->lifetime, "prefix",
			 *prefix ? json_pack("[ii]", prefix[AMQ_IPV4], prefix[AMQ_IPV6]) : NULL);
}

/* "o*" leaves out a member that does not apply. */
static json_t *filter_json(const struct filter_info *info)
{
	const struct amq_head *head = &info->head;
	const struct amq_shape *shape = &head->shape;
	const struct amq_table_ops *ops = amq_kind_ops(shape->kind);
	double asked = sizing_asked(shape);
	u64 count = amq_head_count(head);

	return json_pack("{so,ss,ss,ss,so,sI,sb,so*,so*,so*,so*,sI,sI,sI,sI,so*,so*,so*,so*,ss}",
			 "name", json_text(info->name), "kind", kind_name(shape->kind),
			 "key", amq_key_types[shape->key_type].name,
			 "hash", hash_words[shape->hash],
			 /* As a number, most readers would round it. */
			 "seed", json_sprintf("%llu", shape->seed),
			 "capacity", (json_int_t)shape->capacity, "symmetric", shape->symmetric,
			 "bits", shape->width ? json_integer(shape->width) : NULL,
			 "hashes", shape->probes ? json_integer(shape->probes) : NULL,
			 "lifetime", ops->ages ? json_integer(shape->lifetime) : NULL,
			 "fpr_asked", asked ? json_real(asked) : NULL,
			 "count", count, "ranges", (json_int_t)info->ranges,
			 "exemptions", (json_int_t)info->exemptions, "bytes", info->bytes,
			 "bits_per_key", count ? json_real(bits_per_key(head)) : NULL,
			 "load_factor", has_load_factor(shape) ?
					json_real(load_factor(head)) : NULL,
			 "fpr", json_real(filter_rate(info)),
			 "fpr_at_capacity", json_real(sizing_rate_when_full(head)),
			 "backend", backend_words[info->backend]);
}

static int print_json(const struct filter_info *infos, size_t count, void *ctx)
{
	json_t *one, *all = json_array();
	int err = !all;
	size_t i;

	for (i = 0; i < count && !err; i++) {
		one = filter_json(&infos[i]);
		err = json_array_append_new(all, one) ||
		      (amq_kind_ops(infos[i].head.shape.kind)->expires &&
		       json_object_update_new(one, timed_json(&infos[i].head.shape))) ||
		      (infos[i].in_kernel && json_object_update_new(one, kernel_json(&infos[i])));
	}
	if (!err) {
		json_dumpf(all, stdout,
			   JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(10));
		putchar('\n');
	}
	json_decref(all);
	return err ? fail("out of memory") : 0;
}

static int print_filters(const struct filter_info *infos, size_t count, void *ctx)
{
	size_t i;

	for (i = 0; i < count; i++) {
		if (i)
			putchar('\n');
		print_filter(&infos[i]);
	}
	return 0;
}

int cmd_list(const struct options *opts, struct filter *f, struct filter *other)
{
	if (opts->given & OPT(JSON) && opts->given & OPT(BRIEF))
		return fail("give --json or --brief, not both");
	return filters_describe(f->kernel, opts->args, opts->given & OPT(JSON) ? print_json :
				opts->given & OPT(BRIEF) ? print_briefly : print_filters, NULL);
}
