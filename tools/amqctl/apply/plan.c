// SPDX-License-Identifier: GPL-2.0
#include "plan.h"
#include "shape/build.h"
#include "shape/shape.h"
#include "spare.h"

#define BAN_CAPACITY	100000
#define STATE_SIZE	64

/* Any edit by hand raises the count, and a filter that was made anew has another id. */
static const char *state_of(const struct filter_info *info, char text[STATE_SIZE])
{
	sprintf(text, "%u %llu %llu", info->id, info->edits, info->loaded);
	return text;
}

bool filter_is_as_noted(const struct notes *n, const struct filter_info *info, const char *recipe)
{
	const json_t *entry = json_object_get(n->of[NOTE_FILTERS], info->name);
	char text[STATE_SIZE];

	return !strcmp(noted_text(entry, "state") ?: "", state_of(info, text)) &&
	       (!recipe || !strcmp(noted_text(entry, "recipe") ?: "", recipe));
}

void filter_note(struct notes *n, const struct filter_info *info, const char *recipe)
{
	json_t *entry = notes_entry(n, NOTE_FILTERS, info->name);
	char text[STATE_SIZE];

	note_text(entry, "state", recipe ? state_of(info, text) : NULL);
	note_text(entry, "recipe", recipe);
}

static void digest_ranges(const struct amq_ranges *ranges, char digest[DIGEST_SIZE])
{
	struct buffer list __cleanup(buffer_free) = ranges_encode(ranges);

	digest_bytes(digest, list.data, list.size);
}

static void write_recipe(struct run *r, struct step *step)
{
	char addresses[DIGEST_SIZE], exempt[DIGEST_SIZE], path[PATH_MAX];
	const struct list *l;

	digest_ranges(step->section->addresses->merged, addresses);
	digest_ranges(step->parts.exempt, exempt);
	digest_text(step->recipe, "%s %s", addresses, exempt);
	for_each_in(l, &step->section->lists)
		if (list_copy(&r->notes, l, path))
			digest_text(step->recipe, "%s %s", step->recipe, strrchr(path, '/'));
}

/* Adds all that the section lists. */
static int gather(struct run *r, const struct section *s, struct keyset *set)
{
	const struct list *l;

	for_each_in(l, &s->lists)
		if (list_gather(r, s, l, set))
			return -1;
	return ranges_each(s->addresses->merged, keyset_take, set);
}

static int plan_lists(struct run *r, struct step *step)
{
	struct keyset *set __cleanup(keyset_free) = keyset_new();

	write_recipe(r, step);
	step->loads = !step->old || !filter_is_as_noted(&r->notes, step->old, step->recipe);
	if (!step->loads)
		return 0;
	if (gather(r, step->section, set))
		return -1;
	return contents_build(step->section->title, set, &step->parts);
}

/* No entry depends on the timeout or the prefix, so running bans simply keep their table. */
static int build_bans(struct step *step, const struct options *opts, struct filter *old)
{
	struct keyset *none __cleanup(keyset_free) = keyset_new();
	struct amq_table **t = &step->parts.table;
	struct amq_shape shape;

	if (shape_choose(opts, NULL, &shape))
		return -1;
	shape.capacity = BAN_CAPACITY;
	if (!old->exists)
		return table_build(old, shape, none, t);
	if (!filter_contents(old))
		return -1;
	amq_set_sweep(&old->set, SIZE_MAX);
	swap(*t, amq_set_locked(&old->set)->table);
	(*t)->head.shape.lifetime = shape.lifetime;
	memcpy((*t)->head.shape.prefix, shape.prefix, sizeof(shape.prefix));
	return 0;
}

/* Packets edit a filter of bans all the time, so it is compared as it is. */
static int plan_bans(struct run *r, struct step *step)
{
	const struct section *s = step->section;
	const struct options opts = {
		OPT(TIMEOUT) | OPT(PREFIX),
		{ [OPT_TIMEOUT] = s->timeout, [OPT_PREFIX] = s->prefix },
	};
	struct filter f = filter_named(r->kernel, s->like.filter);
	struct amq_ranges *exempt = NULL;
	int err = 0;

	if (step->old && amq_kind_ops(step->old->head.shape.kind)->expires) {
		if (filter_open(&f, FILTER_READ) || filter_exemptions(&f, &exempt))
			return filter_close(&f, -1);
		step->keeps_table = !shape_conflict(&opts, &f.info.head.shape);
	}
	step->loads = !step->keeps_table || !amq_ranges_equal(exempt, step->parts.exempt);
	if (step->loads)
		err = build_bans(step, &opts, &f);
	return filter_close(&f, err);
}

static int find_old(struct plan *p, struct step *step)
{
	const struct section *s = step->section;

	step->old = infos_find(&p->filters, s->like.filter);
	if (step->old && !has_addresses(step->old))
		return config_fail(&p->run->config, s->line, "the filter %s exists with another type of key; destroy or rename it",
				   s->like.filter);
	/* The file that was last applied is proof enough, if the note has been lost. */
	if (step->old && !p->run->is_last && !notes_own(&p->run->notes, s->like.filter))
		return config_fail(&p->run->config, s->line, "there is a filter %s that apply did not make; destroy or rename it, or rename the section",
				   s->like.filter);
	notes_entry(&p->run->notes, NOTE_FILTERS, s->like.filter);
	return 0;
}

static bool lacks_program(const struct filter_info *info)
{
	const struct attachment *a;

	for_each_attachment(a, info)
		if (a->is.hook == AMQ_HOOK_XDP && a->xdp == XDP_OFF && a->running)
			return true;
	return false;
}

static void plan_wiring(struct plan *p, struct step *step)
{
	struct buffer wanted __cleanup(buffer_free) = wiring_of_section(step->section);

	if (p->is_off)
		wanted.size = 0;
	step->rewires = !step->old || !wiring_is(step->old, &wanted) || lacks_program(step->old);
	buffer_append(&p->attachments, wanted.data, wanted.size);
}

static int read_allowed(struct run *r, const struct section *s, struct amq_ranges **allowed)
{
	struct keyset *set __cleanup(keyset_free) = keyset_new();

	if (gather(r, s, set) || keyset_merge_all(set, s->title))
		return -1;
	swap(*allowed, set->merged);
	return 0;
}

static int plan_step(struct plan *p, struct step *step, struct amq_ranges **allowed)
{
	const struct section *s = step->section;

	if (s->type == SECTION_ALLOW ? read_allowed(p->run, s, allowed) :
				       spare_choose(p->run, s, *allowed, &step->parts.exempt))
		return -1;
	if (s->type == SECTION_BAN ? plan_bans(p->run, step) : plan_lists(p->run, step))
		return -1;
	plan_wiring(p, step);
	return 0;
}

bool plan_removes(const struct plan *p, const struct filter_info *info)
{
	return notes_own(&p->run->notes, info->name) &&
	       !config_section(&p->run->config, info->name);
}

bool plan_changes(const struct plan *p)
{
	const struct filter_info *info;
	const struct step *step;

	for_each_in(step, &p->steps)
		if (step->loads || step->rewires)
			return true;
	for_each_in(info, &p->filters)
		if (plan_removes(p, info))
			return true;
	return false;
}

int plan_make(struct plan *p)
{
	struct amq_ranges *allowed = NULL;
	const struct filter_info *info;
	const struct section *s;
	struct step *step;
	int err = 0;

	for_each_in(s, &p->run->config.sections) {
		struct step new = { s };

		if (find_old(p, &new))
			return -1;
		buffer_append(&p->steps, &new, sizeof(new));
	}
	for_each_in(info, &p->filters)
		if (plan_removes(p, info) && info->has_rule && !p->run->is_last)
			return fail("the file no longer has %s, but an iptables rule holds that filter; delete the rule first",
				    info->name);
	if (spare_survey(p->run))
		return -1;
	p->attachments = wiring_of_others(p);
	for_each_in(step, &p->steps)
		if (!err)
			err = plan_step(p, step, &allowed);
	amq_ranges_free(allowed);
	if (!err && p->attachments.size / sizeof(struct amq_attachment) > AMQ_MAX_ATTACHMENTS)
		return fail("the sections need more than the limit of %d attachments; join some, or name fewer devices",
			    AMQ_MAX_ATTACHMENTS);
	return err;
}

void plan_free(struct plan *p)
{
	struct step *step;

	for_each_in(step, &p->steps)
		amq_contents_free(&step->parts);
	buffer_free(&p->steps);
	buffer_free(&p->attachments);
	infos_free(&p->filters);
}

static void print_step(const struct step *step, bool is_done)
{
	static const char *const verbs[2][2] = {
		{ "Would add", "Would change" }, { "Added", "Changed" },
	};
	u32 ranges = amq_ranges_count(step->parts.ranges);
	u64 keys = step->loads ? amq_head_count(&step->parts.table->head) : 0;

	printf("%s %s:", verbs[is_done][!!step->old], step->section->title);
	if (step->loads && step->section->type == SECTION_BAN)
		printf(" %llu running ban%s", keys, keys == 1 ? "" : "s");
	else if (step->loads)
		printf(" %llu address%s and %u range%s", keys, keys == 1 ? "" : "es", ranges,
		       ranges == 1 ? "" : "s");
	if (step->old && step->rewires)
		printf("%s new attachments", step->loads ? ", and" : "");
	putchar('\n');
}

void plan_print(const struct plan *p, bool is_done)
{
	const struct filter_info *info;
	const struct step *step;

	progress_end();
	for_each_in(step, &p->steps)
		if (step->loads || step->rewires)
			print_step(step, is_done);
	for_each_in(info, &p->filters) {
		if (plan_removes(p, info)) {
			fputs(is_done ? "Removed " : "Would remove ", stdout);
			put_escaped(stdout, info->name, strlen(info->name));
			putchar('\n');
		}
	}
	if (!plan_changes(p))
		puts("Nothing to change.");
}
