/* SPDX-License-Identifier: GPL-2.0 */
/* A filter in the kernel or in a file, behind one interface. */
#ifndef AMQCTL_STORE_H
#define AMQCTL_STORE_H

#include <net/if.h>

#include "memory.h"
#include "table/set.h"

struct attachment {
	char dev[IFNAMSIZ];	/* empty for every device */
	enum amq_match match;
	enum amq_action action;
	u32 mark;
	u32 mask;
	bool first_seen;
	u32 position;
	u64 packets;
	u64 matched;
	u64 keyless;
};

struct filter_info {
	const char *name;
	struct amq_head head;
	u64 bytes;
	u32 ranges;
	u32 exemptions;
	enum amq_backend backend;
	u32 strangers;		/* see AMQ_STRANGERS */
	/* The rest is for a filter in the kernel. */
	bool in_kernel;
	bool has_writer;
	bool has_rule;
	u64 lookups;
	u64 hits;
	u64 vector_lookups;
	u64 loaded;
	unsigned int attachment_count;
	struct attachment *attachments;
};

enum filter_mode {
	FILTER_READ	= 0,
	FILTER_WRITE	= 1 << 0,	/* keeps other writers of a file out */
	FILTER_OPTIONAL	= 1 << 1,	/* it need not exist */
	FILTER_DAMAGED	= 1 << 2,	/* it may be, and then has no info */
	FILTER_FILE	= 1 << 3,	/* a file, even without a slash */
};

struct filter {
	const struct store *store;
	const char *name;
	bool exists;
	struct filter_info info;	/* as of filter_open() or filter_reopen() */
	u64 loaded;			/* for a restore to give it, or 0 for now */
	struct amq_set set;		/* a file's contents, or a copy */
	bool has_set;
	struct snapshot_file *file;
};

/*
 * The operations of uapi/amq.h. Each returns 0, or -1 with the error reported.
 * @open may be repeated. @add and @del count on in @done. Changes to a file wait
 * for filter_close().
 */
struct store {
	int (*open)(struct filter *f, unsigned int mode);
	int (*close)(struct filter *f);
	int (*create)(struct filter *f, const struct amq_shape *shape,
		      bool may_exist);
	int (*test)(struct filter *f, struct amq_keys keys, u8 *answers);
	int (*add)(struct filter *f, struct amq_keys keys, size_t *done);
	int (*del)(struct filter *f, struct amq_keys keys, size_t *done);
	int (*commit)(struct filter *f, enum amq_op op, const struct buffer *data);
	int (*save)(struct filter *f, struct buffer *snapshot);
	int (*flush)(struct filter *f);
	int (*compress)(struct filter *f, unsigned int percent);
	int (*destroy)(struct filter *f);
	int (*rename)(const char *from, const char *to);
	int (*exchange)(const char *a, const char *b);
};

extern const struct store kernel_store, file_store;

const struct store *store_of(const char *name);

/* After a failed open there is nothing to close. */
int filter_open(struct filter *f, const char *name, unsigned int mode);

/*
 * Input can take any time to arrive, so a command does this once it has it all,
 * and acts on the filter as it is then. That must still take keys of @type.
 */
int filter_reopen(struct filter *f, unsigned int mode, enum amq_key_type type);

/* Returns @status, or -1 if the changes could not be written. */
int filter_close(struct filter *f, int status);

/* What the filter holds, until it is closed or opened again; or NULL. */
const struct amq_set *filter_contents(struct filter *f);
void filter_forget(struct filter *f);

/* Runs @fn on two filters that are open for reading. */
int filter_pair(char **names, int (*fn)(struct filter *a, struct filter *b));

/* A whole snapshot of @name, for free(). */
int filter_snapshot(const char *name, unsigned int mode, struct buffer *snapshot);

/* Describes the named filters or, given none, all in the kernel. */
int filters_describe(char **names, struct filter_info **infos, size_t *count);

/* The false-positive rate at the present fill. */
double filter_rate(const struct filter_info *info);

/* Between sets and snapshots. @name is for the error. */
int set_decode(const char *name, const void *data, size_t size,
	       struct amq_set *set);
struct buffer set_encode(struct amq_set *set);

/* Reports a refusal by the table code, if @err is one. Returns 0 or -1. */
int refusal(const char *name, int err, const char *const *why);

/* What only the kernel does. */
int kernel_dump(struct buffer *infos);
int kernel_attach(const char *name, const struct attachment *a);
int kernel_detach(const char *name, const char *dev);

#endif
