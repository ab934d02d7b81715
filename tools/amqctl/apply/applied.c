// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "applied.h"
#include "cmd/json.h"
#include "plan.h"

/* By how much a download may be overdue, since the timer comes only now and then. */
#define GRACE_SECONDS 900

int applied_open(struct applied *a)
{
	if (notes_open(&a->notes, state_directory(), NOTES_READ))
		return -1;
	return last_read(&a->notes, &a->config) < 0 ? -1 : 0;
}

void applied_open_for(struct applied *a, const struct buffer *infos)
{
	char cause[MESSAGE_SIZE_MAX];
	const struct filter_info *info;
	bool is_wanted = !infos->size;

	for_each_in(info, infos)
		is_wanted |= info->in_kernel;
	message_catch(cause);
	if (is_wanted && applied_open(a))
		config_free(&a->config);
	message_catch(NULL);
}

void applied_close(struct applied *a)
{
	if (*a->notes.folder)
		notes_close(&a->notes);
	config_free(&a->config);
}

int applied_leave_out(struct buffer *infos, struct buffer *kept)
{
	struct notes n __cleanup(notes_close);
	struct filter_info *info;

	if (notes_open(&n, ".", NOTES_READ))
		return -1;
	for_each_in(info, infos) {
		if (notes_own(&n, info->name)) {
			if (is_stand_in(info->name) ||
			    !amq_kind_ops(info->head.shape.kind)->expires)
				continue;
			info->attachment_count = 0;
		}
		buffer_append(kept, info, sizeof(*info));
	}
	return 0;
}

/* When the list was last known to be as its source has it, or 0. */
static time_t updated_at(struct notes *n, const struct list *l)
{
	const json_t *entry = notes_entry(n, NOTE_LISTS, l->key);
	const char *path = l->origin == LIST_PATH ? l->source : location_database();
	struct stat st;

	if (noted_text(entry, "error"))
		return noted_number(entry, "changed");
	if (l->origin == LIST_URL)
		return noted_number(feed_entry(n, l), "answered");
	return path && !stat(path, &st) ? st.st_mtime : noted_number(entry, "changed");
}

static json_t *list_json(struct notes *n, const struct section *s, const struct list *l)
{
	const json_t *entry = notes_entry(n, NOTE_LISTS, l->key);
	const char *error = list_error(n, l);
	char path[PATH_MAX];
	bool has_copy = list_copy(n, l, path);
	time_t updated = has_copy ? updated_at(n, l) : 0;
	bool is_overdue = l->origin == LIST_URL &&
			  time(NULL) - updated > (time_t)s->refresh + GRACE_SECONDS;

	return json_pack("{so,si,sI,so,so,ss?,sb}", "source", json_text(l->name), "line", l->line,
			 "entries", has_copy ? noted_number(entry, "entries") : 0,
			 "updated", json_expiry(updated),
			 "changed", json_expiry(noted_number(entry, "changed")), "error", error,
			 "stale", error || !has_copy || is_overdue);
}

/* Why the section is not in force, or NULL. */
static const char *problem_of(struct applied *a, const struct section *s,
			      const struct filter_info *info)
{
	struct buffer wanted __cleanup(buffer_free) = wiring_of_section(s);
	const struct attachment *attachment;
	bool is_wired;

	if (!info)
		return "its filter is missing; run 'amqctl apply'";
	is_wired = wiring_is(info, &wanted);
	if (!is_wired && off_is_set(&a->notes))
		return "it was turned off; run 'amqctl apply'";
	if (!is_wired)
		return "its attachments are not those of the file; run 'amqctl apply'";
	if (s->type != SECTION_BAN && !filter_is_as_noted(&a->notes, info, NULL))
		return "its filter has been changed since; run 'amqctl apply'";
	for_each_attachment(attachment, info)
		if (!attachment->running)
			return "a device is missing, or has become a port of a bridge";
	return NULL;
}

static json_t *section_json(struct applied *a, const struct section *s,
			    const struct filter_info *info)
{
	const char *problem = problem_of(a, s, info);
	const struct attachment *attachment;
	static const struct filter_info none;
	json_t *lists = json_array();
	json_int_t dropped = 0;
	const struct list *l;

	info = info ?: &none;
	for_each_attachment(attachment, info)
		if (attachment->is.action == AMQ_ACTION_DROP)
			dropped += attachment->matched;
	for_each_in(l, &s->lists)
		json_array_append_new(lists, list_json(&a->notes, s, l));
	return json_pack("{ss,ss,sb,ss?,sI,sI,sI,so}", "name", s->like.filter,
			 "type", section_words[s->type], "in_force", !problem, "problem", problem,
			 "count", amq_head_count(&info->head), "ranges", (json_int_t)info->ranges,
			 "dropped", dropped, "lists", lists);
}

json_t *applied_json(struct applied *a, const struct buffer *infos)
{
	json_t *all = json_array();
	const struct section *s;

	for_each_in(s, &a->config.sections)
		json_array_append_new(all, section_json(a, s, infos_find(infos, s->like.filter)));
	return all;
}

json_t *applied_lists_with(struct applied *a, const struct section *s, const u8 *address,
			   size_t len)
{
	json_t *names = json_array();
	char path[PATH_MAX];
	const struct list *l;

	if (amq_ranges_contain(s->addresses->merged, address, len))
		json_array_append_new(names, json_text(a->config.path));
	for_each_in(l, &s->lists) {
		struct filter f = filter_named(NULL, list_copy(&a->notes, l, path));

		if (f.name && !filter_open(&f, FILTER_READ) &&
		    amq_contents_find(filter_contents(&f), address, len))
			json_array_append_new(names, json_text(l->name));
		filter_close(&f, 0);
	}
	return names;
}
