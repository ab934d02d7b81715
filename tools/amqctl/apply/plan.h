/* SPDX-License-Identifier: GPL-2.0 */
/* How the kernel differs from the file, and the steps that end that. */
#ifndef AMQCTL_PLAN_H
#define AMQCTL_PLAN_H

#include "lists.h"

/**
 * struct step - what becomes of one section's filter
 * @section: the section
 * @old: the filter as it is, or NULL
 * @recipe: the digest of all that it is to be made of
 * @parts: its next contents and exemptions, if it @loads
 * @loads: they differ from what it has
 * @keeps_table: but only in the exemptions, and packets may add to it at any time
 * @rewires: its attachments differ
 */
struct step {
	const struct section *section;
	const struct filter_info *old;
	char recipe[DIGEST_SIZE];
	struct amq_contents parts;
	bool loads;
	bool keeps_table;
	bool rewires;
};

/**
 * struct plan - all of them
 * @run: whose plan it is
 * @filters: a &struct filter_info for each of the namespace's, as it is
 * @steps: of &struct step, in the order of the sections
 * @attachments: each &struct amq_attachment that the namespace is to have
 * @is_off: the sections are to have none
 */
struct plan {
	struct run *run;
	struct buffer filters;
	struct buffer steps;
	struct buffer attachments;
	bool is_off;
};

/* What returns an int gives 0, or -1 with the error reported. */
int plan_make(struct plan *p);
void plan_free(struct plan *p);
void plan_print(const struct plan *p, bool is_done);
bool plan_changes(const struct plan *p);
bool plan_removes(const struct plan *p, const struct filter_info *info);

/* Whether the filter is still as apply left it and, unless that is NULL, of @recipe. */
bool filter_is_as_noted(const struct notes *n, const struct filter_info *info, const char *recipe);
void filter_note(struct notes *n, const struct filter_info *info, const char *recipe);

/* In wiring.c. These two give each &struct amq_attachment of a section, or of other filters. */
struct buffer wiring_of_section(const struct section *s);
struct buffer wiring_of_others(const struct plan *p);
bool wiring_is(const struct filter_info *info, const struct buffer *wanted);
bool wiring_has(const struct filter_info *info, const struct amq_attachment *a);
int wiring_check_devices(const struct config *c);

/* In commit.c. */
int plan_commit(struct plan *p);

/* Takes the XDP program off each device of the plan that no longer needs it. */
void plan_remove_programs(struct plan *p);

#endif
