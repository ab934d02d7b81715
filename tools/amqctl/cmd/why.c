// SPDX-License-Identifier: GPL-2.0
/* why: which filters list or exempt an address, and through what. */
#include "commands.h"
#include "input/entry.h"
#include "json.h"
#include "shape/kinds.h"
#include "words.h"

struct why {
	const struct options *opts;
	struct kernel *kernel;
	u8 addr[16];
	size_t len;
	size_t shown;
	bool matches;
};

static int take_address(const struct entry *entry, void *ctx)
{
	struct why *why = ctx;

	if (entry->last)
		return fail("why takes one address; test takes a prefix or range");
	memcpy(why->addr, entry->key, entry->len);
	why->len = entry->len;
	return 0;
}

static int show(struct why *why, const struct filter_info *info, const struct amq_reason *reason)
{
	const char *answer = reason->exempt ? "exempt" : answer_words[reason->answer];
	const struct entry bounds = {
		reason->first, memcmp(reason->first, reason->last, why->len) ? reason->last : NULL,
		why->len,
	};
	char text[ENTRY_TEXT_SIZE];
	const char *entry = reason->has_bounds ? entry_format(AMQ_KEY_IP, &bounds, text) : NULL;

	if (why->opts->given & OPT(JSON))
		return json_print_element(why->shown++,
			json_pack("{so,ss,ss,ss?,so,so,so,sb}", "name", json_text(info->name),
				  "kind", kind_name(info->head.shape.kind), "answer", answer,
				  "entry", entry, "expires", json_expiry(reason->expires),
				  "loaded",
				  info->in_kernel ? json_integer(info->loaded) : json_null(),
				  "attachments", attachments_json(info), "rule", info->has_rule));

	fputs(why->shown++ ? "\n" : "", stdout);
	put_escaped(stdout, info->name, strlen(info->name));
	printf("\n" FIELD "%s\n", "answer", answer);
	printf(FIELD "%s\n", "entry", entry ?: "unknown, since the filter is approximate");
	if (reason->expires)
		print_time("expires", reason->expires);
	print_use(info);
	return 0;
}

static bool is_allowlist(const struct filter_info *info)
{
	const struct attachment *a;

	for_each_attachment(a, info)
		if (a->is.invert && (a->is.action == AMQ_ACTION_DROP || a->is.action == AMQ_ACTION_MARK))
			return true;
	return false;
}

static int ask(const struct filter_info *info, size_t count, void *ctx)
{
	struct amq_reason reason;
	struct why *why = ctx;
	int err = 0;

	for (; count && !err; count--, info++) {
		struct filter f = filter_named(why->kernel, info->name);

		if (!has_addresses(info) && why->opts->arg_count > 1)
			return fail("%s: only a filter of ip keys has addresses", f.name);
		if (!has_addresses(info))
			continue;
		/* One that has been destroyed since the dump lists nothing. */
		err = filter_open(&f, FILTER_OPTIONAL);
		if (!err && f.exists)
			err = f.store->explain(&f, why->addr, why->addr, why->len, &reason);
		if (!err && f.exists && (reason.answer || reason.exempt)) {
			why->matches |= reason.answer;
			err = show(why, &f.info, &reason);
		} else if (!err && f.exists && is_allowlist(&f.info)) {
			warning("%s does not list that address, and an inverted attachment drops or marks what it does not list",
				f.name);
		}
		err = filter_close(&f, err);
	}
	return err;
}

int cmd_why(const struct options *opts, struct filter *f, struct filter *other)
{
	struct why why = { opts, f->kernel };

	if (entry_read(AMQ_KEY_IP, opts->args[0], take_address, &why) ||
	    filters_describe(f->kernel, opts->args + 1, ask, &why))
		return -1;
	if (opts->given & OPT(JSON))
		json_end_array(why.shown);
	else if (!why.shown)
		puts("No filter lists or exempts that address.");
	return !why.matches;
}
