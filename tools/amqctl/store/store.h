/* SPDX-License-Identifier: GPL-2.0 */
/* A filter in the kernel or in a file, behind one interface. */
#ifndef AMQCTL_STORE_H
#define AMQCTL_STORE_H

#include "attachment.h"
#include "memory.h"
#include "set/edit.h"

/* The way to the module, which opens at first use. It starts as zeros. */
struct kernel {
	struct nl_sock *sock;
	int family;
	u32 version;	/* of the protocol, or 0 while there is no module */
	unsigned int locks;
};

struct filter_info {
	char *name;
	struct amq_head head;
	u64 bytes;
	u32 ranges;
	u32 exemptions;
	enum amq_backend backend;
	u32 strangers;		/* see AMQ_STRANGERS */
	u64 expired;		/* of a file: entries that have ended since it was written */
	/* The rest is for a filter in the kernel. */
	bool in_kernel;
	bool has_writer;
	bool has_rule;
	u64 lookups;
	u64 hits;
	u64 vector_lookups;
	u64 refused;
	u64 loaded;
	u64 changed;
	u64 edits;
	u32 id;
	unsigned int attachment_count;
	struct attachment *attachments;
};

#define for_each_attachment(a, info) \
	for (a = (info)->attachments; a < (info)->attachments + (info)->attachment_count; a++)

static inline bool has_addresses(const struct filter_info *info)
{
	return amq_key_types[info->head.shape.key_type].has_families;
}

enum filter_mode {
	FILTER_READ	= 0,
	FILTER_WRITE	= 1 << 0,	/* keeps other writers out, until it is closed */
	FILTER_OPTIONAL	= 1 << 1,	/* it need not exist */
	FILTER_OPAQUE	= 1 << 2,	/* a file may be damaged */
};

struct filter {
	const struct store *store;
	struct kernel *kernel;
	const char *name;
	bool exists;
	struct filter_info info;	/* as of filter_open() */
	bool force;			/* the guards are off */
	bool is_locked;			/* it holds a kernel_lock() */
	u64 loaded, changed;		/* for a restore to give it, or 0 for now */
	struct amq_set set;		/* a file's contents, or a copy */
	bool has_set;
	struct amq_ranges *exempt;	/* a copy of just those */
	struct snapshot_file *file;
};

/*
 * The operations of uapi/amq.h. Each returns 0, or -1 with the error reported.
 * @edit is AMQ_CMD_ADD or AMQ_CMD_DEL, and counts on in @done. @entries sets @done.
 * Changes to a file wait for filter_close().
 */
struct store {
	int (*open)(struct filter *f, unsigned int mode);
	int (*create)(struct filter *f, const struct amq_shape *shape, bool may_exist);
	int (*test)(struct filter *f, struct amq_keys keys, u8 *answers);
	int (*edit)(struct filter *f, enum amq_cmd cmd, struct amq_keys keys, size_t *done);
	int (*entries)(struct filter *f, struct amq_entry *entries, size_t count, size_t *done);
	int (*explain)(struct filter *f, const void *first, const void *last, size_t len,
		       struct amq_reason *reason);
	int (*commit)(struct filter *f, enum amq_op op, const struct buffer *data);
	int (*save)(struct filter *f, struct buffer *snapshot);
	int (*flush)(struct filter *f);
	int (*compress)(struct filter *f, unsigned int percent);
	int (*destroy)(struct filter *f);
	int (*rename)(struct filter *from, struct filter *to);
	int (*exchange)(struct filter *a, struct filter *b);
};

extern const struct store kernel_store, file_store;

/* Names a filter, which needs filter_close() whether or not it is opened. */
struct filter filter_named(struct kernel *kernel, const char *name);

/*
 * Brings @f->info up to date. Input can take any time to arrive, so a command
 * does this again once it has it all. The key type must then still be the same.
 */
int filter_open(struct filter *f, unsigned int mode);

/* Returns @status, or -1 if the changes could not be written. */
int filter_close(struct filter *f, int status);
int file_close(struct filter *f);
void filter_forget(struct filter *f);

/* What the filter holds, until it is closed or opened again; or NULL. */
const struct amq_contents *filter_contents(struct filter *f);

/* Likewise its exemptions, which take no download of the rest. Returns 0 or -1. */
int filter_exemptions(struct filter *f, struct amq_ranges **exempt);
int kernel_exemptions(struct filter *f);

/* The false-positive rate at the present fill. */
double filter_rate(const struct filter_info *info);

/* These append a &struct filter_info for the named filters or, given none, all in the kernel. */
int filters_describe(struct kernel *kernel, char **names, struct buffer *infos);
int kernel_dump(struct kernel *kernel, struct buffer *infos);
const struct filter_info *infos_find(const struct buffer *infos, const char *name);
void infos_free(struct buffer *infos);

/* Fails unless there is a module which takes our requests. */
int kernel_try(struct kernel *kernel);
int kernel_connect(struct kernel *kernel);
int kernel_top(struct filter *f, struct buffer *talkers);

/* Keeps each other amqctl from changing the namespace's filters. These nest. */
int kernel_lock(struct kernel *kernel);
void kernel_unlock(struct kernel *kernel);
void kernel_close(struct kernel *kernel);

/* Between sets and snapshots. @name is for the error. */
int set_decode(const char *name, const void *data, size_t size, struct amq_set *set);
int ranges_decode(const char *name, const struct buffer *list, struct amq_ranges **ranges);
struct buffer ranges_encode(const struct amq_ranges *ranges);
struct buffer set_encode(struct amq_set *set);
int filter_commit_ranges(struct filter *f, enum amq_op op, const struct amq_ranges *ranges);
int filter_commit_contents(struct filter *f, enum amq_op op, struct amq_contents *parts);

/* Adds @by to @ranges, or takes it away. After an error they are as they were. */
int ranges_change(const char *name, struct amq_ranges **ranges, const struct amq_ranges *by,
		  bool subtracts);

/* Reports a refusal by the table code or the module, if @err is one. Returns 0 or -1. */
int refusal(const char *name, int err, const struct amq_why *why);

#endif
