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
#include "table/set.h"

/* A lookup adds to one of @answers, by whether it found the key. */
struct amq_counters {
	unsigned long answers[2];
	unsigned long vectored;
};

/**
 * struct amq_filter - a named set
 * @counters: per CPU
 * @set: its mutex also covers @holds, @loaded and @due
 * @ref: one for the namespace, one for each hold, and one for each request
 * @node: in the namespace, under its mutex
 * @serial: rises along the namespace's list, so that a dump can resume
 * @holds: of &struct amq
 * @loaded: when the table was last replaced
 * @ageing: rotates a window
 * @due: the jiffy before which it must not
 * @name: changes under the namespace's mutex
 */
struct amq_filter {
	struct amq_counters __percpu *counters;
	struct amq_set set;
	struct kref ref;
	struct list_head node;
	unsigned long serial;
	struct list_head holds;
	time64_t loaded;
	struct delayed_work ageing;
	unsigned long due;
	char name[AMQ_MAX_NAME_LEN + 1];
};

struct amq {
	struct amq_filter *filter;
	unsigned int flags;
	struct list_head node;
};

/* What netlink reports beyond &struct amq_info. */
struct amq_details {
	struct amq_head head;
	u32 exemptions;
	u64 vectored;
	time64_t loaded;
};

/* In filter.c. */
struct amq_filter *amq_filter_new(const struct amq_contents *parts);
struct amq_filter *amq_filter_new_empty(const struct amq_shape *shape,
					const char **why);
void amq_filter_put(struct amq_filter *f);
int amq_filter_flush(struct amq_filter *f, const char **why);
int amq_filter_commit(struct amq_filter *f, enum amq_op op, const void *data,
		      size_t size, const char **why);
int amq_filter_swap(struct amq_filter *a, struct amq_filter *b,
		    const char **why);
unsigned int amq_filter_lookup(struct amq_filter *f, struct amq_keys keys,
			       u8 *answers);
void amq_filter_describe(struct amq_filter *f, struct amq_info *info,
			 struct amq_details *details);

/* In hold.c. */
struct amq *amq_hold_new(struct amq_filter *f, unsigned int flags);
int amq_filter_check_unheld(struct amq_filter *f, const char **why);
void amq_filter_await_rules(struct amq_filter *f);

#endif
