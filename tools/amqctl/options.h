/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQCTL_OPTIONS_H
#define AMQCTL_OPTIONS_H

#include <linux/bits.h>
#include <linux/types.h>

#include "input/list.h"
#include "memory.h"
#include "ports.h"

enum option_id {
	/* The shape. */
	OPT_KEY, OPT_KIND, OPT_CAPACITY, OPT_FPR, OPT_BITS, OPT_HASH, OPT_SEED,
	OPT_MIN_HASHES, OPT_MAX_HASHES, OPT_MIN_BYTES, OPT_MAX_BYTES,
	OPT_LIFETIME, OPT_TIMEOUT, OPT_PREFIX, OPT_SYMMETRIC,
	/* Input. */
	OPT_FILE, OPT_COLUMN, OPT_SKIP_INVALID, OPT_PCAP, OPT_MATCH,
	/* Those of one or two commands. */
	OPT_EXIST, OPT_DRY_RUN, OPT_ALLOW_SHRINK, OPT_ANY, OPT_COUNT, OPT_QUIET,
	OPT_JSON, OPT_DEV, OPT_FIRST_SEEN, OPT_DROP, OPT_MARK, OPT_FORCE,
	OPT_LOADED, OPT_BRIEF, OPT_ADD, OPT_DEL, OPT_IF_MARK, OPT_KEEP_GOING,
	OPT_HOOK, OPT_GENERIC, OPT_INVERT, OPT_PASS, OPT_LOG, OPT_PORT, OPT_SPARE_REPLIES,
	OPT_OVER, OPT_MEMORY, OPT_CHANGED, OPT_LAST, OPT_OFFLINE, OPT_REFRESH, OPT_OFF,
	OPT_HELP,
	OPTION_IDS
};

/* Sets of options. */
#define OPT(name)	BIT_ULL(OPT_##name)
#define OPTS_SHAPE	(BIT_ULL(OPT_SYMMETRIC + 1) - 1)
#define OPTS_LIST	(OPT(COLUMN) | OPT(SKIP_INVALID) | OPT(PCAP) | OPT(MATCH))
#define OPTS_KEYS	(OPTS_LIST | OPT(FILE))

struct source {
	const char *path;
	bool is_capture;
};

/**
 * struct options - a command line
 * @given: the set of options on it
 * @value: the number or enum that each one has, or 0; for --prefix, V4 + 256 * V6
 * @mask: of --mark, or of --if-mark
 * @period: of --over
 * @dev: of --dev
 * @ports: of each --port
 * @column: of --column
 * @sources: a &struct source for each --file and --pcap
 * @args: the operands, ended by NULL
 * @arg_count: their number
 */
struct options {
	u64 given;
	u64 value[OPTION_IDS];
	u64 mask;
	u64 period;
	const char *dev;
	struct amq_port_range ports[AMQ_MAX_PORT_RANGES];
	struct list_column column;
	struct buffer sources;
	char **args;
	int arg_count;
};

/* @argv starts with the command, and @opts as zeros. Returns 0 or -1. */
int options_parse(int argc, char **argv, u64 allowed, struct options *opts);
void options_help(u64 allowed);
const char *option_name(enum option_id id);

#endif
