// SPDX-License-Identifier: GPL-2.0
/* Printing the entries of a filter, for load to read. */
#include "commands.h"
#include "entries/keyset.h"
#include "shape/kinds.h"

static void print_entry(const void *first, const void *last, size_t len)
{
	const struct entry entry = {
		.key	= first,
		.last	= memcmp(first, last, len) ? last : NULL,
		.len	= len,
	};
	char text[ENTRY_TEXT_SIZE];

	puts(entry_format(AMQ_KEY_IP, &entry, text));
}

/* Prints ranges and sorted IPv4 addresses as one ascending list. */
static void print_entries(const struct amq_ranges *ranges, const __be32 *addrs, size_t count)
{
	enum amq_family family;
	size_t next = 0;

	for (family = 0; family < AMQ_FAMILIES; family++) {
		u32 i, total = ranges ? ranges->family[family].count : 0;
		size_t len = amq_addr_len(family);

		for (i = 0; i < total || next < count;) {
			const u8 *range = i == total ? NULL :
				ranges->family[family].bounds + 2 * len * i;

			if (next < count &&
			    (!range || memcmp(&addrs[next], range, len) < 0)) {
				print_entry(&addrs[next], &addrs[next], len);
				next++;
			} else {
				print_entry(range, range + len, len);
				i++;
			}
		}
	}
}

int cmd_keys(const struct options *opts, struct filter *f, struct filter *other)
{
	const struct amq_contents *c;
	struct keyset *listed;
	int err;

	if (filter_open(f, FILTER_READ))
		return -1;
	if (!amq_kind_ops(f->info.head.shape.kind)->exact)
		return fail("%s: a %s filter does not keep its keys; only an exact one can list them",
			    f->name, kind_name(f->info.head.shape.kind));
	c = filter_contents(f);
	listed = c ? keyset_of_table(c->table) : NULL;
	err = listed ? keyset_distinct(listed, false) : -1;
	progress_end();
	if (!err)
		print_entries(c->ranges, (void *)listed->keys[sizeof(__be32)].data,
			      keyset_count(listed));
	keyset_free(listed);
	return err;
}

int print_exemptions(struct filter *f)
{
	if (f->info.exemptions && !filter_contents(f))
		return -1;
	if (f->info.exemptions)
		print_entries(filter_contents(f)->exempt, NULL, 0);
	return 0;
}
