// SPDX-License-Identifier: GPL-2.0
/* list, for people and as JSON. */
#include <jansson.h>
#include <time.h>

#include "commands.h"
#include "message.h"
#include "sizing.h"
#include "store/store.h"
#include "table/buckets.h"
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

	printf(FIELD "%s", "kind", kind_words[shape->kind]);
	if (shape->width)
		printf(", %u-bit tags", shape->width);
	if (shape->probes)
		printf(", %u hashes", shape->probes);
	if (head->folds)
		printf(", compressions %u", head->folds);
	if (shape->lifetime)
		printf(", lifetime %u s", shape->lifetime);
	printf("\n" FIELD "%s%s\n", "key", key_words[shape->key_type],
	       shape->symmetric ? ", symmetric" : "");
	printf(FIELD "%s, seed %llu\n", "hash", hash_words[shape->hash],
	       shape->seed);
}

static void print_fill(const struct filter_info *info)
{
	const struct amq_head *head = &info->head;

	printf(FIELD "%llu of capacity %u", "count", amq_head_count(head),
	       head->shape.capacity);
	if (amq_kind_has_tags(head->shape.kind))
		printf(", load factor %.1f%%", 100 * load_factor(head));
	if (head->shape.key_type == AMQ_KEY_IP)
		printf("\n" FIELD "%u, and %u exempt", "ranges", info->ranges,
		       info->exemptions);
	printf("\n" FIELD "%llu bytes", "size", info->bytes);
	if (amq_head_count(head))
		printf(", %.2f bits per key", bits_per_key(head));
	printf("\n" FIELD "%.3g%%", "fpr", 100 * filter_rate(info));
	if (head->shape.kind != AMQ_KIND_EXACT)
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
	print_fill(info);
	if (!info->in_kernel)
		return;
	strftime(when, sizeof(when), "%F %T %Z", localtime(&loaded));
	printf(FIELD "%s\n", "loaded", when);
	printf(FIELD "%llu, with %llu hits\n", "lookups", info->lookups, info->hits);
	for (i = 0; i < info->attachment_count; i++)
		print_attachment(&info->attachments[i]);
}

static void put(json_t *object, const char *key, json_t *value)
{
	json_object_set_new(object, key, must(value));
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
	json_t *o = must(json_object());

	put(o, "dev", *a->dev ? json_text(a->dev) : json_null());
	put(o, "match", json_string(word_for(match_words, a->match)));
	put(o, "action", json_string(word_for(action_words, a->action)));
	put(o, "mark", json_integer(a->mark));
	put(o, "mask", json_integer(a->mask));
	put(o, "first_seen", json_boolean(a->first_seen));
	put(o, "position", json_integer(a->position));
	put(o, "packets", json_integer(a->packets));
	put(o, "matched", json_integer(a->matched));
	put(o, "keyless", json_integer(a->keyless));
	return o;
}

static void put_shape(json_t *o, const struct amq_shape *shape)
{
	put(o, "kind", json_string(kind_words[shape->kind]));
	put(o, "key", json_string(key_words[shape->key_type]));
	put(o, "hash", json_string(hash_words[shape->hash]));
	/* As a number, most readers would round it. */
	put(o, "seed", json_sprintf("%llu", shape->seed));
	put(o, "capacity", json_integer(shape->capacity));
	put(o, "symmetric", json_boolean(shape->symmetric));
	if (shape->width)
		put(o, "bits", json_integer(shape->width));
	if (shape->probes)
		put(o, "hashes", json_integer(shape->probes));
	if (shape->lifetime)
		put(o, "lifetime", json_integer(shape->lifetime));
	if (sizing_asked(shape))
		put(o, "fpr_asked", json_real(sizing_asked(shape)));
}

static json_t *filter_json(const struct filter_info *info)
{
	const struct amq_head *head = &info->head;
	json_t *attachments, *o = must(json_object());
	unsigned int i;

	put(o, "name", json_text(info->name));
	put_shape(o, &head->shape);
	put(o, "count", json_integer(amq_head_count(head)));
	put(o, "ranges", json_integer(info->ranges));
	put(o, "exemptions", json_integer(info->exemptions));
	put(o, "bytes", json_integer(info->bytes));
	if (amq_head_count(head))
		put(o, "bits_per_key", json_real(bits_per_key(head)));
	if (amq_kind_has_tags(head->shape.kind))
		put(o, "load_factor", json_real(load_factor(head)));
	put(o, "fpr", json_real(filter_rate(info)));
	put(o, "fpr_at_capacity", json_real(sizing_rate_when_full(head)));
	put(o, "backend", json_string(word_for(backend_words, info->backend)));
	if (!info->in_kernel)
		return o;

	put(o, "lookups", json_integer(info->lookups));
	put(o, "hits", json_integer(info->hits));
	put(o, "vector_lookups", json_integer(info->vector_lookups));
	put(o, "loaded", json_integer(info->loaded));
	attachments = json_array();
	put(o, "attachments", attachments);
	for (i = 0; i < info->attachment_count; i++)
		json_array_append_new(attachments,
				      attachment_json(&info->attachments[i]));
	return o;
}

static void print_json(const struct filter_info *infos, size_t count)
{
	json_t *all = must(json_array());
	size_t i;

	for (i = 0; i < count; i++)
		json_array_append_new(all, filter_json(&infos[i]));
	json_dumpf(all, stdout,
		   JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(10));
	putchar('\n');
	json_decref(all);
}

int cmd_list(const struct options *opts)
{
	struct filter_info *infos;
	size_t i, count;

	if (filters_describe(opts->args, &infos, &count))
		return -1;
	if (opts->given & OPT(JSON)) {
		print_json(infos, count);
	} else {
		for (i = 0; i < count; i++) {
			if (i)
				putchar('\n');
			print_filter(&infos[i]);
		}
	}
	free(infos);
	return 0;
}
