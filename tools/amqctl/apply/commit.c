// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel replaces one filter's contents at a time, and an address may be moving from one
 * section to another. So the new contents of filters that exist first go into stand-ins:
 *
 *  1. Make the new filters and the stand-ins. Nothing uses them, so a failure is undone.
 *  2. Replace the attachments with the new ones, on the stand-ins. That one step puts the
 *     whole file in force. Those that do not change stay too, and so keep their counters.
 *  3. Give the real filters their contents, and put all attachments on them.
 *  4. Destroy the stand-ins, and what the file no longer has.
 *
 * Wherever this is killed, one file or the other is in force, and the next apply ends the work.
 */
#include <unistd.h>

#include "plan.h"

static bool has_stand_in(const struct step *step)
{
	return step->old && step->loads;
}

/* The process's number keeps it apart from any that a killed apply left in force. */
static const char *staged_name(const struct step *step, char name[AMQ_MAX_NAME_LEN + 1])
{
	memset(name, 0, AMQ_MAX_NAME_LEN + 1);
	if (step->old)
		sprintf(name, STAND_IN "%d-%u", getpid(), step->section->line);
	else
		strcpy(name, step->section->like.filter);
	return name;
}

static int upload(struct plan *p, const char *name, struct step *step, bool only_exemptions)
{
	struct filter f = filter_named(p->run->kernel, name);

	if (only_exemptions)
		return filter_commit_ranges(&f, AMQ_OP_EXEMPT, step->parts.exempt);
	return filter_commit_contents(&f, AMQ_OP_RESTORE, &step->parts);
}

static int destroy(struct plan *p, const char *name)
{
	struct filter f = filter_named(p->run->kernel, name);

	return filter_close(&f, f.store->destroy(&f));
}

static void unstage(struct plan *p, const struct step *end)
{
	char name[AMQ_MAX_NAME_LEN + 1];
	const struct step *step;

	for_each_in(step, &p->steps)
		if ((!end || step < end) && step->loads)
			destroy(p, staged_name(step, name));
}

static int stage(struct plan *p)
{
	char name[AMQ_MAX_NAME_LEN + 1];
	struct step *step;

	for_each_in(step, &p->steps) {
		if (step->loads && upload(p, staged_name(step, name), step, false)) {
			unstage(p, step);
			return -1;
		}
	}
	return 0;
}

static void append_interim(const struct plan *p, struct amq_attachment a, struct buffer *all)
{
	const struct step *step;

	for_each_in(step, &p->steps) {
		if (!has_stand_in(step) || strcmp(a.filter, step->old->name))
			continue;
		if (wiring_has(step->old, &a))
			buffer_append(all, &a, sizeof(a));
		/* What packets added to a stand-in would be lost. */
		if (a.action == AMQ_ACTION_ADD)
			return;
		staged_name(step, a.filter);
	}
	buffer_append(all, &a, sizeof(a));
}

/* Without its program, an attachment at XDP runs at ingress. So the boot can go on. */
static int install_programs(struct plan *p)
{
	const struct amq_attachment *a;

	for_each_in(a, &p->attachments) {
		if (a->hook != AMQ_HOOK_XDP || !notes_own(&p->run->notes, a->filter) ||
		    !if_nametoindex(a->dev))
			continue;
		if (!xdp_check(a->dev, false) && !xdp_install(a->dev, false))
			continue;
		if (!p->run->is_last)
			return -1;
		p->run->has_trouble = true;
	}
	return 0;
}

void plan_remove_programs(struct plan *p)
{
	const struct filter_info *info;
	const struct amq_attachment *a;
	const struct attachment *old;

	for_each_in(a, &p->attachments)
		if (a->hook == AMQ_HOOK_XDP && notes_own(&p->run->notes, a->filter))
			attachment_tidy_device(p->run->kernel, a->dev);
	for_each_in(info, &p->filters)
		for_each_attachment(old, info)
			if (old->is.hook == AMQ_HOOK_XDP && notes_own(&p->run->notes, info->name))
				attachment_tidy_device(p->run->kernel, old->is.dev);
}

static int put_in_force(struct plan *p)
{
	struct buffer interim __cleanup(buffer_free) = {};
	const struct amq_attachment *a;

	for_each_in(a, &p->attachments)
		append_interim(p, *a, &interim);
	return install_programs(p) ? -1 : attachments_replace(p->run->kernel, &interim);
}

static int retire_stand_ins(struct plan *p)
{
	char name[AMQ_MAX_NAME_LEN + 1];
	bool has_any = false;
	struct step *step;
	int err = 0;

	for_each_in(step, &p->steps) {
		has_any |= has_stand_in(step);
		if (has_stand_in(step) && upload(p, step->old->name, step, step->keeps_table))
			return -1;
	}
	if (has_any && attachments_replace(p->run->kernel, &p->attachments))
		return -1;
	for_each_in(step, &p->steps)
		if (has_stand_in(step))
			err |= destroy(p, staged_name(step, name));
	return err;
}

static int note_filters(struct plan *p)
{
	struct buffer infos __cleanup(infos_free) = {};
	struct notes *n = &p->run->notes;
	const struct filter_info *info;
	const struct step *step;
	const char *name;
	json_t *entry;
	void *next;

	if (kernel_dump(p->run->kernel, &infos))
		return -1;
	json_object_foreach_safe(n->of[NOTE_FILTERS], next, name, entry)
		if (!infos_find(&infos, name))
			json_object_del(n->of[NOTE_FILTERS], name);
	for_each_in(step, &p->steps) {
		info = infos_find(&infos, step->section->like.filter);
		if (info)
			filter_note(n, info, *step->recipe ? step->recipe : NULL);
	}
	return notes_save(n, NOTE_FILTERS);
}

/* Returns 0, -1 if nothing has changed, or 1 if the file is in force but the work is not over. */
static int change_kernel(struct plan *p)
{
	const struct filter_info *info;
	int err;

	if (!plan_changes(p))
		return 0;
	err = stage(p);
	if (!err && put_in_force(p)) {
		unstage(p, NULL);
		err = -1;
	}
	if (!err && retire_stand_ins(p))
		err = 1;
	for_each_in(info, &p->filters)
		if (!err && plan_removes(p, info) && destroy(p, info->name))
			p->run->has_trouble = true;
	plan_remove_programs(p);
	return err;
}

/* A full disk must stop neither the boot nor the timer, whose file is on the disk already. */
static int save(struct run *r, enum topic note)
{
	if (!notes_save(&r->notes, note))
		return 0;
	r->has_trouble = true;
	return r->is_last ? 0 : -1;
}

int plan_commit(struct plan *p)
{
	struct run *r = p->run;
	bool is_new = !r->is_last && !last_is(&r->notes, &r->config);
	struct disk_file last;
	int err;

	/* The names come before the filters, so that a killed apply still knows its own. */
	if (save(r, NOTE_LISTS) || save(r, NOTE_HOST) || save(r, NOTE_FILTERS))
		return -1;
	if (is_new && last_stage(&r->notes, &r->config, &last))
		return -1;
	err = change_kernel(p);
	if (is_new) {
		r->has_trouble |= err >= 0 && disk_publish(&last);
		disk_close(&last);
	}
	if (err > 0) {
		fail("the file is in force, but through filters named " STAND_IN "*; apply again");
		r->has_trouble = true;
		return 0;
	}
	/* After a failure no filter is of its new recipe, so only the names are put right. */
	if (err)
		plan_free(p);
	r->has_trouble |= !!note_filters(p);
	return err;
}
