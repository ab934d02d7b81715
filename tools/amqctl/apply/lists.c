// SPDX-License-Identifier: GPL-2.0
#include <time.h>
#include <unistd.h>

#include "guard/reload.h"
#include "lists.h"
#include "shape/build.h"
#include "shape/shape.h"

#define STAMP_SIZE 96

const char *list_copy(const struct notes *n, const struct list *l, char path[PATH_MAX])
{
	return notes_find(n, noted_text(json_object_get(n->of[NOTE_LISTS], l->key), "copy"), ".amq",
			  path);
}

static json_t *entry_of(struct notes *n, const struct list *l)
{
	return notes_entry(n, NOTE_LISTS, l->key);
}

const char *list_error(struct notes *n, const struct list *l)
{
	const char *error = l->origin == LIST_URL ? noted_text(feed_entry(n, l), "error") : NULL;

	return error ?: noted_text(entry_of(n, l), "error");
}

static const char *source_of(const struct notes *n, const struct list *l, char path[PATH_MAX])
{
	if (l->origin == LIST_URL)
		return feed_file(n, l, path);
	return l->origin == LIST_PATH ? l->source : location_database();
}

/* A device's number can differ after a boot, so that is left out. */
static void stamp_source(const struct notes *n, const struct list *l, char stamp[STAMP_SIZE])
{
	char room[PATH_MAX];
	const char *path = source_of(n, l, room);
	struct stat st;

	*stamp = '\0';
	if (path && !stat(path, &st))
		sprintf(stamp, "%llu %llu %lld.%ld", (u64)st.st_ino, (u64)st.st_size,
			(long long)st.st_ctim.tv_sec, st.st_ctim.tv_nsec);
}

static bool has_text(const json_t *entry, const char *member, const char *text)
{
	return noted_text(entry, member) && !strcmp(noted_text(entry, member), text);
}

bool list_is_behind(struct run *r, const struct list *l)
{
	const json_t *entry = entry_of(&r->notes, l);
	char stamp[STAMP_SIZE], path[PATH_MAX];

	stamp_source(&r->notes, l, stamp);
	if (r->is_last && !r->force && *stamp && has_text(entry, "refused", stamp))
		return false;
	if (!list_copy(&r->notes, l, path))
		return true;
	/* The boot does not wait for the seconds that an export takes. */
	if (r->is_last && r->asking == ASK_NONE && l->origin == LIST_LOCATION)
		return false;
	return !has_text(entry, "stamp", stamp) || noted_text(entry, "error");
}

static int choose_shape(struct amq_shape *shape)
{
	return shape_choose(&(struct options){}, NULL, shape);
}

/* Returns how many distinct entries there were, or -1. */
static ssize_t settle(const char *name, struct keyset *set)
{
	struct amq_shape shape;
	size_t entries;

	if (choose_shape(&shape) || keyset_suit(set, name, &shape, false))
		return -1;
	entries = keyset_count(set) + set->distinct_ranges;
	keyset_drop_covered(set);
	buffer_free(&set->ranges[AMQ_IPV4]);
	buffer_free(&set->ranges[AMQ_IPV6]);
	return entries;
}

static int build(const char *name, struct keyset *set, struct amq_contents *parts)
{
	struct amq_shape shape;

	if (choose_shape(&shape))
		return -1;
	swap(parts->ranges, set->merged);
	return table_build(&(struct filter){ .name = name }, shape, set, &parts->table);
}

int contents_build(const char *name, struct keyset *set, struct amq_contents *parts)
{
	return settle(name, set) < 0 ? -1 : build(name, set, parts);
}

/* Its keys are sorted and its ranges merged, so their order in the source makes no difference. */
static void digest_settled(const struct keyset *set, char digest[DIGEST_SIZE])
{
	struct buffer all __cleanup(buffer_free) = ranges_encode(set->merged);
	const struct buffer *keys = &set->keys[sizeof(__be32)];

	buffer_append(&all, keys->data, keys->size);
	digest_bytes(digest, all.data, all.size);
}

static int read_source(struct run *r, const struct list *l, struct keyset *set, size_t *entries)
{
	struct list_options options = l->options;
	char room[PATH_MAX];
	const char *path = source_of(&r->notes, l, room);
	struct list_stats stats;
	struct stat st;

	if (l->origin == LIST_LOCATION)
		return location_read(r, l, set, entries);
	if (!path)
		return fail("%s: it has not been downloaded", l->name);
	if (stat(path, &st))
		return fail("%s: %m", l->name);
	if (!S_ISREG(st.st_mode))
		return fail("%s: it is not a plain file", l->name);
	options.name = l->name;
	if (list_read(path, &options, keyset_take, set, &stats))
		return -1;
	*entries = stats.entries;
	if (stats.entries || (stats.comments && !stats.skipped) || l->may_shrink || r->force)
		return 0;
	return fail("%s: no entries; did its download fail? --allow-shrink accepts it", l->name);
}

/* Opens the copy. One that is missing or damaged is no error, and leaves @f without contents. */
static void open_copy(struct run *r, const struct list *l, struct filter *f, char path[PATH_MAX])
{
	char cause[MESSAGE_SIZE_MAX], *outer = message_catch(cause);

	*f = filter_named(r->kernel, list_copy(&r->notes, l, path));
	if (f->name)
		filter_open(f, FILTER_READ);
	message_catch(outer);
}

static int guard(struct run *r, const struct list *l, const struct amq_contents *next, u64 entries)
{
	struct cover before = {}, after;
	char path[PATH_MAX];
	struct filter old;
	int err;

	if (r->force)
		return 0;
	open_copy(r, l, &old, path);
	err = cover_of(next, &after);
	if (!err && old.has_set)
		err = cover_of(filter_contents(&old), &before);
	/* A list of bogons rightly starts out with most of IPv6. */
	if (!err && !old.has_set && after.addresses[AMQ_IPV6] < 0x1p128)
		after.addresses[AMQ_IPV6] = 0;
	if (!err)
		err = reload_check_growth(l->name, before, after);
	old.name = l->name;
	if (!err && old.has_set && !l->may_shrink)
		err = reload_guard(&old, next, entries, RELOAD_MUST_NOT_SHRINK);
	return filter_close(&old, err);
}

/* Returns 0, 1 if the source is at fault, or -1. */
static int make_copy(struct run *r, const struct list *l)
{
	struct amq_contents parts __cleanup(amq_contents_free) = {};
	struct keyset *set __cleanup(keyset_free) = keyset_new();
	struct buffer snapshot __cleanup(buffer_free) = {};
	char digest[DIGEST_SIZE], path[PATH_MAX];
	json_t *entry = entry_of(&r->notes, l);
	ssize_t distinct;
	size_t entries;

	if (read_source(r, l, set, &entries))
		return 1;
	distinct = settle(l->name, set);
	if (distinct < 0)
		return -1;
	digest_settled(set, digest);
	if (!has_text(entry, "copy", digest) || !list_copy(&r->notes, l, path)) {
		if (build(l->name, set, &parts))
			return -1;
		if (guard(r, l, &parts, distinct))
			return 1;
		snapshot = set_encode(&(struct amq_set){ .contents = &parts });
		if (notes_write(&r->notes, digest, ".amq", &snapshot))
			return -1;
		note_number(entry, "changed", time(NULL));
	}
	note_text(entry, "copy", digest);
	note_number(entry, "entries", entries);
	return 0;
}

static void update(struct run *r, const struct list *l)
{
	char cause[MESSAGE_SIZE_MAX], stamp[STAMP_SIZE];
	json_t *entry = entry_of(&r->notes, l);
	int err;

	/* The stamp comes first, so that a source which changes meanwhile is read again. */
	stamp_source(&r->notes, l, stamp);
	message_catch(cause);
	err = make_copy(r, l);
	message_catch(NULL);

	note_text(entry, "error", err ? cause : NULL);
	note_text(entry, "refused", err > 0 ? stamp : NULL);
	if (!err)
		note_text(entry, "stamp", stamp);
	if (l->origin == LIST_URL && *stamp && err >= 0)
		feed_judged(&r->notes, l, !err);
}

static int report(struct run *r, const struct section *s, const struct list *l)
{
	const char *error = list_error(&r->notes, l);
	char path[PATH_MAX];
	bool has_copy = list_copy(&r->notes, l, path);

	/* A download that is not tried has not failed. */
	if (has_copy && r->asking == ASK_NONE)
		error = noted_text(entry_of(&r->notes, l), "error");
	if (!error)
		return 0;
	r->has_trouble = true;
	config_fail(&r->config, l->line, "%s", error);
	if (has_copy)
		fail("%s keeps the last good copy of %s", s->title, l->name);
	else if (l->origin == LIST_LOCATION && !r->is_last)
		return -1;
	else if (s->type == SECTION_BLOCK)
		fail("%s goes on without %s", s->title, l->name);
	else
		return fail("without %s, %s could shut people out, so nothing is changed", l->name,
			    s->title);
	return 0;
}

int lists_update(struct run *r)
{
	const struct section *s;
	const struct list *l;
	int err = 0;

	if (feeds_download(&r->notes, &r->config, r->asking))
		return -1;
	for_each_list(l, s, &r->config) {
		if (list_is_behind(r, l))
			update(r, l);
		err |= report(r, s, l);
	}
	r->has_trouble |= !!notes_save(&r->notes, NOTE_FEEDS);
	return err;
}

int list_gather(struct run *r, const struct section *s, const struct list *l, struct keyset *set)
{
	char path[PATH_MAX];
	struct filter f;
	int err = 0;

	open_copy(r, l, &f, path);
	if (f.name && !f.has_set) {
		filter_close(&f, 0);
		note_text(entry_of(&r->notes, l), "copy", NULL);
		update(r, l);
		err = report(r, s, l);
		open_copy(r, l, &f, path);
	}
	if (!err && f.has_set)
		err = -(ranges_each(filter_contents(&f)->ranges, keyset_take, set) ||
			keyset_take_table(set, filter_contents(&f)->table));
	return filter_close(&f, err);
}

void lists_withdraw(struct run *r)
{
	json_t *old, *new, *all = json_deep_copy(r->notes.saved[NOTE_LISTS]);
	char text[MESSAGE_SIZE_MAX];
	const struct section *s;
	const struct list *l;

	for_each_list(l, s, &r->config) {
		old = json_object_get(all, l->key);
		new = entry_of(&r->notes, l);
		if (!old || has_text(old, "copy", noted_text(new, "copy") ?: ""))
			continue;
		snprintf(text, sizeof(text), "%s: its change was refused, since it could cut the host off; run 'amqctl apply'",
			 l->name);
		note_text(old, "error", text);
		note_text(old, "refused", noted_text(new, "stamp"));
	}
	json_decref(r->notes.of[NOTE_LISTS]);
	r->notes.of[NOTE_LISTS] = all;
	notes_save(&r->notes, NOTE_LISTS);
}

static bool is_used(struct run *r, const json_t *entry)
{
	const struct section *s;
	const struct list *l;

	for_each_list(l, s, &r->config)
		if (entry == entry_of(&r->notes, l) ||
		    (l->origin == LIST_URL && entry == feed_entry(&r->notes, l)))
			return true;
	return false;
}

void lists_prune(struct run *r)
{
	const char *key;
	json_t *entry;
	void *next;

	for (enum topic note = NOTE_FEEDS; note <= NOTE_LISTS; note++)
		json_object_foreach_safe(r->notes.of[note], next, key, entry)
			if (!is_used(r, entry))
				json_object_del(r->notes.of[note], key);
}
