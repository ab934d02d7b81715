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

static int choose_match(const struct options *opts, enum amq_key_type type)
{
	if (type == AMQ_KEY_IP && opts->value[OPT_MATCH] == AMQ_MATCH_EITHER)
		return AMQ_MATCH_EITHER;
	if (type == AMQ_KEY_IP && !opts->value[OPT_MATCH] &&
	    amq_hook_is_outbound(opts->value[OPT_HOOK]))
		return AMQ_MATCH_DST;
	return sources_match(opts, type);
}

static int check_accuracy(struct filter *f, const struct attachment *a)
{
	const struct amq_head *head = &f->info.head;
	bool drops = a->is.action == AMQ_ACTION_DROP, reversed = a->is.first_seen || a->is.invert;
	bool flows = a->is.match == AMQ_MATCH_FLOW;
	const char *victims = a->is.first_seen ? "new keys" :
			      drops && !reversed ? flows ? "innocent flows" : "innocent addresses" :
			      flows ? "unlisted flows" : "unlisted addresses";

	if (amq_kind_ops(head->shape.kind)->exact || (!drops && a->is.action != AMQ_ACTION_PASS))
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
	if (*a->is.dev && !if_nametoindex(a->is.dev))
		warning("there is no device %s now; the attachment waits for one", a->is.dev);
	if (amq_hook_takes_frames(a->is.hook) && has_driver(a->is.dev, "bridge"))
		warning("%s is a bridge, so this sees only frames for the host; to filter what it forwards, attach to its ports",
			a->is.dev);
}

static void warn_of_surprises(const struct filter_info *info, const struct attachment *a)
{
	const struct amq_head *head = &info->head;

	if ((a->is.first_seen || a->is.action == AMQ_ACTION_ADD) && !head->shape.lifetime &&
	    !amq_kind_ops(head->shape.kind)->exact &&
	    amq_head_count(head) >= head->shape.capacity)
		warning("%s is at its capacity of %u keys, so its rate will rise with each new one",
			info->name, head->shape.capacity);
	if (a->is.invert && a->is.match == AMQ_MATCH_FLOW &&
	    (a->is.action == AMQ_ACTION_DROP || a->is.action == AMQ_ACTION_MARK))
		warning("%s is inverted, and so acts on every flow that it does not list, SSH, neighbour discovery and DHCP among them",
			info->name);
	warn_of_device(a);
}

/* What attach and detach both have. */
static struct amq_attachment place_of(const struct options *opts, const struct filter *f)
{
	struct amq_attachment a = { opts->value[OPT_HOOK], opts->value[OPT_MATCH] };

	snprintf(a.filter, sizeof(a.filter), "%s", f->name);
	snprintf(a.dev, sizeof(a.dev), "%s", opts->dev ?: "");
	memcpy(a.ports, opts->ports, sizeof(a.ports));
	return a;
}

static int describe(const struct options *opts, const struct filter *f, struct attachment *a)
{
	int action = choose_action(opts);
	struct amq_why why;

	if (action < 0)
		return -1;
	*a = (struct attachment){ place_of(opts, f) };
	a->is.action = action;
	a->is.mark = opts->value[OPT_MARK];
	a->is.mask = action == AMQ_ACTION_MARK ? opts->mask : 0;
	a->is.if_mark = opts->value[OPT_IF_MARK];
	a->is.if_mask = opts->given & OPT(IF_MARK) ? opts->mask : 0;
	a->is.first_seen = opts->given & OPT(FIRST_SEEN);
	a->is.invert = opts->given & OPT(INVERT);
	a->is.log = opts->given & OPT(LOG);
	a->is.spare_replies = opts->given & OPT(SPARE_REPLIES);
	a->xdp = opts->given & OPT(GENERIC) ? XDP_GENERIC : XDP_NATIVE;
	if (a->is.hook != AMQ_HOOK_XDP && opts->given & OPT(GENERIC))
		return fail("--generic needs --hook xdp");
	return amq_attachment_check(&a->is, &why) ? fail("%s", why.text) : 0;
}

int cmd_attach(const struct options *opts, struct filter *f, struct filter *other)
{
	struct attachment a;
	int match;

	if (describe(opts, f, &a) || check_in_kernel(f) || filter_open(f, FILTER_WRITE))
		return -1;
	match = choose_match(opts, f->info.head.shape.key_type);
	if (match < 0)
		return -1;
	a.is.match = match;
	if (!(opts->given & OPT(FORCE)) && check_accuracy(f, &a))
		return -1;
	if (warn_of_attachment(f, &a) || attachment_make(f, &a))
		return -1;
	warn_of_surprises(&f->info, &a);
	return 0;
}

int cmd_detach(const struct options *opts, struct filter *f, struct filter *other)
{
	const struct amq_attachment like = place_of(opts, f);

	if (check_in_kernel(f) || filter_open(f, FILTER_WRITE))
		return -1;
	return attachment_remove(f, &like, opts->given & OPT(HOOK));
}

/* This is no part of list, whose output is the same after a reboot. */
int cmd_id(const struct options *opts, struct filter *f, struct filter *other)
{
	if (check_in_kernel(f) || filter_open(f, FILTER_READ))
		return -1;
	printf("%u\n", f->info.id);
	return 0;
}
