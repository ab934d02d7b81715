// SPDX-License-Identifier: GPL-2.0
/* Every word of a list is looked up, and few are found, so the table is sparse. */
#include "reader.h"

#define SLOTS	2048

static const struct {
	enum sense sense;
	const char *words;
} vocabulary[] = {
	{ DENYING, "deny drop block reject ban add" },
	{ DENIED, "denied dropped blocked rejected banned blacklisted listed active enabled" },
	{ UNDOING, "del delete remove undo unban unblock delist" },
	{ ALLOWING, "allow allowed permit permitted accept accepted whitelist whitelisted" },
	{ ALLOWING, "allowlist allowlisted unban unbanned unblock unblocked delisted removed" },
	{ ALLOWING, "deleted exempt exclude excluded except exceptions ignore ignoreip" },
	{ ALLOWING, "trusted benign disabled expired" },
	/* Too common in remarks to count, unless other lines deny. */
	{ PASSING, "ok pass return dunno skip safe good clean monitor log alert" },
	{ FALSITY, "no not false never" },
	{ NOMATCH, "nomatch except" },
	{ TIMEOUT, "timeout expires expiry expiration" },
	{ NAMES_LENGTH, "len length plen prefix prefixlen masklen mask netmask cidr bits" },
	{ NAMES_LENGTH, "wildcard" },
	{ NAMES_MASK, "mask netmask subnet" },
	{ NAMES_FIRST, "start first begin min low" },
	{ NAMES_LAST, "end last max high" },
	{ NAMES_RANGE, "range ranges" },
	{ NAMES_REMARK, "comment note description version" },
	{ NAMES_LABEL, "category name" },
};

static struct word {
	const char *text;
	unsigned int len, senses;
} table[SLOTS];

/* The slot that has the word, or else the empty one where it belongs. */
static struct word *find(const char *p, size_t len)
{
	unsigned int at = (p[0] & 31) * 61 + (p[len / 2] & 31) * 331 + (p[len - 1] & 31) * 7 + len;

	for (;; at++) {
		struct word *w = &table[at % SLOTS];

		if (!w->text || (w->len == len && !strncasecmp(w->text, p, len)))
			return w;
	}
}

static __attribute__((constructor)) void fill_table(void)
{
	for (size_t i = 0; i < sizeof(vocabulary) / sizeof(*vocabulary); i++) {
		for (const char *p = vocabulary[i].words; *p; p = field_start(field_end(p))) {
			size_t len = field_end(p) - p;
			struct word *w = find(p, len);

			*w = (struct word){ p, len, w->senses | vocabulary[i].sense };
		}
	}
}

unsigned int senses(const char *p, const char *end)
{
	return end - p > 1 ? find(p, end - p)->senses : 0;
}

unsigned int senses_in_name(const char *name)
{
	unsigned int all = 0;

	for (const char *end; *name; name = end) {
		end = name + 1;
		if (!is_letter(*name))
			continue;
		while (*end >= 'a' && *end <= 'z')
			end++;
		all |= senses(name, end);
	}
	return all;
}
