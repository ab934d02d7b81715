// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "state.h"

/* For all devices together, since the firewall waits for us. */
#define DEVICE_WAIT_MS	10000
#define DEVICE_POLL_MS	200

static int restore_snapshot(struct state *s, char *name, char *path, const struct conf *conf)
{
	u64 loaded = conf->loaded;
	struct stat file;

	/* The contents are at least as old as their file. */
	if (!loaded)
		loaded = !stat(path, &file) && file.st_mtime > 0 ? file.st_mtime : 1;
	return command_run(s->kernel, 7, (char *[]){ "restore", TEXT("--loaded=%llu", loaded),
						     TEXT("--changed=%llu",
							  conf->changed ?: loaded),
						     "--force", "--", name, path, NULL });
}

static int restore_latest(struct state *s, char *name, const struct conf *conf)
{
	struct filter f = filter_named(s->kernel, name);
	int err = kernel_lock(s->kernel);

	if (err)
		return err;
	err = restore_snapshot(s, name, TEXT("./%s.amq", name), conf);
	if (!err && !filter_open(&f, FILTER_READ))
		mark_saved(s, &f.info);
	kernel_unlock(s->kernel);
	return filter_close(&f, err);
}

/* iptables-restore refuses a whole table for one rule that names no filter. */
static int make_stand_in(struct state *s, char *name, const struct conf *conf)
{
	struct filter f = filter_named(s->kernel, name);
	bool exists = !filter_open(&f, FILTER_OPTIONAL) && f.exists;
	char *previous = TEXT(PREVIOUS "/%s.amq", name);

	filter_close(&f, 0);
	if (exists)
		fail("filter %s is NOT RESTORED, and stays as it was", name);
	else if (!access(previous, F_OK) && !restore_snapshot(s, name, previous, conf))
		fail("filter %s is restored from its PREVIOUS copy, and lacks the last changes",
		     name);
	else if (*conf->create && !conf_run(s, name, conf->create))
		fail("filter %s is NOT RESTORED, and is EMPTY: load its keys and exemptions again",
		     name);
	else
		return fail("filter %s is NOT RESTORED, and rules that name it will fail", name);
	return 0;
}

static int restore_filter(struct state *s, char *name, struct buffer *attachments)
{
	struct conf conf = {};
	int err = conf_read(name, &conf);
	bool made = true;

	if (err)
		fail("filter %s may LACK ATTACHMENTS; see %s/%s.conf", name, s->folder, name);
	mark_clear(s, name, WHOLE);
	if (restore_latest(s, name, &conf)) {
		made = !make_stand_in(s, name, &conf);
		err = -1;
	}
	if (made) {
		err |= mark_set(s, name, MADE);
		buffer_append(attachments, conf.attachments.data, conf.attachments.size);
	}
	free(conf.attachments.data);
	return err ? err : mark_set(s, name, WHOLE);
}

static int attach(struct state *s, const struct conf_attachment *c, int *waited)
{
	/* XDP needs its device, which udev may be finding or naming just now. */
	while (c->a.is.hook == AMQ_HOOK_XDP && !if_nametoindex(c->a.is.dev) &&
	       *waited < DEVICE_WAIT_MS) {
		usleep(1000 * DEVICE_POLL_MS);
		*waited += DEVICE_POLL_MS;
	}
	mark_clear(s, c->name, mark_of(&c->a));
	if (conf_run(s, c->name, TEXT("%s --force", c->command)))
		return fail("filter %s is NOT ATTACHED to %s; see %s/%s.conf", c->name,
			    *c->a.is.dev ? c->a.is.dev : "all devices", s->folder, c->name);
	return mark_set(s, c->name, mark_of(&c->a));
}

static int by_position(const void *left, const void *right)
{
	const struct conf_attachment *l = left, *r = right;

	return (l->a.position > r->a.position) - (l->a.position < r->a.position);
}

int state_restore(struct state *s)
{
	struct buffer attachments __cleanup(buffer_free) = {};
	const struct conf_attachment *c;
	int i, waited = 0, err = 0;

	if (!s->saved_count)
		return 0;
	if (kernel_try(s->kernel) || marks_open(s))
		return fail("NO FILTER IS RESTORED from %s", s->folder);
	for (i = 0; i < s->saved_count; i++)
		err |= restore_filter(s, s->saved[i]->d_name, &attachments);
	buffer_sort(&attachments, sizeof(*c), by_position);
	for_each_in(c, &attachments)
		err |= attach(s, c, &waited);
	return !!err;
}
