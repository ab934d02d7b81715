// SPDX-License-Identifier: GPL-2.0
#include "lockout.h"
#include "reload.h"
#include "shape/kinds.h"

/* A sound feed of fewer addresses than this can halve at any time. */
#define FEW_ADDRESSES 100

static int count_addresses(const struct entry *e, void *ctx)
{
	const u8 *first = e->key, *last = e->last ?: first;
	struct cover *cover = ctx;
	double size = 0;

	for (size_t i = 0; i < e->len; i++)
		size = 256 * size + (last[i] - first[i]);
	cover->addresses[amq_family_of(e->len)] += size + 1;
	return 0;
}

int cover_of(const struct amq_contents *c, struct cover *cover)
{
	struct keyset *listed __cleanup(keyset_free) = keyset_new();
	const struct amq_table *t = c->table;

	*cover = (struct cover){ { t ? amq_head_count(&t->head) : 0 } };
	if (!t || !t->ops->expires || !amq_key_types[t->head.shape.key_type].has_families)
		return ranges_each(c->ranges, count_addresses, cover);
	if (keyset_take_table(listed, t) || keyset_merge(listed, "the entries"))
		return -1;
	*cover = (struct cover){ { listed->keys[4].size / 4, listed->keys[16].size / 16 } };
	return ranges_each(listed->merged, count_addresses, cover);
}

/* One lost prefix hardly changes the number of entries, and a stray one neither. */
static int check_shrink(const char *name, struct cover before, struct cover after)
{
	enum amq_family family;

	for (family = 0; family < AMQ_FAMILIES; family++)
		if (before.addresses[family] >= FEW_ADDRESSES &&
		    2 * after.addresses[family] < before.addresses[family])
			return fail("%s would shrink from %.10g IPv%d addresses to %.10g, under half; did a download fail? --allow-shrink accepts it",
				    name, before.addresses[family], family == AMQ_IPV4 ? 4 : 6,
				    after.addresses[family]);
	return 0;
}

int reload_check_growth(const char *name, struct cover before, struct cover after)
{
	static const double wide[] = { 0x1p24, 0x1p112 }, half[] = { 0x1p31, 0x1p127 };
	/* Anything doubles an empty filter. */
	bool is_first = !before.addresses[AMQ_IPV4] && !before.addresses[AMQ_IPV6];
	enum amq_family family;

	for (family = 0; family < AMQ_FAMILIES; family++) {
		double old = before.addresses[family], new = after.addresses[family];

		/* The prefix may have swallowed all that was there. */
		if (new >= 2 * old && new >= (is_first ? half : wide)[family] &&
		    new - old >= wide[family] / 2)
			return fail("%s would grow from %.10g IPv%d addresses to %.10g; is there a stray prefix? --force accepts it",
				    name, old, family == AMQ_IPV4 ? 4 : 6, new);
	}
	return 0;
}

/* Whether a false positive would surely change what happens to a packet. */
static bool decides(const struct filter_info *info)
{
	const struct attachment *a;

	for_each_attachment(a, info)
		if (a->is.action == AMQ_ACTION_DROP || a->is.action == AMQ_ACTION_PASS ||
		    a->is.action == AMQ_ACTION_MARK)
			return true;
	return info->has_rule;
}

static int check_table(const struct filter_info *old, const struct amq_head *new, unsigned int how)
{
	if (decides(old) && amq_kind_ops(old->head.shape.kind)->exact &&
	    !amq_kind_ops(new->shape.kind)->exact)
		return fail("%s would be no longer exact, and match about %.0f innocent addresses in a million; --force accepts it",
			    old->name, 1e6 * sizing_rate(new));
	if (old->has_writer && new->shape.capacity < old->head.shape.capacity &&
	    !(how & RELOAD_SETS_CAPACITY))
		return fail("packets add to %s, and its capacity would fall from %u to %u; --force accepts it",
			    old->name, old->head.shape.capacity, new->shape.capacity);
	return 0;
}

static int check_cover(struct filter *f, const struct amq_contents *c, u64 entries, bool may_shrink,
		       bool may_grow)
{
	struct cover after, before = { { amq_head_count(&f->info.head) } };
	u64 had = amq_head_count(&f->info.head) + f->info.ranges;

	if (may_shrink && may_grow)
		return 0;
	if ((f->info.ranges || amq_kind_ops(f->info.head.shape.kind)->expires) &&
	    (!filter_contents(f) || cover_of(filter_contents(f), &before)))
		return -1;
	if (cover_of(c, &after) || (!may_grow && reload_check_growth(f->name, before, after)))
		return -1;
	if (may_shrink || before.addresses[AMQ_IPV4] + before.addresses[AMQ_IPV6] < FEW_ADDRESSES)
		return 0;
	if (2 * entries < had)
		return fail("%s would shrink from %llu entries to %llu, under half; did a download fail? --allow-shrink accepts it",
			    f->name, had, entries);
	/* An approximate table does not say of which family its keys are. */
	if (!c->table->ops->exact || !amq_kind_ops(f->info.head.shape.kind)->exact) {
		if (before.addresses[AMQ_IPV6] < 0x1p32)
			before = (struct cover){ { before.addresses[0] + before.addresses[1] } };
		if (!before.addresses[AMQ_IPV6])
			after.addresses[AMQ_IPV4] += after.addresses[AMQ_IPV6];
	}
	return check_shrink(f->name, before, after);
}

static bool is_in_use(const struct filter_info *info)
{
	return info->attachment_count || info->has_rule || info->has_writer;
}

int reload_guard(struct filter *f, const struct amq_contents *c, u64 entries, unsigned int how)
{
	struct proposal p = { .contents = c, .sets_exemptions = how & RELOAD_SETS_EXEMPTIONS };

	if (f->info.head.shape.key_type != c->table->head.shape.key_type)
		return 0;
	if (!f->force && check_table(&f->info, &c->table->head, how))
		return -1;
	if (lockout_guard(f, p))
		return -1;
	return check_cover(f, c, entries, !(how & RELOAD_MUST_NOT_SHRINK),
			   f->force || !is_in_use(&f->info));
}

/* A swap is otherwise instant, so it downloads only where there can be a refusal. */
static int guard_one(struct filter *f, struct filter *from)
{
	if (f->force || !is_in_use(&f->info))
		return 0;
	return filter_contents(from) ? reload_guard(f, filter_contents(from), 0, 0) : -1;
}

int reload_guard_swap(struct filter *a, struct filter *b)
{
	if (a->store != &kernel_store)
		return 0;
	if (filter_open(a, FILTER_WRITE) || filter_open(b, FILTER_WRITE))
		return -1;
	return guard_one(a, b) || guard_one(b, a) ? -1 : 0;
}
