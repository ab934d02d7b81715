// SPDX-License-Identifier: GPL-2.0
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <unistd.h>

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
	switch (opts->given & (OPT(DROP) | OPT(PASS) | OPT(MARK) | OPT(COUNT) | OPT(ADD))) {
	case OPT(DROP):
		return AMQ_ACTION_DROP;
	case OPT(PASS):
		return AMQ_ACTION_PASS;
	case OPT(MARK):
		return AMQ_ACTION_MARK;
	case OPT(COUNT):
		return AMQ_ACTION_COUNT;
	case OPT(ADD):
		return AMQ_ACTION_ADD;
	default:
		return fail("give one of --drop, --pass, --mark N, --count and --add");
	}
}

static const char *first_given(const struct options *opts, u64 set)
{
	return opts->given & set ? option_name(__builtin_ctzll(opts->given & set)) : NULL;
}

static int check_options(const struct options *opts)
{
	const char *writes = first_given(opts, OPT(ADD) | OPT(FIRST_SEEN));
	const char *needs_skb = writes ?: first_given(opts, OPT(MARK) | OPT(LOG));
	enum amq_hook hook = opts->value[OPT_HOOK];

	if (opts->given & OPT(IF_MARK) && !(opts->given & OPT(ADD)))
		return fail("--if-mark needs --add");
	if (opts->given & OPT(IF_MARK) && hook != AMQ_HOOK_PREROUTING)
		return fail("--if-mark needs --hook prerouting");
	if (opts->given & OPT(ADD) && opts->given & OPT(FIRST_SEEN))
		return fail("give --add or --first-seen, not both");
	if (writes && opts->given & OPT(INVERT))
		return fail("give %s or --invert, not both", writes);
	if (writes && opts->value[OPT_MATCH] == AMQ_MATCH_EITHER)
		return fail("%s takes one key of a packet, and --match either gives two", writes);
	if (hook == AMQ_HOOK_XDP && needs_skb)
		return fail("%s does not work at --hook xdp; use --hook ingress", needs_skb);
	if (hook != AMQ_HOOK_XDP && opts->given & OPT(GENERIC))
		return fail("--generic needs --hook xdp");
	if ((hook == AMQ_HOOK_INGRESS || hook == AMQ_HOOK_XDP) && !opts->dev)
		return fail("--hook %s needs --dev", hook_words[hook]);
	return 0;
}

static int choose_match(const struct options *opts, enum amq_key_type type)
{
	if (type == AMQ_KEY_IP && opts->value[OPT_MATCH] == AMQ_MATCH_EITHER)
		return AMQ_MATCH_EITHER;
	if (type == AMQ_KEY_IP && !opts->value[OPT_MATCH] &&
	    opts->value[OPT_HOOK] == AMQ_HOOK_OUTPUT)
		return AMQ_MATCH_DST;
	return sources_match(opts, type);
}

static int check_accuracy(struct filter *f, const struct attachment *a)
{
	const struct amq_head *head = &f->info.head;
	bool drops = a->action == AMQ_ACTION_DROP, reversed = a->first_seen || a->invert;
	bool flows = a->match == AMQ_MATCH_FLOW;
	const char *victims = a->first_seen ? "new keys" :
			      drops && !reversed ? flows ? "innocent flows" : "innocent addresses" :
			      flows ? "unlisted flows" : "unlisted addresses";

	if (amq_kind_ops(head->shape.kind)->exact || (!drops && a->action != AMQ_ACTION_PASS))
		return 0;
	return fail("%s is an approximate %s filter: it would %s about %.0f %s in a million now, and %.0f at capacity; pass --force to accept that",
		    f->name, kind_name(head->shape.kind),
		    drops == reversed ? "pass" : drops ? "drop" : "fail to pass",
		    1e6 * filter_rate(&f->info), victims, 1e6 * sizing_rate_when_full(head));
}

static bool has_driver(const char *dev, const char *driver)
{
	struct ethtool_drvinfo info = { .cmd = ETHTOOL_GDRVINFO };
	struct ifreq request = { .ifr_data = (void *)&info };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", dev);
	ioctl(fd, SIOCETHTOOL, &request);
	close(fd);
	return !strcmp(info.driver, driver);
}

static void warn_of_device(const struct attachment *a)
{
	struct if_nameindex *all, *i;

	if (*a->dev && !if_nametoindex(a->dev))
		warning("there is no device %s now; the attachment waits for one", a->dev);
	if (a->hook >= AMQ_HOOK_INGRESS && has_driver(a->dev, "bridge"))
		warning("%s is a bridge, so this sees only frames for the host; to filter what it forwards, attach to its ports",
			a->dev);

	all = a->hook == AMQ_HOOK_INGRESS ? if_nameindex() : NULL;
	for (i = all; i && i->if_index && !has_driver(i->if_name, "ifb"); i++)
		;
	if (i && i->if_index)
		warning("if tc redirects the frames of %s to %s, as SQM does, they skip ingress; use --hook xdp or prerouting then",
			a->dev, i->if_name);
	if (all)
		if_freenameindex(all);
}

static void warn_of_surprises(const struct filter_info *info, const struct attachment *a)
{
	const struct attachment *old = attachment_like(info, a);
	const struct amq_head *head = &info->head;

	if (old && (old->match != a->match || old->first_seen != a->first_seen ||
		    old->invert != a->invert))
		warning("this replaces the attachment of %s with --match %s%s%s; a filter has one for each hook and device",
			info->name, match_words[old->match],
			old->first_seen ? " --first-seen" : "",
			old->invert ? " --invert" : a->invert ? " and no --invert" : "");
	if ((a->first_seen || a->action == AMQ_ACTION_ADD) && !head->shape.lifetime &&
	    !amq_kind_ops(head->shape.kind)->exact &&
	    amq_head_count(head) >= head->shape.capacity)
		warning("%s is at its capacity of %u keys, so its rate will rise with each new one",
			info->name, head->shape.capacity);
	if (a->invert && a->match == AMQ_MATCH_FLOW &&
	    (a->action == AMQ_ACTION_DROP || a->action == AMQ_ACTION_MARK))
		warning("%s is inverted, and so acts on every flow that it does not list, SSH, neighbour discovery and DHCP among them",
			info->name);
	warn_of_device(a);
}

static int attach(struct filter *f, const struct options *opts,
		  enum amq_action action)
{
	int match = choose_match(opts, f->info.head.shape.key_type);
	struct attachment a = {
		.hook		= opts->value[OPT_HOOK],
		.match		= match,
		.action		= action,
		.mark		= opts->value[OPT_MARK],
		.mask		= opts->mask,
		.first_seen	= opts->given & OPT(FIRST_SEEN),
		.invert		= opts->given & OPT(INVERT),
		.log		= opts->given & OPT(LOG),
		.if_mark	= opts->value[OPT_IF_MARK],
		.if_mask	= opts->given & OPT(IF_MARK) ? opts->mask : 0,
		.xdp		= opts->given & OPT(GENERIC) ? XDP_GENERIC : XDP_NATIVE,
	};

	if (match < 0 || (!(opts->given & OPT(FORCE)) && check_accuracy(f, &a)))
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
	return check_options(opts) ?: check_in_kernel(f) ?: filter_open(f, FILTER_READ) ?:
	       attach(f, opts, action);
}

int cmd_detach(const struct options *opts, struct filter *f, struct filter *other)
{
	enum amq_hook hook = opts->value[OPT_HOOK];

	return check_in_kernel(f) ?: filter_open(f, FILTER_READ) ?:
	       attachment_remove(f, opts->given & OPT(HOOK) ? &hook : NULL, opts->dev);
}

/* This is no part of list, whose output is the same after a reboot. */
int cmd_id(const struct options *opts, struct filter *f, struct filter *other)
{
	if (check_in_kernel(f) || filter_open(f, FILTER_READ))
		return -1;
	printf("%u\n", f->info.id);
	return 0;
}
