// SPDX-License-Identifier: GPL-2.0
/* Printing the entries of a filter, for load to read. */
#include "commands.h"
#include "entries/timed.h"
#include "json.h"
#include "shape/kinds.h"

struct printer {
	bool json;
	size_t count;
};

static void print_text(struct printer *p, const char *text, u32 expires)
{
	if (!p->json)
		puts(text);
	else
		json_print_element(p->count++, json_pack("{ss,so}", "entry", text, "expires",
							 json_expiry(expires)));
}

static void print_range(struct printer *p, const void *first, const void *last, size_t len)
{
	const struct entry entry = entry_between(first, last, len);
	char text[ENTRY_TEXT_SIZE];

	print_text(p, entry_format(AMQ_KEY_IP, &entry, text), 0);
}

/* Prints ranges and sorted IPv4 addresses as one ascending list. */
static void print_ranges(struct printer *p, const struct amq_ranges *ranges,
			 const __be32 *addrs, size_t count)
{
	struct amq_range range;

	for (range = (struct amq_range){}; amq_ranges_next(ranges, 4, &range);) {
		for (; count && memcmp(addrs, range.first, 4) < 0; count--, addrs++)
			print_range(p, addrs, addrs, 4);
		print_range(p, range.first, range.last, 4);
	}
	for (; count; count--, addrs++)
		print_range(p, addrs, addrs, 4);
	for (range = (struct amq_range){}; amq_ranges_next(ranges, 16, &range);)
		print_range(p, range.first, range.last, 16);
}

static void print_exact(struct printer *p, const struct amq_contents *c)
{
	struct keyset *listed __cleanup(keyset_free) = keyset_new();

	keyset_take_table(listed, c->table);
	keyset_distinct(listed, false);
	print_ranges(p, c->ranges, (void *)listed->keys[sizeof(__be32)].data, keyset_count(listed));
}

static void print_timed(struct printer *p, const struct amq_contents *c)
{
	struct buffer list __cleanup(buffer_free) = timed_list(c->table);
	char text[ENTRY_TEXT_SIZE];
	const struct amq_entry *e;

	for_each_in(e, &list)
		print_text(p, timed_format(c->table->head.shape.key_type, e, text), e->time);
}

int cmd_keys(const struct options *opts, struct filter *f, struct filter *other)
{
	struct printer p = { opts->given & OPT(JSON) };
	const struct amq_contents *c;

	if (filter_open(f, FILTER_READ))
		return -1;
	if (!amq_kind_ops(f->info.head.shape.kind)->exact)
		return fail("%s: a %s filter does not keep its keys; only an exact or timed one can list them",
			    f->name, kind_name(f->info.head.shape.kind));
	c = filter_contents(f);
	progress_end();
	if (!c)
		return -1;
	(c->table->ops->expires ? print_timed : print_exact)(&p, c);
	if (p.json)
		json_end_array(p.count);
	return 0;
}

int print_exemptions(struct filter *f)
{
	struct amq_ranges *exempt;

	if (filter_exemptions(f, &exempt))
		return -1;
	print_ranges(&(struct printer){}, exempt, NULL, 0);
	return 0;
}
