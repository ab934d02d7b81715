// SPDX-License-Identifier: GPL-2.0
/* What is the same for both stores. */
#include <linux/err.h>
#include <math.h>

#include "set/snapshot.h"
#include "shape/kinds.h"
#include "store.h"

/* The layers below say what is wrong. This adds what to type, by their words. */
static const struct {
	const char *cause;
	const char *advice;
} advice[] = {
	{ "the table is full", "load it again with a larger --capacity" },
	{ "cannot delete", "use --kind cuckoo or exact" },
	{ "cannot be edited", "load it again with the whole list" },
	{ "has timeouts", "make one with 'amqctl create --timeout'" },
	{ "can add only", "make one with --timeout" },
	{ "differ in seed", "give both the same --seed" },
	{ "attachment holds", "detach it first" },
	{ "rule holds", "delete the rule first" },
	{ "first-seen needs", "make one with --lifetime" },
	{ " attachments", "detach one first" },
	{ "another hook", "remove some chains" },
	{ "to that device", "'amqctl list' shows its attachments" },
	{ "can have that name", "give one without spaces, slashes or colons" },
	{ "sees loopback", "use an iptables rule there" },
	{ "port of a bridge", "attach to that instead" },
	{ "alternative name", "give its main name" },
};

/* @why is read here, so that the call that sets it can be an argument too. */
int refusal(const char *name, int err, const char *const *why)
{
	size_t i;

	if (!err)
		return 0;
	if (err == -ENOMEM)
		return fail("%s: out of memory", name);
	for (i = 0; i < ARRAY_SIZE(advice); i++)
		if (strstr(*why, advice[i].cause) && !strchr(*why, ';'))
			return fail("%s: %s; %s", name, *why, advice[i].advice);
	return fail("%s: %s", name, *why);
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
	filter_forget(f);
	return status;
}

int set_decode(const char *name, const void *data, size_t size, struct amq_set *set)
{
	struct amq_contents parts;
	const char *why;

	return refusal(name, amq_snapshot_decode(data, size, &parts, &why) ?:
			     amq_set_init(set, &parts), &why);
}

/* Replaces @ranges, unless it fails. */
int ranges_decode(const char *name, const struct buffer *list, struct amq_ranges **ranges)
{
	const char *why;
	ssize_t size = amq_range_list_check(list->data, list->size, &why);
	struct amq_ranges *r = size < 0 ? ERR_PTR(size) : amq_range_list_decode(list->data);

	if (IS_ERR(r))
		return refusal(name, PTR_ERR(r), &why);
	amq_ranges_free(*ranges);
	*ranges = r;
	return 0;
}

int set_encode(struct amq_set *set, struct buffer *snapshot)
{
	size_t size = amq_snapshot_size(set);

	*snapshot = (struct buffer){ checked(amq_alloc(size)), size, size };
	if (snapshot->data)
		amq_snapshot_encode(set, snapshot->data);
	return snapshot->data ? 0 : -1;
}

const struct amq_contents *filter_contents(struct filter *f)
{
	struct buffer snapshot = {};

	if (!f->has_set)
		f->has_set = !f->store->save(f, &snapshot) &&
			     !set_decode(f->name, snapshot.data, snapshot.size, &f->set);
	free(snapshot.data);
	return f->has_set ? amq_set_locked(&f->set) : NULL;
}

int filter_exemptions(struct filter *f, struct amq_ranges **exempt)
{
	if (f->info.exemptions && !f->has_set && !f->exempt && kernel_exemptions(f))
		return -1;
	*exempt = f->has_set ? amq_set_locked(&f->set)->exempt : f->exempt;
	return 0;
}

int filters_describe(struct kernel *kernel, char **names, show_fn *show, void *ctx)
{
	struct filter_info *infos;
	struct buffer all = {};
	int err = *names ? 0 : kernel_dump(kernel, &all);
	size_t count;

	for (; *names && !err; names++) {
		struct filter f = filter_named(kernel, *names);

		err = f.store->open(&f, FILTER_READ) ?:
		      buffer_append(&all, &f.info, sizeof(f.info));
		if (!err)
			f.info = (struct filter_info){};
		filter_close(&f, 0);
	}
	infos = (struct filter_info *)all.data;
	count = all.size / sizeof(*infos);
	err = err ?: show(infos, count, ctx);
	while (count--)
		info_free(&infos[count]);
	free(infos);
	return err;
}

/* The formula is the finer measure, unless the trial plainly contradicts it. */
double filter_rate(const struct filter_info *info)
{
	double rate = sizing_rate(&info->head), expected = rate * AMQ_STRANGERS;

	if (info->strangers > expected + 4 * sqrt(expected * (1 - rate)) + 8)
		return (double)info->strangers / AMQ_STRANGERS;
	return rate;
}
