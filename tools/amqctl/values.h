/* SPDX-License-Identifier: GPL-2.0 */
/* The values of options. Each returns 0, or -1 with @name in the error. */
#ifndef AMQCTL_VALUES_H
#define AMQCTL_VALUES_H

#include <linux/types.h>

int value_word(const char *name, const char *text, const char *const *words,
	       u64 *value);

/* Decimal or 0x. */
int value_number(const char *name, const char *text, u64 least, u64 most,
		 u64 *value);

/* At least 1, with k, M or G for powers of ten, and Ki, Mi or Gi of two. */
int value_amount(const char *name, const char *text, u64 most, u64 *value);

/* In seconds, from s, m, h or d. */
int value_duration(const char *name, const char *text, u64 *value);

/* Likewise, or 0. It reports nothing. */
bool scan_timeout(const char *text, u32 *timeout);

/* N/PERIOD, where the period is s, m, h, d or a time such as 10s. */
int value_over(const char *name, const char *text, u64 *count, u64 *seconds);

/* In parts of AMQ_RATE_ONE, from a fraction or a percentage. */
int value_rate(const char *name, const char *text, u64 *value);

#endif
