/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Errors that guess, from the shape of a line, which option would read it.
 * Each takes the current line of @in as it was cleaned, and returns -1.
 */
#ifndef AMQCTL_ADVICE_H
#define AMQCTL_ADVICE_H

#include "lines.h"
#include "list.h"

/* @a and @b are the first two entries of @line. */
int advise_several(const struct lines *in, const struct list_options *options,
		   char *line, const struct entry *a, const struct entry *b);

int advise_none(const struct lines *in, const struct list_options *options,
		char *line);

int advise_netmask(const struct lines *in);
int advise_markup(const struct lines *in);

#endif
