/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQ_TABLE_WINDOW_H
#define AMQ_TABLE_WINDOW_H

#include "table.h"

/* The live generations and the spare. */
#define AMQ_WINDOW_TABLES (AMQ_GENERATIONS + 1)

/* The least milliseconds between rotations that keeps the lifetime. */
static inline unsigned int amq_window_period(const struct amq_shape *shape)
{
	return DIV_ROUND_UP(shape->lifetime * 1000U, AMQ_GENERATIONS - 1);
}

bool amq_window_is_fresh(const struct amq_table *t, const void *key, size_t len);
void amq_window_rotate(struct amq_table *t);
void amq_window_clear_spare(struct amq_table *t);

#endif
