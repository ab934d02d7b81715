/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQCTL_COMMANDS_H
#define AMQCTL_COMMANDS_H

#include "options.h"
#include "store/store.h"

/*
 * Runs the command line @argv, which starts with the command. Returns 0 for
 * success, 1 for "not so", or -1 with the error reported.
 */
int command_run(struct kernel *kernel, int argc, char **argv);

/* @f and @other are named by the first two operands. The caller closes them. */
typedef int command_fn(const struct options *opts, struct filter *f, struct filter *other);

command_fn cmd_create, cmd_load, cmd_add, cmd_del, cmd_test, cmd_list, cmd_keys,
	cmd_exempt, cmd_flush, cmd_destroy, cmd_rename, cmd_swap, cmd_copy,
	cmd_save, cmd_restore, cmd_union, cmd_intersect, cmd_xor, cmd_equal,
	cmd_compress, cmd_attach, cmd_detach, cmd_metrics, cmd_batch, cmd_ipset, cmd_why,
	cmd_id, cmd_top, cmd_apply, cmd_status;

/* The filter, hook, device, match and ports that the options name. */
struct amq_attachment attachment_place(const struct options *opts, const char *name);

/* A line that describes a filter starts so. */
#define FIELD "  %-13s"

int print_exemptions(struct filter *f);
void print_time(const char *field, time_t time);

/* When a filter in the kernel was loaded, and what holds it. */
void print_use(const struct filter_info *info);

#endif
