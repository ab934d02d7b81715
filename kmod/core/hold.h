/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQ_CORE_HOLD_H
#define AMQ_CORE_HOLD_H

#include "filter.h"

struct amq {
	struct amq_filter *filter;
	unsigned int flags;
	struct list_head node;
};

struct amq *amq_hold_new(unsigned int flags);
int amq_hold_take(struct amq_filter *f, void *hold);
struct amq *amq_hold_finish(struct amq *amq, int err);
int amq_filter_check_unheld(struct amq_filter *f, struct amq_why *why);
void amq_filter_await_rules(struct amq_filter *f);

#endif
