/* SPDX-License-Identifier: GPL-2.0 */
/* Flows as text: "tcp 192.0.2.1:40000 198.51.100.7:443". */
#ifndef AMQCTL_FLOW_H
#define AMQCTL_FLOW_H

#include "scan.h"

enum verdict flow_scan(const char *p, struct scanned *out);
void flow_format(const struct entry *entry, char buf[ENTRY_TEXT_SIZE]);

#endif
