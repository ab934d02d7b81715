/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQ_PACKET_LOG_H
#define AMQ_PACKET_LOG_H

#include <linux/ratelimit.h>

#include "packet.h"

/* It starts as zeros, and can be stopped whether or not it was started. */
struct amq_log {
	struct ratelimit_state rate;
	bool started;
};

int amq_log_start(struct amq_log *log, const struct amq_attachment *a, struct amq_why *why);
void amq_log_stop(struct amq_log *log);
void amq_log(struct amq_log *log, const struct amq_attachment *a, struct amq_packet p);

#endif
