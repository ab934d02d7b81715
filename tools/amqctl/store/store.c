// SPDX-License-Identifier: GPL-2.0
/* What is the same for both stores. */
#include "message.h"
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
	return f->store->open(f, mode);
}

int filter_close(struct filter *f, int status)
{
	return f->store->close(f) ?: status;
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

int filter_fetch(struct filter *f, struct amq_set *set)
{
	struct buffer snapshot = {};
	int err;

	err = f->store->save(f, &snapshot) ?:
	      set_decode(f->name, snapshot.data, snapshot.size, set);
	free(snapshot.data);
	return err;
}

int filter_fetch_named(const char *name, struct amq_set *set)
{
	struct filter f;

	if (filter_open(&f, name, FILTER_READ))
		return -1;
	return filter_close(&f, filter_fetch(&f, set));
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
