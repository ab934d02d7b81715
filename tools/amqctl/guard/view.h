/* SPDX-License-Identifier: GPL-2.0 */
/* What a filter says of the host's needs, as it is and as it is proposed to be. */
#ifndef AMQCTL_VIEW_H
#define AMQCTL_VIEW_H

#include "entries/keyset.h"
#include "host.h"
#include "store/store.h"

/**
 * struct proposal - how a filter is to change; what is not given stays
 * @name: of the filter, which need not exist yet
 * @contents: its next table, which may be NULL, and ranges
 * @joins: they come beside those that it has
 * @sets_exemptions: and its next exemptions are those of @contents, or else of @exempt
 * @exempt: see @sets_exemptions
 * @edit: entries that it is to gain, or with @subtracts to lose
 * @subtracts: see @edit
 * @edits_exemptions: @edit is for the exemptions
 */
struct proposal {
	const char *name;
	const struct amq_contents *contents;
	bool joins;
	bool sets_exemptions;
	struct amq_ranges *exempt;
	const struct keyset *edit;
	bool subtracts;
	bool edits_exemptions;
};

/* A blocklist's view has only what touches a need, and an allowlist's has all. */
struct view {
	struct amq_ranges *listed;
	struct amq_ranges *exempt;
};

/* @p may be NULL. The view needs view_free(), whether this returns 0 or -1. */
int view_make(struct view *v, struct filter *f, const struct proposal *p, bool whole);
void view_free(struct view *v);

/* Of the addresses from @first to @last. A listed address that is exempt does not match. */
bool view_matches_all(const struct view *v, const u8 *first, const u8 *last, size_t len);
bool view_matches_any(const struct view *v, const u8 *first, const u8 *last, size_t len);
bool ranges_have_any(const struct amq_ranges *r, const u8 *first, const u8 *last, size_t len);

#endif
