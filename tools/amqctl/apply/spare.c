// SPDX-License-Identifier: GPL-2.0
/*
 * Each key of NOTE_HOST is one fact, as "ROLE DEVICE ADDRESSES".
 *
 * A filter has one set of exemptions, whatever the device. Yet [only] and [ban] are to spare
 * private addresses on the LAN, and not on the uplink. So where a section covers both, it
 * spares the private addresses that the host routes through devices other than the uplink.
 */
#include "guard/host.h"
#include "guard/route.h"
#include "input/address.h"
#include "spare.h"

/* Those that a site may number itself with come first. */
#define SITE_RANGES 4
static const char *const private_ranges[] = {
	"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7",
	"100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "::1", "fe80::/10",
};

/* Lists of bogons have these, to which VRRP, OSPF and mDNS send. No router forwards them. */
static const char *const link_groups[] = { "224.0.0.0/24", "255.255.255.255", "ff02::/16" };

struct fact {
	char role[16];
	char dev[AMQ_DEV_SIZE];
	struct scanned addresses;
};

static bool is_within(const struct entry *e, const char *const *ranges, size_t count)
{
	struct scanned outer;

	while (count--) {
		scan_ip(ranges[count], &outer);
		if (outer.entry.len == e->len && memcmp(outer.entry.key, e->key, e->len) <= 0 &&
		    memcmp(outer.entry.last ?: outer.entry.key, e->last ?: e->key, e->len) >= 0)
			return true;
	}
	return false;
}

static void note_fact(json_t *facts, const char *role, int ifindex, const struct entry *e)
{
	char dev[IFNAMSIZ], addresses[ENTRY_TEXT_SIZE], text[2 * ENTRY_TEXT_SIZE], *safe;

	snprintf(text, sizeof(text), "%s %s %s", role, if_indextoname(ifindex, dev) ?: "/",
		 entry_format(AMQ_KEY_IP, e, addresses));
	safe = escaped(text);
	json_object_set_new(facts, safe, json_true());
	free(safe);
}

static void note_route(const struct way *way, void *facts)
{
	u8 last[16];
	const struct entry e = entry_of_prefix(way->target, way->len, way->bits, last);

	if (!way->bits || is_within(&e, private_ranges, ARRAY_SIZE(private_ranges)))
		note_fact(facts, way->bits ? "route" : "uplink", way->ifindex, &e);
}

static bool read_fact(const char *key, struct fact *f)
{
	int used = 0;

	return sscanf(key, "%15s %15s %n", f->role, f->dev, &used) == 2 &&
	       scan_ip(key + used, &f->addresses) == SCAN_FOUND;
}

/* On @dev, or if that is NULL, anywhere. */
static bool has_uplink(json_t *facts, const char *dev)
{
	const char *key;
	struct fact f;
	json_t *value;

	json_object_foreach(facts, key, value)
		if (*key == 'u' && read_fact(key, &f) && (!dev || !strcmp(dev, f.dev)))
			return true;
	return false;
}

int spare_survey(struct run *r)
{
	static const char *const roles[] = {
		[NEED_GATEWAY] = "gateway", [NEED_RESOLVER] = "resolver", [NEED_SUBNET] = "subnet",
	};
	json_t *facts = r->notes.of[NOTE_HOST];
	const struct buffer *needs = host_needs();
	const struct need *n;

	json_object_clear(facts);
	if (!needs || route_each(note_route, facts))
		return -1;
	for_each_in(n, needs) {
		const struct entry e = entry_between(n->first, n->last, n->len);

		if (n->kind < ARRAY_SIZE(roles) && roles[n->kind])
			note_fact(facts, roles[n->kind], n->ifindex, &e);
	}
	/* At boot, or while the uplink is down, the best guess is what the host had. */
	if (r->is_last && (r->asking == ASK_NONE || !has_uplink(facts, NULL)))
		return json_object_update(facts, r->notes.saved[NOTE_HOST]);
	return 0;
}

/* The addresses of a bridge or a PPP link face whichever device carries it. */
bool section_covers(const struct section *s, const char *name)
{
	const struct device *dev;

	for_each_in(dev, &s->devices)
		if (!strcmp(dev->name, name) ||
		    (amq_hook_takes_frames(s->like.hook) &&
		     route_carries(if_nametoindex(dev->name), if_nametoindex(name))))
			return true;
	return !s->devices.size;
}

static bool covers_uplink(const struct section *s, json_t *facts)
{
	const char *key;
	struct fact f;
	json_t *value;

	json_object_foreach(facts, key, value)
		if (*key == 'u' && read_fact(key, &f) && section_covers(s, f.dev))
			return true;
	return false;
}

static bool spares(const struct section *s, json_t *facts, const struct fact *f, bool is_wary)
{
	bool is_subnet = !strcmp(f->role, "subnet");

	if (!is_subnet && strcmp(f->role, "route"))
		return strcmp(f->role, "uplink");
	if (s->blocks_private)
		return is_subnet && section_covers(s, f->dev);
	if (!is_wary)
		return true;
	if (!section_covers(s, f->dev))
		return false;
	if (!has_uplink(facts, f->dev))
		return true;
	return is_subnet && is_within(&f->addresses.entry, private_ranges, SITE_RANGES);
}

static int take_all(struct keyset *set, const char *const *ranges, size_t count)
{
	while (count--)
		if (entry_read(AMQ_KEY_IP, ranges[count], keyset_take, set))
			return -1;
	return 0;
}

static int take_own(const struct section *s, json_t *facts, struct keyset *set)
{
	bool is_wary = s->type != SECTION_BLOCK && covers_uplink(s, facts);
	const char *key;
	struct fact f;
	json_t *value;

	json_object_foreach(facts, key, value)
		if (read_fact(key, &f) && spares(s, facts, &f, is_wary) &&
		    keyset_take(&f.addresses.entry, set))
			return -1;
	if (s->type == SECTION_BLOCK && take_all(set, link_groups, ARRAY_SIZE(link_groups)))
		return -1;
	/* Every device has this network as its own. */
	if (s->blocks_private)
		return entry_read(AMQ_KEY_IP, "fe80::/64", keyset_take, set);
	return is_wary ? 0 : take_all(set, private_ranges, ARRAY_SIZE(private_ranges));
}

int spare_choose(struct run *r, const struct section *s, const struct amq_ranges *allowed,
		 struct amq_ranges **exempt)
{
	struct keyset *own __cleanup(keyset_free) = keyset_new();

	if (take_own(s, r->notes.of[NOTE_HOST], own) || keyset_merge_all(own, s->title))
		return -1;
	swap(*exempt, own->merged);
	if (s->type == SECTION_BLOCK && s->addresses->merged &&
	    ranges_change("the exemptions", exempt, s->addresses->merged, true))
		return -1;
	return allowed ? ranges_change("the exemptions", exempt, allowed, false) : 0;
}
