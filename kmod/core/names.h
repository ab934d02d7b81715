/* SPDX-License-Identifier: GPL-2.0 */
/* The filters of a network namespace. Every function but the last may sleep. */
#ifndef AMQ_CORE_NAMES_H
#define AMQ_CORE_NAMES_H

#include "hold.h"

int amq_names_init(void);
void amq_names_exit(void);

/* When a snapshot's contents were loaded, and when they last differed; or 0. */
struct amq_times {
	time64_t loaded;
	time64_t changed;
};

int amq_name_check(const char *name, struct amq_why *why);
struct amq_filter *amq_names_find(struct net *net, const char *name,
				  struct amq_why *why);
int amq_names_insert(struct net *net, const char *name, struct amq_filter *f,
		     struct amq_why *why);
int amq_names_commit(struct net *net, const char *name, enum amq_op op,
		     const void *data, size_t size, struct amq_times times,
		     struct amq_why *why);
int amq_names_change(struct net *net, const char *name, const char *new_name,
		     struct amq_why *why);

/* Runs under the namespace's mutex. A nonzero result ends the walk. */
typedef int amq_visit_fn(struct amq_filter *f, void *ctx);

int amq_names_visit(struct net *net, const char *name, amq_visit_fn *visit,
		    void *ctx, struct amq_why *why);
int amq_names_walk(struct net *net, unsigned long *cursor, amq_visit_fn *visit,
		   void *ctx);

int amq_find_by_id(const struct net *net, u32 id, const void *key, u32 len);

#endif
