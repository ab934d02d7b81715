// SPDX-License-Identifier: GPL-2.0
#include "view.h"

/* An approximate table can only be asked, and is for so many addresses of a subnet. */
#define MOST_ASKED 65536

struct gathering {
	struct keyset *set;
	const struct buffer *needs;
	bool whole;
};

static int gather(const struct entry *e, void *ctx)
{
	const struct entry range = { e->key, e->last ?: e->key, e->len };
	struct gathering *g = ctx;
	const struct need *n;

	if (g->whole)
		return keyset_take(&range, g->set);
	for_each_in(n, g->needs)
		if (need_overlaps(n, e))
			return keyset_take(&range, g->set);
	return 0;
}

/* Of a family, nothing is known but that it may be there: that shows as its first address. */
static int gather_guesses(struct gathering *g, const struct amq_table *t, const struct need *n)
{
	u8 at[16];
	const struct entry e = { memcpy(at, n->first, n->len), NULL, n->len };
	int asked = 0;

	if (n->kind == NEED_FAMILY)
		return amq_head_count(&t->head) ? gather(&e, g) : 0;
	do {
		if (amq_table_answer(t, at, n->len) && gather(&e, g))
			return -1;
	} while (++asked < MOST_ASKED && memcmp(at, n->last, n->len) && amq_addr_next(at, n->len));
	return 0;
}

static int gather_table(struct gathering *g, const struct amq_table *t)
{
	struct keyset *keys __cleanup(keyset_free) = keyset_new();
	const struct need *n;

	if (t->ops->exact)
		return keyset_take_table(keys, t) ? -1 : keyset_each(keys, gather, g);
	for_each_in(n, g->needs)
		if (gather_guesses(g, t, n))
			return -1;
	return 0;
}

static int gather_contents(struct gathering *g, const struct amq_contents *c)
{
	if (!c)
		return 0;
	return c->table && gather_table(g, c->table) ? -1 : ranges_each(c->ranges, gather, g);
}

/* Makes @out, which is NULL, of the tables and ranges of @a and @b, and @keys. Any may be NULL. */
static int ranges_of(struct amq_ranges **out, const struct amq_contents *a,
		     const struct amq_contents *b, const struct keyset *keys, bool whole)
{
	struct keyset *set __cleanup(keyset_free) = keyset_new();
	struct gathering g = { set, host_needs(), whole };

	if (!g.needs || gather_contents(&g, a) || gather_contents(&g, b) ||
	    (keys && keyset_each(keys, gather, &g)) || keyset_merge(set, "the entries"))
		return -1;
	swap(*out, set->merged);
	return 0;
}

static int subtract(struct amq_ranges **from, const struct keyset *keys)
{
	struct amq_ranges *gone = NULL;
	int err = ranges_of(&gone, NULL, NULL, keys, true);

	if (!err)
		err = ranges_change("the entries", from, gone, true);
	amq_ranges_free(gone);
	return err;
}

int view_make(struct view *v, struct filter *f, const struct proposal *p, bool whole)
{
	static const struct proposal none;
	const struct amq_contents *old = NULL;
	struct amq_contents exempt = {};
	const struct keyset *gained;

	*v = (struct view){};
	p = p ?: &none;
	if (f->exists && (!p->contents || p->joins)) {
		old = filter_contents(f);
		if (!old)
			return -1;
	}
	if (p->sets_exemptions)
		exempt.ranges = p->contents ? p->contents->exempt : p->exempt;
	else if (f->exists && filter_exemptions(f, &exempt.ranges))
		return -1;
	gained = p->subtracts ? NULL : p->edit;

	if (ranges_of(&v->listed, old, p->contents, p->edits_exemptions ? NULL : gained, whole) ||
	    ranges_of(&v->exempt, &exempt, NULL, p->edits_exemptions ? gained : NULL, true))
		return -1;
	return p->subtracts ? subtract(p->edits_exemptions ? &v->exempt : &v->listed, p->edit) : 0;
}

void view_free(struct view *v)
{
	amq_ranges_free(v->listed);
	amq_ranges_free(v->exempt);
}

bool ranges_have_any(const struct amq_ranges *r, const u8 *first, const u8 *last, size_t len)
{
	struct amq_range range;

	return amq_ranges_from(r, first, len, &range) && memcmp(range.first, last, len) <= 0;
}

static bool ranges_have_all(const struct amq_ranges *r, const u8 *first, const u8 *last, size_t len)
{
	struct amq_range range;

	return amq_ranges_from(r, first, len, &range) && memcmp(range.first, first, len) <= 0 &&
	       memcmp(range.last, last, len) >= 0;
}

bool view_matches_all(const struct view *v, const u8 *first, const u8 *last, size_t len)
{
	return ranges_have_all(v->listed, first, last, len) &&
	       !ranges_have_any(v->exempt, first, last, len);
}

bool view_matches_any(const struct view *v, const u8 *first, const u8 *last, size_t len)
{
	struct amq_range r = {};
	const u8 *from, *to;

	for (memcpy(r.last, first, len); amq_ranges_next(v->listed, len, &r);) {
		from = memcmp(r.first, first, len) > 0 ? r.first : first;
		to = memcmp(r.last, last, len) < 0 ? r.last : last;
		if (memcmp(from, to, len) > 0)
			return false;
		if (!ranges_have_all(v->exempt, from, to, len))
			return true;
	}
	return false;
}
