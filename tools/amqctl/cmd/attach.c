// SPDX-License-Identifier: GPL-2.0
#include "commands.h"
#include "hazards.h"
#include "shape/kinds.h"
#include "entries/sources.h"
#include "words.h"

static int check_in_kernel(const struct filter *f)
{
	if (f->store == &kernel_store)
		return 0;
	return fail("%s is a file, and packets meet only filters in the kernel; restore it first",
		    f->name);
}

static int choose_action(const struct options *opts)
{
	switch (opts->given & (OPT(DROP) | OPT(MARK) | OPT(COUNT) | OPT(ADD))) {
	case OPT(DROP):
		return AMQ_ACTION_DROP;
	case OPT(MARK):
		return AMQ_ACTION_MARK;
	case OPT(COUNT):
		return AMQ_ACTION_COUNT;
	case OPT(ADD):
		return AMQ_ACTION_ADD;
	default:
		return fail("give one of --drop, --mark N, --count and --add");
	}
}

static int check_drop(struct filter *f, const struct options *opts,
		      const struct attachment *a)
{
	const struct amq_head *head = &f->info.head;

	if (!amq_kind_ops(head->shape.kind)->exact && !(opts->given & OPT(FORCE)))
		return fail("%s is an approximate %s filter: it would %s about %.0f %s in a million now, and %.0f at capacity; pass --force to accept that",
			    f->name, kind_name(head->shape.kind),
			    a->first_seen ? "pass" : "drop", 1e6 * filter_rate(&f->info),
			    a->first_seen ? "new keys" :
			    a->match == AMQ_MATCH_FLOW ? "innocent flows" :
							 "innocent addresses",
			    1e6 * sizing_rate_when_full(head));
	return 0;
}

static bool adds(const struct attachment *a)
{
	return a->action == AMQ_ACTION_ADD;
}

static void warn_of_surprises(const struct filter_info *info, const struct attachment *a)
{
	const struct amq_head *head = &info->head;
	const struct attachment *old;

	for (old = info->attachments; old < info->attachments + info->attachment_count; old++)
		if (!strcmp(old->dev, a->dev) && adds(old) == adds(a) &&
		    (old->match != a->match || old->first_seen != a->first_seen))
			warning("this replaces the attachment of %s with --match %s%s; a filter has one for each device",
				info->name, word_for(match_words, old->match),
				old->first_seen ? " --first-seen" : "");
	if ((a->first_seen || adds(a)) && !head->shape.lifetime &&
	    !amq_kind_ops(head->shape.kind)->exact &&
	    amq_head_count(head) >= head->shape.capacity)
		warning("%s is at its capacity of %u keys, so its rate will rise with each new one",
			info->name, head->shape.capacity);
	if (*a->dev && !if_nametoindex(a->dev))
		warning("there is no device %s now; the attachment waits for one", a->dev);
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
		.if_mark	= opts->value[OPT_IF_MARK],
		.if_mask	= opts->given & OPT(IF_MARK) ? opts->mask : 0,
	};

	if (match < 0 || (action == AMQ_ACTION_DROP && check_drop(f, opts, &a)))
		return -1;
	snprintf(a.dev, sizeof(a.dev), "%s", opts->dev ?: "");
	if (warn_of_attachment(f, &a) || attachment_make(f, &a))
		return -1;
	warn_of_surprises(&f->info, &a);
	return 0;
}

int cmd_attach(const struct options *opts, struct filter *f, struct filter *other)
{
	int action = choose_action(opts);

	if (action < 0)
		return -1;
	if (action != AMQ_ACTION_ADD && opts->given & OPT(IF_MARK))
		return fail("--if-mark needs --add");
	if (action == AMQ_ACTION_ADD && opts->given & OPT(FIRST_SEEN))
		return fail("give --add or --first-seen, not both");
	return check_in_kernel(f) ?: filter_open(f, FILTER_READ) ?: attach(f, opts, action);
}

int cmd_detach(const struct options *opts, struct filter *f, struct filter *other)
{
	return check_in_kernel(f) ?: attachment_remove(f, opts->dev);
}
