// SPDX-License-Identifier: GPL-2.0
/* What is the same for both stores. */
#include <linux/err.h>
#include <math.h>

#include "set/snapshot.h"
#include "shape/kinds.h"
#include "store.h"

/* The layers below say what is wrong. This adds what to type. */
static const char *const advice[] = {
	[AMQ_CAUSE_FULL]		= "load it again with a larger --capacity",
	[AMQ_CAUSE_NO_DELETE]		= "use --kind cuckoo or exact",
	[AMQ_CAUSE_NO_EDIT]		= "load it again with the whole list",
	[AMQ_CAUSE_NO_TIMEOUTS]		= "make one with 'amqctl create --timeout'",
	[AMQ_CAUSE_NO_PACKET_ADD]	= "make one with --timeout",
	[AMQ_CAUSE_NO_FIRST_SEEN]	= "make one with --lifetime",
	[AMQ_CAUSE_SEEDS_DIFFER]	= "give both the same --seed",
	[AMQ_CAUSE_HELD_BY_ATTACHMENT]	= "detach it first",
	[AMQ_CAUSE_HELD_BY_RULE]	= "delete the rule first",
	[AMQ_CAUSE_ATTACHMENT_LIMIT]	= "detach one first",
	[AMQ_CAUSE_NOT_ATTACHED]	= "'amqctl list' shows its attachments",
	[AMQ_CAUSE_DEVICE_NAME]		= "give one without spaces, slashes or colons",
	[AMQ_CAUSE_DEVICE_ALIAS]	= "give its main name",
	[AMQ_CAUSE_DEVICE_LOOPBACK]	= "use an iptables rule there",
	[AMQ_CAUSE_DEVICE_ENSLAVED]	= "attach to that instead",
};

/* @why is read here, so that the call that sets it can be an argument too. */
int refusal(const char *name, int err, const struct amq_why *why)
{
	if (!err)
		return 0;
	if (err == -ENOMEM)
		return fail("%s: out of memory", name);
	if (why->cause && why->cause < ARRAY_SIZE(advice))
		return fail("%s: %s; %s", name, why->text, advice[why->cause]);
	return fail("%s: %s", name, why->text);
}

struct filter filter_named(struct kernel *kernel, const char *name)
{
	return (struct filter){ name && strchr(name, '/') ? &file_store : &kernel_store,
				kernel, name };
}

int filter_open(struct filter *f, unsigned int mode)
{
	const struct amq_shape *shape = &f->info.head.shape;
	enum amq_key_type type = shape->key_type;

	if (f->store->open(f, mode))
		return -1;
	if (f->exists && type && shape->key_type != type)
		return fail("%s: it was made anew meanwhile, with another key type", f->name);
	return 0;
}

static void info_free(struct filter_info *info)
{
	free(info->name);
	free(info->attachments);
}

void filter_forget(struct filter *f)
{
	if (f->has_set)
		amq_set_destroy(&f->set);
	info_free(&f->info);
	amq_ranges_free(f->exempt);
	f->exempt = NULL;
	f->has_set = false;
	f->exists = false;
	f->info = (struct filter_info){};
}

int filter_close(struct filter *f, int status)
{
	status = file_close(f) ?: status;
	if (f->is_locked)
		kernel_unlock(f->kernel);
	f->is_locked = false;
	filter_forget(f);
	return status;
}

int set_decode(const char *name, const void *data, size_t size, struct amq_set *set)
{
	struct amq_contents parts;
	struct amq_why why;

	return refusal(name, amq_snapshot_decode(data, size, &parts, &why) ?:
			     amq_set_init(set, &parts), &why);
}

/* Replaces @ranges, unless it fails. */
int ranges_decode(const char *name, const struct buffer *list, struct amq_ranges **ranges)
{
	struct amq_why why;
	ssize_t size = amq_range_list_check(list->data, list->size, &why);
	struct amq_ranges *r = size < 0 ? ERR_PTR(size) : amq_range_list_decode(list->data);

	if (IS_ERR(r))
		return refusal(name, PTR_ERR(r), &why);
	amq_ranges_free(*ranges);
	*ranges = r;
	return 0;
}

struct buffer ranges_encode(const struct amq_ranges *ranges)
{
	struct buffer list = {};

	buffer_reserve(&list, amq_range_list_size(ranges));
	list.size = (u8 *)amq_range_list_encode(ranges, list.data) - list.data;
	return list;
}

int ranges_change(const char *name, struct amq_ranges **ranges, const struct amq_ranges *by,
		  bool subtracts)
{
	struct buffer list __cleanup(buffer_free) = ranges_encode(by);
	struct amq_why why;
	struct amq_ranges *next = amq_ranges_edit(*ranges, list.data, subtracts, &why);

	if (IS_ERR(next))
		return refusal(name, PTR_ERR(next), &why);
	amq_ranges_succeed(next, *ranges);
	amq_ranges_free(*ranges);
	*ranges = next;
	return 0;
}

struct buffer set_encode(struct amq_set *set)
{
	size_t size = amq_snapshot_size(set);
	struct buffer snapshot = { checked(amq_alloc(size)), size, size };

	amq_snapshot_encode(set, snapshot.data);
	return snapshot;
}

int filter_commit_ranges(struct filter *f, enum amq_op op, const struct amq_ranges *ranges)
{
	struct buffer list __cleanup(buffer_free) = ranges_encode(ranges);

	return f->store->commit(f, op, &list);
}

int filter_commit_contents(struct filter *f, enum amq_op op, struct amq_contents *parts)
{
	struct amq_set set = { .contents = parts };
	struct buffer snapshot __cleanup(buffer_free) = set_encode(&set);

	return f->store->commit(f, op, &snapshot);
}

const struct amq_contents *filter_contents(struct filter *f)
{
	struct buffer snapshot __cleanup(buffer_free) = {};

	if (!f->has_set)
		f->has_set = !f->store->save(f, &snapshot) &&
			     !set_decode(f->name, snapshot.data, snapshot.size, &f->set);
	return f->has_set ? amq_set_locked(&f->set) : NULL;
}

int filter_exemptions(struct filter *f, struct amq_ranges **exempt)
{
	if (f->info.exemptions && !f->has_set && !f->exempt && kernel_exemptions(f))
		return -1;
	*exempt = f->has_set ? amq_set_locked(&f->set)->exempt : f->exempt;
	return 0;
}

int filters_describe(struct kernel *kernel, char **names, struct buffer *infos)
{
	if (!*names)
		return kernel_dump(kernel, infos);
	for (; *names; names++) {
		struct filter f = filter_named(kernel, *names);

		if (filter_open(&f, FILTER_READ))
			return filter_close(&f, -1);
		buffer_append(infos, &f.info, sizeof(f.info));
		f.info = (struct filter_info){};
		filter_close(&f, 0);
	}
	return 0;
}

const struct filter_info *infos_find(const struct buffer *infos, const char *name)
{
	const struct filter_info *info;

	for_each_in(info, infos)
		if (!strcmp(info->name, name))
			return info;
	return NULL;
}

void infos_free(struct buffer *infos)
{
	struct filter_info *info;

	for_each_in(info, infos)
		info_free(info);
	buffer_free(infos);
}

/* The formula is the finer measure, unless the trial plainly contradicts it. */
double filter_rate(const struct filter_info *info)
{
	double rate = sizing_rate(&info->head), expected = rate * AMQ_STRANGERS;

	if (info->strangers > expected + 4 * sqrt(expected * (1 - rate)) + 8)
		return (double)info->strangers / AMQ_STRANGERS;
	return rate;
}
