/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQCTL_COMMANDS_H
#define AMQCTL_COMMANDS_H

#include "options.h"

/* Each returns 0 for success, 1 for "not so", or -1 with the error reported. */
typedef int command_fn(const struct options *opts);

command_fn cmd_create, cmd_load, cmd_add, cmd_del, cmd_test, cmd_list, cmd_keys,
	cmd_exempt, cmd_flush, cmd_destroy, cmd_rename, cmd_swap, cmd_copy,
	cmd_save, cmd_restore, cmd_union, cmd_intersect, cmd_xor, cmd_equal,
	cmd_compress, cmd_attach, cmd_detach, cmd_metrics;

#endif
