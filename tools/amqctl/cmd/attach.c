// SPDX-License-Identifier: GPL-2.0
#include "commands.h"
#include "hazards.h"
#include "message.h"
#include "sizing.h"
#include "sources.h"
#include "words.h"

static int check_in_kernel(const char *name)
{
	if (store_of(name) != &kernel_store)
		return fail("%s is a file, and packets meet only filters in the kernel; restore it first",
			    name);
	return 0;
}

static int choose_action(const struct options *opts)
{
	switch (opts->given & (OPT(DROP) | OPT(MARK) | OPT(COUNT))) {
	case OPT(DROP):
		return AMQ_ACTION_DROP;
	case OPT(MARK):
		return AMQ_ACTION_MARK;
	case OPT(COUNT):
		return AMQ_ACTION_COUNT;
	default:
		return fail("give one of --drop, --mark N and --count");
	}
}

static int check_drop(struct filter *f, const struct options *opts,
		      const struct attachment *a)
{
	const struct amq_head *head = &f->info.head;
	struct amq_set set;

	if (head->shape.kind != AMQ_KIND_EXACT && !(opts->given & OPT(FORCE)))
		return fail("%s is an approximate %s filter: it would %s about %.0f %s in a million now, and %.0f at capacity; pass --force to accept that",
			    f->name, kind_words[head->shape.kind],
			    a->first_seen ? "pass" : "drop", 1e6 * sizing_rate(head),
			    a->first_seen ? "new keys" :
			    a->match == AMQ_MATCH_FLOW ? "innocent flows" :
							 "innocent addresses",
			    1e6 * sizing_rate_when_full(head));
	if (a->match != AMQ_MATCH_SRC || a->first_seen)
		return 0;
	if (filter_fetch(f, &set))
		return -1;
	hazards_warn(f->name, amq_set_locked(&set), NULL);
	amq_set_destroy(&set);
	return 0;
}

static int attach(struct filter *f, const struct options *opts,
		  enum amq_action action)
{
	int match = sources_match(opts, f->info.head.shape.key_type);
	struct attachment a = {
		.match		= match,
		.action		= action,
		.mark		= opts->value[OPT_MARK],
		.mask		= opts->mask,
		.first_seen	= opts->given & OPT(FIRST_SEEN),
	};

	if (match < 0 || (action == AMQ_ACTION_DROP && check_drop(f, opts, &a)))
		return -1;
	snprintf(a.dev, sizeof(a.dev), "%s", opts->dev ?: "");
	if (kernel_attach(f->name, &a))
		return -1;
	if (opts->dev && !if_nametoindex(opts->dev))
		warning("there is no device %s now; the attachment waits for one",
			opts->dev);
	return 0;
}

int cmd_attach(const struct options *opts)
{
	int action = choose_action(opts);
	struct filter f;

	if (action < 0 || check_in_kernel(opts->args[0]) ||
	    filter_open(&f, opts->args[0], FILTER_READ))
		return -1;
	return filter_close(&f, attach(&f, opts, action));
}

int cmd_detach(const struct options *opts)
{
	return check_in_kernel(opts->args[0]) ?:
	       kernel_detach(opts->args[0], opts->dev);
}
