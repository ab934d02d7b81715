// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>

#include "apply/applied.h"
#include "state.h"
#include "store/disk.h"

#define ASIDE "unrestored"

/* A link leaves the file in place until its successor is whole. */
static int link_aside(const char *file)
{
	char *to = TEXT(ASIDE "/%s", file);
	int n = 0;

	while (linkat(AT_FDCWD, file, AT_FDCWD, to, AT_SYMLINK_FOLLOW)) {
		if (errno == ENOENT && access(file, F_OK))
			break;
		if (errno != EEXIST)
			return fail("%s: cannot set it aside: %m", file);
		text_in(to, ASIDE "/%s.~%d~", file, ++n);
	}
	return 0;
}

static int set_aside(struct state *s, const char *name)
{
	mkdir(ASIDE, 0700);
	if (link_aside(TEXT("%s.amq", name)) || link_aside(TEXT("%s.conf", name)))
		return -1;
	warning("what was not restored of %s is now in %s/" ASIDE, name, s->folder);
	return 0;
}

/* Only one that is known to be sound takes the place of the copy before it. */
static void keep_previous(const char *name)
{
	const char *copy = TEXT(PREVIOUS "/%s.amq", name);

	mkdir(PREVIOUS, 0700);
	unlink(copy);
	if (linkat(AT_FDCWD, TEXT("%s.amq", name), AT_FDCWD, copy, AT_SYMLINK_FOLLOW))
		fail("%s: cannot make it: %m", copy);
}

static int save_snapshot(struct state *s, const struct filter_info *info)
{
	struct filter f = filter_named(s->kernel, info->name);
	enum freshness freshness = mark_freshness(s, info);
	struct buffer snapshot __cleanup(buffer_free) = {};
	int err;

	if (freshness == CURRENT)
		return 0;
	err = f.store->save(&f, &snapshot);
	/* A disk that has no links is no reason not to save. */
	if (!err && freshness == OUTDATED)
		keep_previous(f.name);
	if (!err)
		err = disk_replace(TEXT("%s.amq", f.name), &snapshot);
	if (!err)
		mark_saved(s, info);
	return filter_close(&f, err);
}

static bool has_contents(const char *path, const struct buffer *text)
{
	char *old = checked(malloc(text->size + 1));
	FILE *in = fopen(path, "re");
	bool same = in && fread(old, 1, text->size + 1, in) == text->size &&
		    !memcmp(old, text->data, text->size);

	if (in)
		fclose(in);
	free(old);
	return same;
}

static int save_conf(struct state *s, const struct filter_info *info)
{
	const char *path = TEXT("%s.conf", info->name);
	const struct conf_attachment *c;
	struct buffer text __cleanup(buffer_free) = {};
	FILE *out = checked(open_memstream((char **)&text.data, &text.size));
	const struct attachment *a;
	struct conf old = {};
	int err = 0;

	conf_print(out, info);
	for_each_attachment(a, info)
		err |= mark_set(s, info->name, mark_of(a));
	if (!access(path, F_OK))
		conf_read(info->name, &old);
	for_each_in(c, &old.attachments) {
		if (mark_is_set(s, c->name, mark_of(&c->a)))
			continue;
		fprintf(out, "%u %s\n", c->a.position, c->command);
		warning("this of %s was not restored, so it stays saved: %s", c->name, c->command);
	}
	if (fclose(out))
		out_of_memory();
	if (!err && !has_contents(path, &text))
		err = disk_replace(path, &text);
	free(old.attachments.data);
	return err;
}

static int save_filter(struct state *s, const struct filter_info *info)
{
	const char *name = info->name;
	bool is_saved = !access(TEXT("%s.amq", name), F_OK) || !access(TEXT("%s.conf", name), F_OK);

	if (is_saved && !mark_is_set(s, name, WHOLE)) {
		if (!amq_head_count(&info->head) && !info->ranges && !info->exemptions) {
			warning("%s was not restored, so its files are left alone", name);
			return 0;
		}
		if (set_aside(s, name))
			return -1;
	}
	if (save_snapshot(s, info) || save_conf(s, info) || mark_set(s, name, MADE))
		return -1;
	return mark_set(s, name, WHOLE);
}

static int forget_if_destroyed(struct state *s, const char *name, const struct buffer *infos)
{
	if (infos_find(infos, name) || !mark_is_set(s, name, MADE))
		return 0;
	if ((!mark_is_set(s, name, WHOLE) && set_aside(s, name)) ||
	    (unlink(TEXT("%s.amq", name)) && errno != ENOENT) ||
	    (unlink(TEXT("%s.conf", name)) && errno != ENOENT))
		return fail("filter %s was destroyed, but WILL COME BACK: %m", name);
	unlink(TEXT(PREVIOUS "/%s.amq", name));
	rmdir(PREVIOUS);
	mark_clear(s, name, SAVED);
	mark_clear(s, name, MADE);
	mark_clear(s, name, WHOLE);
	return 0;
}

int state_save(struct state *s)
{
	struct buffer all __cleanup(infos_free) = {}, kept __cleanup(buffer_free) = {};
	const struct filter_info *info;
	int i, err = 0;

	if (access("/sys/module/amq", F_OK)) {
		warning("the module is not loaded, so %s is left alone", s->folder);
		return 0;
	}
	/* This fails for a module of another release, whose filters we might not all see. */
	if (kernel_dump(s->kernel, &all) || applied_leave_out(&all, &kept) || marks_open(s))
		return fail("NO FILTER IS SAVED in %s", s->folder);
	for_each_in(info, &kept)
		if (save_filter(s, info))
			err = fail("filter %s is NOT SAVED", info->name);
	/* A filter that is gone may have been renamed to one that was not saved. */
	if (err)
		return 1;
	for (i = 0; i < s->saved_count; i++)
		err |= forget_if_destroyed(s, s->saved[i]->d_name, &kept);
	return !!err;
}
