// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "state.h"

/* For all devices together, since the firewall waits for us. */
#define DEVICE_WAIT_MS	10000
#define DEVICE_POLL_MS	200

static int restore_snapshot(struct state *s, char *name, u64 loaded)
{
	char *path = TEXT("./%s.amq", name);
	struct stat file;

	/* The contents are at least as old as their file. */
	if (!loaded && !stat(path, &file) && file.st_mtime > 0)
		loaded = file.st_mtime;
	return command_run(s->kernel, 5, (char *[]){ "restore", TEXT("--loaded=%llu", loaded ?: 1),
						     "--", name, path, NULL });
}

/* iptables-restore refuses a whole table for one rule that names no filter. */
static int make_stand_in(struct state *s, const char *name, const char *create)
{
	struct filter f = filter_named(s->kernel, name);
	bool exists = !filter_open(&f, FILTER_OPTIONAL) && f.exists;

	filter_close(&f, 0);
	if (exists)
		fail("filter %s is NOT RESTORED, and stays as it was", name);
	else if (*create && !conf_run(s, name, create))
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
	if (restore_snapshot(s, name, conf.loaded)) {
		made = !make_stand_in(s, name, conf.create);
		err = -1;
	}
	if (made) {
		err |= mark_set(s, name, MADE);
		err |= buffer_append(attachments, conf.attachments.data, conf.attachments.size);
	}
	free(conf.attachments.data);
	return err ? err : mark_set(s, name, WHOLE);
}

static int attach(struct state *s, const struct conf_attachment *c, int *waited)
{
	/* XDP needs its device, which udev may be finding or naming just now. */
	while (c->a.hook == AMQ_HOOK_XDP && !if_nametoindex(c->a.dev) && *waited < DEVICE_WAIT_MS) {
		usleep(1000 * DEVICE_POLL_MS);
		*waited += DEVICE_POLL_MS;
	}
	mark_clear(s, c->name, mark_of(&c->a));
	if (conf_run(s, c->name, c->command))
		return fail("filter %s is NOT ATTACHED to %s; see %s/%s.conf", c->name,
			    *c->a.dev ? c->a.dev : "all devices", s->folder, c->name);
	return mark_set(s, c->name, mark_of(&c->a));
}

static int by_position(const void *left, const void *right)
{
	const struct conf_attachment *l = left, *r = right;

	return (l->a.position > r->a.position) - (l->a.position < r->a.position);
}

static int restore_all(const struct filter_info *infos, size_t count, void *ctx)
{
	struct buffer attachments = {};
	struct conf_attachment *c;
	int i, waited = 0, err = 0;
	struct state *s = ctx;

	if (marks_open(s))
		return -1;
	for (i = 0; i < s->saved_count; i++)
		err |= restore_filter(s, s->saved[i]->d_name, &attachments);
	c = (struct conf_attachment *)attachments.data;
	count = attachments.size / sizeof(*c);
	if (count)
		qsort(c, count, sizeof(*c), by_position);
	while (count--)
		err |= attach(s, c++, &waited);
	free(attachments.data);
	return !!err;
}

int state_restore(struct state *s)
{
	int status;

	if (!s->saved_count)
		return 0;
	/* Asking for the filters proves that there is a module which takes our requests. */
	status = filters_describe(s->kernel, (char *[]){ NULL }, restore_all, s);
	return status < 0 ? fail("NO FILTER IS RESTORED from %s", s->folder) : status;
}
