/* SPDX-License-Identifier: GPL-2.0 */
/* The ports of an attachment as text, such as tcp/22,8000-8099,udp/domain. */
#ifndef AMQCTL_PORTS_H
#define AMQCTL_PORTS_H

#include "packet/attachment.h"

#define PORTS_TEXT_SIZE (AMQ_MAX_PORT_RANGES * sizeof("udplite/65534-65535"))

/* Adds to @ports, and keeps them sorted and merged. Returns 0 or -1. */
int ports_parse(const char *text, struct amq_port_range *ports);

/* Returns @text, which ports_parse() takes back. */
char *ports_format(const struct amq_port_range *ports, char text[PORTS_TEXT_SIZE]);

#endif
