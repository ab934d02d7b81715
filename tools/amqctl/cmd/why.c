// SPDX-License-Identifier: GPL-2.0
/* why: which filters list or exempt an address, through what, and what comes of that. */
#include "apply/applied.h"
#include "commands.h"
#include "input/entry.h"
#include "json.h"
#include "shape/kinds.h"
#include "words.h"

struct finding {
	const struct filter_info *info;
	struct amq_reason reason;
};

struct why {
	const struct options *opts;
	struct kernel *kernel;
	u8 addr[16];
	size_t len;
	struct buffer findings;
	struct applied applied;
	size_t shown;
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

static bool acts(const struct finding *f, const struct amq_attachment *a)
{
	return !a->first_seen && (a->invert ? !f->reason.answer && !f->reason.exempt :
					      !!f->reason.answer);
}

/* Only a pass that takes all of an attachment's packets makes it harmless. */
static bool is_passed(const struct why *why, const struct amq_attachment *a)
{
	const struct attachment *pass;
	const struct finding *f;

	for_each_in(f, &why->findings)
		for_each_attachment(pass, f->info)
			if (pass->is.action == AMQ_ACTION_PASS && pass->is.hook == a->hook &&
			    (pass->is.match == a->match || pass->is.match == AMQ_MATCH_EITHER) &&
			    (!*pass->is.dev || !strcmp(pass->is.dev, a->dev)) &&
			    (!pass->is.ports[0].proto ||
			     !memcmp(pass->is.ports, a->ports, sizeof(a->ports))) &&
			    acts(f, &pass->is))
				return true;
	return false;
}

static json_t *effect_json(const struct amq_attachment *a)
{
	static const char *const ends[] = {
		[AMQ_MATCH_SRC] = "from", [AMQ_MATCH_DST] = "to", [AMQ_MATCH_EITHER] = "from or to",
	};
	char ports[PORTS_TEXT_SIZE], text[PORTS_TEXT_SIZE + 128];

	snprintf(text, sizeof(text), "%ss %s %s it%s%s%s%s", action_words[a->action],
		 a->spare_replies ? "connections" : "packets", ends[a->match],
		 a->ports[0].proto ? ", for " : "", ports_format(a->ports, ports),
		 *a->dev ? ", on " : "", a->dev);
	return json_text(text);
}

/* What the filter's attachments do to the address's packets, in words. */
static json_t *effects_json(const struct why *why, const struct finding *f)
{
	json_t *all = json_array();
	const struct attachment *a;

	for_each_attachment(a, f->info)
		if ((a->is.action == AMQ_ACTION_DROP || a->is.action == AMQ_ACTION_MARK) &&
		    a->running && acts(f, &a->is) && !is_passed(why, &a->is))
			json_array_append_new(all, effect_json(&a->is));
	return all;
}

static const struct section *section_of(const struct why *why, const struct finding *f)
{
	return config_section(&why->applied.config, f->info->name);
}

static void print_line(const char *start, const char *text)
{
	fputs(start, stdout);
	put_escaped(stdout, text, strlen(text));
	putchar('\n');
}

static void show(struct why *why, const struct finding *f)
{
	const struct section *s = section_of(why, f);
	json_auto_t *lists = s ? applied_lists_with(&why->applied, s, why->addr, why->len) : NULL;
	const struct amq_reason *reason = &f->reason;
	const struct filter_info *info = f->info;
	const char *answer = reason->exempt ? "exempt" : answer_words[reason->answer];
	const struct entry bounds = entry_between(reason->first, reason->last, why->len);
	char text[ENTRY_TEXT_SIZE];
	const char *entry = reason->has_bounds ? entry_format(AMQ_KEY_IP, &bounds, text) : NULL;
	const json_t *list;
	size_t i;

	if (why->opts->given & OPT(JSON)) {
		json_t *all = json_pack("{so,ss,ss,ss?,so,so,so,sb,sO*,so}",
					"name", json_text(info->name),
					"kind", kind_name(info->head.shape.kind), "answer", answer,
					"entry", entry, "expires", json_expiry(reason->expires),
					"loaded",
					info->in_kernel ? json_integer(info->loaded) : json_null(),
					"attachments", attachments_json(info),
					"rule", info->has_rule, "lists", lists,
					"verdict", effects_json(why, f));

		json_print_element(why->shown++, all);
		return;
	}
	print_line(why->shown++ ? "\n" : "", info->name);
	printf(FIELD "%s\n", "answer", answer);
	if (reason->answer || reason->exempt)
		printf(FIELD "%s\n", "entry", entry ?: "unknown, since the filter is approximate");
	json_array_foreach(lists, i, list) {
		printf(FIELD, "listed in");
		print_line("", json_string_value(list));
	}
	if (reason->expires)
		print_time("expires", reason->expires);
	print_use(info);
}

static bool is_allowlist(const struct filter_info *info)
{
	const struct attachment *a;

	for_each_attachment(a, info)
		if (a->is.invert &&
		    (a->is.action == AMQ_ACTION_DROP || a->is.action == AMQ_ACTION_MARK))
			return true;
	return false;
}

static void print_verdict(const struct why *why)
{
	bool has_rule = false, in_kernel = !why->opts->args[1];
	const struct section *s;
	const struct finding *f;
	json_t *all, *effect;
	size_t i, count = 0;

	for_each_in(f, &why->findings) {
		s = section_of(why, f);
		all = effects_json(why, f);
		json_array_foreach(all, i, effect) {
			printf("%sVerdict: %s", count++ ? "" : "\n", s ? s->title : f->info->name);
			print_line(" ", json_string_value(effect));
		}
		json_decref(all);
		has_rule |= f->info->has_rule && f->reason.answer;
		in_kernel |= f->info->in_kernel;
	}
	if (has_rule)
		printf("%sVerdict: it depends on the iptables rules\n", count ? "" : "\n");
	else if (!count && in_kernel)
		printf("\nVerdict: %s\n", why->opts->args[1] ? "these filters let it pass" :
								"its packets pass");
}

static int ask_one(struct why *why, const struct filter_info *info)
{
	struct filter f = filter_named(why->kernel, info->name);
	struct finding found = { info };
	int err;

	if (!has_addresses(info) && why->opts->arg_count > 1)
		return fail("%s: only a filter of ip keys has addresses", f.name);
	if (!has_addresses(info))
		return 0;
	/* One that has been destroyed since the dump lists nothing. */
	err = filter_open(&f, FILTER_OPTIONAL);
	if (!err && f.exists)
		err = f.store->explain(&f, why->addr, why->addr, why->len, &found.reason);
	if (!err && f.exists)
		buffer_append(&why->findings, &found, sizeof(found));
	return filter_close(&f, err);
}

static int ask(struct why *why)
{
	struct buffer infos __cleanup(infos_free) = {};
	const struct filter_info *info;
	const struct finding *f;
	bool matches = false;

	if (filters_describe(why->kernel, why->opts->args + 1, &infos))
		return -1;
	for_each_in(info, &infos)
		if (ask_one(why, info))
			return -1;
	applied_open_for(&why->applied, &infos);
	for_each_in(f, &why->findings) {
		matches |= f->reason.answer;
		if (f->reason.answer || f->reason.exempt || is_allowlist(f->info))
			show(why, f);
	}
	if (why->opts->given & OPT(JSON)) {
		json_end_array(why->shown);
		return !matches;
	}
	if (!why->shown)
		puts("No filter lists or exempts that address.");
	print_verdict(why);
	return !matches;
}

int cmd_why(const struct options *opts, struct filter *f, struct filter *other)
{
	struct why why = { opts, f->kernel };
	int ret = entry_read(AMQ_KEY_IP, opts->args[0], take_address, &why) ? -1 : ask(&why);

	applied_close(&why.applied);
	free(why.findings.data);
	return ret;
}
