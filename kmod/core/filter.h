/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A filter is a set with a name, holders and counters.
 *
 * Locks nest in this order: the namespace's mutex, the set's mutex, the set's
 * spinlock. A namespace can exit before its rules let go of their filters, so
 * a filter points at no namespace.
 */
#ifndef AMQ_CORE_FILTER_H
#define AMQ_CORE_FILTER_H

#include <linux/kref.h>
#include <linux/list.h>
#include <linux/percpu.h>
#include <linux/time64.h>
#include <linux/workqueue.h>

#include "include/amq.h"
#include "set/edit.h"

/* A lookup adds to one of @answers, by whether it found the key. */
struct amq_counters {
	u64 answers[2];
	u64 vectored;
	u64 refused;
};

/**
 * struct amq_filter - a named set
 * @counters: per CPU
 * @set: its mutex also covers @loaded and @due, and its spinlock @holds
 * @ref: one for the namespace, one for each hold, and one for each request
 * @id: rises in order of creation, and is never used again
 * @holds: of &struct amq
 * @holders: the &enum amq_flags of them all
 * @loaded: when the table was last replaced
 * @upkeep: rotates a window, or sweeps a timed table
 * @due: the jiffy before which a window must not rotate
 * @name: changes under the namespace's mutex
 */
struct amq_filter {
	struct amq_counters __percpu *counters;
	struct amq_set set;
	struct kref ref;
	u32 id;
	struct list_head holds;
	unsigned int holders;
	time64_t loaded;
	struct delayed_work upkeep;
	unsigned long due;
	char name[AMQ_MAX_NAME_LEN + 1];
};

/* What netlink reports beyond &struct amq_info. */
struct amq_details {
	struct amq_head head;
	u32 exemptions;
	u64 vectored;
	u64 refused;
	u32 strangers;
};

bool amq_filter_find_4(const struct amq_filter *f, const void *key);
bool amq_filter_find_any(const struct amq_filter *f, const void *key, size_t len);

/* These two take a key as amq_set_find() does, and count it. */
static __always_inline bool amq_filter_find(const struct amq_filter *f,
					    const void *key, size_t len)
{
	return len == 4 ? amq_filter_find_4(f, key) : amq_filter_find_any(f, key, len);
}

static inline int amq_filter_test_and_add(struct amq_filter *f, const void *key,
					  size_t len)
{
	int ret = amq_set_test_and_add(&f->set, key, len);

	this_cpu_inc(f->counters->answers[ret > 0]);
	if (ret == -ENOSPC)
		this_cpu_inc(f->counters->refused);
	return ret;
}

struct amq_filter *amq_filter_new(const struct amq_contents *parts);
struct amq_filter *amq_filter_new_empty(const struct amq_shape *shape,
					struct amq_why *why);
void amq_filter_put(struct amq_filter *f);
int amq_filter_flush(struct amq_filter *f, struct amq_why *why);
int amq_filter_commit(struct amq_filter *f, enum amq_op op, const void *data,
		      size_t size, struct amq_why *why);
int amq_filter_swap(struct amq_filter *a, struct amq_filter *b,
		    struct amq_why *why);
unsigned int amq_filter_lookup(struct amq_filter *f, struct amq_keys keys,
			       u8 *answers);
void amq_filter_describe(struct amq_filter *f, struct amq_info *info,
			 struct amq_details *details);

#endif
