// SPDX-License-Identifier: GPL-2.0
/* add, del and test. */
#include "entries/timed.h"
#include "guard/lockout.h"
#include "ipset.h"

/* A range in a hash:ip set can come to billions. */
#define MOST_WAITING 65536

static int apply(struct ipset *s, struct amq_entry *entries, size_t count, size_t *done)
{
	*done = 0;
	return s->set.store->entries(&s->set, entries, count, done);
}

static bool is_add(const struct amq_entry *e)
{
	return e->op == AMQ_ENTRY_ADD || e->op == AMQ_ENTRY_ADD_NEW;
}

/*
 * Applies as many entries as cannot take the set past its maxelem, but at least
 * one. The module knows nothing of that limit, so the count is kept here.
 */
static int send_some(struct ipset *s, struct amq_entry *e, size_t count, size_t *done,
		     const char **why)
{
	size_t i, room = s->header.maxelem - clamp_t(s64, s->held, 0, s->header.maxelem);
	int err;

	if (!room && is_add(e)) {
		struct amq_entry probe = *e;

		probe.op = AMQ_ENTRY_GET;
		probe.time = 0;
		err = apply(s, &probe, 1, done);
		*done = 0;
		if (!err && !probe.found)
			*why = "Hash is full, cannot add more elements";
		if (err || *why)
			return IPSET_FAILED;
	}
	count = clamp_t(size_t, room, 1, count);
	err = apply(s, e, count, done);
	for (i = 0; i < *done; i++)
		s->held += is_add(&e[i]) - e[i].found;
	if (err || *done == count)
		return err;
	*why = is_add(&e[*done]) ? "Element cannot be added to the set: it's already added" :
				   "Element cannot be deleted from the set: it's not added";
	return IPSET_FAILED;
}

/* After an error @s->line is the line at fault, unless the script goes on. */
int ipset_send(struct ipset *s)
{
	struct amq_entry *entries = (struct amq_entry *)s->entries.data;
	size_t at = 0, done, count = s->entries.size / sizeof(*entries);
	size_t *lines = (size_t *)s->lines.data, present = s->line;

	s->entries.size = 0;
	s->lines.size = 0;
	while (at < count) {
		const char *why = NULL;
		int err = send_some(s, entries + at, count - at, &done, &why);

		at += done;
		if (!err)
			continue;
		s->line = lines[min(at, count - 1)];
		if (why)
			ipset_fail(s, "%s", why);
		if (!s->interactive || s->line == present)
			return err;
		while (at < count && lines[at] == s->line)
			at++;
		s->line = present;
	}
	return 0;
}

int ipset_finish(struct ipset *s)
{
	int err = filter_close(&s->set, ipset_send(s));

	s->set.name = NULL;
	return err;
}

static int choose_set(struct ipset *s, const char *name, unsigned int mode)
{
	int err;

	if (s->set.name && !strcmp(name, s->set.name))
		return 0;
	err = ipset_finish(s) ?: ipset_open(s, name, mode, &s->set);
	if (err) {
		ipset_finish(s);
		return err;
	}
	s->header = ipset_header_of(&s->set);
	s->held = amq_head_count(&s->set.info.head);
	return 0;
}

static void queue(struct ipset *s, const struct ipset_element *e, enum amq_entry_op op, u32 timeout)
{
	const struct entry range = entry_between(e->first, e->last, e->len);

	timed_append(&s->entries, &range, op, timeout);
	while (s->lines.size / sizeof(s->line) < s->entries.size / sizeof(struct amq_entry))
		buffer_append(&s->lines, &s->line, sizeof(s->line));
}

/* What a hash:ip set stores for @address: itself, or its prefix under the netmask. */
static struct ipset_element member_at(const struct ipset *s, const u8 *address, unsigned int len)
{
	struct ipset_element e = { .len = len };

	memcpy(e.first, address, len);
	memcpy(e.last, address, len);
	ipset_widen(&e, s->header.netmask ?: 8 * len);
	return e;
}

static int queue_members(struct ipset *s, const struct ipset_element *range,
			 enum amq_entry_op op, u32 timeout)
{
	static const u8 zeros[sizeof(range->first)];
	struct ipset_element e = member_at(s, range->first, range->len);

	if (!memcmp(e.first, zeros, e.len))
		return ipset_fail(s, "Null-valued element, cannot be stored in a hash type of set");
	for (;;) {
		queue(s, &e, op, timeout);
		if (s->entries.size >= MOST_WAITING * sizeof(struct amq_entry) && ipset_send(s))
			return IPSET_FAILED;
		if (memcmp(e.last, range->last, e.len) >= 0)
			return 0;
		amq_addr_next(e.last, e.len);
		e = member_at(s, e.last, e.len);
	}
}

/* Returns 1 if a guard has refused the element. It has to see what the lines before it did. */
static int guard(struct ipset *s, struct ipset_element e, bool adds)
{
	const struct entry range = { e.first, e.last, e.len };
	struct keyset *set __cleanup(keyset_free) = NULL;

	if (s->header.type == IPSET_HASH_IP && s->header.netmask)
		ipset_widen(&e, s->header.netmask);
	s->set.force = s->opts.force;
	if (!lockout_may_concern(&s->set, &range, !adds))
		return 0;
	set = keyset_new();
	if (ipset_send(s) || keyset_take(&range, set))
		return IPSET_FAILED;
	if (!lockout_guard_edit(&s->set, set, !adds))
		return 0;
	s->refused = true;
	return 1;
}

static int edit(struct ipset *s, char **args, enum amq_entry_op op, bool adds)
{
	u32 timeout = AMQ_DEFAULT_TIMEOUT;
	struct ipset_element e;
	int err = choose_set(s, args[0], FILTER_WRITE) ?: ipset_parse_element(s, args[1], &e) ?:
		  ipset_parse_timeout(s, args + 2, adds ? &timeout : NULL);

	if (err)
		return err;
	if (timeout != AMQ_DEFAULT_TIMEOUT && !s->header.has_timeouts)
		return ipset_fail(s, "Timeout cannot be used: set was created without timeout support");
	err = guard(s, e, adds);
	if (err)
		return min(err, 0);
	if (s->header.type == IPSET_HASH_IP)
		return queue_members(s, &e, op, timeout);
	if (!e.bits && !memcmp(e.first, "\0\0\0\0", 4) && !memcmp(e.last, "\xff\xff\xff\xff", 4))
		return ipset_fail(s, "The range you specified exceeds the size limit of the set type");
	queue(s, &e, op, timeout);
	return 0;
}

int ipset_add(struct ipset *s, char **args)
{
	return edit(s, args, s->opts.exist ? AMQ_ENTRY_ADD : AMQ_ENTRY_ADD_NEW, true);
}

int ipset_del(struct ipset *s, char **args)
{
	return edit(s, args, s->opts.exist ? AMQ_ENTRY_DEL : AMQ_ENTRY_DEL_OLD, false);
}

/* Only a single address matches through a wider entry. */
static int ask(struct ipset *s, char **args)
{
	struct amq_entry *entry;
	struct ipset_element e;
	size_t done;
	int err = choose_set(s, args[0], FILTER_READ) ?: ipset_parse_element(s, args[1], &e) ?:
		  ipset_parse_timeout(s, args + 2, NULL);

	if (err)
		return err;
	if (s->header.type == IPSET_HASH_IP)
		e = member_at(s, e.first, e.len);
	else if (!e.bits)
		return ipset_fail(s, "FROM-TO IP range is not allowed in command test with set type hash:net and family inet");
	queue(s, &e, memcmp(e.first, e.last, e.len) ? AMQ_ENTRY_GET : AMQ_ENTRY_FIND, 0);
	entry = (struct amq_entry *)s->entries.data;
	s->entries.size = 0;
	if (apply(s, entry, 1, &done))
		return IPSET_FAILED;
	ipset_say(s, entry->found ? "Warning: %s is in set %s." : "%s is NOT in set %s.", args[1],
		  args[0]);
	s->reported = !entry->found;
	return entry->found ? 0 : IPSET_FAILED;
}

/* The set is open only for reading, so a later add must not find it open. */
int ipset_test(struct ipset *s, char **args)
{
	int err = ask(s, args);

	return ipset_finish(s) ?: err;
}
