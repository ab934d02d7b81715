// SPDX-License-Identifier: GPL-2.0
/* The commands that act on a filter as a whole. */
#include "commands.h"
#include "guard/lockout.h"
#include "guard/reload.h"
#include "shape/kinds.h"
#include "shape/shape.h"
#include "values.h"

int cmd_create(const struct options *opts, struct filter *f, struct filter *other)
{
	bool may_exist = opts->given & OPT(EXIST);
	struct amq_shape shape;
	const char *conflict;

	if (shape_choose(opts, NULL, &shape))
		return -1;
	shape.capacity = shape.capacity ?: DEFAULT_CAPACITY;
	if (sizing_fit(&shape) || filter_open(f, FILTER_WRITE | FILTER_OPTIONAL))
		return -1;
	if (!f->exists)
		return f->store->create(f, &shape, may_exist);
	if (!may_exist)
		return fail("%s: the filter exists; destroy it first, or pass --exist", f->name);
	conflict = shape_conflict(opts, &f->info.head.shape);
	return conflict ? fail("%s: the filter exists with another %s", f->name, conflict) : 0;
}

int cmd_flush(const struct options *opts, struct filter *f, struct filter *other)
{
	return filter_open(f, FILTER_WRITE) || lockout_guard_flush(f) ? -1 : f->store->flush(f);
}

int cmd_destroy(const struct options *opts, struct filter *f, struct filter *other)
{
	return filter_open(f, FILTER_WRITE | FILTER_OPAQUE) ?: f->store->destroy(f);
}

int cmd_compress(const struct options *opts, struct filter *f, struct filter *other)
{
	char *text = opts->args[1];
	size_t len = strlen(text);
	u64 percent;

	if (len > 1 && text[len - 1] == '%')
		text[len - 1] = '\0';
	return value_number("the percentage", text, 1, 99, &percent) ?:
	       filter_open(f, FILTER_WRITE) ?: f->store->compress(f, percent);
}

static int check_one_store(const struct filter *a, const struct filter *b)
{
	if (a->store == b->store)
		return 0;
	return fail("of %s and %s, one is a file and one is in the kernel; use copy",
		    a->name, b->name);
}

int cmd_rename(const struct options *opts, struct filter *f, struct filter *other)
{
	return check_one_store(f, other) ?: f->store->rename(f, other);
}

int cmd_swap(const struct options *opts, struct filter *f, struct filter *other)
{
	if (check_one_store(f, other) || filter_open(f, FILTER_READ) ||
	    filter_open(other, FILTER_READ) || reload_guard_swap(f, other))
		return -1;
	return f->store->exchange(f, other);
}
