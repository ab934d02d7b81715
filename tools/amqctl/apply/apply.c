// SPDX-License-Identifier: GPL-2.0
/* apply: read the file, bring its lists up to date, and make the kernel match. */
#include <netinet/in.h>

#include "cmd/commands.h"
#include "guard/lockout.h"
#include "plan.h"
#include "spare.h"

#define DEFAULT_FILE "/etc/amq.conf"

static bool is_in_force(const struct plan *p)
{
	const struct step *step;

	for_each_in(step, &p->steps)
		if (step->old && step->old->attachment_count)
			return true;
	return false;
}

/* A trap on the SSH port spares this session, and bans the client when it next logs in. */
static int check_trap(const struct step *step, const struct need *ssh, const char *file)
{
	const struct section *s = step->section;
	const struct amq_port_range *r;
	char text[ENTRY_TEXT_SIZE], dev[IFNAMSIZ] = "";

	if_indextoname(ssh->ifindex, dev);
	if (s->type != SECTION_BAN || s->like.over || !step->rewires || !section_covers(s, dev) ||
	    amq_ranges_contain(step->parts.exempt, ssh->first, ssh->len))
		return 0;
	amq_for_each_port_range(r, s->like.ports)
		if (r->proto == IPPROTO_TCP && r->first <= ssh->port && ssh->port <= r->last)
			return fail("%s has no rate, so it would ban your SSH client %s at its next login; add that to [allow] in %s, or pass --force",
				    s->title, need_format(ssh, text), file);
	return 0;
}

static int check_needs(struct plan *p)
{
	struct buffer proposals __cleanup(buffer_free) = {};
	const struct buffer *needs = host_needs();
	const char *file = p->run->config.path;
	const struct step *step;
	const struct need *n;

	if (!needs)
		return -1;
	for_each_in(step, &p->steps) {
		const struct proposal new = { step->section->like.filter, &step->parts,
					      .sets_exemptions = true };

		if (step->loads)
			buffer_append(&proposals, &new, sizeof(new));
		for_each_in(n, needs)
			if (n->kind == NEED_SSH && check_trap(step, n, file))
				return -1;
	}
	return lockout_check(p->run->kernel, (void *)proposals.data,
			     proposals.size / sizeof(struct proposal), &p->attachments, file);
}

static int check_lockout(struct plan *p)
{
	struct run *r = p->run;

	/* A boot puts back what was accepted once, so it never refuses. */
	if (r->force || !plan_changes(p) || (r->is_last && !is_in_force(p)) || !check_needs(p))
		return 0;
	lists_withdraw(r);
	return -1;
}

static int apply(struct run *r)
{
	struct plan p __cleanup(plan_free) = { r, .is_off = r->is_last && off_is_set(&r->notes) };
	bool is_real = r->notes.use == NOTES_WRITE;

	if ((r->kernel && kernel_dump(r->kernel, &p.filters)) || plan_make(&p) || check_lockout(&p))
		return -1;
	if (is_real && (plan_commit(&p) || (!r->is_last && off_set(&r->notes, false))))
		return -1;
	plan_print(&p, is_real);
	return 0;
}

static int rehearse(struct run *r)
{
	char cause[MESSAGE_SIZE_MAX];

	message_catch(cause);
	if (kernel_try(r->kernel)) {
		puts("Without root and the module, this takes the kernel to be empty.");
		r->kernel = NULL;
	}
	message_catch(NULL);
	return apply(r);
}

static int perform(struct run *r)
{
	int err;

	if (kernel_lock(r->kernel))
		return -1;
	err = apply(r);
	kernel_unlock(r->kernel);
	/* The timer leaves what a person has downloaded for a file that is not yet accepted. */
	if (!err && !r->is_last && last_is(&r->notes, &r->config)) {
		lists_prune(r);
		r->has_trouble |= notes_save(&r->notes, NOTE_LISTS) ||
				  notes_save(&r->notes, NOTE_FEEDS);
	}
	return err;
}

static int detach_all(struct run *r)
{
	struct plan p __cleanup(plan_free) = { r };

	if (kernel_dump(r->kernel, &p.filters))
		return -1;
	p.attachments = wiring_of_others(&p);
	if (off_set(&r->notes, true) || attachments_replace(r->kernel, &p.attachments))
		return -1;
	plan_remove_programs(&p);
	puts("The file's sections are off until the next boot, or 'amqctl apply'.");
	return 0;
}

/* This waits for no download. An apply that has one looks for the mark once it has its turn. */
static int turn_off(struct run *r)
{
	int err;

	if (kernel_lock(r->kernel))
		return -1;
	err = notes_open(&r->notes, state_directory(), NOTES_READ) ? -1 : detach_all(r);
	notes_close(&r->notes);
	kernel_unlock(r->kernel);
	return err;
}

static int run_file(struct run *r)
{
	bool is_real = r->notes.use == NOTES_WRITE;
	int err = r->is_last ? last_read(&r->notes, &r->config) : 0;

	if (err > 0)
		return puts("No file has been applied.") < 0 ? -1 : 0;
	if (err || (is_real && r->is_last && kernel_try(r->kernel)))
		return -1;
	/* Once for what a killed apply has left, and once for our own. */
	notes_sweep(&r->notes);
	err = lists_update(r);
	if (!err)
		err = is_real ? perform(r) : rehearse(r);
	notes_sweep(&r->notes);
	return err ? -1 : r->has_trouble;
}

static int check_options(const struct options *opts)
{
	if (opts->given & OPT(OFF) && (opts->given != OPT(OFF) || opts->arg_count))
		return fail("--off takes no file and no other option");
	if (opts->given & OPT(LAST) && opts->arg_count)
		return fail("give a FILE or --last, not both");
	if (opts->given & OPT(OFFLINE) && opts->given & OPT(REFRESH))
		return fail("give --offline or --refresh, not both");
	return 0;
}

void run_take_options(struct run *r, const struct options *opts)
{
	r->force = opts->given & OPT(FORCE);
	r->is_last = opts->given & OPT(LAST);
	r->asking = r->is_last ? ASK_UNATTENDED : ASK_DUE;
	if (opts->given & OPT(OFFLINE))
		r->asking = ASK_NONE;
	if (opts->given & OPT(REFRESH))
		r->asking = ASK_ALL;
}

int cmd_apply(const struct options *opts, struct filter *f, struct filter *other)
{
	struct run r = { f->kernel };
	bool is_dry = opts->given & OPT(DRY_RUN);
	int err = 0;

	if (check_options(opts))
		return -1;
	run_take_options(&r, opts);
	if (opts->given & OPT(OFF))
		return turn_off(&r);
	if (!r.is_last)
		err = config_read(opts->args[0] ?: DEFAULT_FILE, &r.config);
	if (!err && !r.is_last && !r.force)
		err = wiring_check_devices(&r.config);
	if (!err && !r.is_last && !is_dry)
		err = kernel_try(r.kernel);
	if (!err) {
		/* A URL may have a password in it. */
		mode_t mask = umask(077);

		err = notes_open(&r.notes, state_directory(), is_dry ? NOTES_TRY : NOTES_WRITE);
		if (!err)
			err = run_file(&r);
		notes_close(&r.notes);
		umask(mask);
	}
	config_free(&r.config);
	return err;
}
