/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQCTL_SURVEY_H
#define AMQCTL_SURVEY_H

#include <jansson.h>

#include "ipset.h"

struct survey {
	json_t *said;	/* an object, as a hash table of the messages so far */
	bool failed;
};

/* @args are a set, its type or an element, and any options. */
void survey_line(struct ipset *s, struct survey *survey, char **args, bool creates);

#endif
