// SPDX-License-Identifier: GPL-2.0
/* Sets as filters, and the commands that act on one as a whole. */
#include <sodium/randombytes.h>

#include "guard/lockout.h"
#include "guard/reload.h"
#include "ipset.h"
#include "shape/kinds.h"

#define MAX_NAME_LEN 31

/* A filter's capacity limits only what packets add. */
#define PACKET_ROOM 1024

/* Where each field is in the note. Snapshots keep it, so none may move. */
enum {
	AT_MAXELEM = 0, AT_TYPE = 32, AT_INET6 = 35, AT_TIMEOUTS = 36, AT_NETMASK = 37,
	AT_HASH_BITS = 44, AT_BUCKETSIZE = 49, AT_END = 53
};

static u64 note_of(const struct ipset_header *h)
{
	return (u64)h->maxelem << AT_MAXELEM | (u64)h->type << AT_TYPE |
	       (u64)h->inet6 << AT_INET6 | (u64)h->has_timeouts << AT_TIMEOUTS |
	       (u64)h->netmask << AT_NETMASK | (u64)h->hash_bits << AT_HASH_BITS |
	       (u64)h->bucketsize << AT_BUCKETSIZE;
}

static u32 field(const struct amq_shape *shape, unsigned int from, unsigned int to)
{
	return shape->note % (1ULL << to) >> from;
}

/* Its type is IPSET_NONE for any filter that ipset_create() did not make. */
struct ipset_header ipset_header_of(const struct filter *f)
{
	const struct amq_shape *shape = &f->info.head.shape;
	u32 type = field(shape, AT_TYPE, AT_INET6);

	if (type >= IPSET_TYPES || !has_addresses(&f->info))
		return (struct ipset_header){};
	return (struct ipset_header){
		.type		= type,
		.inet6		= field(shape, AT_INET6, AT_TIMEOUTS),
		.has_timeouts	= field(shape, AT_TIMEOUTS, AT_NETMASK),
		.netmask	= field(shape, AT_NETMASK, AT_HASH_BITS),
		.hash_bits	= field(shape, AT_HASH_BITS, AT_BUCKETSIZE),
		.bucketsize	= field(shape, AT_BUCKETSIZE, AT_END),
		.maxelem	= field(shape, AT_MAXELEM, AT_TYPE),
		.timeout	= shape->lifetime,
		.initval	= shape->seed,
	};
}

/* To ipset a slash is a letter like any other, so only a plain path names a file. */
static int look_up(struct ipset *s, const char *name, unsigned int mode, struct filter *f)
{
	bool is_path = name[strspn(name, ".")] == '/';

	*f = filter_named(s->kernel, name);
	if (!is_path && strlen(name) > MAX_NAME_LEN)
		return ipset_fail(s, "Syntax error: setname '%s' is longer than %d characters",
				  name, MAX_NAME_LEN);
	if (!is_path && strchr(name, '/'))
		return ipset_fail(s, "amq does not support a slash in the name %s; for a file, write ./%s",
				  name, name);
	return filter_open(f, mode | FILTER_OPTIONAL);
}

static int check_is_set(struct ipset *s, const struct filter *f, const char *absent)
{
	if (!f->exists)
		return ipset_fail(s, "%s", absent);
	if (!ipset_header_of(f).type)
		return ipset_fail(s, "%s: %s is an amq filter that ipset did not create", absent,
				  f->name);
	return 0;
}

int ipset_open(struct ipset *s, const char *name, unsigned int mode, struct filter *f)
{
	return look_up(s, name, mode, f) ?:
	       check_is_set(s, f, "The set with the given name does not exist");
}

int ipset_each(struct ipset *s, const char *name, unsigned int mode, ipset_each_fn *fn)
{
	struct buffer all __cleanup(buffer_free) = {};
	const struct filter_info *info;
	size_t index = 0;
	struct filter f;
	int err;

	if (name)
		return filter_close(&f, ipset_open(s, name, mode, &f) ?: fn(s, &f, 0));
	err = kernel_dump(s->kernel, &all);
	for_each_in(info, &all) {
		f = filter_named(s->kernel, info->name);
		f.info = *info;
		if (!err && ipset_header_of(&f).type)
			err = fn(s, &f, index++);
		filter_close(&f, 0);
	}
	return err;
}

static int create(struct ipset *s, struct filter *f, const struct ipset_header *h)
{
	struct amq_shape shape = {
		.kind		= AMQ_KIND_TIMED,
		.key_type	= AMQ_KEY_IP,
		.hash		= AMQ_HASH_FAST,
		.seed		= (u64)randombytes_random() << 32 | h->initval,
		.capacity	= PACKET_ROOM,
		.lifetime	= h->timeout,
		.prefix		= { h->netmask && !h->inet6 ? h->netmask : 32,
				    h->netmask && h->inet6 ? h->netmask : 128 },
		.note		= note_of(h),
	};
	struct ipset_header old = ipset_header_of(f);

	if (!f->exists)
		return sizing_fit(&shape) ?: f->store->create(f, &shape, s->opts.exist);
	old.hash_bits = h->hash_bits;
	old.bucketsize = h->bucketsize;
	if (s->opts.exist && note_of(&old) == note_of(h) && old.timeout == h->timeout)
		return 0;
	return ipset_fail(s, "Set cannot be created: set with the same name already exists");
}

int ipset_create(struct ipset *s, char **args)
{
	struct ipset_header h;
	struct filter f;

	return ipset_parse_header(s, args + 1, &h) ?:
	       filter_close(&f, look_up(s, args[0], FILTER_WRITE, &f) ?: create(s, &f, &h));
}

static int check_unused(struct ipset *s, struct filter *f, size_t index)
{
	if (!ipset_references(f))
		return 0;
	return ipset_fail(s, "Set cannot be destroyed: it is in use by a kernel component");
}

static int destroy(struct ipset *s, struct filter *f, size_t index)
{
	return f->store->destroy(f);
}

/* While one set is in use, none goes. */
int ipset_destroy(struct ipset *s, char **args)
{
	if (args[0] && s->opts.exist) {
		struct filter f;
		int err = look_up(s, args[0], FILTER_READ, &f);
		bool exists = f.exists;

		if (filter_close(&f, err) || !exists)
			return err;
	}
	return ipset_each(s, args[0], FILTER_READ, check_unused) ?:
	       ipset_each(s, args[0], FILTER_WRITE, destroy);
}

static int flush(struct ipset *s, struct filter *f, size_t index)
{
	f->force = s->opts.force;
	return lockout_guard_flush(f) ? IPSET_REFUSED : f->store->flush(f);
}

int ipset_flush(struct ipset *s, char **args)
{
	return ipset_each(s, args[0], FILTER_WRITE, flush);
}

static int rename_set(struct ipset *s, struct filter *from, struct filter *to)
{
	if (ipset_references(from))
		return ipset_fail(s, "Set cannot be renamed: it is in use by another system");
	if (to->exists)
		return ipset_fail(s, "Set cannot be renamed: a set with the new name already exists");
	return from->store->rename(from, to);
}

static int swap_sets(struct ipset *s, struct filter *a, struct filter *b)
{
	struct ipset_header first = ipset_header_of(a), second = ipset_header_of(b);

	if (check_is_set(s, b, "Sets cannot be swapped: the second set does not exist"))
		return IPSET_FAILED;
	if (first.type != second.type || first.inet6 != second.inet6)
		return ipset_fail(s, "The sets cannot be swapped: their type does not match");
	if (!strcmp(a->name, b->name))
		return 0;
	a->force = s->opts.force;
	b->force = s->opts.force;
	return reload_guard_swap(a, b) ? IPSET_REFUSED : a->store->exchange(a, b);
}

static int with_two(struct ipset *s, char **args,
		    int (*fn)(struct ipset *s, struct filter *a, struct filter *b))
{
	struct filter a, b = {};
	int err = ipset_open(s, args[0], FILTER_READ, &a) ?: look_up(s, args[1], FILTER_READ, &b);

	if (!err && a.store != b.store)
		err = ipset_fail(s, "Of %s and %s, one is a file and one is in the kernel", a.name,
				 b.name);
	return filter_close(&a, filter_close(&b, err ?: fn(s, &a, &b)));
}

int ipset_rename(struct ipset *s, char **args)
{
	return with_two(s, args, rename_set);
}

int ipset_swap(struct ipset *s, char **args)
{
	return with_two(s, args, swap_sets);
}
