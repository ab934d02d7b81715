// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <linux/err.h>

#include "hazards.h"
#include "shape/kinds.h"

/* Addresses that a host is likely to need. @bits is 0 for a single one. */
struct needed {
	const char *address;
	unsigned int bits;
	const char *what;
};

static const struct needed needed[] = {
	{ "10.0.0.0", 8, "private addresses in 10.0.0.0/8" },
	{ "172.16.0.0", 12, "private addresses in 172.16.0.0/12" },
	{ "192.168.0.0", 16, "private addresses in 192.168.0.0/16" },
	{ "fc00::", 7, "private addresses in fc00::/7" },
	{ "169.254.0.0", 16, "link-local addresses in 169.254.0.0/16" },
	{ "fe80::", 10, "link-local addresses in fe80::/10" },
	{ "127.0.0.0", 8, "loopback addresses in 127.0.0.0/8" },
	{ "::1", 0, "the loopback address ::1" },
	{ "0.0.0.0", 0, "0.0.0.0, which DHCP needs" },
	{ "::", 0, "::, which duplicate address detection needs" },
};

bool has_writer(const struct filter_info *info)
{
	unsigned int i;

	/* An older module reports only its attachments. */
	for (i = 0; i < info->attachment_count; i++)
		if (info->attachments[i].first_seen)
			return true;
	return info->has_writer;
}

/* What an attachment does to listed packets, or NULL if it cannot harm them. */
static const char *effect_of(const struct attachment *a)
{
	if (a->first_seen || a->action == AMQ_ACTION_COUNT || a->action == AMQ_ACTION_ADD)
		return NULL;
	return a->action == AMQ_ACTION_DROP ? "drops" : "marks";
}

/* Likewise for all that holds a filter. */
static const char *effect(const struct filter_info *info)
{
	const char *verb = info->has_rule ? "is in an iptables rule, and matches" : NULL;
	unsigned int i;

	for (i = 0; i < info->attachment_count; i++) {
		const struct attachment *a = &info->attachments[i];

		if (effect_of(a) && (!verb || a->action == AMQ_ACTION_DROP))
			verb = effect_of(a);
	}
	return verb;
}

/* Whether the ranges have an address from @first to @last that is not exempt. */
static bool ranges_have_any(const struct amq_contents *c, const u8 *first,
			    const u8 *last, size_t len)
{
	struct amq_range range;
	u8 at[16];

	memcpy(at, first, len);
	while (amq_ranges_from(c->ranges, at, len, &range)) {
		if (memcmp(range.first, at, len) > 0)
			memcpy(at, range.first, len);
		if (memcmp(at, last, len) > 0)
			return false;
		if (!amq_ranges_contain(c->exempt, at, len))
			return true;
		amq_ranges_from(c->exempt, at, len, &range);
		if (!amq_addr_next(memcpy(at, range.last, len), len))
			return false;
	}
	return false;
}

static bool has_any(const struct amq_contents *c, const struct keyset *keys,
		    const struct needed *n)
{
	u8 first[16], last[16];
	size_t at, len = inet_pton(AF_INET, n->address, first) > 0 ? 4 :
			 inet_pton(AF_INET6, n->address, first) > 0 ? 16 : 0;

	if (len == 16 && amq_is_mapped(first)) {
		len = 4;
		memcpy(first, first + 12, len);
	}
	if (!len)
		return false;
	amq_addr_fill(memcpy(last, first, len), len, n->bits ?: 8 * len, 0xff);

	for (at = 0; at < keys->keys[len].size; at += len) {
		const u8 *key = keys->keys[len].data + at;

		if (memcmp(key, first, len) >= 0 && memcmp(key, last, len) <= 0 &&
		    !amq_ranges_contain(c->exempt, key, len))
			return true;
	}
	if (ranges_have_any(&(struct amq_contents){ NULL, c->ranges ?: keys->merged, c->exempt },
			    first, last, len))
		return true;
	/* An approximate table can only be asked, so try a prefix's first host. */
	first[len - 1] |= !!n->bits;
	return c->table && amq_table_answer(c->table, first, len) &&
	       !amq_ranges_contain(c->exempt, first, len);
}

/* Counts the needed addresses in @c and, given a @verb, warns of each. Or returns -1. */
static int lockouts(const char *name, const char *verb, const struct amq_contents *c,
		    const struct keyset *keys)
{
	const char *line = getenv("SSH_CONNECTION") ?: getenv("SSH_CLIENT") ?: "";
	struct keyset *listed = keys ? NULL : keyset_of_table(c->table);
	char client[INET6_ADDRSTRLEN], what[INET6_ADDRSTRLEN + 32];
	const struct needed ssh = { client, 0, what };
	unsigned int i, count = 0;

	if (!keys && !listed)
		return -1;
	snprintf(client, sizeof(client), "%.*s", (int)strcspn(line, " %"), line);
	snprintf(what, sizeof(what), "your SSH client, %s", client);
	for (i = 0; i <= ARRAY_SIZE(needed); i++) {
		const struct needed *n = i < ARRAY_SIZE(needed) ? &needed[i] : &ssh;

		if (!has_any(c, keys ?: listed, n))
			continue;
		count++;
		if (verb)
			warning("%s %s %s; see 'amqctl exempt --help'", name, verb, n->what);
	}
	keyset_free(listed);
	return count;
}

static int warn_of_lockouts(const struct filter *f, const char *verb,
			    const struct amq_contents *c, const struct keyset *keys)
{
	return !c || lockouts(f->name, verb, c, keys) < 0 ? -1 : 0;
}

void warn_of_lasting_ranges(const char *name, const struct amq_shape *shape,
			    const struct amq_ranges *ranges)
{
	if (ranges && amq_kind_ops(shape->kind)->age)
		warning("%s: a prefix or range in a window never expires; it stays until del, flush or load",
			name);
}

int warn_of_attachment(struct filter *f, const struct attachment *a)
{
	if (!has_addresses(&f->info) || !effect_of(a))
		return 0;
	return warn_of_lockouts(f, effect_of(a), filter_contents(f), NULL);
}

int warn_of_entries(struct filter *f, const struct amq_contents *c, const struct keyset *keys)
{
	struct amq_contents parts = { c->table, c->ranges };

	/* The exemptions take a download, so first see whether they matter. */
	if (!has_addresses(&f->info) || !effect(&f->info) || !lockouts(NULL, NULL, &parts, keys))
		return 0;
	return filter_exemptions(f, &parts.exempt) ?:
	       warn_of_lockouts(f, effect(&f->info), &parts, keys);
}

static int warn_of_exposure(struct filter *f, struct amq_ranges *exempt)
{
	struct amq_contents parts;

	if (!filter_contents(f))
		return -1;
	parts = *filter_contents(f);
	parts.exempt = exempt;
	return warn_of_lockouts(f, effect(&f->info), &parts, NULL);
}

int warn_of_exemptions(struct filter *f, struct amq_ranges *exempt)
{
	if (f->info.exemptions && !exempt)
		warning("%s: the lists are empty, so its exemptions are erased; it had %u",
			f->name, f->info.exemptions);
	return f->info.exemptions && effect(&f->info) ? warn_of_exposure(f, exempt) : 0;
}

int warn_of_unexempting(struct filter *f, const struct amq_ranges *gone)
{
	void *list = checked(malloc(amq_range_list_size(gone)));
	struct amq_ranges *old, *left;
	const char *why;
	int err = list ? filter_exemptions(f, &old) : -1;

	if (!err) {
		amq_range_list_encode(gone, list);
		left = amq_ranges_edit(old, list, true, &why);
		err = IS_ERR(left) ? refusal(f->name, PTR_ERR(left), &why) : 0;
	}
	if (!err) {
		if (amq_ranges_equal(old, left))
			warning("%s: none of that was exempt", f->name);
		else if (effect(&f->info))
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
	struct keyset *listed = !keys && c->table->ops->entry ? keyset_of_table(c->table) : NULL;
	enum amq_family family;

	keys = keys ?: listed;
	if (c->table->ops->entry && !keys)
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

	if ((f->info.ranges || amq_kind_ops(f->info.head.shape.kind)->entry) &&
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

static void warn_of_table(const struct filter_info *old, const struct amq_head *new)
{
	if (effect(old) && amq_kind_ops(old->head.shape.kind)->exact &&
	    !amq_kind_ops(new->shape.kind)->exact)
		warning("%s is no longer exact, and matches about %.0f innocent addresses in a million",
			old->name, 1e6 * sizing_rate(new));
	if (has_writer(old) && new->shape.capacity < old->head.shape.capacity)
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
		return warn_of_entries(f, c, keys);
	return effect(&f->info) ? warn_of_lockouts(f, effect(&f->info), c, keys) : 0;
}
