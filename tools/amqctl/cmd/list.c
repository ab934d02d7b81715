// SPDX-License-Identifier: GPL-2.0
/* list, for people and as JSON. */
#include <jansson.h>
#include <time.h>

#include "commands.h"
#include "shape/kinds.h"
#include "words.h"

#define FIELD "  %-13s"

static double load_factor(const struct amq_head *head)
{
	return (double)head->count[0] / AMQ_SLOTS / head->shape.cells;
}

static double bits_per_key(const struct amq_head *head)
{
	return 8.0 * amq_shape_size(&head->shape) / amq_head_count(head);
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
	if (shape->lifetime)
		printf(", lifetime %u s", shape->lifetime);
	printf("\n" FIELD "%s%s\n", "key", word_for(key_words, shape->key_type),
	       shape->symmetric ? ", symmetric" : "");
	printf(FIELD "%s, seed %llu\n", "hash", word_for(hash_words, shape->hash),
	       shape->seed);
}

static void print_fill(const struct filter_info *info)
{
	const struct amq_head *head = &info->head;

	printf(FIELD "%llu of capacity %u", "count", amq_head_count(head),
	       head->shape.capacity);
	if (amq_kind_ops(head->shape.kind)->fills_up)
		printf(", load factor %.1f%%", 100 * load_factor(head));
	if (has_addresses(info))
		printf("\n" FIELD "%u, and %u exempt", "ranges", info->ranges,
		       info->exemptions);
	printf("\n" FIELD "%llu bytes", "size", info->bytes);
	if (amq_head_count(head))
		printf(", %.2f bits per key", bits_per_key(head));
	printf("\n" FIELD "%.3g%%", "fpr", 100 * filter_rate(info));
	if (!amq_kind_ops(head->shape.kind)->exact)
		printf(" now, %.3g%% at capacity", 100 * sizing_rate_when_full(head));
	if (sizing_asked(&head->shape))
		printf(", %.3g%% asked for", 100 * sizing_asked(&head->shape));
	printf("\n" FIELD "%s\n", "backend", word_for(backend_words, info->backend));
}

static void print_attachment(const struct attachment *a)
{
	printf(FIELD, "attached");
	if (*a->dev)
		put_escaped(stdout, a->dev, strlen(a->dev));
	printf("%s, %s%s, %s", *a->dev ? "" : "all devices",
	       a->first_seen ? "first-seen " : "",
	       word_for(match_words, a->match), word_for(action_words, a->action));
	if (a->action == AMQ_ACTION_MARK)
		printf(" 0x%x/0x%x", a->mark, a->mask);
	printf(": %llu of %llu packets matched, %llu had no key\n", a->matched,
	       a->packets, a->keyless);
}

static void print_filter(const struct filter_info *info)
{
	time_t loaded = info->loaded;
	char when[64];
	unsigned int i;

	put_escaped(stdout, info->name, strlen(info->name));
	putchar('\n');
	print_shape(&info->head);
	if (amq_kind_ops(info->head.shape.kind)->size)
		print_fill(info);
	if (!info->in_kernel)
		return;
	strftime(when, sizeof(when), "%F %T %Z", localtime(&loaded));
	printf(FIELD "%s\n", "loaded", when);
	printf(FIELD "%llu, with %llu hits\n", "lookups", info->lookups, info->hits);
	for (i = 0; i < info->attachment_count; i++)
		print_attachment(&info->attachments[i]);
}

static json_t *json_text(const char *text)
{
	char *safe = escaped(text);
	json_t *value = json_string(text) ?: json_string(safe);

	free(safe);
	return value;
}

static json_t *attachment_json(const struct attachment *a)
{
	return json_pack("{so,ss,ss,sI,sI,sb,sI,sI,sI,sI}",
			 "dev", *a->dev ? json_text(a->dev) : json_null(),
			 "match", word_for(match_words, a->match),
			 "action", word_for(action_words, a->action),
			 "mark", (json_int_t)a->mark, "mask", (json_int_t)a->mask,
			 "first_seen", a->first_seen, "position", (json_int_t)a->position,
			 "packets", a->packets, "matched", a->matched, "keyless", a->keyless);
}

static json_t *kernel_json(const struct filter_info *info)
{
	json_t *attachments = json_array();
	unsigned int i;
	int err = 0;

	for (i = 0; i < info->attachment_count; i++)
		err |= json_array_append_new(attachments, attachment_json(&info->attachments[i]));
	return json_pack("{sI,sI,sI,sI,so}", "lookups", info->lookups, "hits", info->hits,
			 "vector_lookups", info->vector_lookups, "loaded", info->loaded,
			 "attachments", err ? NULL : attachments);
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
			 "key", word_for(key_words, shape->key_type),
			 "hash", word_for(hash_words, shape->hash),
			 /* As a number, most readers would round it. */
			 "seed", json_sprintf("%llu", shape->seed),
			 "capacity", (json_int_t)shape->capacity, "symmetric", shape->symmetric,
			 "bits", shape->width ? json_integer(shape->width) : NULL,
			 "hashes", shape->probes ? json_integer(shape->probes) : NULL,
			 "lifetime", shape->lifetime ? json_integer(shape->lifetime) : NULL,
			 "fpr_asked", asked ? json_real(asked) : NULL,
			 "count", count, "ranges", (json_int_t)info->ranges,
			 "exemptions", (json_int_t)info->exemptions, "bytes", info->bytes,
			 "bits_per_key", count && ops->size ? json_real(bits_per_key(head)) : NULL,
			 "load_factor", ops->fills_up ? json_real(load_factor(head)) : NULL,
			 "fpr", ops->size ? json_real(filter_rate(info)) : NULL,
			 "fpr_at_capacity",
			 ops->size ? json_real(sizing_rate_when_full(head)) : NULL,
			 "backend", word_for(backend_words, info->backend));
}

static int print_json(const struct filter_info *infos, size_t count)
{
	json_t *one, *all = json_array();
	int err = !all;
	size_t i;

	for (i = 0; i < count && !err; i++) {
		one = filter_json(&infos[i]);
		err = json_array_append_new(all, one) ||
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

static int print_filters(const struct filter_info *infos, size_t count)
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
	return filters_describe(f->kernel, opts->args,
				opts->given & OPT(JSON) ? print_json : print_filters);
}
