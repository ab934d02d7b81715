// SPDX-License-Identifier: GPL-2.0
#include <linux/err.h>

#include "hazards.h"
#include "lockout.h"
#include "shape/kinds.h"

static bool harms_any(const struct filter_info *info)
{
	return harms(info, false) || harms(info, true);
}

/* Of whole contents, with their exemptions. */
static int warn_of_lockouts(const struct filter_info *info, const struct amq_contents *c,
			    const struct keyset *keys)
{
	return !c || lockouts(info, LOCKOUT_LISTED, c, keys, false) < 0 ||
	       lockouts(info, LOCKOUT_UNLISTED, c, keys, false) < 0 ? -1 : 0;
}

/* The exemptions take a download, so first see whether they matter. */
static int warn_unless_exempt(struct filter *f, enum lockout how, const struct amq_contents *c,
			      const struct keyset *keys)
{
	struct amq_contents parts = { c->table, c->ranges };
	int count = lockouts(&f->info, how, &parts, keys, true);

	if (count <= 0)
		return count;
	return filter_exemptions(f, &parts.exempt) ||
	       lockouts(&f->info, how, &parts, keys, false) < 0 ? -1 : 0;
}

void warn_of_lasting_ranges(const char *name, const struct amq_shape *shape,
			    const struct amq_ranges *ranges)
{
	if (ranges && amq_kind_ops(shape->kind)->ages)
		warning("%s: a prefix or range in a window never expires; it stays until del, flush or load",
			name);
}

int warn_of_attachment(struct filter *f, struct attachment *a)
{
	struct filter_info alone = {
		f->info.name, f->info.head, .attachments = a, .attachment_count = 1,
	};

	return harms_any(&alone) ? warn_of_lockouts(&alone, filter_contents(f), NULL) : 0;
}

int warn_of_entries(struct filter *f, const struct amq_contents *c, const struct keyset *keys)
{
	return warn_unless_exempt(f, LOCKOUT_LISTED, c, keys);
}

int warn_of_deletion(struct filter *f, const struct keyset *keys)
{
	return warn_unless_exempt(f, LOCKOUT_REMOVED, &(struct amq_contents){}, keys);
}

int warn_of_flush(struct filter *f)
{
	return warn_unless_exempt(f, LOCKOUT_UNLISTED, &(struct amq_contents){}, NULL);
}

static int warn_of_exposure(struct filter *f, struct amq_ranges *exempt)
{
	struct amq_contents parts;

	if (!filter_contents(f))
		return -1;
	parts = *filter_contents(f);
	parts.exempt = exempt;
	return warn_of_lockouts(&f->info, &parts, NULL);
}

int warn_of_exemptions(struct filter *f, struct amq_ranges *exempt)
{
	if (f->info.exemptions && !exempt)
		warning("%s: the lists are empty, so its exemptions are erased; it had %u",
			f->name, f->info.exemptions);
	return f->info.exemptions && harms_any(&f->info) ? warn_of_exposure(f, exempt) : 0;
}

int warn_of_unexempting(struct filter *f, const struct amq_ranges *gone)
{
	void *list = checked(malloc(amq_range_list_size(gone)));
	struct amq_ranges *old, *left;
	struct amq_why why;
	int err = list ? filter_exemptions(f, &old) : -1;

	if (!err) {
		amq_range_list_encode(gone, list);
		left = amq_ranges_edit(old, list, true, &why);
		err = IS_ERR(left) ? refusal(f->name, PTR_ERR(left), &why) : 0;
	}
	if (!err) {
		if (amq_ranges_equal(old, left))
			warning("%s: none of that was exempt", f->name);
		else if (harms_any(&f->info))
			err = warn_of_exposure(f, left);
		amq_ranges_free(left);
	}
	free(list);
	return err;
}

double addresses_in(const struct amq_ranges *r, enum amq_family family)
{
	size_t i, len = amq_addr_len(family);
	struct amq_range range;
	double size, sum = 0;

	for (range = (struct amq_range){}; amq_ranges_next(r, len, &range);) {
		for (i = 0, size = 0; i < len; i++)
			size = 256 * size + (range.last[i] - range.first[i]);
		sum += size + 1;
	}
	return sum;
}

/* What @c covers, given its @keys or NULL. An approximate table's all count as IPv4. */
static int count_addresses(const struct amq_contents *c, const struct keyset *keys,
			   double count[AMQ_FAMILIES])
{
	struct keyset *listed = !keys && c->table->ops->expires ? keyset_of_table(c->table) : NULL;
	enum amq_family family;

	keys = keys ?: listed;
	if (c->table->ops->expires && !keys)
		return -1;
	for (family = 0; family < AMQ_FAMILIES; family++)
		count[family] = addresses_in(c->ranges ?: keys ? keys->merged : NULL, family);
	count[AMQ_IPV4] += amq_head_count(&c->table->head);
	keyset_free(listed);
	return 0;
}

/* One stray prefix hardly changes the number of entries, and a lost one neither. */
static int warn_of_coverage(struct filter *f, const struct amq_contents *c,
			    const struct keyset *keys, unsigned int how)
{
	/* Less than a /16 of IPv4, or a /32 of IPv6, is no cause for alarm. */
	static const double least_gain[] = { 0x1p16 - 0x1p8, 0x1p96 };
	double old[AMQ_FAMILIES] = { amq_head_count(&f->info.head) }, new[AMQ_FAMILIES];
	enum amq_family family;

	if ((f->info.ranges || amq_kind_ops(f->info.head.shape.kind)->expires) &&
	    (!filter_contents(f) || count_addresses(filter_contents(f), NULL, old)))
		return -1;
	if (count_addresses(c, keys, new))
		return -1;
	for (family = 0; family < AMQ_FAMILIES; family++) {
		double before = old[family], after = new[family];
		int version = family == AMQ_IPV4 ? 4 : 6;

		if (after > 2 * before && after - before >= least_gain[family])
			warning("%s grows from %.10g IPv%d addresses to %.10g; is there a stray prefix?",
				f->name, before, version, after);
		if (2 * after < before && how & MUST_NOT_SHRINK)
			warning("%s shrinks from %.10g IPv%d addresses to %.10g; did a download fail?",
				f->name, before, version, after);
	}
	return 0;
}

/* Whether a false positive would change what happens to a packet. */
static bool acts(const struct filter_info *info)
{
	const struct attachment *a;

	for_each_attachment(a, info)
		if (!a->is.first_seen && a->is.action != AMQ_ACTION_COUNT && a->is.action != AMQ_ACTION_ADD)
			return true;
	return info->has_rule;
}

static void warn_of_table(const struct filter_info *old, const struct amq_head *new)
{
	if (acts(old) && amq_kind_ops(old->head.shape.kind)->exact &&
	    !amq_kind_ops(new->shape.kind)->exact)
		warning("%s is no longer exact, and matches about %.0f innocent addresses in a million",
			old->name, 1e6 * sizing_rate(new));
	if (old->has_writer && new->shape.capacity < old->head.shape.capacity)
		warning("packets add to %s, and its capacity falls from %u to %u",
			old->name, old->head.shape.capacity, new->shape.capacity);
}

int warn_of_replacement(struct filter *f, const struct amq_contents *c,
			const struct keyset *keys, unsigned int how)
{
	if (f->info.head.shape.key_type != c->table->head.shape.key_type)
		return 0;
	warn_of_table(&f->info, &c->table->head);
	if (!has_addresses(&f->info))
		return 0;

	if ((f->info.ranges || amq_head_count(&f->info.head)) && warn_of_coverage(f, c, keys, how))
		return -1;
	if (how & KEEPS_EXEMPTIONS)
		return warn_of_entries(f, c, keys) ?:
		       warn_unless_exempt(f, LOCKOUT_UNLISTED, c, keys);
	return warn_of_lockouts(&f->info, c, keys);
}
