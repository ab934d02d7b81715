// SPDX-License-Identifier: GPL-2.0
/*
 * A need is cut off by an attachment that drops its packets, in either direction, unless
 * one at the same hook passes them. This works that out as things are and as they are to
 * be, and refuses only what is new. So what was once forced need not be forced again.
 */
#include <net/if.h>
#include <netinet/in.h>

#include "lockout.h"
#include "route.h"

/* Stands for the port from which the host asks. */
#define EPHEMERAL_PORT 49152

/* A filter's view is made only once it is wanted, since that takes a download. */
struct known {
	struct known *next;
	const char *name;
	struct view view;
};

/* The filters and attachments, as they are or as they are to be. */
struct world {
	struct kernel *kernel;
	const struct proposal *proposals;
	size_t proposal_count;
	const struct buffer *attachments;
	const char *file;
	struct known *known;
	int err;
};

static const struct proposal *proposal_for(const struct world *w, const char *name)
{
	size_t i;

	for (i = 0; i < w->proposal_count; i++)
		if (!strcmp(w->proposals[i].name, name))
			return &w->proposals[i];
	return NULL;
}

static const struct view *view_of(struct world *w, const struct amq_attachment *a)
{
	static const struct view empty;
	struct filter f = filter_named(w->kernel, a->filter);
	const struct amq_attachment *other;
	bool whole = false;
	struct known *k;

	for (k = w->known; k; k = k->next)
		if (!strcmp(k->name, a->filter))
			return &k->view;
	/* No address is in a filter of flows. */
	if (a->match == AMQ_MATCH_FLOW)
		return &empty;
	k = checked(calloc(1, sizeof(*k)));
	*k = (struct known){ w->known, a->filter };
	w->known = k;
	for_each_in(other, w->attachments)
		whole |= other->invert && !strcmp(other->filter, a->filter);
	if ((w->kernel && filter_open(&f, FILTER_OPTIONAL)) ||
	    view_make(&k->view, &f, proposal_for(w, a->filter), whole))
		w->err = -1;
	filter_close(&f, 0);
	return &k->view;
}

static void world_free(struct world *w)
{
	struct known *k;

	while ((k = w->known)) {
		w->known = k->next;
		view_free(&k->view);
		free(k);
	}
}

static bool has_port(const struct amq_attachment *a, u16 proto, u16 first, u16 last)
{
	const struct amq_port_range *r;

	amq_for_each_port_range(r, a->ports)
		if (r->proto == proto && r->first <= first && r->last >= last)
			return true;
	return !a->ports[0].proto;
}

static bool covers_device(const struct amq_attachment *a, const struct need *n)
{
	if (!*a->dev || !n->ifindex)
		return true;
	if (amq_hook_takes_frames(a->hook))
		return route_carries(if_nametoindex(a->dev), n->ifindex);
	return route_is_under(n->ifindex, if_nametoindex(a->dev));
}

/* Whether the attachment's device, ports and replies leave it the need's packets. */
static bool reaches(const struct amq_attachment *a, const struct need *n)
{
	bool out = amq_hook_is_outbound(a->hook), calls_us = n->kind == NEED_SSH;

	/* The host calls its gateway and its resolvers, and is called by its SSH client. */
	if (a->spare_replies && n->kind <= NEED_RESOLVER && out == calls_us)
		return false;
	if (n->kind == NEED_SSH ? !has_port(a, IPPROTO_TCP, out ? n->peer_port : n->port,
					    out ? n->peer_port : n->port) :
	    n->kind == NEED_RESOLVER ? !has_port(a, IPPROTO_UDP, out ? 53 : EPHEMERAL_PORT,
						 out ? 53 : EPHEMERAL_PORT) :
	    n->kind != NEED_FAMILY && !has_port(a, IPPROTO_TCP, 1, U16_MAX))
		return false;
	return covers_device(a, n);
}

/* A subnet is what is left of it without its own first and last address, and the host's. */
static int parts_of(const struct need *n, struct amq_range parts[2])
{
	size_t len = n->len, i = len;
	int count = 0;

	memcpy(parts[0].first, n->first, len);
	memcpy(parts[0].last, n->last, len);
	if (n->kind != NEED_SUBNET)
		return 1;
	if ((n->first[len - 1] ^ n->last[len - 1]) > 1) {
		parts[0].first[len - 1] |= 1;
		parts[0].last[len - 1] &= ~1;
	}
	parts[1] = parts[0];
	if (memcmp(parts[0].first, n->own, len) < 0) {
		for (memcpy(parts[count++].last, n->own, len); !parts[0].last[--i]--;)
			;
	}
	if (memcmp(n->own, parts[1].last, len) < 0) {
		memmove(parts[count].last, parts[1].last, len);
		amq_addr_next(memcpy(parts[count++].first, n->own, len), len);
	}
	return count;
}

static bool is_vouched_for(const struct view *v, const u8 *first, const u8 *last, size_t len)
{
	return ranges_have_any(v->listed, first, last, len) ||
	       ranges_have_any(v->exempt, first, last, len);
}

/* Whether the attachment acts on all of the need's packets or, without @all, on some. */
static bool acts_on(struct world *w, const struct amq_attachment *a, const struct need *n, bool all)
{
	enum amq_match theirs = amq_hook_is_outbound(a->hook) ? AMQ_MATCH_DST : AMQ_MATCH_SRC;
	bool by_theirs = a->match == theirs || a->match == AMQ_MATCH_EITHER;
	struct amq_range parts[2];
	int i, count = parts_of(n, parts);
	const struct view *v;

	if (!count || !reaches(a, n) || (n->kind == NEED_FAMILY && all && !a->invert))
		return false;
	v = view_of(w, a);
	/* Some private networks among the exemptions do not make up for a family. */
	if (n->kind == NEED_FAMILY && a->invert)
		return !ranges_have_any(v->listed, n->first, n->last, n->len) &&
		       !view_matches_all(&(struct view){ v->exempt }, n->first, n->last, n->len);
	if (n->kind == NEED_FAMILY)
		return view_matches_all(v, n->first, n->last, n->len);

	if (a->match != theirs && a->match != AMQ_MATCH_FLOW) {
		if (a->invert ? is_vouched_for(v, n->own, n->own, n->len) :
				view_matches_all(v, n->own, n->own, n->len))
			return !a->invert;
		if (!by_theirs)
			return a->invert;
	}
	for (i = 0; i < count; i++)
		if (a->invert ? is_vouched_for(v, parts[i].first, parts[i].last, n->len) :
		    all ? !view_matches_all(v, parts[i].first, parts[i].last, n->len) :
			  view_matches_any(v, parts[i].first, parts[i].last, n->len))
			return !a->invert && !all;
	return a->invert || all;
}

static bool cuts_off(struct world *w, const struct amq_attachment *a, const struct need *n)
{
	const struct amq_attachment *pass;

	if (a->action != AMQ_ACTION_DROP || a->first_seen || !acts_on(w, a, n, true))
		return false;
	for_each_in(pass, w->attachments)
		if (pass->action == AMQ_ACTION_PASS && pass->hook == a->hook && !pass->first_seen &&
		    acts_on(w, pass, n, false))
			return false;
	return true;
}

/* One end of each of the host's packets is its own address. */
static bool lets_all_through(struct world *w, const struct amq_attachment *a, const struct need *n)
{
	return a->invert && a->match == AMQ_MATCH_EITHER && n->kind == NEED_SUBNET &&
	       (a->action == AMQ_ACTION_DROP || a->action == AMQ_ACTION_MARK) &&
	       covers_device(a, n) && is_vouched_for(view_of(w, a), n->own, n->own, n->len);
}

/* amq cannot know what the firewall does with a mark. */
static bool marks(struct world *w, const struct amq_attachment *a, const struct need *n)
{
	return a->action == AMQ_ACTION_MARK && !a->first_seen && n->kind != NEED_FAMILY &&
	       acts_on(w, a, n, true);
}

typedef bool harm_fn(struct world *w, const struct amq_attachment *a, const struct need *n);

static bool is_new(harm_fn *harms, struct world *before, struct world *after,
		   const struct amq_attachment *a, const struct need *n)
{
	const struct amq_attachment *old;

	if (!harms(after, a, n))
		return false;
	for_each_in(old, before->attachments)
		if (amq_attachments_alike(old, a) && harms(before, old, n))
			return false;
	return true;
}

static const char *describe(const struct need *n, char *text, size_t size)
{
	static const char *const words[] = {
		"your SSH client", "the default gateway", "the resolver", "the subnet",
	};
	char address[ENTRY_TEXT_SIZE], dev[IFNAMSIZ] = "";

	if_indextoname(n->ifindex, dev);
	if (n->kind == NEED_FAMILY)
		snprintf(text, size, "all of IPv%d on %s", n->len == 4 ? 4 : 6, dev);
	else
		snprintf(text, size, "%s %s%s%s", words[n->kind], need_format(n, address),
			 *dev ? " on " : "", dev);
	return text;
}

static void advise(const struct world *w, const struct amq_attachment *a, const struct need *n,
		   char *text, size_t size)
{
	char address[ENTRY_TEXT_SIZE];

	if (w->file)
		snprintf(text, size, "%s in %s", n->kind == NEED_FAMILY ?
			 "let some of that family in" : "add that to [allow]", w->file);
	else
		snprintf(text, size, "%srun 'amqctl exempt %s --add %s'%s",
			 a->invert ? "list that, or " : "", a->filter, need_format(n, address),
			 a->invert ? "" : " first");
}

static int report(struct world *w, const struct amq_attachment *a, const struct need *n)
{
	char what[2 * ENTRY_TEXT_SIZE], culprit[ENTRY_TEXT_SIZE], advice[MESSAGE_SIZE_MAX];
	struct amq_range r, parts[2];
	struct entry entry;

	describe(n, what, sizeof(what));
	advise(w, a, n, advice, sizeof(advice));
	if (a->invert)
		return fail("%s would drop what it does not list, and so cut off %s; %s, or pass --force",
			    a->filter, what, advice);

	parts_of(n, parts);
	if (!view_matches_all(view_of(w, a), parts[0].first, parts[0].first, n->len))
		memcpy(parts[0].first, n->own, n->len);
	amq_ranges_from(view_of(w, a)->listed, parts[0].first, n->len, &r);
	entry = entry_between(r.first, r.last, n->len);
	return fail("%s: the entry %s would cut off %s; %s, or pass --force", a->filter,
		    entry_format(AMQ_KEY_IP, &entry, culprit), what, advice);
}

static int check_need(struct world *before, struct world *after, const struct amq_attachment *a,
		      const struct need *n)
{
	const struct entry own = { n->own, NULL, n->len };
	char text[2 * ENTRY_TEXT_SIZE];

	if (is_new(cuts_off, before, after, a, n))
		return report(after, a, n);
	if (is_new(lets_all_through, before, after, a, n))
		return fail("%s would list or exempt this host's address %s, so --match either --invert would let all of its packets through; use --match src or dst, or pass --force",
			    a->filter, entry_format(AMQ_KEY_IP, &own, text));
	if (is_new(marks, before, after, a, n))
		warning("%s marks %s, which is lost if the firewall drops that mark", a->filter,
			describe(n, text, sizeof(text)));
	return 0;
}

static bool stays(const struct world *from, const struct amq_attachment *a, const struct world *w)
{
	const struct amq_attachment *other;

	for_each_in(other, from->attachments)
		if (!memcmp(other, a, sizeof(*a)))
			return !proposal_for(w, a->filter);
	return false;
}

static bool is_affected(const struct world *before, const struct world *after,
			const struct amq_attachment *a)
{
	const struct amq_attachment *pass;

	for_each_in(pass, before->attachments)
		if (pass->action == AMQ_ACTION_PASS && pass->hook == a->hook &&
		    !stays(after, pass, after))
			return true;
	return !stays(before, a, after);
}

static int compare(const struct buffer *old, struct world *after)
{
	struct world before __cleanup(world_free) = { after->kernel, NULL, 0, old };
	struct buffer needs __cleanup(buffer_free) = {};
	const struct buffer *shared = host_needs();
	const struct amq_attachment *a;
	const struct need *n;
	int err = 0;

	if (!shared)
		return -1;
	buffer_append(&needs, shared->data, shared->size);
	for_each_in(a, after->attachments)
		if (is_affected(&before, after, a))
			for_each_in(n, &needs)
				err |= check_need(&before, after, a, n);
	world_free(after);
	return err | before.err | after->err;
}

int lockout_check(struct kernel *kernel, const struct proposal *proposals, size_t count,
		  const struct buffer *attachments, const char *file)
{
	struct buffer old __cleanup(buffer_free) = {};
	struct world after = { kernel, proposals, count, attachments ?: &old, file };

	if (kernel && attachments_of_all(kernel, &old))
		return -1;
	return compare(&old, &after);
}

/* Whether gaining entries, or else losing them, could make an attachment do harm. */
static bool can_harm(const struct filter *f, bool subtracts)
{
	const struct attachment *a;

	for_each_attachment(a, &f->info) {
		bool allows = a->is.action == AMQ_ACTION_PASS ? !a->is.invert : a->is.invert;

		if (a->is.action == AMQ_ACTION_COUNT || amq_attachment_writes(&a->is))
			continue;
		if (subtracts == allows || (a->is.invert && a->is.match == AMQ_MATCH_EITHER))
			return !f->force && has_addresses(&f->info);
	}
	return false;
}

/* As an entry_fn, it fails for one that touches a need or the host's own address. */
static int touches_need(const struct entry *e, void *unused)
{
	const struct buffer *needs = host_needs();
	const struct need *n;

	if (!needs)
		return -1;
	for_each_in(n, needs) {
		if (need_overlaps(n, e))
			return -1;
		if (n->kind != NEED_FAMILY && n->len == e->len &&
		    memcmp(e->key, n->own, n->len) <= 0 &&
		    memcmp(e->last ?: e->key, n->own, n->len) >= 0)
			return -1;
	}
	return 0;
}

bool lockout_may_concern(const struct filter *f, const struct entry *e, bool subtracts)
{
	return can_harm(f, subtracts) && (subtracts || touches_need(e, NULL));
}

static bool edit_may_concern(const struct filter *f, const struct keyset *set, bool subtracts)
{
	return can_harm(f, subtracts) && (subtracts || keyset_each(set, touches_need, NULL));
}

int lockout_guard(struct filter *f, struct proposal p)
{
	p.name = f->name;
	if (!can_harm(f, false) && !can_harm(f, true))
		return 0;
	if (p.edit && !p.edits_exemptions && !edit_may_concern(f, p.edit, p.subtracts))
		return 0;
	return lockout_check(f->kernel, &p, 1, NULL, NULL);
}

/* The namespace's attachments are to be without those like @gone, and with @added. */
static int guard_list(struct filter *f, const struct buffer *gone,
		      const struct amq_attachment *added)
{
	struct buffer old __cleanup(buffer_free) = {}, new __cleanup(buffer_free) = {};
	const struct amq_attachment *a, *g;

	if (f->force)
		return 0;
	if (attachments_of_all(f->kernel, &old))
		return -1;
	for_each_in(a, &old) {
		bool goes = false;

		for_each_in(g, gone)
			goes |= amq_attachments_alike(a, g);
		if (!goes)
			buffer_append(&new, a, sizeof(*a));
	}
	if (added)
		buffer_append(&new, added, sizeof(*added));
	return compare(&old, &(struct world){ f->kernel, .attachments = &new });
}

int lockout_guard_attach(struct filter *f, const struct amq_attachment *a)
{
	return guard_list(f, &(struct buffer){ (u8 *)a, sizeof(*a) }, a);
}

int lockout_guard_detach(struct filter *f, const struct buffer *gone)
{
	return guard_list(f, gone, NULL);
}
