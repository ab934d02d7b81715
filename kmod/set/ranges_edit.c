// SPDX-License-Identifier: GPL-2.0
/*
 * Making a version of the ranges. An edit walks the old tree beside the list of
 * changes, and feeds a new one from left to right. It takes over each subtree that
 * no change touches, so it costs time and memory in proportion to the change.
 *
 * The new version shares the map of the old, less the parts that the edit touches.
 * Once such wear comes to an eighth of the ranges, the map is drawn anew, so that the
 * cost of drawing is a constant for each change.
 */
#include <linux/err.h>

#include "node.h"
#include "ranges.h"

/* Nodes off the right edge are at least a third full, so this is ample. */
#define LEVELS 8

/* An edge, or a child and its last edge, that waits for its node. */
struct item {
	struct amq_point edge;
	struct amq_node *child;
};

/**
 * struct edit - an edit of one family
 * @r: the new version
 * @tree: its tree for this family
 * @wide: IPv6
 * @subtract: the change is cut out, and not added
 * @change: the next bound of the list of changes
 * @end: the end of those bounds
 * @next: the next edge of the change, if @change is not @end
 * @in_change: whether the present address is in the change
 * @in_old: whether it is in the old version
 * @leaf_inside: the answer before the first edge that waits
 * @waiting: for each height, the items that have no node yet
 * @count: their number
 */
struct edit {
	struct amq_ranges *r;
	struct amq_tree *tree;
	bool wide, subtract;
	const u8 *change, *end;
	struct amq_point next;
	bool in_change, in_old, leaf_inside;
	struct item *waiting[LEVELS];
	u32 count[LEVELS];
};

/* A full leaf takes just under 1 or 2 KiB, so the allocator wastes little on it. */
static u32 most_items(const struct edit *e)
{
	return (e->wide ? 14 : 15) * amq_group_size(e->wide);
}

static u32 least_items(const struct edit *e)
{
	return most_items(e) / 3;
}

static size_t size_of(const struct amq_node *n, bool wide)
{
	const u32 places = AMQ_INDEX + n->groups * amq_group_size(wide) * (1 + n->has_lows);

	return places * (wide ? sizeof(u64) : sizeof(u32)) +
	       (n->height ? round_up(n->count * sizeof(void *), 64) : 0);
}

static int nodes_add(struct amq_nodes *list, struct amq_node *n)
{
	if (list->count == list->room) {
		void *larger = amq_alloc((2 * list->room + 8) * sizeof(void *));

		if (!larger)
			return -ENOMEM;
		amq_copy(larger, list->node, list->count * sizeof(void *));
		kvfree(list->node);
		*list = (struct amq_nodes){ larger, list->count, 2 * list->room + 8 };
	}
	list->node[list->count++] = n;
	return 0;
}

static __always_inline void place_write(struct amq_node *n, u32 i, u64 value, bool wide)
{
	if (wide)
		*(u64 *)amq_place(n, i, true) = value;
	else
		*(u32 *)amq_place(n, i, false) = value;
}

static __always_inline void fill_node(struct amq_node *n, const struct item *items, bool wide)
{
	const u32 size = amq_group_size(wide), count = n->count, groups = n->groups;
	struct amq_node **children = n->height ? amq_children(n, wide) : NULL;
	u32 i, lows = amq_lows_at(n);

	for (i = 1; i < AMQ_INDEX; i++)
		place_write(n, i, i < groups ? items[i * size - 1].edge.high : U64_MAX, wide);
	for (i = 0; i < count; i++) {
		place_write(n, AMQ_INDEX + i, items[i].edge.high, wide);
		if (wide && n->has_lows)
			place_write(n, lows + i, items[i].edge.low, true);
		if (children)
			children[i] = items[i].child;
	}
	for (; i < groups * size; i++)
		place_write(n, AMQ_INDEX + i, U64_MAX, wide);
}

static bool needs_lows(const struct item *items, u32 count)
{
	while (count--)
		if (items[count].edge.low != U64_MAX)
			return true;
	return false;
}

static int push(struct edit *e, u32 height, struct item item);

/* Makes a node of the first @count items that wait at @height. */
static int make_node(struct edit *e, u32 height, u32 count)
{
	struct item *items = e->waiting[height];
	const struct amq_node head = {
		.count		= count,
		.groups		= DIV_ROUND_UP(count, amq_group_size(e->wide)),
		.height		= height,
		.inside		= !height && e->leaf_inside,
		.has_lows	= e->wide && (height || needs_lows(items, count)),
	};
	struct amq_node *n = amq_alloc(size_of(&head, e->wide));

	if (!n || nodes_add(&e->r->own, n)) {
		kvfree(n);
		return -ENOMEM;
	}
	*n = head;
	fill_node(n, items, e->wide);
	e->r->size += size_of(n, e->wide);
	e->leaf_inside ^= !height && count % 2;
	e->count[height] -= count;
	memmove(items, items + count, e->count[height] * sizeof(*items));
	cond_resched();
	return push(e, height + 1, (struct item){ amq_edge(n, count - 1, e->wide), n });
}

/* Enough items stay behind for a node of their own. */
static int push(struct edit *e, u32 height, struct item item)
{
	const u32 room = most_items(e) + least_items(e);

	if (height < LEVELS && !e->waiting[height])
		e->waiting[height] = kmalloc(room * sizeof(item), GFP_KERNEL_ACCOUNT |
					     __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (height == LEVELS || !e->waiting[height])
		return -ENOMEM;
	e->waiting[height][e->count[height]++] = item;
	return e->count[height] == room ? make_node(e, height, most_items(e)) : 0;
}

static int finish_level(struct edit *e, u32 height)
{
	int err = 0;

	if (e->count[height] > most_items(e))
		err = make_node(e, height, e->count[height] / 2);
	return err || !e->count[height] ? err : make_node(e, height, e->count[height]);
}

static bool has_change(const struct edit *e)
{
	return e->change < e->end;
}

/* Reads the edge that the bound at @e->change stands for. */
static void read_change(struct edit *e)
{
	if (!has_change(e))
		return;
	e->next = amq_point_read(e->change, e->wide);
	if (!e->in_change)
		e->next = amq_point_step(e->next, -1, e->wide);
	else if (!amq_below(e->next, amq_point_top(e->wide)))
		e->change = e->end;
}

static void pass_change(struct edit *e)
{
	e->change += e->wide ? 16 : 4;
	e->in_change = !e->in_change;
	read_change(e);
}

static bool is_inside(const struct edit *e)
{
	return e->subtract ? e->in_old && !e->in_change : e->in_old || e->in_change;
}

/* Goes past an edge of the old version, of the change, or of both. */
static int cross(struct edit *e, struct amq_point edge, bool of_old)
{
	bool was_inside = is_inside(e);

	e->in_old ^= of_old;
	if (has_change(e) && !amq_below(edge, e->next))
		pass_change(e);
	if (is_inside(e) == was_inside)
		return 0;
	if (!e->count[0])
		e->leaf_inside = was_inside;
	e->tree->edges++;
	return push(e, 0, (struct item){ edge });
}

/* What waits below a subtree must make sound nodes, or else it joins that subtree. */
static bool can_keep(const struct edit *e, u32 top, struct amq_point last, bool is_rightmost)
{
	bool waits = false;
	u32 height;

	if (e->in_change || (has_change(e) && (is_rightmost || !amq_below(last, e->next))))
		return false;
	for (height = 0; height <= top; height++) {
		waits |= !!e->count[height];
		if (waits && e->count[height] < least_items(e))
			return false;
	}
	return true;
}

/*
 * Takes over the items of @n after item @i that no change touches, as far as they
 * fit beside those that wait. Returns their number.
 */
static u32 keep_run(struct edit *e, const struct amq_node *n, u32 i)
{
	const struct amq_point stop = has_change(e) ? e->next : amq_point_top(e->wide);
	u32 kept, room = most_items(e) + least_items(e) - 1 - e->count[n->height];
	struct item *to = e->waiting[n->height] + e->count[n->height];
	/* The last child of all takes the changes beyond it, so no last one is in a run. */
	const u32 end = n->count - !!n->height;
	const bool wide = e->wide;

	for (kept = 0; kept < room && ++i < end && amq_below(amq_edge(n, i, wide), stop); kept++)
		to[kept] = (struct item){ amq_edge(n, i, wide),
					  n->height ? amq_children(n, wide)[i] : NULL };
	e->count[n->height] += kept;
	if (!n->height) {
		e->in_old ^= kept % 2;
		e->tree->edges += kept;
	}
	return kept;
}

static int rebuild(struct edit *e, struct amq_node *n, bool is_rightmost)
{
	int err = nodes_add(&e->r->replaced, n);
	u32 i, height;

	e->r->size -= size_of(n, e->wide);
	if (!n->height) {
		e->tree->edges -= n->count;
		e->in_old = n->inside;
	}
	for (i = 0; i < n->count && !err; i++) {
		struct item item = { amq_edge(n, i, e->wide) };
		bool last = is_rightmost && i + 1 == n->count;

		if (!n->height) {
			while (!err && has_change(e) && amq_below(e->next, item.edge))
				err = cross(e, e->next, false);
			err = err ?: cross(e, item.edge, true);
			if (!err && !e->in_change && e->count[0])
				i += keep_run(e, n, i);
			continue;
		}
		item.child = amq_children(n, e->wide)[i];
		if (!can_keep(e, n->height - 1, item.edge, last)) {
			err = rebuild(e, item.child, last);
			continue;
		}
		for (height = 0; height < n->height && !err; height++)
			err = finish_level(e, height);
		err = err ?: push(e, n->height, item);
		if (!err)
			i += keep_run(e, n, i);
	}
	cond_resched();
	return err;
}

/* Makes nodes of all that waits, until one child is left as the root. */
static int finish_tree(struct edit *e)
{
	u32 height, above;
	int err = 0;

	e->tree->root = NULL;
	for (height = 0; height < LEVELS && !err; height++) {
		for (above = height + 1; above < LEVELS && !e->count[above]; above++)
			;
		if (height && e->count[height] == 1 && above == LEVELS) {
			e->tree->root = e->waiting[height]->child;
			break;
		}
		err = finish_level(e, height);
	}
	return err;
}

static int edit_family(struct edit *e)
{
	int i, err = 0;

	e->in_old = e->tree->inside;
	if (amq_below((struct amq_point){}, amq_point_read(e->change, e->wide)))
		read_change(e);
	else
		pass_change(e);
	e->tree->inside = is_inside(e);

	if (e->tree->root)
		err = rebuild(e, e->tree->root, true);
	while (!err && has_change(e))
		err = cross(e, e->next, false);
	err = err ?: finish_tree(e);
	for (i = 0; i < LEVELS; i++)
		kfree(e->waiting[i]);
	return err;
}

/* Without a map the tree answers, so an edit does not fail for want of one. */
static void draw_map(struct amq_ranges *r)
{
	const struct amq_ranges ipv4 = { .tree[AMQ_IPV4] = r->tree[AMQ_IPV4] };
	const u32 count = amq_ranges_count(&ipv4);
	void *list = amq_map_room(count) ? amq_alloc(amq_range_list_size(&ipv4)) : NULL;

	r->map = NULL;
	r->map_size = 0;
	r->wear = 0;
	if (!list)
		return;
	amq_range_list_encode(&ipv4, list);
	r->map = amq_map_new(list + sizeof(struct amq_range_list), count, &r->map_size);
	r->owns_map = true;
	kvfree(list);
}

/* Ranges that go count as wear too, so that a map never dwarfs those that are left. */
static void update_map(struct amq_ranges *r, const struct amq_ranges *old, const void *list)
{
	const u32 before = amq_family_count(old, AMQ_IPV4), now = amq_family_count(r, AMQ_IPV4);
	const u32 changes = amq_range_list_count(list, AMQ_IPV4);

	r->wear += max(changes, before - min(before, now));
	if (r->map && r->wear <= now / 8)
		r->wear += amq_map_blank(r->map, list + sizeof(struct amq_range_list), changes) -
			   changes;
	if (r->wear > now / 8)
		draw_map(r);
}

struct amq_ranges *amq_ranges_edit(const struct amq_ranges *old, const void *list,
				   bool subtract, struct amq_why *why)
{
	const u8 *end = list + sizeof(struct amq_range_list);
	struct amq_ranges *r = amq_alloc(sizeof(*r));
	enum amq_family family;
	int err = 0;

	if (!r)
		return ERR_PTR(-ENOMEM);
	r->shares = true;
	if (old) {
		memcpy(r->tree, old->tree, sizeof(r->tree));
		r->size = old->size;
		r->map = old->map;
		r->map_size = old->map_size;
		r->wear = old->wear;
	}
	for (family = 0; family < AMQ_FAMILIES && !err; family++) {
		struct edit e = { r, &r->tree[family], family == AMQ_IPV6, subtract, end };

		end += 2 * amq_addr_len(family) * amq_range_list_count(list, family);
		e.end = end;
		err = has_change(&e) ? edit_family(&e) : 0;
	}
	if (!err && amq_ranges_count(r) > AMQ_MAX_RANGES)
		err = amq_refuse(why, -E2BIG, "the ranges are past the limit of "
				 __stringify(AMQ_MAX_RANGES));
	if (err || !amq_ranges_count(r)) {
		amq_ranges_free(r);
		return err ? ERR_PTR(err) : NULL;
	}
	update_map(r, old, list);
	if (!old)
		amq_ranges_succeed(r, NULL);
	return r;
}

void amq_ranges_succeed(struct amq_ranges *new, struct amq_ranges *old)
{
	if (!new || !new->shares)
		return;
	kvfree(new->own.node);
	if (old) {
		old->own = new->replaced;
		old->shares = true;
		old->owns_map = old->map != new->map;
	}
	new->owns_map = true;
	new->own = (struct amq_nodes){};
	new->replaced = (struct amq_nodes){};
	new->shares = false;
}

/* At most the bytes that freeing @r gives back. */
size_t amq_ranges_owned(const struct amq_ranges *r)
{
	if (!r || !r->shares)
		return amq_ranges_size(r);
	return (r->own.count + 1) * (size_t)4096 + (r->owns_map ? r->map_size : 0);
}

static void free_tree(struct amq_node *n, bool wide)
{
	u32 i;

	for (i = 0; n && n->height && i < n->count; i++)
		free_tree(amq_children(n, wide)[i], wide);
	kvfree(n);
}

void amq_ranges_free(struct amq_ranges *r)
{
	u32 i;

	if (!r)
		return;
	for (i = 0; i < AMQ_FAMILIES && !r->shares; i++)
		free_tree(r->tree[i].root, i == AMQ_IPV6);
	for (i = 0; i < r->own.count; i++)
		kvfree(r->own.node[i]);
	if (r->owns_map)
		kvfree(r->map);
	kvfree(r->own.node);
	kvfree(r->replaced.node);
	kvfree(r);
}
