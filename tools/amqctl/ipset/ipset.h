/* SPDX-License-Identifier: GPL-2.0 */
/*
 * ipset's command line, on timed filters. Scripts depend on ipset's statuses,
 * messages and formats, so those are ipset's here and not amqctl's. What
 * returns an int gives 0, or IPSET_FAILED or IPSET_MISUSED once it is reported.
 */
#ifndef AMQCTL_IPSET_H
#define AMQCTL_IPSET_H

#include "input/entry.h"
#include "store/store.h"

#define IPSET_VERSION		"ipset v7.17"
#define IPSET_MAX_TIMEOUT	2147483

#define IPSET_FAILED		(-1)
#define IPSET_MISUSED		(-2)
#define IPSET_REFUSED		(-2)	/* by one of amq's guards */

enum ipset_type { IPSET_NONE, IPSET_HASH_IP, IPSET_HASH_NET, IPSET_TYPES };
enum ipset_format { IPSET_USUAL, IPSET_PLAIN, IPSET_SAVE, IPSET_XML };

extern const char *const ipset_type_names[IPSET_TYPES];

/* What a set was created with. Its filter's shape keeps all of it. */
struct ipset_header {
	enum ipset_type type;
	bool inet6;
	bool has_timeouts;
	u8 netmask;		/* or 0 */
	u8 hash_bits;
	u8 bucketsize;
	u32 maxelem;
	u32 timeout;
	u32 initval;
};

struct ipset_options {
	bool exist;
	bool quiet;
	bool force;		/* amq's own */
	bool names;
	bool terse;
	enum ipset_format format;
	const char *file;
};

/**
 * struct ipset - one run of the program
 * @kernel: the way to the module
 * @opts: the options in force
 * @interactive: an error does not end the script, as in "ipset -"
 * @quitting: the script has said to end
 * @line: the line of the script that is being run, or 0
 * @reported: whether ipset_fail() has said why it failed
 * @refused: a guard has refused an entry, which ends no script
 * @set: the set that @entries are for; its name is NULL if there is none
 * @header: of @set
 * @held: how many entries @set has
 * @entries: each &struct amq_entry that waits for ipset_send()
 * @lines: the line that each came from
 */
struct ipset {
	struct kernel *kernel;
	struct ipset_options opts;
	bool interactive;
	bool quitting;
	size_t line;
	bool reported;
	bool refused;
	struct filter set;
	struct ipset_header header;
	s64 held;
	struct buffer entries;
	struct buffer lines;
};

/* @args are the words after the command, ended by NULL. */
typedef int ipset_fn(struct ipset *s, char **args);

/* report.c */
__attribute__((format(printf, 2, 3))) int ipset_fail(struct ipset *s, const char *fmt, ...);
__attribute__((format(printf, 2, 3))) int ipset_misuse(struct ipset *s, const char *fmt, ...);
__attribute__((format(printf, 2, 3))) void ipset_say(struct ipset *s, const char *fmt, ...);

/* parse.c */
enum ipset_type ipset_type_named(const char *word);
const char *ipset_lacked_option(const char *name);
int ipset_parse_header(struct ipset *s, char **args, struct ipset_header *h);
int ipset_parse_timeout(struct ipset *s, char **args, u32 *timeout);

/* The first and last address. @bits is the prefix length, or 0 for FROM-TO. */
struct ipset_element {
	u8 first[16];
	u8 last[16];
	unsigned int len;
	unsigned int bits;
};

int ipset_parse_element(struct ipset *s, const char *text, struct ipset_element *e);
void ipset_widen(struct ipset_element *e, unsigned int bits);

/* sets.c */
ipset_fn ipset_create, ipset_destroy, ipset_flush, ipset_rename, ipset_swap;
struct ipset_header ipset_header_of(const struct filter *f);

/* @f needs filter_close() whether or not this succeeds. */
int ipset_open(struct ipset *s, const char *name, unsigned int mode, struct filter *f);

/* Calls @fn for the set named or, given NULL, for all. @index counts from 0. */
typedef int ipset_each_fn(struct ipset *s, struct filter *f, size_t index);
int ipset_each(struct ipset *s, const char *name, unsigned int mode, ipset_each_fn *fn);

static inline unsigned int ipset_references(const struct filter *f)
{
	return f->info.attachment_count + f->info.has_rule;
}

/* elements.c: adds and deletes only gather. Sending them leaves @s->set open. */
ipset_fn ipset_add, ipset_del, ipset_test;
int ipset_send(struct ipset *s);
int ipset_finish(struct ipset *s);

/* listing.c */
ipset_fn ipset_list, ipset_save;

#endif
