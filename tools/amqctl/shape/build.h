/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQCTL_BUILD_H
#define AMQCTL_BUILD_H

#include "entries/keyset.h"
#include "store/store.h"

/* Makes a table of the keys, sized to fit, that is to replace that of @f. Returns 0 or -1. */
int table_build(const struct filter *f, struct amq_shape shape, const struct keyset *set,
		struct amq_table **table);

#endif
