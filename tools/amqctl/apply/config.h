/* SPDX-License-Identifier: GPL-2.0 */
/* The configuration file, as amq.conf(5) describes it. */
#ifndef AMQCTL_CONFIG_H
#define AMQCTL_CONFIG_H

#include "entries/keyset.h"
#include "input/list.h"
#include "packet/attachment.h"

/* A hash in hexadecimal, with its terminator. */
#define DIGEST_SIZE 33

/**
 * struct list - one place that a section's addresses come from
 * @origin: what sort of place
 * @source: an absolute path, a URL, a country's code, or AS and a number
 * @name: @source for people, without any password
 * @options: how to read it
 * @may_shrink: it has --allow-shrink
 * @line: of the file
 * @key: names it in the notes. Lists that are read alike from one source share it.
 */
struct list {
	enum { LIST_PATH, LIST_URL, LIST_LOCATION } origin;
	char *source;
	char *name;
	struct list_options options;
	bool may_shrink;
	unsigned int line;
	char key[DIGEST_SIZE];
};

struct device {
	char name[AMQ_DEV_SIZE];
	unsigned int line;
};

enum section_type { SECTION_ALLOW, SECTION_BLOCK, SECTION_ONLY, SECTION_BAN };
enum direction { DIRECTION_IN, DIRECTION_OUT, DIRECTION_BOTH };

enum config_key {
	KEY_ADDRESS, KEY_LIST, KEY_COUNTRY, KEY_ASN, KEY_REFRESH, KEY_DIRECTION, KEY_PORT, KEY_DEV,
	KEY_LOG, KEY_HOOK, KEY_PRIVATE, KEY_OVER, KEY_TIMEOUT, KEY_PREFIX, CONFIG_KEYS
};

/**
 * struct section - one section, whose filter has its name
 * @type: the first word of its heading
 * @title: that heading, as in "[block threats]"
 * @line: of the heading
 * @lines: the last line that has each key, or 0
 * @like: what its attachments share: the filter, hook, ports, rate and logging
 * @addresses: of the key address
 * @lists: of &struct list
 * @devices: of &struct device
 * @direction: of that key, as are the rest
 * @blocks_private: the key private
 * @refresh: in seconds
 * @timeout: in seconds
 * @prefix: as &struct options has it
 */
struct section {
	enum section_type type;
	char title[AMQ_MAX_NAME_LEN + sizeof("[block ]")];
	unsigned int line;
	unsigned int lines[CONFIG_KEYS];
	struct amq_attachment like;
	struct keyset *addresses;
	struct buffer lists;
	struct buffer devices;
	enum direction direction;
	bool blocks_private;
	u64 refresh;
	u64 timeout;
	u64 prefix;
};

/**
 * struct config - a file, which starts as zeros
 * @path: where it was read from, in full
 * @text: what it holds, with a terminator that the size leaves out
 * @sections: of &struct section, with any [allow] first
 */
struct config {
	char *path;
	struct buffer text;
	struct buffer sections;
};

#define for_each_list(l, s, config) \
	for (s = (void *)(config)->sections.data; \
	     s && (u8 *)s < (config)->sections.data + (config)->sections.size; s++) \
		for_each_in(l, &s->lists)

extern const char *const section_words[];

/* Fills in the sections from the path and the text. Returns 0 or -1. */
int config_parse(struct config *c);
void config_free(struct config *c);
const struct section *config_section(const struct config *c, const char *filter);

/* Reports a mistake at a line of the file, and returns -1. */
#define config_fail(c, line, fmt, ...) fail("%s:%u: " fmt, (c)->path, line, ##__VA_ARGS__)

/* In keys.c: takes one line of a section, and checks the whole of one. */
int section_take(const struct config *c, struct section *s, unsigned int line, const char *key,
		 char *value);
int section_check(const struct config *c, const struct section *s);

/* The one of @words that @word is most likely a slip for, or NULL. */
const char *nearest_word(const char *word, const char *const *words);

#endif
