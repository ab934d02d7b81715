// SPDX-License-Identifier: GPL-2.0
/* What is the same for both stores. */
#include <math.h>

#include "message.h"
#include "sizing.h"
#include "store.h"
#include "table/snapshot.h"

const struct store *store_of(const char *name)
{
	return strchr(name, '/') ? &file_store : &kernel_store;
}

int filter_open(struct filter *f, const char *name, unsigned int mode)
{
	*f = (struct filter){
		.store	= mode & FILTER_FILE ? &file_store : store_of(name),
		.name	= name,
	};
	return f->store->open(f, mode) ? filter_close(f, -1) : 0;
}

int filter_reopen(struct filter *f, unsigned int mode, enum amq_key_type type)
{
	if (f->store->open(f, mode))
		return -1;
	if (f->exists && f->info.head.shape.key_type != type)
		return fail("%s: the filter was made anew meanwhile, with another key type",
			    f->name);
	return 0;
}

void filter_forget(struct filter *f)
{
	if (f->has_set)
		amq_set_destroy(&f->set);
	f->has_set = false;
	f->exists = false;
	f->info = (struct filter_info){};
}

int filter_close(struct filter *f, int status)
{
	status = f->store->close(f) ?: status;
	filter_forget(f);
	return status;
}

/* @why is read here, so that the call that sets it can be an argument too. */
int refusal(const char *name, int err, const char *const *why)
{
	if (!err)
		return 0;
	return fail("%s: %s", name, err == -ENOMEM ? "out of memory" : *why);
}

int set_decode(const char *name, const void *data, size_t size,
	       struct amq_set *set)
{
	struct amq_contents parts;
	const char *why;

	return refusal(name, amq_snapshot_decode(data, size, &parts, &why) ?:
			     amq_set_init(set, &parts), &why);
}

struct buffer set_encode(struct amq_set *set)
{
	size_t size = amq_snapshot_size(set);
	struct buffer snapshot = { must(amq_alloc(size)), size, size };

	amq_snapshot_encode(set, snapshot.data);
	return snapshot;
}

const struct amq_set *filter_contents(struct filter *f)
{
	struct buffer snapshot = {};

	if (!f->has_set)
		f->has_set = !f->store->save(f, &snapshot) &&
			     !set_decode(f->name, snapshot.data, snapshot.size, &f->set);
	free(snapshot.data);
	return f->has_set ? &f->set : NULL;
}

int filter_pair(char **names, int (*fn)(struct filter *a, struct filter *b))
{
	struct filter a, b;

	if (filter_open(&a, names[0], FILTER_READ))
		return -1;
	return filter_close(&a, filter_open(&b, names[1], FILTER_READ) ?:
				filter_close(&b, fn(&a, &b)));
}

int filter_snapshot(const char *name, unsigned int mode, struct buffer *snapshot)
{
	struct filter f;

	*snapshot = (struct buffer){};
	if (filter_open(&f, name, mode))
		return -1;
	return filter_close(&f, f.store->save(&f, snapshot));
}

int filters_describe(char **names, struct filter_info **infos, size_t *count)
{
	struct buffer all = {};
	struct filter f;

	if (!*names && kernel_dump(&all))
		return -1;
	for (; *names; names++) {
		if (filter_open(&f, *names, FILTER_READ))
			return -1;
		memcpy(buffer_extend(&all, sizeof(f.info)), &f.info, sizeof(f.info));
		filter_close(&f, 0);
	}
	*infos = (struct filter_info *)all.data;
	*count = all.size / sizeof(**infos);
	return 0;
}

/* The formula is the finer measure, unless the trial plainly contradicts it. */
double filter_rate(const struct filter_info *info)
{
	double rate = sizing_rate(&info->head), expected = rate * AMQ_STRANGERS;

	if (info->strangers > expected + 4 * sqrt(expected * (1 - rate)) + 8)
		return (double)info->strangers / AMQ_STRANGERS;
	return rate;
}
