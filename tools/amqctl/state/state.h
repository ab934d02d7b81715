/* SPDX-License-Identifier: GPL-2.0 */
/*
 * amq-state keeps each filter as NAME.amq, its snapshot, and as NAME.conf.
 *
 * What is saved can be missing from the kernel because the operator removed it,
 * or because it never came back. Marks tell which. A filter has MADE once it
 * has been in the kernel, and WHOLE if it then had all that was saved. Each of
 * its attachments has a mark once it has been in the kernel. SAVED says which
 * state of a filter its snapshot has, so that an unchanged one is not written again.
 */
#ifndef AMQCTL_STATE_H
#define AMQCTL_STATE_H

#include <dirent.h>
#include <limits.h>
#include <unistd.h>

#include "cmd/commands.h"

#define MADE	"made"
#define WHOLE	"whole"
#define SAVED	"saved"

/* Has the snapshot that each one replaced. */
#define PREVIOUS "previous"

/* A formatted string that lasts until the end of the block. */
#define TEXT(...) text_in((char[PATH_MAX]) {}, __VA_ARGS__)
__attribute__((format(printf, 2, 3))) char *text_in(char *room, const char *fmt, ...);

struct state {
	struct kernel *kernel;
	const char *folder;	/* for messages; it is the working directory */
	struct dirent **saved;	/* the names of the filters in it */
	int saved_count;
	int marks;		/* their folder */
};

/* These return 0, 1 after trouble with some filters, or -1 if none was done. */
int state_run(struct kernel *kernel, const char *command);
int state_save(struct state *s);
int state_restore(struct state *s);

int marks_open(struct state *s);
int mark_set(struct state *s, const char *name, const char *mark);
void mark_clear(struct state *s, const char *name, const char *mark);
bool mark_is_set(struct state *s, const char *name, const char *mark);

/* A snapshot is UNKNOWN unless we wrote or restored it, and it has not been touched since. */
enum freshness { UNKNOWN, OUTDATED, CURRENT };

void mark_saved(struct state *s, const struct filter_info *info);
enum freshness mark_freshness(struct state *s, const struct filter_info *info);

/* Attachments that would replace each other share a mark. It lasts until the next call. */
const char *mark_of(const struct attachment *a);

struct conf_attachment {
	const char *name;
	char command[LINE_MAX];
	struct attachment a;	/* only its position, and what its mark needs */
};

struct conf {
	char create[LINE_MAX];
	u64 loaded, changed;
	struct buffer attachments;	/* of struct conf_attachment */
};

/* Fills @conf, which starts as zeros, with the sound lines. Fails if there are others. */
int conf_read(const char *name, struct conf *conf);
int conf_run(struct state *s, const char *name, const char *command);
void conf_print(FILE *out, const struct filter_info *info);

#endif
