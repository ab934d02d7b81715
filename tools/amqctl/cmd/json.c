// SPDX-License-Identifier: GPL-2.0
/* Filters as JSON, for list, why and metrics. */
#include "json.h"
#include "ports.h"
#include "shape/kinds.h"
#include "words.h"

static json_t *nonzero(u32 number)
{
	return number ? json_integer(number) : NULL;
}

static json_t *attachment_json(const struct attachment *a)
{
	char ports[PORTS_TEXT_SIZE];

	return json_pack("{ss,ss*,so,ss,ss,sI,sI,sb,sb,sb,so*,so*,so*,so*,so*,ss?,sb,sb,sI,sI,sI,sI}",
			 "hook", hook_words[a->is.hook],
			 "xdp", a->is.hook == AMQ_HOOK_XDP ? xdp_words[a->xdp] : NULL,
			 "dev", *a->is.dev ? json_text(a->is.dev) : json_null(),
			 "match", match_words[a->is.match],
			 "action", action_words[a->is.action],
			 "mark", (json_int_t)a->is.mark, "mask", (json_int_t)a->is.mask,
			 "first_seen", a->is.first_seen, "invert", a->is.invert,
			 "log", a->is.log,
			 "if_mark", a->is.if_mask ? json_integer(a->is.if_mark) : NULL,
			 "if_mask", nonzero(a->is.if_mask),
			 "over", nonzero(a->is.over), "period", nonzero(a->is.period),
			 "memory", nonzero(a->is.memory),
			 "ports", a->is.ports[0].proto ? ports_format(a->is.ports, ports) : NULL,
			 "spare_replies", a->is.spare_replies, "running", a->running,
			 "position", (json_int_t)a->position,
			 "packets", a->packets, "matched", a->matched, "keyless", a->keyless);
}

json_t *attachments_json(const struct filter_info *info)
{
	json_t *all = json_array();
	const struct attachment *a;

	for_each_attachment(a, info)
		json_array_append_new(all, attachment_json(a));
	return all;
}

static json_t *kernel_json(const struct filter_info *info)
{
	return json_pack("{sI,sI,sI,sI,sI,sI,so}", "lookups", info->lookups, "hits", info->hits,
			 "vector_lookups", info->vector_lookups, "refused", info->refused,
			 "loaded", info->loaded, "changed", info->changed,
			 "attachments", attachments_json(info));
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
			 "bits", nonzero(shape->width),
			 "hashes", nonzero(shape->probes),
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

json_t *filters_json(const struct buffer *infos)
{
	json_t *one, *all = json_array();
	const struct filter_info *info;

	for_each_in(info, infos) {
		one = checked(filter_json(info));
		if (amq_kind_ops(info->head.shape.kind)->expires)
			json_object_update_new(one, timed_json(&info->head.shape));
		if (info->in_kernel)
			json_object_update_new(one, kernel_json(info));
		json_array_append_new(all, one);
	}
	return all;
}
