// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <linux/err.h>

#include "hazards.h"
#include "message.h"
#include "sizing.h"

static const struct {
	const char *prefix;
	const char *use;
} needed[] = {
	{ "10.0.0.0/8", "private" },
	{ "172.16.0.0/12", "private" },
	{ "192.168.0.0/16", "private" },
	{ "fc00::/7", "private" },
	{ "169.254.0.0/16", "link-local" },
	{ "fe80::/10", "link-local" },
};

bool drops_sources(const struct filter_info *info)
{
	unsigned int i;

	for (i = 0; i < info->attachment_count; i++)
		if (info->attachments[i].action == AMQ_ACTION_DROP &&
		    info->attachments[i].match == AMQ_MATCH_SRC &&
		    !info->attachments[i].first_seen)
			return true;
	return false;
}

static struct amq_ranges *must_ranges(struct amq_ranges *r)
{
	return IS_ERR(r) ? must(NULL) : r;
}

static struct amq_ranges *minus(const struct amq_ranges *a,
				const struct amq_ranges *b)
{
	const char *why;

	return must_ranges(amq_ranges_merge(a, b, true, &why));
}

/* The addresses that @text spells, less the exempt ones. */
static struct amq_ranges *exposed(const char *text, const struct amq_contents *c)
{
	struct keyset *set = keyset_new(&c->table->head.shape);
	struct amq_ranges *all, *left;
	struct buffer list;

	entry_read(AMQ_KEY_IP, text, keyset_take, set);
	keyset_keys_to_ranges(set);
	list = keyset_range_list(set);
	all = must_ranges(amq_range_list_decode(list.data));
	left = minus(all, c->exempt);
	free(all);
	free(list.data);
	keyset_free(set);
	return left;
}

static bool any_key_in(const struct amq_ranges *r, const struct keyset *set)
{
	struct amq_keys keys = {};
	unsigned int i;

	while (keyset_next(set, &keys))
		for (i = 0; i < keys.count; i++)
			if (amq_ranges_contain(r, amq_key_at(keys, i), keys.len))
				return true;
	return false;
}

static bool holds_any(const char *text, const struct amq_contents *c,
		      const struct keyset *keys)
{
	struct amq_ranges *r = exposed(text, c), *unlisted = minus(r, c->ranges);
	bool found = !amq_ranges_equal(r, unlisted) || any_key_in(r, keys);

	free(unlisted);
	free(r);
	return found;
}

static void warn_of_ssh(const char *name, const struct amq_contents *c)
{
	const char *line = getenv("SSH_CONNECTION") ?: getenv("SSH_CLIENT") ?: "";
	char *client = strndupa(line, strcspn(line, " %"));
	struct amq_contents parts = *c;
	const struct amq_set set = { .contents = &parts, .key_type = AMQ_KEY_IP };
	u8 addr[16];
	size_t len;

	len = inet_pton(AF_INET, client, addr) > 0 ? 4 :
	      inet_pton(AF_INET6, client, addr) > 0 ? 16 : 0;
	if (len && amq_set_lookup(&set, addr, len))
		warning("%s drops your SSH client, %s; see 'amqctl exempt --help'",
			name, client);
}

void hazards_warn(const char *name, const struct amq_contents *c,
		  const struct keyset *keys)
{
	struct keyset *listed = keyset_new(&c->table->head.shape);
	size_t i;

	if (!keys && c->table->head.shape.kind == AMQ_KIND_EXACT)
		keyset_list_exact(listed, c->table);
	for (i = 0; i < ARRAY_SIZE(needed); i++)
		if (holds_any(needed[i].prefix, c, keys ?: listed))
			warning("%s drops %s addresses in %s; see 'amqctl exempt --help'",
				name, needed[i].use, needed[i].prefix);
	warn_of_ssh(name, c);
	keyset_free(listed);
}

void hazards_warn_kind(const struct filter_info *old, const struct amq_head *new)
{
	if (drops_sources(old) && old->head.shape.kind == AMQ_KIND_EXACT &&
	    new->shape.kind != AMQ_KIND_EXACT)
		warning("%s is no longer exact, and drops about %.0f innocent addresses in a million",
			old->name, 1e6 * sizing_rate(new));
}
