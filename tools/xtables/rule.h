/* SPDX-License-Identifier: GPL-2.0 */
/* What the match, libxt_amq.so, and the target, libxt_AMQ.so, have in common. */
#ifndef XTABLES_RULE_H
#define XTABLES_RULE_H

#include <getopt.h>
#include <stddef.h>
#include <stdio.h>
#include <xtables.h>

#include "xt_amq.h"

#define RULE_SIZE	XT_ALIGN(sizeof(struct xt_amq_info))
/* The part by which -C and -D compare rules. */
#define RULE_USER_SIZE	offsetof(struct xt_amq_info, amq)

/* In rule.c. Reads the arguments of the option that getopt has just found. */
void rule_parse(struct xt_amq_info *info, enum xt_amq_op op, char **argv);
void rule_print(const struct xt_amq_info *info, const char *dashes);

/* In filter.c. Exits with the cause if the kernel would refuse the filter. */
void filter_check(const struct xt_amq_info *info);

#endif
