// SPDX-License-Identifier: GPL-2.0
#include "commands.h"
#include "message.h"
#include "shape.h"
#include "sizing.h"
#include "store/store.h"

static int create(struct filter *f, const struct options *opts,
		  const struct amq_shape *shape)
{
	bool may_exist = opts->given & OPT(EXIST);
	const char *conflict;

	if (!f->exists)
		return f->store->create(f, shape, may_exist);
	if (!may_exist)
		return fail("%s: the filter exists; destroy it first, or pass --exist",
			    f->name);
	conflict = shape_conflict(opts, &f->info.head.shape);
	if (conflict)
		return fail("%s: the filter exists with another %s", f->name,
			    conflict);
	return 0;
}

int cmd_create(const struct options *opts)
{
	struct amq_shape shape;
	struct filter f;

	if (shape_choose(opts, NULL, &shape))
		return -1;
	shape.capacity = shape.capacity ?: DEFAULT_CAPACITY;
	if (sizing_fit(&shape) ||
	    filter_open(&f, opts->args[0], FILTER_WRITE | FILTER_OPTIONAL))
		return -1;
	return filter_close(&f, create(&f, opts, &shape));
}
